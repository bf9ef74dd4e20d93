#include "plugins/targets/emu/checks.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "codegen/gpu/gpu_target.h"
#include "codegen/kernel_form.h"
#include "codegen/loop_counters.h"
#include "codegen/source_notes.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "runtime/checks/check_abi.h"

namespace hetc::plugins {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

// ---- Tables -------------------------------------------------------------------------------------

struct Description {
  llvm::StringRef name;
  const llvm::MDNode* line = nullptr;
  uint32_t flags = 0;
  uint64_t element_bytes = 1;
  uint64_t request_bytes = 1;
};

llvm::StringRef TextOf(const llvm::MDNode* note, unsigned index = 0) {
  return note != nullptr ? cast<llvm::MDString>(note->getOperand(index))->getString() : "";
}

// Writes the structures of check_abi.h, member by member.
class Tables {
 public:
  explicit Tables(llvm::Module& module) : module_(module), builder_(module.getContext()) {}

  // Of the module's variables as they are now, for the accesses that follow.
  void ListConstants() {
    llvm::SmallVector<llvm::Constant*> rows;
    auto add = [&](llvm::Constant* address, uint64_t bytes) {
      rows.push_back(llvm::ConstantStruct::getAnon({address, builder_.getInt64(bytes)}));
    };
    for (llvm::GlobalVariable& global : module_.globals()) {
      if (global.isDeclaration() || global.hasAppendingLinkage()) continue;
      add(&global, module_.getDataLayout().getTypeAllocSize(global.getValueType()));
    }
    add(Null(), 0);
    constants_ = Define(
        llvm::ConstantArray::get(llvm::ArrayType::get(rows.front()->getType(), rows.size()), rows));
  }

  llvm::Constant* Access(const Description& access) {
    const uint32_t member = access.name.find_first_of(".%>") != llvm::StringRef::npos
                                ? uint32_t{kHetcAccessHasMember}
                                : 0;
    auto narrow = [&](uint64_t bytes) {
      return builder_.getInt16(std::clamp<uint64_t>(bytes, 1, UINT16_MAX));
    };
    return Define(llvm::ConstantStruct::getAnon(
        {Text(TextOf(access.line)),
         access.line != nullptr ? llvm::mdconst::extract<llvm::Constant>(access.line->getOperand(1))
                                : builder_.getInt64(0),
         Text(access.name), constants_ != nullptr ? constants_ : Null(),
         builder_.getInt32(access.flags | member), narrow(access.element_bytes),
         narrow(access.request_bytes)}));
  }

 private:
  llvm::Constant* Null() { return llvm::Constant::getNullValue(builder_.getPtrTy()); }

