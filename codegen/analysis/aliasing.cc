#include "codegen/analysis/aliasing.h"

#include "codegen/fortran_tags.h"
#include "codegen/kernel_form.h"
#include "codegen/memory_uses.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

namespace hetc::codegen {
namespace {

constexpr char kZeros[] = "hetc.zeros";
constexpr uint64_t kZeroBytes = 64;

// How the names of the compilers' own arithmetic functions start, which are not declared as pure.
constexpr llvm::StringLiteral kPureFunctions[] = {
    "__mulsc3", "__muldc3", "__mulxc3",         "__divsc3",
    "__divdc3", "__divxc3", "_FortranAModReal", "_FortranAModuloReal"};

bool AddReferencesOfCall(llvm::CallBase& call, llvm::SmallVectorImpl<Reference>& references) {
  auto add = [&](unsigned address, llvm::Value* bytes, bool writes) {
    references.push_back({&call, call.getArgOperand(address), bytes, writes});
    return true;
  };
  auto bytes = [&](uint64_t count) {
    return llvm::ConstantInt::get(llvm::Type::getInt64Ty(call.getContext()), count);
  };
  if (auto* transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    if (llvm::isa<llvm::MemTransferInst>(call)) add(1, transfer->getLength(), false);
    return add(0, transfer->getLength(), true);
  }
  if (AsMarker(&call, kStoreLastMarker)) {
    return add(1, bytes(call.getDataLayout().getTypeAllocSize(call.getArgOperand(2)->getType())),
               true);
  }
  if (AsMarker(&call, kReduceMarker)) {
    auto* count = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(kReduceElements));
    auto* size = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(kReduceElementBytes));
    return count != nullptr && size != nullptr &&
           add(kReduceTarget, bytes(count->getZExtValue() * size->getZExtValue()), true);
  }
  auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call);
  return IsLoopMarker(&call) || AsMarker(&call, kIdentityMarker) ||
         (intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic()) ||
         (call.doesNotAccessMemory() && !call.isInlineAsm() && !call.doesNotReturn()) ||
         llvm::any_of(kPureFunctions, [&](llvm::StringRef name) { return AsMarker(&call, name); });
}

bool IsOwnVariable(llvm::Value* object) {
  return llvm::isa<llvm::AllocaInst>(object) &&
         llvm::none_of(MemoryUsesOf(object), [](const MemoryUse& use) { return use.escapes; });
}

bool IsConstant(llvm::Value* object) {
  auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
  return variable != nullptr && variable->isConstant();
}

}  // namespace

bool AddReferences(llvm::Instruction& instruction, llvm::SmallVectorImpl<Reference>& references) {
  if (instruction.isVolatile() || instruction.isAtomic()) return false;
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    return AddReferencesOfCall(*call, references);
  }
  llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
  if (address == nullptr) return !instruction.mayReadOrWriteMemory();
  const uint64_t bytes =
      instruction.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&instruction));
  references.push_back(
      {&instruction, address,
       llvm::ConstantInt::get(llvm::Type::getInt64Ty(address->getContext()), bytes),
       llvm::isa<llvm::StoreInst>(instruction)});
  return true;
}

void GuardLoad(llvm::LoadInst& load, llvm::Value* is_reached) {
  llvm::IRBuilder<> builder(&load);
  llvm::Module& module = *load.getModule();
  llvm::GlobalVariable* zeros = module.getNamedGlobal(kZeros);
  if (zeros == nullptr) {
    llvm::Type* type = llvm::ArrayType::get(builder.getInt8Ty(), kZeroBytes);
    zeros = new llvm::GlobalVariable(module, type, /*isConstant=*/true,
                                     llvm::GlobalValue::PrivateLinkage,
                                     llvm::Constant::getNullValue(type), kZeros);
    zeros->setAlignment(llvm::Align(kZeroBytes));
  }
  load.setOperand(0, builder.CreateSelect(is_reached, load.getPointerOperand(), zeros));
  load.dropPoisonGeneratingMetadata();
  using llvm::LLVMContext;
  for (const unsigned kind : {LLVMContext::MD_noundef, LLVMContext::MD_dereferenceable,
                              LLVMContext::MD_dereferenceable_or_null,
                              LLVMContext::MD_invariant_group, LLVMContext::MD_access_group})
    load.setMetadata(kind, nullptr);
}

