// Tells LLVM's vectoriser what the directives promise: that iterations do not depend on one
// another, and that a reduction's operations may be reordered.

#ifndef HETC_CODEGEN_CPU_VECTOR_HINTS_H_
#define HETC_CODEGEN_CPU_VECTOR_HINTS_H_

#include "codegen/kernel_form.h"

namespace hetc::codegen {

// For a loop that still has its markers.
void AddVectorHints(const Loop& loop);

// On the `begin` of a loop that lockstep has dealt with, and of its fallback.
inline constexpr char kInLockstepMetadata[] = "hetc.in_lockstep";

// On the `begin` of a loop that is faster without vector lanes.
inline constexpr char kScattersMetadata[] = "hetc.scatters";

// After the hints: says what keeps the loop out of vector lanes, or has LLVM's vectoriser say it.
void RemarkOnLanes(const Loop& loop);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_CPU_VECTOR_HINTS_H_
