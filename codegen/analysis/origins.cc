#include "codegen/analysis/origins.h"

#include <cstddef>
#include <functional>

#include "codegen/analysis/aliasing.h"
#include "codegen/kernel_form.h"
#include "codegen/memory_uses.h"
#include "codegen/privatize_scalars.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "runtime/abi.h"

namespace hetc::codegen {
namespace {

// A member of a HetcOperand, in an array that the host fills for the runtime.
class Member {
 public:
  Member(llvm::Value* address, const llvm::DataLayout& layout) : layout_(layout) {
    array_ = llvm::dyn_cast<llvm::AllocaInst>(
        llvm::GetPointerBaseWithConstantOffset(address, offset_, layout));
  }

  bool Is(size_t member) const {
    return array_ != nullptr && offset_ % sizeof(HetcOperand) == member &&
           llvm::any_of(array_->users(),
                        [](llvm::User* user) { return AsMarker(user, "hetc_data_"); });
  }

  // The load or store of another member of the same operand.
  template <typename Access>
  Access* Sibling(size_t member) const {
    const uint64_t wanted = offset_ - offset_ % sizeof(HetcOperand) + member;
    for (const MemoryUse& use : MemoryUsesOf(array_)) {
      auto* access = llvm::dyn_cast<Access>(use.User());
      if (access != nullptr &&
          Member(access->getPointerOperand(), layout_).offset_ == static_cast<int64_t>(wanted)) {
        return access;
      }
    }
    return nullptr;
  }

  llvm::Value* Stored(size_t member) const {
    auto* store = Sibling<llvm::StoreInst>(member);
    return store != nullptr ? store->getValueOperand() : nullptr;
  }

 private:
  const llvm::DataLayout& layout_;
  llvm::AllocaInst* array_;
  int64_t offset_ = 0;
};

// Where what one variable holds may still be read.
class Liveness {
 public:
  void AddRead(llvm::Instruction* read) { accesses_[read->getParent()].push_back({read, true}); }

  // Returns false if the use is none that it knows.
  bool Add(const MemoryUse& use, uint64_t bytes) {
    if (use.escapes) return false;
    llvm::Instruction* user = use.User();
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
      llvm::Type* type = store->getValueOperand()->getType();
      if (store->getDataLayout().getTypeAllocSize(type) >= bytes)
        accesses_[store->getParent()].push_back({store, false});
    } else if (!user->isLifetimeStartOrEnd() && !AsMarker(user, kStoreLastMarker)) {
      AddRead(user);
    }
    return true;
  }

  // After the last access is added.
  void Solve() {
    for (auto& [block, own] : accesses_) {
      llvm::sort(own, [](const Access& a, const Access& b) { return a.at->comesBefore(b.at); });
      if (own.front().reads) live_at_end_.insert_range(llvm::predecessors(block));
    }
    for (size_t i = 0; i < live_at_end_.size(); ++i) {
      llvm::BasicBlock* block = live_at_end_[i];
      if (!accesses_.contains(block)) live_at_end_.insert_range(llvm::predecessors(block));
    }
  }

  bool IsReadFrom(llvm::Instruction* first) const {
    if (const auto own = accesses_.find(first->getParent()); own != accesses_.end()) {
      const auto* next = llvm::partition_point(
          own->second, [&](const Access& access) { return access.at->comesBefore(first); });
      if (next != own->second.end()) return next->reads;
    }
    return live_at_end_.contains(first->getParent());
  }

 private:
  struct Access {
    llvm::Instruction* at;
    bool reads;  // Otherwise it overwrites all of it.
  };

