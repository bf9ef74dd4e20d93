#include "codegen/privatize_scalars.h"

#include "codegen/kernel_form.h"
#include "codegen/memory_uses.h"
#include "codegen/optimize.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hetc::codegen {
namespace {

// The uses of one scalar in one loop's body.
class Accesses {
 public:
  Accesses(llvm::Argument& scalar, const Loop& loop)
      : scalar_(scalar), loop_(loop), uses_(MemoryUsesOf(&scalar)) {
    llvm::erase_if(uses_, [&](const MemoryUse& use) { return !loop.InBody(use.User()); });
    for (const MemoryUse& use : uses_) {
      if (!use.escapes && IsPlainWrite(use)) writes_[use.User()] = BytesOf(use);
    }
  }

  bool IsTemporary() const {
    return !writes_.empty() && llvm::all_of(uses_, [&](const MemoryUse& use) {
      const uint64_t bytes = BytesOf(use);
      return bytes != 0 && !use.User()->isAtomic() && !use.User()->isVolatile() &&
             (writes_.contains(use.User()) || IsWrittenBefore(use.User(), bytes));
    });
  }

  void Privatize() const {
    llvm::Function& kernel = *scalar_.getParent();
    llvm::IRBuilder<> builder(&kernel.getEntryBlock().front());
    llvm::Type* type = builder.getIntNTy(8 * ScalarBytes(scalar_));
    llvm::AllocaInst* copy = builder.CreateAlloca(type);
    copy->setAlignment(llvm::Align(16));
    const bool always_written = IsWrittenBefore(loop_.next, AllBytes());
    for (const MemoryUse& use : uses_) {
      // Perhaps one iteration alone writes it, for the code after the loop.
      if (!always_written && writes_.contains(use.User())) {
        llvm::Instruction* shared = use.User()->clone();
        shared->insertBefore(use.User()->getIterator());
        shared->setNoSanitizeMetadata();  // If several do, that is no conflict of the program's.
      }
      Rebase(*use.use, &scalar_, copy);
    }
    if (!always_written) return;
    builder.SetInsertPoint(loop_.end);
    EmitCall(builder, kStoreLastMarker + TypeSuffix(type), builder.getVoidTy(),
             {loop_.begin, &scalar_, builder.CreateLoad(type, copy)});
  }

  // An inner parallel loop that writes it would have to hand its last value to this one.
  bool IsWrittenInEveryIteration() const { return IsWrittenBefore(loop_.next, AllBytes()); }

 private:
  static bool IsPlainWrite(const MemoryUse& use) {
    return use.writes && llvm::isa<llvm::StoreInst, llvm::MemIntrinsic>(use.User());
  }

  uint64_t AllBytes() const { return llvm::maskTrailingOnes<uint64_t>(ScalarBytes(scalar_)); }

  // A bit for each byte that the use may touch; zero if that is not known.
  uint64_t BytesOf(const MemoryUse& use) const {
    const llvm::DataLayout& layout = scalar_.getParent()->getDataLayout();
    llvm::APInt offset(64, 0);
    if (llvm::isa<llvm::PHINode>(use.User()) ||
        use.use->get()->stripAndAccumulateConstantOffsets(layout, offset, true) != &scalar_ ||
        offset.uge(ScalarBytes(scalar_))) {
      return 0;
    }
    uint64_t size = ScalarBytes(scalar_);
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(use.User())) {
      size = layout.getTypeAllocSize(llvm::getLoadStoreType(use.User()));
    } else if (auto* transfer = llvm::dyn_cast<llvm::MemIntrinsic>(use.User())) {
      auto* length = llvm::dyn_cast<llvm::ConstantInt>(transfer->getLength());
      size = length != nullptr ? length->getZExtValue() : 0;
    }
    size = std::min(size, ScalarBytes(scalar_));
    return (llvm::maskTrailingOnes<uint64_t>(size) << offset.getZExtValue()) & AllBytes();
  }

  // Whether every path from the start of an iteration to `point` writes all of `bytes`.
  bool IsWrittenBefore(llvm::Instruction* point, uint64_t bytes) const {
    llvm::SetVector<std::pair<llvm::Instruction*, uint64_t>> pending;
    if (point != loop_.next) pending.insert({point, bytes});
    for (llvm::BasicBlock* latch : llvm::predecessors(loop_.Header())) {
      if (point == loop_.next && latch != loop_.Preheader()) {
        pending.insert({latch->getTerminator(), bytes});
      }
    }
    for (size_t i = 0; i < pending.size(); ++i) {
      auto [last, missing] = pending[i];
      if (last->getParent() == loop_.Header()) return false;
      for (llvm::Instruction* at = last->getPrevNode(); at != nullptr; at = at->getPrevNode()) {
        missing &= ~writes_.lookup(at);
      }
      if (missing == 0) continue;
      for (llvm::BasicBlock* before : llvm::predecessors(last->getParent())) {
        pending.insert({before->getTerminator(), missing});
      }
    }
    return true;
  }

  llvm::Argument& scalar_;
  const Loop& loop_;
  llvm::SmallVector<MemoryUse> uses_;
  llvm::DenseMap<llvm::Instruction*, uint64_t> writes_;
};

bool PrivatizeIn(const Loop& loop, llvm::Argument& scalar) {
  const bool candidate =
      loop.IsIndependentAnywhere() && loop.next != nullptr && loop.end != nullptr;
  if (candidate) {
    if (const Accesses accesses(scalar, loop);
        accesses.IsTemporary() && accesses.IsWrittenInEveryIteration()) {
      accesses.Privatize();
      return true;
    }
  }
  bool changed = false;
  for (const Loop* child : loop.children) changed |= PrivatizeIn(*child, scalar);
  if (!candidate) return changed;
  const Accesses rest(scalar, loop);
  if (!rest.IsTemporary()) return changed;
  rest.Privatize();
  return true;
}

}  // namespace

uint64_t ScalarBytes(const llvm::Argument& parameter) {
  llvm::StringRef sizes = AttributeOf(*parameter.getParent(), kScalarsAttribute);
  for (unsigned i = 0; i < parameter.getArgNo(); ++i) sizes = sizes.split(',').second;
  uint64_t bytes = 0;
  return sizes.consumeInteger(10, bytes) ? 0 : bytes;
}

void PrivatizeScalars(llvm::Function& kernel) {
  LoopNest nest(kernel);
  bool changed = false;
  for (llvm::Argument& parameter : kernel.args()) {
    if (ScalarBytes(parameter) == 0) continue;
    for (const Loop* loop : nest.Outermost()) changed |= PrivatizeIn(*loop, parameter);
  }
  if (changed) Simplify(kernel);
}

}  // namespace hetc::codegen
