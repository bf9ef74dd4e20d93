#include "codegen/split_stages.h"

#include "codegen/analysis/aliasing.h"
#include "codegen/host_control.h"
#include "codegen/kernel_form.h"
#include "codegen/memory_uses.h"
#include "codegen/optimize.h"
#include "codegen/privatize_scalars.h"
#include "codegen/segments.h"
#include "codegen/slice.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

namespace hetc::codegen {
namespace {

// The handover memory starts on the host's stack.
constexpr uint64_t kLargestHandover = 1 << 20;

// For each parameter: whether it points to a lone scalar that the kernel writes under no name.
llvm::BitVector FindSteadyScalars(llvm::Function& kernel, llvm::ArrayRef<Origin> origins) {
  llvm::SmallVector<Reference> references;
  bool knows_all = true;
  for (llvm::Instruction& step : llvm::instructions(kernel)) {
    if (WritesMemory(step)) knows_all &= AddReferences(step, references);
  }
  const Aliasing aliasing(origins, llvm::to_vector(llvm::make_pointer_range(kernel)));
  llvm::BitVector steady(kernel.arg_size());
  for (llvm::Argument& scalar : kernel.args()) {
    auto is_steady = [&](const MemoryUse& use) {
      auto is_apart = [&](const Reference& other) {
        return !other.writes || aliasing.AreApart({use.User(), &scalar}, other);
      };
      return !use.writes &&
             (aliasing.IsVariable(&scalar) || (knows_all && llvm::all_of(references, is_apart)));
    };
    steady[scalar.getArgNo()] =
        ScalarBytes(scalar) != 0 && llvm::all_of(MemoryUsesOf(&scalar), is_steady);
  }
  return steady;
}

class Splitter {
 public:
  Splitter(llvm::Function& kernel, llvm::ArrayRef<Segment> segments, llvm::ArrayRef<Origin> origins)
      : kernel_(&kernel),
        segments_(segments),
        control_(segments),
        steady_(FindSteadyScalars(kernel, origins)) {
    for (size_t i = 0; i < segments.size(); ++i) {
      for (llvm::BasicBlock* block : segments[i].blocks) segment_of_.try_emplace(block, i);
    }
    // Finding the segments has already given each loop blocks of its own.
    for (LoopNest nest(kernel); const Loop& loop : nest.Loops()) {
      if (!loop.IsIndependentAnywhere()) continue;
      for (llvm::BasicBlock* block : loop.scope) loop_of_.try_emplace(block, loop.begin);
    }
  }

  // Returns false, having changed nothing, if the stages cannot be told apart.
  bool Plan() {
    // These come first, so that the host fetches little else.
    for (llvm::Instruction* value : control_.Fetched()) {
      fetched_[value] = Reserve(value->getType(), llvm::Align(16));
    }
    for (llvm::AllocaInst* alloca : AllocasOf(*kernel_)) {
      if (!IsShared(alloca)) continue;
      if (!alloca->isStaticAlloca()) return false;
      shared_[alloca] = Reserve(alloca->getAllocatedType(), alloca->getAlign());
    }
    Slice slice = NewSlice();
    for (llvm::Instruction& value : llvm::instructions(*kernel_)) {
      if (llvm::isa<llvm::AllocaInst>(value) || IsCounter(&value)) continue;
      if (fetched_.contains(&value)) handed_[&value] = fetched_[&value];
      for (llvm::Use& use : value.uses()) {
        if (SegmentOf(use) == SegmentOf(&value) || IsHosts(use)) continue;
        crossings_.push_back(&use);
        if (!slice.CanCompute(&value) && !handed_.contains(&value)) {
          handed_[&value] = Reserve(value.getType(), llvm::Align(16));
        }
      }
    }
    return bytes_ <= kLargestHandover;
  }

