// Shows that no two iterations of a loop touch the same bytes unless both only read them. Strides
// and bounds may be unknown until the kernel runs, so the answer is a condition on them.

#ifndef HETC_CODEGEN_ANALYSIS_DEPENDENCES_H_
#define HETC_CODEGEN_ANALYSIS_DEPENDENCES_H_

#include <string>

#include "codegen/analysis/condition.h"
#include "codegen/analysis/index_space.h"
#include "codegen/analysis/origins.h"
#include "codegen/kernel_form.h"

namespace hetc::codegen {

struct Verdict {
  std::string obstacle;  // Empty if the iterations are independent where the condition holds.
  Condition condition;   // It can be computed before the root of the index space.
};

Verdict JudgeMemory(const Loop& loop, const Loop& root, IndexSpace& space,
                    llvm::ArrayRef<Origin> origins);

// The ways in which the two may share no byte in all of the root.
Choice Disjointness(const Footprint& a, const Footprint& b, const Loop& root,
                    const IndexSpace& space);

// Whether the variable is declared and used in the loop alone, so each iteration has its own.
bool IsPrivate(llvm::AllocaInst& variable, const Loop& loop);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ANALYSIS_DEPENDENCES_H_