  llvm::Constant* Define(llvm::Constant* contents) {
    return new llvm::GlobalVariable(module_, contents->getType(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, contents, "hetc.check");
  }

  llvm::Constant* Text(llvm::StringRef text) {
    if (text.empty()) return Null();
    llvm::Constant*& known = texts_[text];
    if (known == nullptr) known = builder_.CreateGlobalString(text, "", 0, &module_);
    return known;
  }

  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  llvm::Constant* constants_ = nullptr;
  llvm::StringMap<llvm::Constant*> texts_;
};

// ---- Copying and computing ----------------------------------------------------------------------

// Whether the user's value is the used one, or a part of it, perhaps in another type.
bool Carries(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (isa<llvm::SelectInst>(user)) return use.getOperandNo() != 0;
  return isa<llvm::PHINode>(user) ||
         (use.getOperandNo() == 0 &&
          isa<llvm::CastInst, llvm::FreezeInst, llvm::ExtractValueInst, llvm::ExtractElementInst>(
              user));
}

// Bit fields and small structs are copied with masks and shifts.
bool MovesBits(const Instruction& user) {
  switch (user.getOpcode()) {
    case Instruction::And:
    case Instruction::Shl:
    case Instruction::LShr:
      return isa<llvm::Constant>(user.getOperand(1));
    case Instruction::Or:
      return llvm::any_of(user.operand_values(), llvm::IsaPred<llvm::ZExtInst>);
    default:
      return false;
  }
}

// LLVM turns a small `if` into a choice, and then computes what the program would not.
bool MayBeUnwanted(const Instruction& result, int depth = 0) {
  constexpr int kDeepest = 6;
  if (depth == kDeepest || !llvm::isSafeToSpeculativelyExecute(&result)) return false;
  return llvm::all_of(result.uses(), [&](const llvm::Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    return (isa<llvm::SelectInst>(user) && Carries(use)) || MayBeUnwanted(*user, depth + 1);
  });
}

bool Computes(const llvm::Use& use) {
  const auto& user = *cast<Instruction>(use.getUser());
  if (Carries(use) || MovesBits(user)) return false;
  if (const auto* call = dyn_cast<llvm::CallBase>(&user)) {
    const llvm::Function* callee = call->getCalledFunction();
    if (callee == nullptr || !callee->isDeclaration() ||
        callee->hasFnAttribute(codegen::kProvidedAttribute)) {
      return false;
    }
  } else if (!isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CmpInst, llvm::SelectInst,
                  llvm::GetElementPtrInst, llvm::BranchInst, llvm::SwitchInst, llvm::AtomicRMWInst>(
                 user)) {
    return false;
  }
  return !MayBeUnwanted(user);
}

// Whether its own block computes with all of the value.
bool IsComputedAtOnce(const Instruction& value) {
  auto* vector = dyn_cast<llvm::FixedVectorType>(value.getType());
  llvm::SmallPtrSet<const Value*, 4> elements;
  for (const llvm::Use& use : value.uses()) {
    const auto& user = *cast<Instruction>(use.getUser());
    if (user.getParent() != value.getParent()) continue;
    if (Computes(use)) return true;
    if (isa<llvm::ExtractElementInst>(user) && Carries(use) && IsComputedAtOnce(user)) {
      elements.insert(user.getOperand(1));
    } else if (isa<llvm::CastInst>(user) && !isa<llvm::TruncInst, llvm::BitCastInst>(user) &&
               IsComputedAtOnce(user)) {
      return true;
    }
  }
  return vector != nullptr && elements.size() == vector->getNumElements();
}

// For each value that a load only passes on, what hetc_emu_access said of that load.
class UnwrittenValues {
 public:
  void Add(Instruction& load, Value* said) {
    said_[&load] = said;
    const size_t first = carriers_.size();
    carriers_.insert(&load);
    for (size_t i = first; i < carriers_.size(); ++i) {
      for (const llvm::Use& use : carriers_[i]->uses()) {
        if (Carries(use)) carriers_.insert(cast<Instruction>(use.getUser()));
      }
    }
  }

  Value* Of(Value* value) {
    auto* null = llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(value->getContext()));
    auto* carrier = dyn_cast<Instruction>(value);
    if (carrier == nullptr || !carriers_.contains(carrier)) return null;
    if (Value* known = said_.lookup(carrier)) return known;
    llvm::IRBuilder<> builder(carrier);
    if (auto* phi = dyn_cast<llvm::PHINode>(carrier)) {
      llvm::PHINode* merged = builder.CreatePHI(null->getType(), phi->getNumIncomingValues());
      said_[phi] = merged;
      for (const auto [incoming, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
        merged->addIncoming(Of(incoming), block);
      }
      return merged;
    }
    auto* choice = dyn_cast<llvm::SelectInst>(carrier);
    if (choice == nullptr) return Of(carrier->getOperand(0));
    if (choice->getCondition()->getType()->isVectorTy()) return null;
    Value* chosen = builder.CreateSelect(choice->getCondition(), Of(choice->getTrueValue()),
                                         Of(choice->getFalseValue()));
    return said_[choice] = chosen;
  }

