#include "codegen/source_notes.h"

#include <map>
#include <string>
#include <utility>

#include "codegen/analysis/origins.h"
#include "codegen/device_code.h"
#include "codegen/kernel_form.h"
#include "codegen/memory_uses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace hetc::codegen {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;
using Launches = llvm::ArrayRef<llvm::CallInst*>;

llvm::SmallVector<llvm::Function*> DeviceFunctions(llvm::Module& host) {
  llvm::SmallVector<llvm::Function*> functions;
  const ConstantSet reached = ReachedFrom(DeviceRoots(host));
  for (llvm::Function& function : host) {
    if (reached.contains(&function) && !function.isDeclaration()) functions.push_back(&function);
  }
  return functions;
}

// Empty if it is neither an access nor the computation of an address.
llvm::SmallVector<Value*, 2> AddressesOf(Instruction& instruction) {
  if (Value* address = llvm::getPointerOperand(&instruction)) return {address};
  if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::MemSetInst>(instruction)) {
    return {instruction.getOperand(0)};
  }
  if (auto* copy = dyn_cast<llvm::MemTransferInst>(&instruction)) {
    return {copy->getRawDest(), copy->getRawSource()};
  }
  return {};
}

// ---- Names --------------------------------------------------------------------------------------

class Names {
 public:
  Names(llvm::Module& host, Launches launches) {
    for (const auto& [launch, origins] : llvm::zip(launches, FindOrigins(launches))) {
      for (auto [parameter, origin] : llvm::zip(KernelOf(*launch).args(), origins)) {
        parameters_[&parameter] = {origin.name,
                                   launch->getArgOperand(kLaunchArguments + parameter.getArgNo())};
      }
    }
    for (llvm::Function& function : host) {
      for (Instruction& step : llvm::instructions(function)) LearnMember(step);
    }
  }

  llvm::MDNode* NoteFor(llvm::ArrayRef<Value*> addresses) {
    llvm::LLVMContext& context = addresses.front()->getContext();
    llvm::SmallVector<llvm::Metadata*> names;
    for (Value* address : addresses) {
      names.push_back(llvm::MDString::get(context, Of(llvm::getUnderlyingObject(address, 0))));
    }
    return llvm::MDNode::get(context, names);
  }

 private:
  using Member = std::pair<llvm::Type*, Value*>;

  static Member MemberOf(Value& value) {
    auto* step = dyn_cast<llvm::GetElementPtrInst>(&value);
    if (step == nullptr || step->getNumIndices() != 2 ||
        !step->getSourceElementType()->isStructTy()) {
      return {};
    }
    return {step->getSourceElementType(), step->getOperand(2)};
  }

  // LLVM tells the values of one name apart by numbers at the end.
  void LearnMember(Instruction& step) {
    if (MemberOf(step).first == nullptr || !step.hasName()) return;
    const llvm::StringRef name = step.getName().split('.').first;
    llvm::StringRef& known = members_.try_emplace(MemberOf(step), name).first->second;
    if (!name.starts_with(known)) known = known.starts_with(name) ? name : name.rtrim("0123456789");
  }

  std::string Of(Value* value) {
    if (const auto [known, is_new] = known_.try_emplace(value); !is_new) return known->second;
    return known_[value] = Find(value);
  }

