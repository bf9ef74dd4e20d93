#include "codegen/cpu/lockstep/streaming_store.h"

#include <set>

#include "codegen/analysis/counted_loops.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace hetc::codegen::lockstep {
namespace {

// A larger body is not waiting for memory, and its second copy takes long to compile.
constexpr size_t kMostInstructions = 80;
constexpr int64_t kShortestRowBytes = 2048;

// Other threads see such stores only after a fence. Returns the flag that asks for one.
llvm::Value* AddFences(llvm::Function& kernel) {
  llvm::IRBuilder<> builder(&kernel.front(), kernel.front().begin());
  llvm::Value* flag = builder.CreateAlloca(builder.getInt1Ty());
  builder.CreateStore(builder.getFalse(), flag);
  llvm::SmallVector<llvm::Instruction*> returns;
  for (llvm::BasicBlock& block : kernel) {
    if (llvm::isa_and_nonnull<llvm::ReturnInst>(block.getTerminator()))
      returns.push_back(block.getTerminator());
  }
  for (llvm::Instruction* last : returns) {
    builder.SetInsertPoint(last);
    llvm::Value* has_streamed = builder.CreateLoad(builder.getInt1Ty(), flag);
    builder.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(has_streamed, last->getIterator(), /*Unreachable=*/false));
    builder.CreateIntrinsic(llvm::Intrinsic::x86_sse_sfence, {});
  }
  return flag;
}

}  // namespace

StreamingStore::StreamingStore(Nest& nest, const Plan& plan, const Access* aligned)
    : root_(nest.root) {
  size_t instructions = 0;
  for (const llvm::BasicBlock* block : root_.body) instructions += block->size();
  if (aligned == nullptr || !aligned->writes || instructions > kMostInstructions ||
      aligned->bytes * plan.shape.lanes * 8 != plan.shape.unit.bits ||
      !nest.dominators.dominates(aligned->instruction->getParent(), LatchOf(root_))) {
    return;
  }
  std::set<std::optional<unsigned>> arrays = {nest.space.PointerIn(aligned->footprint.address)};
  int64_t bytes = aligned->bytes;
  for (const Access& other : nest.accesses) {
    const std::optional<unsigned> array = nest.space.PointerIn(other.footprint.address);
    if (&other != aligned && array == nest.space.PointerIn(aligned->footprint.address)) return;
    if (nest.StrideOf(other, plan.Across()) != 0 && arrays.insert(array).second)
      bytes += other.bytes;
  }
  // Each iteration of the loops around has to write another part of the array.
  for (const Loop* outer = root_.parent; outer != nullptr; outer = outer->parent) {
    if (outer->next != nullptr && outer->Request() == 0) return;
  }
  element_bytes_ = aligned->bytes;
  bytes_per_iteration_ = bytes;
}

void StreamingStore::Start(llvm::IRBuilderBase& builder) {
  if (element_bytes_ == 0) return;
  llvm::Value* bytes = builder.getInt64(bytes_per_iteration_);
  for (const Loop* loop = &root_; loop != nullptr; loop = loop->parent) {
    for (llvm::Value* trips : loop->Trips()) bytes = builder.CreateMul(bytes, trips);
  }
  llvm::CallInst* cache = EmitCall(builder, "hetc_cpu_cache_bytes", builder.getInt64Ty(), {});
  cache->getCalledFunction()->setDoesNotAccessMemory();
  cache->getCalledFunction()->setSpeculatable();
  cache->getCalledFunction()->setWillReturn();
  is_large_ = builder.CreateICmpSGT(bytes, builder.CreateShl(cache, 1));
  llvm::Value* flag = AddFences(*root_.begin->getFunction());
  builder.CreateStore(builder.CreateOr(builder.CreateLoad(builder.getInt1Ty(), flag), is_large_),
                      flag);
}

llvm::Value* StreamingStore::EmitTest(llvm::IRBuilderBase& builder, llvm::Value* address,
                                      llvm::Value* length) const {
  if (element_bytes_ == 0) return nullptr;
  llvm::Value* is_long =
      builder.CreateICmpSGE(length, builder.getInt64(kShortestRowBytes / element_bytes_));
  llvm::Value* is_aligned =
      builder.CreateIsNull(builder.CreateURem(address, builder.getInt64(element_bytes_)));
  return builder.CreateAnd({is_large_, is_long, is_aligned});
}

}  // namespace hetc::codegen::lockstep