  // Once in each block for each value.
  void CheckComputations() {
    llvm::SmallVector<std::pair<Value*, Instruction*>> uses;
    for (Instruction* carrier : carriers_) {
      for (const llvm::Use& use : carrier->uses()) {
        if (Computes(use)) uses.emplace_back(carrier, cast<Instruction>(use.getUser()));
      }
    }
    llvm::DenseSet<std::pair<Value*, llvm::BasicBlock*>> checked;
    for (const auto& [carrier, user] : uses) {
      Value* said = Of(carrier);
      if (!checked.insert({said, user->getParent()}).second) continue;
      llvm::IRBuilder<> builder(user);
      EmitRuntimeCall(builder, "hetc_emu_compute", builder.getVoidTy(), said);
    }
  }

 private:
  llvm::SetVector<Instruction*> carriers_;
  llvm::DenseMap<Value*, Value*> said_;
};

// ---- Accesses -----------------------------------------------------------------------------------

struct Access {
  Instruction* instruction;
  Value* address;
  Value* bytes;
  Value* base;
  Description description;
};

// The access's own note, or else that of the computation of its address.
const llvm::MDNode* FindNote(const Instruction& access, Value* address, llvm::StringRef kind) {
  const llvm::MDNode* note = access.getMetadata(kind);
  while (note == nullptr && isa<llvm::GetElementPtrInst>(address)) {
    note = cast<Instruction>(address)->getMetadata(kind);
    address = cast<Instruction>(address)->getOperand(0);
  }
  return note;
}

// Nothing is to be learnt from the thread's own variables, its arguments and constants.
bool IsKnownToBeGood(const Value* object) {
  const auto* parameter = dyn_cast<llvm::Argument>(object);
  return isa<llvm::AllocaInst, llvm::GlobalVariable>(object) ||
         codegen::AsMarker(const_cast<Value*>(object), "hetc_emu_thread") != nullptr ||
         (parameter != nullptr && codegen::IsKernel(*parameter->getParent()));
}

class AccessWatch {
 public:
  AccessWatch(llvm::Function& function, Tables& tables)
      : tables_(tables), layout_(function.getDataLayout()), builder_(function.getContext()) {
    for (Instruction& instruction : llvm::instructions(function)) Collect(instruction);
  }

  void Emit() {
    ShareNames();
    llvm::SmallVector<std::pair<llvm::CallInst*, Value*>> stores;
    llvm::SmallVector<std::pair<Instruction*, Value*>> loads;
    const Access* previous = nullptr;
    llvm::CallInst* call = nullptr;
    for (const Access& access : accesses_) {
      Instruction* instruction = access.instruction;
      const bool copies = previous != nullptr && previous->instruction == instruction;
      call = EmitCall(access, copies ? call : nullptr);
      previous = &access;
      if (auto* store = dyn_cast<llvm::StoreInst>(instruction)) {
        stores.emplace_back(call, store->getValueOperand());
      } else if (isa<llvm::LoadInst>(instruction) && !instruction->getType()->isPointerTy() &&
                 (access.description.flags & kHetcAccessComputes) == 0) {
        loads.emplace_back(instruction, call);
      }
    }
    UnwrittenValues unwritten;
    for (const auto& [load, said] : loads) unwritten.Add(*load, said);
    unwritten.CheckComputations();
    for (const auto& [check, value] : stores) {
      check->setArgOperand(check->arg_size() - 1, unwritten.Of(value));
    }
  }

 private:
  void Collect(Instruction& instruction) {
    if (isa<llvm::LoadInst>(instruction)) {
      const bool computes = !instruction.getType()->isPointerTy() && IsComputedAtOnce(instruction);
      AddValue(instruction, 0, instruction.getType(),
               kHetcAccessReads | (computes ? kHetcAccessComputes : 0U));
    } else if (isa<llvm::StoreInst>(instruction)) {
      AddValue(instruction, 1, instruction.getOperand(0)->getType(), kHetcAccessWrites);
    } else if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
      // A loop of exchanges starts with a load, which tells whether it computes.
      auto* update = dyn_cast<llvm::AtomicRMWInst>(&instruction);
      const bool computes =
          update != nullptr && update->getOperation() != llvm::AtomicRMWInst::Xchg;
      AddValue(instruction, 0, instruction.getOperand(1)->getType(),
               kHetcAccessReads | kHetcAccessWrites | (computes ? kHetcAccessComputes : 0U));
    } else if (auto* block = dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      constexpr uint64_t kWidestRequest = 16;
      const uint64_t request = std::min(block->getDestAlign().valueOrOne().value(), kWidestRequest);
      if (isa<llvm::MemTransferInst>(block)) {
        Add(instruction, 1, block->getLength(),
            {.flags = kHetcAccessReads, .request_bytes = request});
      }
      Add(instruction, 0, block->getLength(),
          {.flags = kHetcAccessWrites, .request_bytes = request});
    }
  }