  std::string Find(Value* value) {
    if (auto* step = dyn_cast<llvm::GEPOperator>(value)) {
      std::string whole = Of(step->getPointerOperand());
      const llvm::StringRef member = members_.lookup(MemberOf(*step));
      auto* type = dyn_cast<llvm::StructType>(step->getSourceElementType());
      if (member.empty() || whole.empty()) return whole;
      const bool is_fortran = type->hasName() && type->getName().starts_with("_Q");
      return whole + (is_fortran ? "%" : ".") + member.str();
    }
    if (auto* global = dyn_cast<llvm::GlobalVariable>(value)) return OfGlobal(*global);
    if (auto* parameter = dyn_cast<llvm::Argument>(value)) return OfParameter(*parameter);
    if (auto* variable = dyn_cast<llvm::AllocaInst>(value)) return OfVariable(*variable);
    if (auto* call = dyn_cast<llvm::CallBase>(value)) return OfResult(*call);
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr) return "";
    if (isa<llvm::LoadInst>(value)) {
      std::string name = Of(instruction->getOperand(0));
      return name.empty() ? OwnName(*value) : name;
    }
    if (!isa<llvm::PHINode, llvm::SelectInst, llvm::InsertValueInst, llvm::ExtractValueInst,
             llvm::CastInst, llvm::FreezeInst>(value)) {
      return "";
    }
    for (Value* operand : instruction->operand_values()) {
      if (operand->getType()->isIntegerTy() && !isa<llvm::CastInst>(value)) continue;
      if (std::string name = Of(operand); !name.empty()) return name;
    }
    return "";
  }

  static std::string OwnName(const Value& value) { return value.getName().split('.').first.str(); }

  static std::string OfGlobal(const llvm::GlobalVariable& global) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*> described;
    global.getDebugInfo(described);
    if (!described.empty()) return described.front()->getVariable()->getName().str();
    if (global.hasPrivateLinkage()) return "";
    // A static local of C is called "function.name".
    const auto [first, second] = global.getName().split('.');
    return second.empty() ? llvm::demangle(first) : second.split('.').first.str();
  }

  std::string OfParameter(llvm::Argument& parameter) {
    if (const auto found = parameters_.find(&parameter); found != parameters_.end()) {
      const auto& [name, value] = found->second;
      return name.empty() ? Of(value) : name;
    }
    // The body of a construct, which a front end has outlined.
    llvm::Function& function = *parameter.getParent();
    auto* call = function.hasOneUse() ? dyn_cast<llvm::CallBase>(function.user_back()) : nullptr;
    if (call != nullptr && call->getCalledFunction() == &function &&
        (!parameter.hasName() || function.hasFnAttribute(llvm::Attribute::AlwaysInline))) {
      std::string name = Of(call->getArgOperand(parameter.getArgNo()));
      return name.empty() ? OwnName(parameter) : name;
    }
    return OwnName(parameter);
  }

  // A private copy has the name of what it starts as.
  std::string OfVariable(llvm::AllocaInst& variable) {
    if (variable.hasName()) return OwnName(variable);
    const llvm::SmallVector<MemoryUse> uses = MemoryUsesOf(&variable);
    for (const MemoryUse& use : llvm::reverse(uses)) {
      if (!use.writes || use.escapes || use.use->get()->stripPointerCasts() != &variable) continue;
      auto* copy = dyn_cast<llvm::MemTransferInst>(use.User());
      Value* source = copy != nullptr ? copy->getRawSource() : use.User()->getOperand(0);
      const bool is_first_value = isa<llvm::Argument>(source) || source->getType()->isPointerTy() ||
                                  source->getType()->isStructTy();
      if (std::string name = is_first_value ? Of(source) : ""; !name.empty()) return name;
    }
    return "";
  }

  // As in `v[i]` or `v.data()`, and for the runtime's copies.
  std::string OfResult(llvm::CallBase& call) {
    constexpr unsigned kNameOrHost = 2;
    if (AsMarker(&call, "hetc_snapshot") || AsMarker(&call, "hetc_current_value")) {
      return Of(call.getArgOperand(kNameOrHost));
    }
    if (llvm::StringRef name;
        AsMarker(&call, "hetc_array_begin") || AsMarker(&call, "hetc_array_begin_guarded")) {
      return llvm::getConstantStringInfo(call.getArgOperand(kNameOrHost), name) ? name.str() : "";
    }
    const bool follows = call.getType()->isPointerTy() && call.arg_size() > 0 &&
                         call.getArgOperand(0)->getType()->isPointerTy();
    return follows ? Of(call.getArgOperand(0)) : "";
  }

  std::map<llvm::Argument*, std::pair<std::string, Value*>> parameters_;
  llvm::DenseMap<Member, llvm::StringRef> members_;
  std::map<Value*, std::string> known_;
};

// ---- Lines --------------------------------------------------------------------------------------

class Lines {
 public:
  Lines(llvm::Module& host, Launches launches) {
    Learn(host.getSourceFileName());
    for (llvm::CallInst* launch : launches) {
      Learn(llvm::StringRef(LocationOf(launch->getArgOperand(kLaunchSite))).rsplit(':').first);
    }
  }

