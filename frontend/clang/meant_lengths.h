// Programs for NVIDIA's compiler write `x[n]` in a data clause for `x[0:n]`, where the
// specification has one element. A pointer's subscript is taken for a length only where that
// element is provably not what a valid program names. section.cc does the same for arrays, from
// their types.

#ifndef HETC_FRONTEND_CLANG_MEANT_LENGTHS_H_
#define HETC_FRONTEND_CLANG_MEANT_LENGTHS_H_

#include "frontend/clang/construct.h"
#include "frontend/clang/marker.h"
#include "frontend/clang/section.h"
#include "frontend/clang/surroundings.h"

namespace hetc::frontend::c {

// Widens the section of `variable`, with a warning, if the element lies just past what was
// allocated, or if it is absent and the construct or a clause around it needs those before it.
void WidenToMeantLength(Marker& marker, const Construct& construct, ClauseKind clause,
                        const Surroundings& around, const Variable& variable, Section& section);

}  // namespace hetc::frontend::c

#endif  // HETC_FRONTEND_CLANG_MEANT_LENGTHS_H_
