// The two changes to the shape of counted loops: a copy for when a run-time check fails, and one
// loop in place of a perfect nest.

#ifndef HETC_CODEGEN_ANALYSIS_RESTRUCTURE_H_
#define HETC_CODEGEN_ANALYSIS_RESTRUCTURE_H_

#include "codegen/kernel_form.h"

namespace hetc::codegen {

// Runs a copy of the loop in its place unless `condition` holds, which is computed before it.
void AddFallback(const Loop& loop, llvm::Value* condition);

// Whether the loop does nothing but run its one inner loop, always with the same trip counts, and
// pass values through it.
bool IsPerfectNest(const Loop& outer);

// Gives a perfect nest's outer loop the dimensions of `inner`, which is then no loop.
void Collapse(Loop& outer, const Loop& inner);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ANALYSIS_RESTRUCTURE_H_
