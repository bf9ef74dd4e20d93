#include "polyhedral/rows.h"

#include <cstdlib>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace hetc::polyhedral {
namespace {

// The subscript, if it is one affine function with no division.
std::optional<isl::aff> SubscriptOf(const isl::map& access) {
  // Outside the domain, the simpler map may have several values.
  const isl::map simple = access.gist_domain(access.domain());
  if (!simple.is_single_valued().is_true()) return std::nullopt;
  const isl::pw_aff function = isl::pw_multi_aff::from_map(simple).at(0);
  if (isl_pw_aff_n_piece(function.get()) != 1) return std::nullopt;
  const isl::pw_aff everywhere = function.gist(function.domain());
  if (!everywhere.isa_aff().is_true()) return std::nullopt;
  isl::aff subscript = everywhere.as_aff();
  if (isl_aff_dim(subscript.get(), isl_dim_div) != 0 ||
      !isl::manage(isl_aff_get_denominator_val(subscript.get())).is_one().is_true()) {
    return std::nullopt;
  }
  return subscript;
}

int64_t Coefficient(const isl::aff& subscript, isl_dim_type kind, int position) {
  return isl::manage(isl_aff_get_coefficient_val(subscript.get(), kind, position)).num_si();
}

// The distances between rows, planes and so on, from the shortest. Each divides the next.
std::vector<int64_t> FindPitches(const std::vector<isl::aff>& subscripts,
                                 const std::set<int64_t>& declared) {
  std::set<int64_t> candidates = declared;
  for (const isl::aff& subscript : subscripts) {
    std::set<int64_t> steps;
    for (int d = 0; d < isl_aff_dim(subscript.get(), isl_dim_in); ++d) {
      steps.insert(std::abs(Coefficient(subscript, isl_dim_in, d)));
    }
    steps.erase(0);
    if (declared.empty() && !steps.empty())
      candidates.insert(std::next(steps.begin()), steps.end());
  }
  std::vector<int64_t> pitches;
  for (const int64_t pitch : candidates) {
    if (pitches.empty() || pitch % pitches.back() == 0) pitches.push_back(pitch);
  }
  return pitches;
}

// Takes from `rest` the part that stays within a row of `size`, and divides what is left by it.
isl::aff TakeColumn(isl::aff& rest, int64_t size, const isl::set& instances) {
  const isl::ctx context = instances.ctx();
  isl::aff column = rest;
  for (const isl_dim_type kind : {isl_dim_param, isl_dim_in}) {
    for (int d = 0; d < isl_aff_dim(rest.get(), kind); ++d) {
      // The remainder nearest to zero: along a diagonal, a counter moves in both.
      const int64_t step = Coefficient(rest, kind, d);
      const int64_t within = step - size * llvm::divideFloorSigned(step + (size - 1) / 2, size);
      column = isl::manage(isl_aff_set_coefficient_val(column.release(), kind, d,
                                                       isl::val(context, within).release()));
    }
  }
  const isl::val least = instances.min_val(column);
  if (least.is_int().is_true()) {
    const isl::val rows = least.div(isl::val(context, size)).floor();
    column = column.add_constant(rows.mul(isl::val(context, -size)));
  } else {
    column =
        column.set_constant_si(0).add_constant(column.constant_val().mod(isl::val(context, size)));
  }
  rest = rest.sub(column).scale_down(isl::val(context, size));
  return column;
}

}  // namespace

std::optional<Rows> FindRows(const std::vector<isl::map>& accesses,
                             const std::set<int64_t>& declared) {
  std::vector<isl::aff> subscripts;
  for (const isl::map& access : accesses) {
    const std::optional<isl::aff> subscript = SubscriptOf(access);
    if (!subscript) return std::nullopt;
    subscripts.push_back(*subscript);
  }
  const std::vector<int64_t> pitches = FindPitches(subscripts, declared);
  if (pitches.empty()) return std::nullopt;
  Rows rows;
  for (const auto [i, pitch] : llvm::enumerate(pitches)) {
    rows.sizes.insert(rows.sizes.begin(), i == 0 ? pitch : pitch / pitches[i - 1]);
  }
  rows.overruns = isl::set::empty(accesses.front().get_space().params());
  for (auto [access, rest] : llvm::zip(accesses, subscripts)) {
    const isl::set instances = access.domain();
    isl::map element = isl::map::from_domain(instances);
    isl::set overruns = isl::set::empty(instances.get_space());
    for (const int64_t size : llvm::reverse(rows.sizes)) {
      const isl::aff column = TakeColumn(rest, size, instances);
      const isl::aff zero = column.sub(column);
      overruns = overruns.unite(column.lt_set(zero))
                     .unite(column.ge_set(zero.add_constant(isl::val(instances.ctx(), size))));
      element = isl::map::from_aff(column).flat_range_product(element);
    }
    const isl::set failing = overruns.intersect(instances).params();
    if (instances.params().is_subset(failing).is_true()) return std::nullopt;
    rows.overruns = rows.overruns.unite(failing).coalesce();
    rows.elements.push_back(isl::map::from_aff(rest).flat_range_product(element).set_range_tuple(
        access.get_tuple_id(isl::dim::out)));
  }
  return rows;
}

}  // namespace hetc::polyhedral
