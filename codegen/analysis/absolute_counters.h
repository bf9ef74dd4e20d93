// Gives each dimension of each counted loop one counter, which steps by one and from which its
// inductions follow. In a triangular loop it starts where the source's variable does, so that
// addresses do not seem to depend on the loop around.
//
//   loop (k < n - i) { j = i + k; ... b[j] }   =>   loop (c from i) { j = c; ... b[j] }

#ifndef HETC_CODEGEN_ANALYSIS_ABSOLUTE_COUNTERS_H_
#define HETC_CODEGEN_ANALYSIS_ABSOLUTE_COUNTERS_H_

#include "codegen/kernel_form.h"

namespace hetc::codegen {

// A counter is an induction marker of 64 bits, and the only user of its dimension's index.
void AddCounters(llvm::Function& kernel);

// Null before AddCounters.
llvm::CallInst* CounterOf(const Loop& loop, unsigned dimension);

// Whether neighbouring iterations of the loops around see nearly the same value.
bool MovesSlowly(llvm::Value* value, const LoopNest& nest, int depth = 0);

// Has the first dimension run only `count` iterations, from the one numbered `skipped` on. Both are
// computed before the loop.
void NarrowLoop(const Loop& loop, llvm::Value* skipped, llvm::Value* count);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ANALYSIS_ABSOLUTE_COUNTERS_H_