  llvm::DenseMap<llvm::BasicBlock*, llvm::SmallVector<Access, 2>> accesses_;
  llvm::SetVector<llvm::BasicBlock*> live_at_end_;
};

bool IsReadFrom(llvm::Instruction* first, llvm::Argument& scalar, bool is_read_later) {
  Liveness liveness;
  const uint64_t bytes = ScalarBytes(scalar);
  for (const MemoryUse& use : MemoryUsesOf(&scalar)) {
    if (!liveness.Add(use, bytes)) return true;
  }
  for (llvm::BasicBlock& block : *scalar.getParent()) {
    if (is_read_later && llvm::isa<llvm::ReturnInst>(block.back())) liveness.AddRead(&block.back());
  }
  liveness.Solve();
  return liveness.IsReadFrom(first);
}

// The store that names a variable as the base of an operand.
std::optional<Member> AsBase(llvm::User* user) {
  auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
  if (store == nullptr) return std::nullopt;
  const Member member(store->getPointerOperand(), store->getDataLayout());
  return member.Is(offsetof(HetcOperand, base)) ? std::optional(member) : std::nullopt;
}

// Null unless the operand belongs to a compute construct, and ends with it.
llvm::CallInst* AddLaunch(const Member& operand, Liveness& liveness) {
  auto* device = operand.Sibling<llvm::LoadInst>(offsetof(HetcOperand, device));
  if (device == nullptr || !device->hasOneUse()) return nullptr;
  llvm::CallInst* launch = AsMarker(device->user_back(), kLaunchMarker);
  if (launch == nullptr) return nullptr;
  llvm::Function& kernel = KernelOf(*launch);
  llvm::Argument& scalar = *kernel.getArg(device->use_begin()->getOperandNo() - kLaunchArguments);
  if (ScalarBytes(scalar) == 0) return nullptr;
  if (IsReadFrom(&kernel.front().front(), scalar, false)) liveness.AddRead(launch);
  return launch;
}

using Launches = llvm::DenseSet<llvm::CallInst*>;

// The launches that take the variable, and after which nothing reads what it holds.
Launches LastLaunchesOf(llvm::Value* object) {
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(object);
  const auto bytes =
      variable ? variable->getAllocationSize(variable->getDataLayout()) : std::nullopt;
  if (!bytes) return {};
  Liveness liveness;
  llvm::SmallVector<llvm::CallInst*> launches;
  for (const MemoryUse& use : MemoryUsesOf(variable)) {
    const std::optional<Member> operand = use.escapes ? AsBase(use.User()) : std::nullopt;
    const bool is_known = operand ? launches.emplace_back(AddLaunch(*operand, liveness)) != nullptr
                                  : liveness.Add(use, *bytes);
    if (!is_known || use.User()->isVolatile()) return {};
  }
  liveness.Solve();
  Launches last;
  for (llvm::CallInst* launch : launches) {
    if (!liveness.IsReadFrom(launch->getNextNode())) last.insert(launch);
  }
  return last;
}

// Whether a pointer holds its address, or the host asks if it is there at all.
bool IsHeldOrOptional(llvm::Value* address) {
  return llvm::any_of(address->uses(), [](llvm::Use& use) {
    llvm::User* user = use.getUser();
    if (llvm::isa<llvm::GEPOperator>(user)) return IsHeldOrOptional(user);
    if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == 0 && !AsBase(user);
    return llvm::isa<llvm::Constant, llvm::PHINode, llvm::SelectInst, llvm::InsertValueInst,
                     llvm::PtrToIntInst, llvm::ICmpInst>(user);
  });
}

// Whether the kernel's routines, inlined or not, may use the global while either side changes it.
bool IsSharedWithRoutines(const llvm::Value* object, llvm::Argument& scalar) {
  if (!llvm::isa<llvm::GlobalVariable>(object)) return false;
  const bool is_written = IsWritten(&scalar);
  return llvm::any_of(llvm::instructions(*scalar.getParent()), [&](llvm::Instruction& step) {
    if (llvm::SmallVector<Reference> references; !AddReferences(step, references)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&step);
      if (call != nullptr && !call->onlyAccessesInaccessibleMemOrArgMem()) return true;
    }
    return llvm::is_contained(step.operand_values(), object) &&
           (is_written || !llvm::isa<llvm::LoadInst>(step));
  });
}

// The type of the one value that is all that the kernel reaches through the pointer; or null.
llvm::Type* LoneTypeAt(llvm::Value& pointer) {
  llvm::Type* type = nullptr;
  for (llvm::User* user : pointer.users()) {
    if (llvm::getLoadStorePointerOperand(user) != &pointer) return nullptr;
    type = llvm::getLoadStoreType(user);
  }
  return type;
}

// Whether one of the kernel's other pointers may lead to the scalar, while either side changes it.
// If the scalar's address is known elsewhere, that is any pointer to one value of its type.
bool HasOtherName(llvm::Argument& scalar, llvm::ArrayRef<const llvm::Value*> bases, bool is_known) {
  const llvm::Value* object = bases[scalar.getArgNo()];
  auto is_alike = [&](llvm::Value& pointer) {
    llvm::Type* type = is_known && pointer.getType()->isPointerTy() ? LoneTypeAt(pointer) : nullptr;
    return type != nullptr && llvm::any_of(scalar.users(), [&](llvm::User* user) {
             return llvm::getLoadStorePointerOperand(user) && llvm::getLoadStoreType(user) == type;
           });
  };
  auto conflicts = [&](llvm::Value& pointer) { return IsWritten(&scalar) || IsWritten(&pointer); };
  for (auto [other, base] : llvm::zip(scalar.getParent()->args(), bases)) {
    const bool is_apart = base != nullptr &&
                          (llvm::isIdentifiedObject(base) || (llvm::isa<llvm::Argument>(base) &&
                                                              llvm::isa<llvm::AllocaInst>(object)));
    if (&other != &scalar && (base == object || (!is_apart && is_alike(other))) &&
        conflicts(other)) {
      return true;
    }
  }
  return llvm::any_of(llvm::instructions(*scalar.getParent()), [&](llvm::Instruction& step) {
    return llvm::isa<llvm::LoadInst>(step) && is_alike(step) && conflicts(step);
  });
}

