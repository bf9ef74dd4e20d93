// The two things that may become of a marker loop inside the root: a plain counted loop, or a test.

#ifndef HETC_CODEGEN_LOCKSTEP_LOOP_FORMS_H_
#define HETC_CODEGEN_LOCKSTEP_LOOP_FORMS_H_

#include "codegen/kernel_form.h"
#include "llvm/IR/ValueHandle.h"

namespace hetc::codegen::lockstep {

struct Dimension {
  // A bound may be the counter of a loop around, which is replaced first.
  llvm::WeakTrackingVH first;
  llvm::WeakTrackingVH end;
};

// One loop for each dimension, in the form of kCountedMetadata (body.h). Returns the outermost
// header. The markers that count are erased.
llvm::BasicBlock* MakeCounted(const Loop& loop, llvm::ArrayRef<Dimension> dimensions);

// Runs the body once, with these values for its counters, if `is_within`.
void MakeTest(const Loop& loop, llvm::ArrayRef<llvm::Value*> counters, llvm::Value* is_within);

void ReplaceCounter(const Loop& loop, unsigned dimension, llvm::Value* value);

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_LOCKSTEP_LOOP_FORMS_H_