  void AddValue(Instruction& instruction, unsigned operand, llvm::Type* type, uint32_t flags) {
    const uint64_t bytes = layout_.getTypeStoreSize(type);
    Add(instruction, operand, builder_.getInt64(bytes),
        {.flags = flags,
         .element_bytes = layout_.getTypeStoreSize(type->getScalarType()),
         .request_bytes = bytes});
  }

  void Add(Instruction& instruction, unsigned operand, Value* bytes, Description description) {
    Value* address = instruction.getOperand(operand);
    llvm::SmallVector<const Value*> objects;
    llvm::getUnderlyingObjects(address, objects, /*LI=*/nullptr, /*MaxLookup=*/0);
    if (llvm::all_of(objects, IsKnownToBeGood)) return;
    // Atomics that are too wide for the hardware are volatile accesses under a lock.
    if (instruction.isAtomic() || instruction.isVolatile() ||
        instruction.hasMetadata(llvm::LLVMContext::MD_nosanitize)) {
      description.flags |= kHetcAccessIsAtomic;
    }
    const llvm::MDNode* names = FindNote(instruction, address, codegen::kNameNote);
    description.name = TextOf(names, names && operand < names->getNumOperands() ? operand : 0);
    description.line = FindNote(instruction, address, codegen::kLineNote);
    // Past a phi, only a parameter or a load of one is sure to be there when the access is.
    Value* base = llvm::getUnderlyingObject(address, 0);
    if (objects.size() == 1 && IsEverywhere(*objects.front(), *instruction.getFunction())) {
      base = const_cast<Value*>(objects.front());
    }
    accesses_.push_back({&instruction, address, bytes, base, description});
  }

  static bool IsEverywhere(const Value& value, const llvm::Function& function) {
    const auto* instruction = dyn_cast<Instruction>(&value);
    return instruction == nullptr || instruction->getParent() == &function.getEntryBlock();
  }

  void ShareNames() {
    llvm::DenseMap<Value*, llvm::StringRef> by_base;
    for (const Access& access : accesses_) {
      if (!access.description.name.empty()) by_base[access.base] = access.description.name;
    }
    for (Access& access : accesses_) {
      // All that a gang has in shared memory has one base.
      const bool is_shared =
          isa<llvm::LoadInst>(access.base) &&
          codegen::AsMarker(
              llvm::getUnderlyingObject(cast<llvm::LoadInst>(access.base)->getPointerOperand()),
              "hetc_emu_thread");
      if (access.description.name.empty() && !is_shared) {
        access.description.name = by_base.lookup(access.base);
      }
    }
  }

  llvm::CallInst* EmitCall(const Access& access, Value* unwritten) {
    // It would let the load pass its check.
    access.instruction->setMetadata(llvm::LLVMContext::MD_invariant_load, nullptr);
    builder_.SetInsertPoint(access.instruction);
    return EmitRuntimeCall(
        builder_, "hetc_emu_access", builder_.getPtrTy(),
        {tables_.Access(access.description), access.address,
         builder_.CreateZExtOrTrunc(access.bytes, builder_.getInt64Ty()), access.base,
         unwritten != nullptr ? unwritten : llvm::Constant::getNullValue(builder_.getPtrTy())});
  }

