#include "polyhedral/canonical_form.h"

#include "codegen/flatten.h"
#include "codegen/kernel_form.h"
#include "codegen/math_calls.h"
#include "codegen/optimize.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "polyhedral/aliases.h"
#include "polyhedral/parameters.h"
#include "polyhedral/shapes.h"

namespace hetc::polyhedral {
namespace {

constexpr unsigned kLargestInlined = 300;
constexpr int64_t kInliningBudget = 20000;

bool ComparesIntegers(llvm::Value* condition) {
  using namespace llvm::PatternMatch;  // NOLINT(google-build-using-namespace)
  llvm::Value* first = nullptr;
  llvm::Value* second = nullptr;
  if (!match(condition, m_LogicalOp(m_Value(first), m_Value(second)))) {
    return llvm::isa<llvm::ICmpInst>(condition);
  }
  return ComparesIntegers(first) && ComparesIntegers(second);
}

// LLVM writes `if (i > 0 && i < n - 1)` with a `select`, which Polly takes for a condition on data.
void BranchOnEachOperand(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  for (llvm::BasicBlock& block : function) {
    const llvm::Loop* loop = loops.getLoopFor(&block);
    if (loop != nullptr && !loop->isLoopExiting(&block)) blocks.push_back(&block);
  }
  while (!blocks.empty()) {
    llvm::BasicBlock* block = blocks.pop_back_val();
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    if (branch == nullptr || !branch->isConditional()) continue;
    auto* both = llvm::dyn_cast<llvm::SelectInst>(branch->getCondition());
    if (both == nullptr || !ComparesIntegers(both)) continue;
    const bool is_and = llvm::PatternMatch::match(both, llvm::PatternMatch::m_LogicalAnd());
    llvm::BasicBlock* settled = branch->getSuccessor(is_and ? 1 : 0);
    if (settled == branch->getSuccessor(is_and ? 0 : 1)) continue;
    llvm::BasicBlock* rest = block->splitBasicBlock(branch);
    block->getTerminator()->eraseFromParent();
    llvm::BranchInst::Create(is_and ? rest : settled, is_and ? settled : rest, both->getCondition(),
                             block)
        ->setDebugLoc(branch->getDebugLoc());
    for (llvm::PHINode& value : settled->phis())
      value.addIncoming(value.getIncomingValueForBlock(rest), block);
    branch->setCondition(is_and ? both->getTrueValue() : both->getFalseValue());
    if (both->use_empty()) both->eraseFromParent();
    blocks.append({block, rest});
  }
}

}  // namespace

void Canonicalize(llvm::Function& function, bool math_is_pure) {
  // Each kernel has one launch.
  for (llvm::CallInst* launch : codegen::MarkersIn(function, codegen::kLaunchMarker)) {
    launch->setCannotDuplicate();
  }
  if (function.hasOptNone()) {
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
  }
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::SmallPtrSet<llvm::Instruction*, 16> outside_loops;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (loops.getLoopFor(instruction.getParent()) == nullptr) outside_loops.insert(&instruction);
  }
  int64_t budget = kInliningBudget;
  codegen::InlineCalls(function, [&](llvm::CallBase& call) {
    llvm::Function& callee = *call.getCalledFunction();
    const unsigned size = callee.getInstructionCount();
    return !outside_loops.contains(&call) && size <= kLargestInlined &&
           codegen::MayInline(callee, function) && !codegen::HasLoops(callee) &&
           codegen::MarkersIn(callee, codegen::kLaunchMarker).empty() && (budget -= size) > 0;
  });
  if (math_is_pure) codegen::PurifyMathCalls(function);
  codegen::RunPasses(function, "lower-expect,sroa<modify-cfg>,early-cse,simplifycfg");
  codegen::SplitSmallAggregates(function);
  {
    Aliases aliases(function);
    HoistParameters(function, aliases.dominators, aliases.all);
  }
  codegen::RunPasses(function, "early-cse,adce");
  ExposeShapes(function);
  codegen::RunPasses(
      function,
      "early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate),early-cse,"
      "instcombine<no-verify-fixpoint>,loop(indvars),adce,simplifycfg");
  BranchOnEachOperand(function);
  codegen::RunPasses(function, "loop-simplify");
}

}  // namespace hetc::polyhedral