  // Null if it has no line.
  llvm::MDNode* NoteFor(const Instruction& instruction) {
    const llvm::DILocation* place = instruction.getDebugLoc().get();
    while (place != nullptr && place->getInlinedAt() != nullptr &&
           place->getFilename().contains("include/c++/")) {
      place = place->getInlinedAt();
    }
    if (place == nullptr || place->getLine() == 0) return nullptr;
    llvm::LLVMContext& context = instruction.getContext();
    llvm::SmallString<0> file(spellings_.lookup(llvm::sys::path::filename(place->getFilename())));
    if (file.empty() && llvm::sys::path::is_relative(place->getFilename())) {
      llvm::sys::path::append(file, place->getDirectory(), place->getFilename());
    }
    return llvm::MDNode::get(
        context, {llvm::MDString::get(context, file.empty() ? place->getFilename() : file.str()),
                  llvm::ConstantAsMetadata::get(
                      llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), place->getLine()))});
  }

 private:
  void Learn(llvm::StringRef file) { spellings_[llvm::sys::path::filename(file)] = file.str(); }

  // Debug information splits a path in its own way, and messages should agree with the directives'.
  llvm::StringMap<std::string> spellings_;
};

// ---- Scalars that iterations hand on ------------------------------------------------------------

// Whether the call changes nothing that it is given the address of, as `std::max` does not.
bool OnlyReads(const llvm::CallBase& call, int depth = 0) {
  constexpr int kDeepest = 3;
  auto is_pointer = [](const Value* argument) { return argument->getType()->isPointerTy(); };
  if (call.onlyReadsMemory() || call.isLifetimeStartOrEnd() ||
      llvm::none_of(call.args(), is_pointer)) {
    return true;
  }
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || callee->isDeclaration() || depth == kDeepest) return false;
  return llvm::all_of(llvm::instructions(callee), [&](const Instruction& step) {
    if (auto* inner = dyn_cast<llvm::CallBase>(&step)) return OnlyReads(*inner, depth + 1);
    auto* store = dyn_cast<llvm::StoreInst>(&step);
    return store != nullptr ? isa<llvm::AllocaInst>(store->getPointerOperand())
                            : !step.mayWriteToMemory();
  });
}

// The uses of one scalar by the iterations of one loop.
struct Scalar {
  llvm::SmallVector<Instruction*> reads;
  llvm::SmallVector<Instruction*> writes;
};

struct Variable {
  llvm::MapVector<int64_t, Scalar> scalars;  // By offset.
  bool is_set_outside = false;
  bool is_read_outside = false;

  // Returns false if the use may do anything.
  bool Add(const MemoryUse& use, llvm::AllocaInst& variable, const Loop& loop) {
    Instruction* user = use.User();
    if (user->isLifetimeStartOrEnd()) return true;
    const bool is_reduced = AsMarker(user, kReduceMarker) && use.writes;
    auto* call = dyn_cast<llvm::CallBase>(user);
    if (AsMarker(user, kIdentityMarker) || user->isAtomic()) return false;
    if (!loop.InBody(user)) {
      is_set_outside |= use.writes;
      is_read_outside |= !use.writes || use.escapes;
      return call != nullptr || !use.escapes;
    }
    int64_t offset = 0;
    if (llvm::GetPointerBaseWithConstantOffset(use.use->get(), offset, user->getDataLayout()) !=
        &variable) {
      return false;
    }
    const bool reads = is_reduced || isa<llvm::LoadInst>(user) || (call && OnlyReads(*call));
    const bool writes = is_reduced || (isa<llvm::StoreInst>(user) && !use.escapes);
    if (reads) scalars[offset].reads.push_back(user);
    if (writes) scalars[offset].writes.push_back(user);
    return reads || writes;
  }
};

// Whether what the loop reads of the scalar goes anywhere but back into it.
bool FeedsOthers(const Scalar& scalar) {
  llvm::SetVector<llvm::User*> values(scalar.reads.begin(), scalar.reads.end());
  for (size_t i = 0; i < values.size(); ++i) {
    if (isa<llvm::StoreInst>(values[i]) && !llvm::is_contained(scalar.writes, values[i]))
      return true;
    values.insert_range(values[i]->users());
  }
  return false;
}

// A gang runs its own iterations in order, so they may count or sum in a variable of the gang's.
// A loop with no levels is kept in order if the code after it uses the variable.
bool RunsInOrder(const Loop& loop, const Variable& variable, const Scalar& scalar) {
  if (loop.AsksAnywhere(kThreadLevels)) return false;
  return variable.is_read_outside || (loop.AsksAnywhere(kGangDimensionMask) && FeedsOthers(scalar));
}

