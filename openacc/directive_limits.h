// How large directives may be, in every language. Compile time grows faster than these numbers do,
// so each front end refuses what exceeds them before it works on it.

#ifndef HETC_OPENACC_DIRECTIVE_LIMITS_H_
#define HETC_OPENACC_DIRECTIVE_LIMITS_H_

namespace hetc::openacc {

// Compute, data and loop constructs inside one another. A combined construct is two.
inline constexpr int kMostNestedConstructs = 128;

// Those of one `collapse` or `tile` clause, or the indices of one `do concurrent`.
inline constexpr int kMostAssociatedLoops = 64;

// On one directive. A clause with a list counts once for each of its items.
inline constexpr int kMostClauseItems = 2048;

}  // namespace hetc::openacc

#endif  // HETC_OPENACC_DIRECTIVE_LIMITS_H_