llvm::Value* Unguarded(llvm::Value* address) {
  auto* guard = llvm::dyn_cast<llvm::SelectInst>(address);
  const bool is_guard = guard != nullptr && guard->getFalseValue()->getName() == kZeros;
  return is_guard ? Unguarded(guard->getTrueValue()) : address;
}

llvm::Value* ObjectOf(llvm::Value* address) {
  return llvm::getUnderlyingObject(Unguarded(address), 0);
}

Aliasing::Aliasing(llvm::ArrayRef<Origin> origins, llvm::ArrayRef<llvm::BasicBlock*> blocks)
    : origins_(origins) {
  for (llvm::BasicBlock* block : blocks) {
    for (llvm::Instruction& instruction : *block) {
      if (auto* declaration = llvm::dyn_cast<llvm::NoAliasScopeDeclInst>(&instruction)) {
        brief_scopes_.insert_range(declaration->getScopeList()->operands());
      }
    }
  }
}

bool Aliasing::IsVariable(llvm::Value* object) const {
  auto* parameter = llvm::dyn_cast<llvm::Argument>(object);
  return parameter != nullptr && origins_[parameter->getArgNo()].is_variable;
}

bool Aliasing::AreDifferentObjects(llvm::Value* a, llvm::Value* b) const {
  auto identity = [&](const llvm::Value* object) -> const llvm::Value* {
    auto* parameter = llvm::dyn_cast<llvm::Argument>(object);
    if (parameter != nullptr) return origins_[parameter->getArgNo()].object;
    return llvm::isIdentifiedObject(object) ? object : nullptr;
  };
  auto is_alone = [&](llvm::Value* object, llvm::Value* other) {
    if (llvm::isa<llvm::PHINode, llvm::SelectInst>(other)) {
      llvm::SmallVector<const llvm::Value*> objects;
      llvm::getUnderlyingObjects(other, objects, /*LI=*/nullptr, /*MaxLookup=*/0);
      if (llvm::is_contained(objects, object)) return false;
    }
    return IsConstant(object) || IsOwnVariable(object) ||
           (IsVariable(object) && identity(object) != identity(other)) ||
           (llvm::isIdentifiedFunctionLocal(object) && llvm::isa<llvm::Argument>(other));
  };
  return (identity(a) != nullptr && identity(b) != nullptr && identity(a) != identity(b)) ||
         is_alone(a, b) || is_alone(b, a);
}

llvm::AAMDNodes Aliasing::TagsOf(const llvm::Instruction& instruction, bool trusts_c_types) const {
  llvm::AAMDNodes tags = instruction.getAAMetadata();
  if (!trusts_c_types && !IsFortranTag(tags.TBAA)) tags.TBAA = nullptr;
  if (tags.NoAlias == nullptr) return tags;
  llvm::SmallVector<llvm::Metadata*> lasting;
  for (llvm::Metadata* scope : tags.NoAlias->operands()) {
    if (!brief_scopes_.contains(scope)) lasting.push_back(scope);
  }
  tags.NoAlias = llvm::MDNode::get(instruction.getContext(), lasting);
  return tags;
}

bool Aliasing::AreApart(const Reference& a, const Reference& b, bool trusts_c_types) const {
  llvm::Value* first = ObjectOf(a.address);
  llvm::Value* second = ObjectOf(b.address);
  if (first == second) return false;
  if (AreDifferentObjects(first, second)) return true;
  static const llvm::TargetLibraryInfoImpl kNoLibrary((llvm::Triple()));
  const llvm::TargetLibraryInfo library(kNoLibrary);
  llvm::TypeBasedAAResult types(/*UsingTypeSanitizer=*/false);
  llvm::ScopedNoAliasAAResult scopes;
  llvm::AAResults tags(library);
  tags.addAAResult(types);
  tags.addAAResult(scopes);
  auto place = [&](const Reference& one) {
    return llvm::MemoryLocation::getBeforeOrAfter(one.address,
                                                  TagsOf(*one.instruction, trusts_c_types));
  };
  return tags.isNoAlias(place(a), place(b));
}

std::string Aliasing::NameOf(llvm::Value* address) const {
  llvm::Value* object = ObjectOf(address);
  if (auto* pointer = llvm::dyn_cast<llvm::LoadInst>(object)) {
    return "an array in " + NameOf(pointer->getPointerOperand());
  }
  auto* parameter = llvm::dyn_cast<llvm::Argument>(object);
  const std::string name = parameter != nullptr ? origins_[parameter->getArgNo()].name : "";
  return name.empty() ? "an array" : "'" + name + "'";
}

}  // namespace hetc::codegen