// A read and a write, if every iteration that writes the variable has read it before.
std::pair<Instruction*, Instruction*> FindCarried(llvm::AllocaInst& alloca, const Loop& loop,
                                                  const llvm::DominatorTree& dominators) {
  Variable variable;
  if (!llvm::all_of(MemoryUsesOf(&alloca),
                    [&](const MemoryUse& use) { return variable.Add(use, alloca, loop); }) ||
      !variable.is_set_outside) {
    return {};
  }
  for (const auto& [offset, scalar] : variable.scalars) {
    auto read_before = [&](Instruction* write) -> Instruction* {
      auto* read = llvm::find_if(scalar.reads, [&](Instruction* candidate) {
        return candidate == write || dominators.dominates(candidate, write);
      });
      return read != scalar.reads.end() ? *read : nullptr;
    };
    if (!scalar.writes.empty() && llvm::all_of(scalar.writes, read_before) &&
        !RunsInOrder(loop, variable, scalar)) {
      return {read_before(scalar.writes.front()), scalar.writes.front()};
    }
  }
  return {};
}

// Null if none of its accesses has a name.
llvm::MDNode* NameOf(llvm::AllocaInst& variable) {
  for (const MemoryUse& use : MemoryUsesOf(&variable)) {
    llvm::MDNode* note = use.User()->getMetadata(kNameNote);
    if (note != nullptr && note->getNumOperands() == 1 &&
        llvm::cast<llvm::MDString>(note->getOperand(0))->getLength() != 0) {
      return note;
    }
  }
  return nullptr;
}

// It looks at a copy, because finding the loops splits blocks.
void NoteCarriedScalarsIn(llvm::Function& function, Lines& lines) {
  const llvm::SmallVector<llvm::CallInst*> begins = MarkersIn(function, kLoopBeginMarker);
  if (begins.empty() || AttributeOf(function, kKernelAttribute) == kOnceKernel) return;
  llvm::ValueToValueMapTy copies;
  llvm::Function* copy = llvm::CloneFunction(&function, copies);
  llvm::DenseMap<Value*, Instruction*> originals;
  for (Instruction& original : llvm::instructions(function))
    originals[copies[&original]] = &original;
  LoopNest nest(*copy);
  const llvm::DominatorTree dominators(*copy);
  const llvm::SmallVector<llvm::AllocaInst*> variables = AllocasOf(*copy);
  for (const Loop& loop : nest.Loops()) {
    if (loop.next == nullptr || (loop.Request(DeviceFamily::kNvidia) & kRequestIndependent) == 0) {
      continue;
    }
    for (llvm::AllocaInst* variable : variables) {
      const auto [read, write] = FindCarried(*variable, loop, dominators);
      if (read == nullptr) continue;
      originals[loop.begin]->setMetadata(
          kCarriedNote,
          llvm::MDNode::get(function.getContext(),
                            {NameOf(*variable), lines.NoteFor(*read), lines.NoteFor(*write)}));
    }
  }
  copy->eraseFromParent();
}

}  // namespace

void NoteNames(llvm::Module& host, Launches launches) {
  const llvm::SmallVector<llvm::Function*> functions = DeviceFunctions(host);
  if (functions.empty()) return;
  Names names(host, launches);
  for (llvm::Function* function : functions) {
    for (Instruction& instruction : llvm::instructions(function)) {
      const llvm::SmallVector<Value*, 2> addresses = AddressesOf(instruction);
      if (!addresses.empty()) instruction.setMetadata(kNameNote, names.NoteFor(addresses));
    }
  }
}

void NoteCarriedScalars(llvm::Module& host, Launches launches) {
  Lines lines(host, launches);
  for (llvm::Function* function : DeviceFunctions(host)) NoteCarriedScalarsIn(*function, lines);
}

void NoteLines(llvm::Module& host, Launches launches) {
  Lines lines(host, launches);
  for (llvm::Function* function : DeviceFunctions(host)) {
    for (Instruction& instruction : llvm::instructions(function)) {
      if (!AddressesOf(instruction).empty()) {
        instruction.setMetadata(kLineNote, lines.NoteFor(instruction));
      }
    }
  }
}

}  // namespace hetc::codegen
