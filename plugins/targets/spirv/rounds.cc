#include "codegen/kernel_form.h"
#include "codegen/optimize.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "plugins/targets/spirv/steps.h"

namespace hetc::plugins::spirv {
namespace {

using llvm::BasicBlock;
using llvm::Value;
using Index = codegen::GpuTarget::Index;

// A thread's state says where it goes on. It is odd if the thread waits only for its warp, whose
// lanes all get there in the same round.
constexpr uint32_t kEnded = 0;

// In shared memory, once for even rounds and once for odd ones, so that a round needs only one
// barrier: the last round in which a thread had not ended, the last in which one waited for its
// warp, and the value that each thread offers to a shuffle. A number that an earlier work-group
// has left there at worst costs a round.
enum Word : uint8_t { kAlive, kInWarp, kOffers };

class Rounds {
 public:
  Rounds(llvm::Function& kernel, const codegen::GpuTarget& target, codegen::MappedKernel& facts)
      : kernel_(kernel), target_(target), builder_(kernel.getContext()) {
    const bool shuffles = !codegen::MarkersIn(kernel, kShuffleMarker).empty();
    const uint64_t start = llvm::alignTo(facts.shared_bytes, sizeof(uint32_t));
    words_ = kOffers + (shuffles ? facts.max_threads : 0);
    facts.shared_bytes = start + 2 * words_ * sizeof(uint32_t);
    builder_.SetInsertPointPastAllocas(&kernel);
    round_ = builder_.CreateAlloca(builder_.getInt32Ty());
    state_ = builder_.CreateAlloca(builder_.getInt32Ty());
    memory_ = builder_.CreatePtrAdd(target.EmitSharedMemory(builder_), builder_.getInt64(start));
    thread_ =
        builder_.CreateAdd(builder_.CreateMul(target.EmitIndex(builder_, Index::kThreadId, 1),
                                              target.EmitIndex(builder_, Index::kThreadCount, 0)),
                           target.EmitIndex(builder_, Index::kThreadId, 0));
    builder_.CreateStore(builder_.getInt32(0), round_);
    // The meeting place then comes before every branch, and heads the one loop that it is in.
    builder_.SetInsertPoint(kernel.getEntryBlock().getTerminator());
    target.EmitWarpBarrier(builder_);
  }

  void Build() {
    for (llvm::CallInst* shuffle : codegen::MarkersIn(kernel_, kShuffleMarker)) Exchange(*shuffle);
    Cut(kBlockBarrierMarker, /*for_warp=*/false);
    Cut(kWarpBarrierMarker, /*for_warp=*/true);
    BasicBlock* meet = NewBlock();
    for (BasicBlock& block : kernel_) {
      if (llvm::isa_and_present<llvm::ReturnInst>(block.getTerminator())) GoTo(meet, block, kEnded);
    }
    llvm::SwitchInst* resume = EmitMeeting(meet);
    for (const auto& [block, state] : stops_) {
      resume->addCase(builder_.getInt32(state), block->getSingleSuccessor());
      GoTo(meet, *block, state);
    }
    KeepValues();
    codegen::RunPasses(kernel_, "mem2reg");
  }

 private:
  BasicBlock* NewBlock() { return BasicBlock::Create(kernel_.getContext(), "", &kernel_); }
  Value* Load(Value* address) { return builder_.CreateLoad(builder_.getInt32Ty(), address); }
  Value* NextRound() { return builder_.CreateAdd(Load(round_), builder_.getInt32(1)); }

  Value* WordOf(Value* round, Value* word) {
    Value* first = builder_.CreateMul(builder_.CreateAnd(round, 1), builder_.getInt32(words_));
    return builder_.CreateGEP(builder_.getInt32Ty(), memory_, builder_.CreateAdd(first, word));
  }
  Value* WordOf(Value* round, Word word) { return WordOf(round, builder_.getInt32(word)); }

  void Exchange(llvm::CallInst& shuffle) {
    builder_.SetInsertPoint(&shuffle);
    Value* offers = builder_.getInt32(kOffers);
    builder_.CreateStore(shuffle.getArgOperand(0),
                         WordOf(NextRound(), builder_.CreateAdd(offers, thread_)));
    target_.EmitWarpBarrier(builder_);
    const uint32_t lanes = target_.WarpSize() - 1;
    Value* source = builder_.CreateOr(builder_.CreateAnd(thread_, ~lanes),
                                      builder_.CreateAnd(shuffle.getArgOperand(1), lanes));
    shuffle.replaceAllUsesWith(Load(WordOf(Load(round_), builder_.CreateAdd(offers, source))));
    shuffle.eraseFromParent();
  }

  void Cut(llvm::StringRef marker, bool for_warp) {
    for (llvm::CallInst* barrier : codegen::MarkersIn(kernel_, marker)) {
      // A block of its own, which later cuts leave alone.
      BasicBlock* block = barrier->getParent()->splitBasicBlock(barrier);
      block->splitBasicBlock(barrier);
      barrier->eraseFromParent();
      stops_.emplace_back(block, 2 * (stops_.size() + 1) + (for_warp ? 1 : 0));
    }
  }