  Stages Split() {
    llvm::SmallVector<llvm::Type*> added;
    if (bytes_ != 0) added.push_back(llvm::PointerType::getUnqual(kernel_->getContext()));
    parameters_ = kernel_->arg_size() + added.size();
    for (llvm::PHINode* counter : control_.Counters()) added.push_back(counter->getType());
    kernel_ = AppendParameters(*kernel_, added);

    Stages stages = {{}, bytes_};
    llvm::SmallVector<llvm::Function*> placeholders(segments_.size());
    StoreHandedValues();
    for (auto [segment, placeholder] : llvm::zip(segments_, placeholders)) {
      if (!HasWork(segment)) continue;
      placeholder = llvm::Function::Create(
          kernel_->getFunctionType(), llvm::Function::ExternalLinkage, "", kernel_->getParent());
    }
    if (llvm::any_of(segments_, ConditionOf)) {
      stages.control = control_.Define(*kernel_, parameters_, fetched_,
                                       [&](size_t i) { return placeholders[i]; });
    }
    CutCrossings();
    for (auto [segment, placeholder] : llvm::zip(segments_, placeholders)) {
      if (placeholder == nullptr) continue;
      placeholder->replaceAllUsesWith(stages.functions.emplace_back(Extract(segment)));
      placeholder->eraseFromParent();
    }
    kernel_->replaceAllUsesWith(stages.functions.front());
    kernel_->eraseFromParent();
    return stages;
  }

 private:
  static bool HasWork(const Segment& segment) {
    return segment.is_parallel || llvm::any_of(segment.blocks, [](llvm::BasicBlock* block) {
             return llvm::any_of(*block, WritesMemory);
           });
  }

  bool IsCounter(llvm::Value* value) const {
    return llvm::is_contained(control_.Counters(), value);
  }

  bool IsHosts(const llvm::Use& use) const {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    return IsCounter(user) ||
           (user->isTerminator() && user->getParent() == segments_[SegmentOf(user)].last);
  }

  size_t SegmentOf(llvm::Instruction* instruction) const {
    return segment_of_.lookup(instruction->getParent());
  }

  size_t SegmentOf(const llvm::Use& use) const {
    auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
    return phi != nullptr ? segment_of_.lookup(phi->getIncomingBlock(use))
                          : SegmentOf(llvm::cast<llvm::Instruction>(use.getUser()));
  }

  // A loop that is no stage of its own is still shared out among the threads of a gang.
  bool IsInOneParallelLoop(llvm::ArrayRef<MemoryUse> uses) const {
    auto loop_of = [&](const MemoryUse& use) { return loop_of_.lookup(use.User()->getParent()); };
    return llvm::all_of(uses, [&](const MemoryUse& use) {
      return loop_of(use) != nullptr && loop_of(use) == loop_of(uses.front());
    });
  }

  bool IsShared(llvm::AllocaInst* alloca) const {
    const llvm::SmallVector<MemoryUse> uses = MemoryUsesOf(alloca);
    auto resets = [](const MemoryUse& use) { return AsMarker(use.User(), kIdentityMarker); };
    const bool is_private = IsInOneParallelLoop(uses) || llvm::any_of(uses, resets);
    return llvm::any_of(uses, [&](const MemoryUse& use) {
      const size_t segment = SegmentOf(use.User());
      const bool stored_away = use.escapes && !llvm::isa<llvm::CallBase>(use.User());
      const bool outlives_run = alloca->isStaticAlloca() && segments_[segment].repeats;
      return segment != SegmentOf(uses.front().User()) ||
             ((stored_away || outlives_run) && !is_private) ||
             (!alloca->isStaticAlloca() && segment != SegmentOf(alloca));
    });
  }

  // Addresses of variables, and scalars that the kernel never writes, are the same in every stage.
  Slice NewSlice() const {
    Slice slice([this](llvm::Instruction& instruction) {
      if (auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        return alloca->isStaticAlloca();
      }
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      auto* scalar = load ? llvm::dyn_cast<llvm::Argument>(load->getPointerOperand()) : nullptr;
      return scalar != nullptr && scalar->getArgNo() < steady_.size() &&
             steady_[scalar->getArgNo()];
    });
    for (llvm::PHINode* counter : control_.Counters()) slice.Map(counter, counter);
    return slice;
  }

