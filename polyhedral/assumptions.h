// The run-time check of all that a region's model assumes: no overlap, no overflow, and subscripts
// within their rows.

#ifndef HETC_POLYHEDRAL_ASSUMPTIONS_H_
#define HETC_POLYHEDRAL_ASSUMPTIONS_H_

#include "llvm/Analysis/AliasAnalysis.h"
#include "polyhedral/model.h"

namespace hetc::polyhedral {

// Null if it could never pass, or needs more than 64 bits.
isl::ast_expr BuildCheck(const Model& model, llvm::AAResults& aliases);

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_ASSUMPTIONS_H_
