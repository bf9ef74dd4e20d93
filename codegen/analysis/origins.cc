#include "codegen/analysis/origins.h"

#include <cstddef>

#include "codegen/kernel_form.h"
#include "codegen/memory_uses.h"
#include "codegen/privatize_scalars.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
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

struct Accesses {
  llvm::DenseSet<llvm::Instruction*> reads;
  llvm::DenseSet<llvm::Instruction*> overwrites;

  // Returns false if the use is none that it knows.
  bool Add(const MemoryUse& use, uint64_t bytes) {
    if (use.escapes) return false;
    llvm::Instruction* user = use.User();
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
      llvm::Type* type = store->getValueOperand()->getType();
      if (store->getDataLayout().getTypeAllocSize(type) >= bytes) overwrites.insert(store);
    } else if (!user->isLifetimeStartOrEnd() && !AsMarker(user, kStoreLastMarker)) {
      reads.insert(user);
    }
    return true;
  }

  bool ReachesRead(llvm::Instruction* first, bool return_reads) const {
    llvm::SetVector<llvm::Instruction*> starts;
    starts.insert(first);
    for (size_t i = 0; i < starts.size(); ++i) {
      for (llvm::Instruction* at = starts[i]; at && !overwrites.contains(at);
           at = at->getNextNode()) {
        if (reads.contains(at) || (return_reads && llvm::isa<llvm::ReturnInst>(at))) return true;
        if (!at->isTerminator()) continue;
        for (llvm::BasicBlock* next : llvm::successors(at)) starts.insert(&next->front());
      }
    }
    return false;
  }
};

bool IsReadFrom(llvm::Instruction* first, llvm::Argument& scalar, bool is_read_later) {
  Accesses accesses;
  return !llvm::all_of(MemoryUsesOf(&scalar), [&](const MemoryUse& use) {
    return accesses.Add(use, ScalarBytes(scalar));
  }) || accesses.ReachesRead(first, is_read_later);
}

// The store that names a variable as the base of an operand.
std::optional<Member> AsBase(llvm::User* user) {
  auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
  if (store == nullptr) return std::nullopt;
  const Member member(store->getPointerOperand(), store->getDataLayout());
  return member.Is(offsetof(HetcOperand, base)) ? std::optional(member) : std::nullopt;
}

// Returns false unless the operand belongs to a compute construct, and ends with it.
bool AddLaunch(const Member& operand, Accesses& accesses) {
  auto* device = operand.Sibling<llvm::LoadInst>(offsetof(HetcOperand, device));
  if (device == nullptr || !device->hasOneUse()) return false;
  llvm::CallInst* launch = AsMarker(device->user_back(), kLaunchMarker);
  if (launch == nullptr) return false;
  llvm::Function& kernel = KernelOf(*launch);
  llvm::Argument& scalar = *kernel.getArg(device->use_begin()->getOperandNo() - kLaunchArguments);
  if (ScalarBytes(scalar) == 0) return false;
  if (IsReadFrom(&kernel.front().front(), scalar, false)) accesses.reads.insert(launch);
  return true;
}

bool IsReadLater(llvm::CallInst& launch, llvm::Value* object) {
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(object);
  const auto bytes = variable ? variable->getAllocationSize(launch.getDataLayout()) : std::nullopt;
  if (!bytes) return true;
  Accesses accesses;
  return !llvm::all_of(MemoryUsesOf(variable), [&](const MemoryUse& use) {
    if (use.User()->isVolatile()) return false;
    const std::optional<Member> operand = use.escapes ? AsBase(use.User()) : std::nullopt;
    return operand ? AddLaunch(*operand, accesses) : accesses.Add(use, *bytes);
  }) || accesses.ReachesRead(launch.getNextNode(), false);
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

Origin OriginOf(llvm::CallInst& launch, llvm::Argument& parameter) {
  auto* device =
      llvm::dyn_cast<llvm::LoadInst>(launch.getArgOperand(kLaunchArguments + parameter.getArgNo()));
  if (device == nullptr) return {};
  const Member operand(device->getPointerOperand(), launch.getDataLayout());
  if (!operand.Is(offsetof(HetcOperand, device))) return {};
  llvm::Value* base = operand.Stored(offsetof(HetcOperand, base));
  auto* flags =
      llvm::dyn_cast_or_null<llvm::ConstantInt>(operand.Stored(offsetof(HetcOperand, flags)));
  if (base == nullptr || flags == nullptr) return {};

  Origin origin;
  llvm::StringRef name;
  llvm::getConstantStringInfo(operand.Stored(offsetof(HetcOperand, name)), name);
  origin.name = name.substr(0, name.find_first_of("[(")).rtrim();
  llvm::Value* object = llvm::getUnderlyingObject(base, 0);
  if (!llvm::isIdentifiedObject(object)) return origin;
  origin.object = object;
  origin.is_variable = ScalarBytes(parameter) != 0 && base == object &&
                       (flags->getZExtValue() & kHetcIfPresent) == 0 && !IsHeldOrOptional(object);
  origin.is_read_later = !origin.is_variable || IsReadLater(launch, object);
  return origin;
}

}  // namespace

std::vector<Origin> FindOrigins(llvm::CallInst& launch) {
  std::vector<Origin> origins;
  for (llvm::Argument& parameter : KernelOf(launch).args()) {
    origins.push_back(OriginOf(launch, parameter));
  }
  return origins;
}

bool IsReadAfter(llvm::Instruction& point, llvm::Argument& scalar, bool is_read_later) {
  return IsReadFrom(point.getNextNode(), scalar, is_read_later);
}

}  // namespace hetc::codegen
