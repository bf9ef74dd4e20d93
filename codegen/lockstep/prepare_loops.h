// Brings a kernel's loops into the form in which the mappings' optimisations read them: counted,
// with counters (analysis/absolute_counters.h), and the short ones written out, so that small
// private arrays become values.

#ifndef HETC_CODEGEN_LOCKSTEP_PREPARE_LOOPS_H_
#define HETC_CODEGEN_LOCKSTEP_PREPARE_LOOPS_H_

#include "codegen/kernel_form.h"

namespace hetc::codegen {

// The loops have their gangs. None is written out that has one of the LoopRequest bits `kept`.
void PrepareLoops(llvm::Function& kernel, unsigned kept = 0);

bool HasIndependentAround(const Loop& loop);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_LOCKSTEP_PREPARE_LOOPS_H_