// Whether code other than the function's own may have its address.
bool IsKnownElsewhere(const llvm::Value* object) {
  return llvm::isa<llvm::GlobalVariable>(object) ||
         llvm::any_of(object->uses(), [](const llvm::Use& use) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
           return call != nullptr && !call->doesNotCapture(call->getDataOperandNo(&use));
         });
}

// What is found out once for a scalar, however many launches take it.
struct ScalarFacts {
  bool is_held_or_optional = false;
  bool is_known_elsewhere = false;
  Launches last_launches;
};

// The host's side of a parameter that is an operand's address on the device.
struct Operand {
  llvm::Value* base = nullptr;
  bool may_be_absent = false;
  llvm::StringRef name;
};

Operand OperandOf(llvm::Value* argument, const llvm::DataLayout& layout) {
  auto* device = llvm::dyn_cast<llvm::LoadInst>(argument);
  if (device == nullptr) return {};
  const Member member(device->getPointerOperand(), layout);
  if (!member.Is(offsetof(HetcOperand, device))) return {};
  llvm::Value* base = member.Stored(offsetof(HetcOperand, base));
  auto* flags =
      llvm::dyn_cast_or_null<llvm::ConstantInt>(member.Stored(offsetof(HetcOperand, flags)));
  if (base == nullptr || flags == nullptr) return {};
  llvm::StringRef name;
  llvm::getConstantStringInfo(member.Stored(offsetof(HetcOperand, name)), name);
  return {base, (flags->getZExtValue() & kHetcIfPresent) != 0,
          name.substr(0, name.find_first_of("[(")).rtrim()};
}

std::vector<Origin> OriginsOf(llvm::CallInst& launch,
                              llvm::DenseMap<llvm::Value*, ScalarFacts>& scalars) {
  llvm::Function& kernel = KernelOf(launch);
  llvm::SmallVector<Operand> operands;
  llvm::SmallVector<const llvm::Value*> objects;
  for (unsigned i = 0; i < kernel.arg_size(); ++i) {
    operands.push_back(
        OperandOf(launch.getArgOperand(kLaunchArguments + i), launch.getDataLayout()));
    objects.push_back(operands[i].base ? llvm::getUnderlyingObject(operands[i].base, 0) : nullptr);
  }
  std::vector<Origin> origins(kernel.arg_size());
  for (auto [origin, parameter, operand, object] :
       llvm::zip(origins, kernel.args(), operands, objects)) {
    origin.name = operand.name;
    if (object == nullptr || !llvm::isIdentifiedObject(object)) continue;
    origin.object = object;
    if (ScalarBytes(parameter) == 0 || operand.base != object || operand.may_be_absent) continue;
    const auto [known, is_new] = scalars.try_emplace(operand.base);
    ScalarFacts& facts = known->second;
    if (is_new) {
      facts = {IsHeldOrOptional(operand.base), IsKnownElsewhere(object),
               LastLaunchesOf(operand.base)};
    }
    origin.is_variable = !facts.is_held_or_optional && !IsSharedWithRoutines(object, parameter) &&
                         !HasOtherName(parameter, objects, facts.is_known_elsewhere);
    origin.is_read_later = !origin.is_variable || !facts.last_launches.contains(&launch);
  }
  return origins;
}

}  // namespace

std::vector<std::vector<Origin>> FindOrigins(llvm::ArrayRef<llvm::CallInst*> launches) {
  llvm::DenseMap<llvm::Value*, ScalarFacts> scalars;
  std::vector<std::vector<Origin>> origins;
  for (llvm::CallInst* launch : launches) origins.push_back(OriginsOf(*launch, scalars));
  return origins;
}

bool IsReadAfter(llvm::Instruction& point, llvm::Argument& scalar, bool is_read_later) {
  return IsReadFrom(point.getNextNode(), scalar, is_read_later);
}

}  // namespace hetc::codegen
