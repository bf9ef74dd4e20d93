#include "codegen/long_functions.h"

#include "codegen/launch_code.h"
#include "codegen/optimize.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/Instrumentation.h"

namespace hetc::codegen {
namespace {

// In calls of the runtime, of which a region makes from four to a dozen.
constexpr size_t kLongestUncut = 256;
constexpr size_t kLongestPiece = 64;
constexpr size_t kShortestPiece = 16;

using Piece = llvm::SetVector<llvm::BasicBlock*>;

bool CallsRuntime(const llvm::Instruction& step) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&step);
  return call != nullptr && call->getCalledFunction() != nullptr &&
         IsRuntimeFunction(*call->getCalledFunction());
}

size_t LengthOf(const llvm::BasicBlock& block) { return llvm::count_if(block, CallsRuntime); }

bool IsLong(const llvm::Function& function) {
  return std::cmp_greater(llvm::count_if(llvm::instructions(function), CallsRuntime),
                          kLongestUncut);
}

bool NeedsItsFrame(const llvm::Instruction& step) {
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&step)) {
    return llvm::is_contained<llvm::Intrinsic::ID>(
        {llvm::Intrinsic::stacksave, llvm::Intrinsic::stackrestore, llvm::Intrinsic::vastart,
         llvm::Intrinsic::vaend, llvm::Intrinsic::frameaddress, llvm::Intrinsic::returnaddress,
         llvm::Intrinsic::addressofreturnaddress, llvm::Intrinsic::eh_typeid_for},
        intrinsic->getIntrinsicID());
  }
  if (step.isTerminator())
    return !llvm::isa<llvm::BranchInst, llvm::SwitchInst, llvm::UnreachableInst>(step);
  return llvm::isa<llvm::AllocaInst>(step) || step.isEHPad();
}

bool CanMove(const llvm::BasicBlock& block) {
  return !block.isEntryBlock() && !block.hasAddressTaken() && llvm::none_of(block, NeedsItsFrame);
}

// A piece can then end after any call, and need not take what has to stay.
void SplitBlocks(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::PrepareToSplitEntryBlock(entry, entry.begin());
  llvm::SmallVector<llvm::Instruction*> starts;
  for (llvm::BasicBlock& block : function) {
    if (block.getTerminatingMustTailCall() != nullptr) continue;
    bool stayed = block.isEntryBlock() || block.isEHPad();
    bool called = false;
    for (llvm::Instruction& step :
         llvm::make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())) {
      const bool stays = NeedsItsFrame(step);
      if (called || stays != stayed) starts.push_back(&step);
      stayed = stays;
      called = CallsRuntime(step);
    }
  }
  for (llvm::Instruction* start : llvm::reverse(starts)) start->getParent()->splitBasicBlock(start);
}

// Each block comes after its dominator, and a loop or a branch before the longer code after it.
std::vector<llvm::BasicBlock*> InOrder(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  dominators.updateDFSNumbers();
  auto size = [](const llvm::DomTreeNode* node) {
    return std::pair(node->getDFSNumOut() - node->getDFSNumIn(), node->getDFSNumIn());
  };
  std::vector<llvm::BasicBlock*> order;
  llvm::SmallVector<llvm::DomTreeNode*> pending = {dominators.getRootNode()};
  while (!pending.empty()) {
    llvm::DomTreeNode* node = pending.pop_back_val();
    order.push_back(node->getBlock());
    const auto children = pending.insert(pending.end(), node->begin(), node->end());
    std::sort(children, pending.end(), [&](auto* a, auto* b) { return size(a) > size(b); });
  }
  return order;
}

void KeepOneEntry(Piece& piece) {
  llvm::SmallPtrSet<llvm::BasicBlock*, 32> kept(llvm::from_range, piece);
  auto is_kept = [&](llvm::BasicBlock* block) { return kept.contains(block); };
  llvm::SmallVector<llvm::BasicBlock*> doubted(piece.getArrayRef());
  while (!doubted.empty()) {
    llvm::BasicBlock* block = doubted.pop_back_val();
    if (block != piece.front() && !llvm::all_of(llvm::predecessors(block), is_kept) &&
        kept.erase(block)) {
      llvm::append_range(doubted, llvm::make_filter_range(llvm::successors(block), is_kept));
    }
  }
  piece.remove_if(std::not_fn(is_kept));
}

std::vector<Piece> FindPieces(llvm::Function& function) {
  const std::vector<llvm::BasicBlock*> order = InOrder(function);
  llvm::DenseSet<llvm::BasicBlock*> taken;
  auto is_free = [&](llvm::BasicBlock* block) { return !taken.contains(block) && CanMove(*block); };
  std::vector<Piece> pieces;
  for (auto first = order.begin(); first != order.end(); ++first) {
    if (!is_free(*first)) continue;
    Piece piece;
    size_t length = 0;
    for (auto next = first; next != order.end() && length < kLongestPiece; ++next) {
      length += LengthOf(**next);
      if (is_free(*next)) piece.insert(*next);
    }
    KeepOneEntry(piece);
    taken.insert_range(piece);
    length = 0;
    for (const llvm::BasicBlock* block : piece) length += LengthOf(*block);
    if (length >= kShortestPiece) pieces.push_back(std::move(piece));
  }
  return pieces;
}

void Cut(llvm::Function& function) {
  // Scalars then cross as values, which leave their loops once.
  RunPasses(function, "sroa<preserve-cfg>,lcssa");
  SplitBlocks(function);
  const llvm::CodeExtractorAnalysisCache cache(function);
  for (const Piece& piece : FindPieces(function)) {
    llvm::Function* part = llvm::CodeExtractor(piece.getArrayRef()).extractCodeRegion(cache);
    if (part == nullptr) continue;
    part->removeFnAttr(llvm::Attribute::AlwaysInline);
    part->addFnAttr(llvm::Attribute::NoInline);
  }
}

}  // namespace

void CutLongFunctions(llvm::Module& host) {
  for (llvm::Function* function : llvm::to_vector(llvm::make_pointer_range(host))) {
    if (IsLong(*function) && !function->callsFunctionThatReturnsTwice() &&
        !function->isPresplitCoroutine()) {
      Cut(*function);
    }
  }
}

}  // namespace hetc::codegen