  Tables& tables_;
  const llvm::DataLayout& layout_;
  llvm::IRBuilder<> builder_;
  llvm::SmallVector<Access, 0> accesses_;
};

// ---- Loops --------------------------------------------------------------------------------------

void WatchCarriedScalar(const codegen::Loop& loop, const llvm::MDNode& note, Tables& tables) {
  auto describe = [&](unsigned operand, uint32_t flags) {
    return tables.Access({TextOf(llvm::cast_or_null<llvm::MDNode>(note.getOperand(0))),
                          llvm::cast_or_null<llvm::MDNode>(note.getOperand(operand)), flags});
  };
  llvm::IRBuilder<> builder(loop.Preheader()->getTerminator());
  EmitRuntimeCall(builder, "hetc_emu_carry_scalar", builder.getVoidTy(),
                  {loop.begin->getArgOperand(codegen::kLoopSite), describe(1, kHetcAccessReads),
                   describe(2, kHetcAccessWrites), codegen::EmitProduct(builder, loop.Trips())});
}

void WatchIterations(const codegen::Loop& loop) {
  const unsigned dimension = loop.Request() & codegen::kGangDimensionMask;
  const uint32_t levels = (dimension != 0 ? kHetcGang : 0U) |
                          ((loop.Request() & codegen::kRequestWorker) != 0 ? kHetcWorker : 0U) |
                          ((loop.Request() & codegen::kRequestVector) != 0 ? kHetcVector : 0U);
  llvm::IRBuilder<> builder(loop.Preheader()->getTerminator());
  EmitRuntimeCall(builder, "hetc_emu_begin_loop", builder.getVoidTy(),
                  {loop.begin->getArgOperand(codegen::kLoopSite), builder.getInt32(levels),
                   builder.getInt32(std::max(dimension, 1U) - 1)});
  builder.SetInsertPoint(loop.next);
  EmitRuntimeCall(builder, "hetc_emu_next_iteration", builder.getVoidTy(), {});
  llvm::BasicBlock* exit = loop.Header()->getTerminator()->getSuccessor(1);
  builder.SetInsertPoint(llvm::SplitEdge(loop.Header(), exit)->getFirstInsertionPt());
  EmitRuntimeCall(builder, "hetc_emu_end_loop", builder.getVoidTy(), {});
}

}  // namespace

llvm::CallInst* EmitRuntimeCall(llvm::IRBuilderBase& builder, llvm::StringRef name,
                                llvm::Type* result, llvm::ArrayRef<Value*> operands) {
  llvm::CallInst* call = codegen::EmitCall(builder, name, result, operands);
  call->getCalledFunction()->addFnAttr(codegen::kProvidedAttribute);
  return call;
}

void WatchLoops(llvm::Function& kernel) {
  if (codegen::AttributeOf(kernel, codegen::kKernelAttribute) == codegen::kSerialKernel) return;
  Tables tables(*kernel.getParent());
  codegen::LoopNest nest(kernel);
  for (const codegen::Loop& loop : nest.Loops()) {
    if (loop.next == nullptr) continue;
    if (const llvm::MDNode* note = loop.begin->getMetadata(codegen::kCarriedNote)) {
      WatchCarriedScalar(loop, *note, tables);
    }
  }
  // Inner loops first, so that an outer one's blocks are still those that the nest knows.
  for (const codegen::Loop& loop : llvm::reverse(nest.Loops())) {
    if (loop.next != nullptr && loop.Request() != 0) WatchIterations(loop);
  }
}

void WatchAccesses(llvm::Module& device) {
  for (const llvm::StringRef name : {"malloc", "free"}) {
    if (llvm::Function* function = device.getFunction(name);
        function && function->isDeclaration()) {
      function->setName("hetc_emu_" + name);
    }
  }
  Tables tables(device);
  tables.ListConstants();
  for (llvm::Function& function : device) {
    if (function.isDeclaration()) continue;
    // What was inferred of the function no longer holds.
    function.removeFnAttr(llvm::Attribute::Memory);
    AccessWatch(function, tables).Emit();
  }
}

}  // namespace hetc::plugins