  void GoTo(BasicBlock* meet, BasicBlock& block, uint32_t state) {
    block.getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(&block);
    builder_.CreateStore(builder_.getInt32(state), state_);
    builder_.CreateBr(meet);
  }

  void StoreIf(Value* condition, Value* value, Value* address) {
    BasicBlock* store = NewBlock();
    BasicBlock* after = NewBlock();
    builder_.CreateCondBr(condition, store, after);
    builder_.SetInsertPoint(store);
    builder_.CreateStore(value, address);
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
  }

  llvm::SwitchInst* EmitMeeting(BasicBlock* meet) {
    builder_.SetInsertPoint(meet);
    Value* round = NextRound();
    builder_.CreateStore(round, round_);
    Value* state = Load(state_);
    Value* in_warp = builder_.CreateIsNotNull(builder_.CreateAnd(state, 1));
    StoreIf(builder_.CreateIsNotNull(state), round, WordOf(round, kAlive));
    StoreIf(in_warp, round, WordOf(round, kInWarp));
    target_.EmitBlockBarrier(builder_);
    BasicBlock* go_on = NewBlock();
    BasicBlock* end = NewBlock();
    builder_.CreateCondBr(builder_.CreateICmpEQ(Load(WordOf(round, kAlive)), round), go_on, end);
    builder_.SetInsertPoint(end);
    builder_.CreateRetVoid();
    builder_.SetInsertPoint(go_on);
    Value* all_arrived = builder_.CreateICmpNE(Load(WordOf(round, kInWarp)), round);
    return builder_.CreateSwitch(builder_.CreateSelect(builder_.CreateOr(in_warp, all_arrived),
                                                       state, builder_.getInt32(kEnded)),
                                 meet);
  }

  // A value that is used in a later round than its own goes through a variable.
  void KeepValues() {
    const llvm::DominatorTree tree(kernel_);
    llvm::SmallVector<llvm::AllocaInst*> variables;
    for (llvm::Instruction* value :
         llvm::to_vector(llvm::make_pointer_range(llvm::instructions(kernel_)))) {
      llvm::SmallVector<llvm::Use*> later;
      for (llvm::Use& use : value->uses()) {
        if (!tree.dominates(value, use)) later.push_back(&use);
      }
      if (!later.empty()) variables.push_back(Keep(*value, later));
    }
    // As values, each would take a phi with an operand for each stop.
    constexpr size_t kMostOperands = 1024;
    if (variables.size() * stops_.size() > kMostOperands) Pin(variables);
  }

  llvm::AllocaInst* Keep(llvm::Instruction& value, llvm::ArrayRef<llvm::Use*> later) {
    builder_.SetInsertPoint(&kernel_.getEntryBlock().front());
    llvm::AllocaInst* variable = builder_.CreateAlloca(value.getType());
    builder_.SetInsertPoint(*value.getInsertionPointAfterDef());
    builder_.CreateStore(&value, variable);
    for (llvm::Use* use : later) {
      auto* user = llvm::cast<llvm::Instruction>(use->getUser());
      auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
      BasicBlock* from = phi != nullptr ? phi->getIncomingBlock(*use) : nullptr;
      builder_.SetInsertPoint(phi != nullptr ? from->getTerminator() : user);
      use->set(builder_.CreateLoad(value.getType(), variable));
      if (phi != nullptr) phi->setIncomingValueForBlock(from, use->get());
    }
    return variable;
  }

  // Puts them in one block, at a distance that no optimiser knows to be zero.
  void Pin(llvm::ArrayRef<llvm::AllocaInst*> variables) {
    builder_.SetInsertPointPastAllocas(&kernel_);
    llvm::AllocaInst* block = codegen::StackBlock(builder_, 0, 16);
    Value* start = builder_.CreatePtrAdd(block, EmitHiddenZero(builder_, target_));
    uint64_t bytes = 0;
    for (llvm::AllocaInst* variable : variables) {
      bytes = llvm::alignTo(bytes, variable->getAlign());
      block->setAlignment(std::max(block->getAlign(), variable->getAlign()));
      variable->replaceAllUsesWith(builder_.CreatePtrAdd(start, builder_.getInt64(bytes)));
      bytes += *variable->getAllocationSize(kernel_.getDataLayout());
      variable->eraseFromParent();
    }
    block->setAllocatedType(llvm::ArrayType::get(builder_.getInt8Ty(), bytes));
  }

  llvm::Function& kernel_;
  const codegen::GpuTarget& target_;
  llvm::IRBuilder<> builder_;
  uint32_t words_;
  Value* round_;
  Value* state_;
  Value* memory_;
  Value* thread_;
  llvm::SmallVector<std::pair<BasicBlock*, uint32_t>> stops_;
};

}  // namespace

void RunInRounds(llvm::Function& kernel, const codegen::GpuTarget& target,
                 codegen::MappedKernel& facts) {
  for (const char* marker : {kBlockBarrierMarker, kWarpBarrierMarker, kShuffleMarker}) {
    if (!codegen::MarkersIn(kernel, marker).empty()) return Rounds(kernel, target, facts).Build();
  }
}

}  // namespace hetc::plugins::spirv
