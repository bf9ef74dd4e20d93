#include "polyhedral/borders.h"

#include "codegen/kernel_form.h"
#include "codegen/math_calls.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hetc::polyhedral {
namespace {

// Polly's model of a region costs more than linear time in each of these, and has no quota.
constexpr size_t kMostNestsInRegion = 12;
constexpr unsigned kMostLevels = 12;
constexpr size_t kMostLoops = 64;
constexpr size_t kMostStores = 256;

// Polly would take these, but they touch many elements at once or may have no code on a GPU.
bool IsOutOfReach(const llvm::Instruction& instruction) {
  if (instruction.getType()->isFP128Ty()) return true;
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || llvm::isa<llvm::MemIntrinsic>(call)) return call != nullptr;
  const llvm::Function* callee = call->getCalledFunction();
  if (callee != nullptr && callee->isIntrinsic()) return callee->isTargetIntrinsic();
  return call->doesNotAccessMemory() &&
         (callee == nullptr || !codegen::IsDeviceMathFunction(callee->getName()));
}

using Nests = llvm::SmallVector<const llvm::Loop*>;

// The nests are neighbours, in their order.
void CutRuns(const Nests& nests, llvm::function_ref<void(llvm::Instruction*)> add) {
  for (const auto [i, nest] : llvm::enumerate(nests)) {
    llvm::BasicBlock* before = nest->getLoopPredecessor();
    if (i > 0 && i % kMostNestsInRegion == 0 && before != nullptr) add(before->getTerminator());
    if (ExcessIn(*nest).empty()) continue;
    add(nest->getHeader()->getTerminator());
    CutRuns(Nests(nest->begin(), nest->end()), add);
  }
}

}  // namespace

llvm::SmallVector<llvm::Instruction*> AddBorders(llvm::Function& function,
                                                 const llvm::LoopInfo& loops) {
  llvm::SmallVector<llvm::Instruction*> borders;
  auto add = [&](llvm::Instruction* place) {
    llvm::IRBuilder<> builder(place);
    borders.push_back(codegen::EmitCall(builder, "hetc.region.border", builder.getVoidTy(), {}));
  };
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (!llvm::isa<llvm::PHINode>(instruction) && IsOutOfReach(instruction)) add(&instruction);
  }
  CutRuns(Nests(loops.rbegin(), loops.rend()), add);
  return borders;
}

std::string ExcessIn(const llvm::Loop& loop) {
  auto over = [](size_t most, const char* what) { return "over " + std::to_string(most) + what; };
  const auto inside = loop.getLoopsInPreorder();
  if (inside.size() > kMostLoops) return over(kMostLoops, " loops");
  const unsigned deepest = loop.getLoopDepth() + kMostLevels - 1;
  if (llvm::any_of(inside, [&](const llvm::Loop* one) { return one->getLoopDepth() > deepest; }))
    return over(kMostLevels, " levels of loops");
  size_t stores = 0;
  for (const llvm::BasicBlock* block : loop.blocks())
    stores += llvm::count_if(*block, llvm::IsaPred<llvm::StoreInst>);
  return stores > kMostStores ? over(kMostStores, " assignments to memory") : "";
}

}  // namespace hetc::polyhedral
