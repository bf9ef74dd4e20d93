// The run-time check that no array which a region writes overlaps another that it uses. Polly's own
// misses some: it knows one access for each address, and parts those that come after an `if`.

#ifndef HETC_POLYHEDRAL_OVERLAPS_H_
#define HETC_POLYHEDRAL_OVERLAPS_H_

#include "llvm/Analysis/AliasAnalysis.h"
#include "polyhedral/model.h"

namespace hetc::polyhedral {

// Null if there are too many pairs, or the ends of an array cannot be worked out.
isl::ast_expr ArraysAreApart(polly::Scop& scop, llvm::AAResults& aliases,
                             const Expressions& expressions);

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_OVERLAPS_H_
