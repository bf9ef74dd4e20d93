#include "polyhedral/parameters.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "polyhedral/shapes.h"

namespace hetc::polyhedral {
namespace {

using llvm::Instruction;

constexpr uint64_t kLargestDescriptor = 24 + 15 * 24 + 16;

// A descriptor starts with the array's address, and no other argument of Flang's holds one there.
bool IsDescriptor(const llvm::Value* value) {
  return llvm::isa<llvm::Argument>(value) &&
         llvm::any_of(value->users(), [](const llvm::User* user) {
           return llvm::isa<llvm::LoadInst>(user) && user->getType()->isPointerTy();
         });
}

class Hoister {
 public:
  Hoister(llvm::Function& function, llvm::DominatorTree& dominators, llvm::AAResults& aliases)
      : function_(function),
        dominators_(dominators),
        loops_(dominators),
        memory_(function, &aliases, &dominators),
        is_fortran_(IsFortran(*function.getParent())) {
    llvm::BasicBlock& entry = function.getEntryBlock();
    start_ = &*entry.getFirstNonPHIOrDbgOrAlloca();
    start_ = new llvm::FreezeInst(llvm::ConstantInt::getTrue(function.getContext()), "",
                                  start_->getIterator());
  }

  void Run() {
    llvm::SmallVector<Instruction*> candidates;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_)) {
      for (Instruction& instruction : *block) {
        NoteCall(instruction);
        if (&instruction != start_ && instruction.getType()->isIntOrPtrTy() &&
            !instruction.getType()->isIntegerTy(1) &&
            !llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction) &&
            !instruction.isTerminator()) {
          candidates.push_back(&instruction);
          if (instruction.hasMetadata(llvm::LLVMContext::MD_nonnull))
            references_.insert(&instruction);
        }
      }
    }
    for (Instruction* candidate : candidates) {
      Hoist(*candidate);
      HideIfLength(*candidate);
    }
  }

 private:
  // The later of two places, one of which dominates the other.
  Instruction* Later(Instruction* a, Instruction* b) const {
    return dominators_.dominates(a, b) ? b : a;
  }

  // What the instruction has to stay behind; null if it has to stay where it is.
  Instruction* Anchor(Instruction& instruction) {
    Instruction* anchor = start_;
    for (llvm::Value* operand : instruction.operand_values()) {
      if (auto* definition = llvm::dyn_cast<Instruction>(operand))
        anchor = Later(anchor, definition);
    }
    if (!instruction.mayReadOrWriteMemory()) return anchor;
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr || !load->isSimple() || memory_.getMemoryAccess(load) == nullptr)
      return nullptr;
    llvm::MemoryAccess* writer = memory_.getWalker()->getClobberingMemoryAccess(load);
    if (memory_.isLiveOnEntryDef(writer)) return anchor;
    auto* definite = llvm::dyn_cast<llvm::MemoryDef>(writer);
    return Later(anchor,
                 definite != nullptr ? definite->getMemoryInst() : &writer->getBlock()->front());
  }

  static Instruction* PlaceAfter(Instruction& anchor) {
    if (auto* call = llvm::dyn_cast<llvm::InvokeInst>(&anchor)) {
      llvm::BasicBlock* next = call->getNormalDest();
      return next->getSinglePredecessor() != nullptr ? &*next->getFirstInsertionPt() : nullptr;
    }
    return llvm::isa<llvm::PHINode>(anchor) || anchor.isEHPad()
               ? &*anchor.getParent()->getFirstInsertionPt()
               : anchor.getNextNode();
  }

  void NoteCall(const Instruction& instruction) {
    if (!llvm::isa<llvm::CallBase>(instruction) || llvm::isa<llvm::IntrinsicInst>(instruction) ||
        !instruction.mayWriteToMemory())
      return;
    for (const llvm::Loop* loop = loops_.getLoopFor(instruction.getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      loops_with_calls_.insert(loop);
    }
  }

  bool IsOutsideNests(const Instruction& instruction) const {
    const llvm::Loop* around = loops_.getLoopFor(instruction.getParent());
    return around == nullptr || loops_with_calls_.contains(around);
  }

  // Polly refuses a comparison that involves two pointers, such as one with a vector's size.
  void HideIfLength(Instruction& instruction) const {
    if (instruction.getOpcode() != Instruction::Sub || !IsOutsideNests(instruction) ||
        !llvm::all_of(instruction.operand_values(), llvm::IsaPred<llvm::PtrToIntInst>)) {
      return;
    }
    llvm::IRBuilder<> builder(instruction.getNextNode());
    llvm::Value* length = Opaque(builder, &instruction);
    instruction.replaceUsesWithIf(length, [&](llvm::Use& use) { return use.getUser() != length; });
  }

  void Hoist(Instruction& instruction) {
    Instruction* anchor = Anchor(instruction);
    if (anchor == nullptr || anchor == &instruction) return;
    Instruction* place = PlaceAfter(*anchor);
    if (place == nullptr || place == &instruction || !dominators_.dominates(place, &instruction))
      return;
    const llvm::Loop* around = loops_.getLoopFor(place->getParent());
    if (!IsOutsideNests(*place) || (around != nullptr && !around->contains(&instruction))) return;
    if (!llvm::isSafeToSpeculativelyExecute(&instruction, place, nullptr, &dominators_) &&
        !references_.contains(llvm::getLoadStorePointerOperand(&instruction)) &&
        !MakeDescriptorSafe(instruction, place)) {
      return;
    }
    instruction.moveBefore(place->getIterator());
    instruction.dropUBImplyingAttrsAndUnknownMetadata({llvm::LLVMContext::MD_tbaa});
    instruction.updateLocationAfterHoist();
  }

  // A descriptor is there to be read unless its argument is optional and absent.
  bool MakeDescriptorSafe(Instruction& instruction, Instruction* place) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (!is_fortran_ || load == nullptr) return false;
    llvm::APInt offset(64, 0);
    llvm::Value* base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(
        function_.getDataLayout(), offset, true);
    if ((!readable_.contains(base) && !IsDescriptor(base)) || offset.uge(kLargestDescriptor - 8))
      return false;
    llvm::Value*& readable = readable_[base];
    if (readable == nullptr) {
      llvm::IRBuilder<> builder(start_);
      llvm::Type* bytes = llvm::ArrayType::get(builder.getInt64Ty(), kLargestDescriptor / 8);
      auto* absent = new llvm::GlobalVariable(*function_.getParent(), bytes, /*isConstant=*/true,
                                              llvm::GlobalValue::PrivateLinkage,
                                              llvm::Constant::getNullValue(bytes), "hetc.absent");
      readable = builder.CreateSelect(builder.CreateIsNull(base), absent, base);
    }
    llvm::IRBuilder<> builder(place);
    load->setOperand(0, builder.CreatePtrAdd(readable, builder.getInt(offset)));
    return true;
  }

  llvm::Function& function_;
  llvm::DominatorTree& dominators_;
  llvm::LoopInfo loops_;
  llvm::SmallPtrSet<const llvm::Loop*, 8> loops_with_calls_;  // No region holds one of them.
  llvm::MemorySSA memory_;
  bool is_fortran_;
  Instruction* start_;  // A placeholder after the allocas.
  llvm::DenseMap<llvm::Value*, llvm::Value*> readable_;
  // Clang marks the loads of C++ references so, and a reference can always be read through.
  llvm::SmallPtrSet<llvm::Value*, 16> references_;
};

}  // namespace

void HoistParameters(llvm::Function& function, llvm::DominatorTree& dominators,
                     llvm::AAResults& aliases) {
  Hoister(function, dominators, aliases).Run();
}

bool IsFortran(const llvm::Module& module) {
  const llvm::NamedMDNode* producers = module.getNamedMetadata("llvm.ident");
  return producers != nullptr &&
         llvm::any_of(producers->operands(), [](const llvm::MDNode* producer) {
           return llvm::cast<llvm::MDString>(producer->getOperand(0))
               ->getString()
               .contains("flang");
         });
}

}  // namespace hetc::polyhedral
