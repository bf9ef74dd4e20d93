// The values that grow by the same step in each iteration of a loop, and the trip count that
// follows from a test of one. The loop has a preheader and one latch.

#ifndef HETC_CODEGEN_ANALYSIS_COUNTERS_H_
#define HETC_CODEGEN_ANALYSIS_COUNTERS_H_

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"

namespace hetc::codegen {

// The number of iterations of a loop that only its header leaves, as an `i64`; or null.
llvm::Value* EmitTripCount(llvm::IRBuilderBase& builder, const llvm::Loop& loop);

// Replaces the counters of a marker loop with one dimension by functions of its index. Their final
// values, and those of variables that all iterations set alike, are computed before `begin`.
void ReplaceCounters(const llvm::Loop& loop, llvm::CallInst& begin);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ANALYSIS_COUNTERS_H_
