// The operations on isl's sets and functions that several steps need.

#ifndef HETC_POLYHEDRAL_PRESBURGER_H_
#define HETC_POLYHEDRAL_PRESBURGER_H_

#include <cstdint>
#include <vector>

#include "isl/isl-noexceptions.h"
#include "llvm/ADT/ArrayRef.h"

namespace hetc::polyhedral {

// Functions of statement instances, each of which orders them as one loop does.
using Functions = std::vector<isl::union_pw_aff>;

unsigned RankOf(const isl::set& set);
std::vector<isl::set> SetsOf(const isl::union_set& sets);

// From each instance to the tuple of its values; and the set of those tuples.
isl::union_map Tabulate(const isl::union_set& instances, const Functions& functions);
isl::set ValuesOf(const isl::union_set& instances, const Functions& functions);

// The pairs of instances on which all the functions agree.
isl::union_map WithSameValues(isl::union_map pairs, const Functions& functions);
// The instances whose value is that of the parameter.
isl::union_set WithValue(const isl::union_set& instances, const isl::union_pw_aff& function,
                         const isl::id& parameter);
// The set as constraints on parameters, one for each of its dimensions.
isl::set AsParameters(isl::set values, llvm::ArrayRef<isl::id> parameters);

isl::union_pw_aff Quotient(const isl::union_pw_aff& function, int64_t divisor);
isl::union_pw_aff Remainder(const isl::union_pw_aff& function, int64_t divisor);

// A convex superset, of the constraints whose constants are small.
isl::set WithoutLargeBounds(const isl::set& set);

// Expressions in the parameters of one context. Where a set is empty, all are zero.
class Expressions {
 public:
  explicit Expressions(const isl::set& context) : context_(context) {}

  isl::ast_expr Constant(int64_t value) const;
  isl::ast_expr Of(const isl::pw_aff& function) const;
  // `condition` is on the parameters. A true answer may be wrong; a false one is not.
  bool CanHold(const isl::set& condition) const;
  isl::ast_expr Holds(const isl::set& condition) const;
  isl::ast_expr AddressOf(const isl::pw_multi_aff& element) const;
  isl::ast_expr IsNonEmpty(const isl::set& set) const;
  isl::ast_expr Least(const isl::set& set, unsigned dimension) const;
  isl::ast_expr Extent(const isl::set& set, unsigned dimension) const;
  // Of the bounding box.
  isl::ast_expr Volume(const isl::set& set) const;

 private:
  // Without the other parameters. Each has bounds of 64 bits, on which isl is slow, and its quota
  // does not count that time.
  isl::set ContextFor(const isl::space& space) const;

  isl::set context_;
};

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_PRESBURGER_H_