  uint64_t Reserve(llvm::Type* type, llvm::Align alignment) {
    const uint64_t offset = llvm::alignTo(bytes_, alignment);
    bytes_ = offset + std::max<uint64_t>(kernel_->getDataLayout().getTypeAllocSize(type), 1);
    return offset;
  }

  llvm::Value* Handover(llvm::IRBuilderBase& builder, uint64_t offset) const {
    return builder.CreatePtrAdd(kernel_->getArg(parameters_ - 1), builder.getInt64(offset));
  }

  void StoreHandedValues() {
    for (const auto& [value, offset] : handed_) {
      llvm::IRBuilder<> builder(segments_[SegmentOf(value)].last->getTerminator());
      builder.CreateStore(value, Handover(builder, offset));
    }
  }

  // Leaves no value that one segment defines and another uses, and no edge between segments.
  void CutCrossings() {
    llvm::SmallVector<Slice> slices(segments_.size(), NewSlice());
    llvm::SmallVector<llvm::Instruction*> firsts;
    for (const Segment& segment : segments_) firsts.push_back(&*segment.first->getFirstNonPHIIt());
    for (llvm::Use* use : crossings_) {
      auto* value = llvm::cast<llvm::Instruction>(use->get());
      const size_t segment = SegmentOf(*use);
      llvm::IRBuilder<> builder(firsts[segment]);
      const auto handed = handed_.find(value);
      use->set(handed != handed_.end()
                   ? builder.CreateLoad(value->getType(), Handover(builder, handed->second))
                   : slices[segment].Emit(builder, value));
    }
    for (const auto& [alloca, offset] : shared_) {
      llvm::IRBuilder<> builder(kernel_->getEntryBlock().getTerminator());
      alloca->replaceAllUsesWith(Handover(builder, offset));
      alloca->eraseFromParent();
    }
    for (const auto [i, counter] : llvm::enumerate(control_.Counters())) {
      counter->replaceAllUsesWith(kernel_->getArg(parameters_ + i));
      counter->eraseFromParent();
    }
    for (const Segment& segment : segments_) {
      if (segment.last == nullptr) continue;
      segment.last->getTerminator()->eraseFromParent();
      llvm::ReturnInst::Create(kernel_->getContext(), segment.last);
    }
  }

  llvm::Function* Extract(const Segment& segment) const {
    kernel_->getEntryBlock().getTerminator()->setSuccessor(0, segment.first);
    llvm::ValueToValueMapTy copies;
    llvm::Function* stage = llvm::CloneFunction(kernel_, copies);
    llvm::removeUnreachableBlocks(*stage);
    Simplify(*stage);
    if (segment.is_parallel) stage->addFnAttr(kKernelAttribute, kRedundantKernel);
    return stage;
  }

  llvm::Function* kernel_;
  llvm::ArrayRef<Segment> segments_;
  HostControl control_;
  llvm::BitVector steady_;
  unsigned parameters_ = 0;  // Without the counters.
  llvm::DenseMap<llvm::BasicBlock*, size_t> segment_of_;
  llvm::DenseMap<llvm::BasicBlock*, llvm::CallInst*> loop_of_;  // The outermost parallel one.
  llvm::SmallVector<llvm::Use*> crossings_;
  // Offsets in the handover memory.
  llvm::MapVector<llvm::AllocaInst*, uint64_t> shared_;
  llvm::MapVector<llvm::Instruction*, uint64_t> handed_;
  llvm::DenseMap<llvm::Instruction*, uint64_t> fetched_;
  uint64_t bytes_ = 0;
};

}  // namespace

Stages SplitStages(llvm::Function& kernel, llvm::ArrayRef<Origin> origins) {
  if (AttributeOf(kernel, kKernelAttribute) != kOnceKernel) return {{&kernel}};
  for (const bool nested : {true, false}) {
    const std::vector<Segment> segments = FindSegments(kernel, nested);
    if (segments.empty()) continue;
    if (Splitter splitter(kernel, segments, origins); splitter.Plan()) return splitter.Split();
    Simplify(kernel);
  }
  return {{&kernel}};
}

}  // namespace hetc::codegen
