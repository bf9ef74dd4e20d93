#include "polyhedral/presburger.h"

#include <algorithm>

#include "isl/constraint.h"

namespace hetc::polyhedral {
namespace {

constexpr int64_t kLargeBound = 1 << 24;

isl::set Narrow(const isl::set& set) { return isl::manage(isl_set_drop_unused_params(set.copy())); }

}  // namespace

unsigned RankOf(const isl::set& set) { return std::max(isl_set_dim(set.get(), isl_dim_set), 0); }

std::vector<isl::set> SetsOf(const isl::union_set& sets) {
  std::vector<isl::set> list;
  isl_union_set_foreach_set(
      sets.get(),
      [](isl_set* set, void* found) {
        static_cast<std::vector<isl::set>*>(found)->push_back(isl::manage(set));
        return isl_stat_ok;
      },
      &list);
  return list;
}

isl::union_map Tabulate(const isl::union_set& instances, const Functions& functions) {
  isl::union_map table = isl::union_map::from_domain(instances);
  for (const isl::union_pw_aff& function : functions) {
    table = table.flat_range_product(isl::manage(isl_union_map_from_union_pw_aff(function.copy())));
  }
  return table;
}

isl::set ValuesOf(const isl::union_set& instances, const Functions& functions) {
  const isl::union_set values = Tabulate(instances, functions).range();
  return values.extract_set(values.get_space().add_unnamed_tuple(functions.size())).coalesce();
}

isl::union_map WithSameValues(isl::union_map pairs, const Functions& functions) {
  for (const isl::union_pw_aff& function : functions) {
    pairs = pairs.eq_at(isl::multi_union_pw_aff(function));
  }
  return pairs;
}

isl::union_set WithValue(const isl::union_set& instances, const isl::union_pw_aff& function,
                         const isl::id& parameter) {
  const isl::union_pw_aff wanted =
      isl::manage(isl_union_pw_aff_param_on_domain_id(instances.copy(), parameter.copy()));
  return isl::manage(isl_union_pw_aff_zero_union_set(function.sub(wanted).release()));
}

isl::set AsParameters(isl::set values, llvm::ArrayRef<isl::id> parameters) {
  for (const isl::id& parameter : parameters) {
    const int last = std::max(isl_set_dim(values.get(), isl_dim_param), 0);
    isl_set* moved = isl_set_move_dims(values.release(), isl_dim_param, last, isl_dim_set, 0, 1);
    values = isl::manage(isl_set_set_dim_id(moved, isl_dim_param, last, parameter.copy()));
  }
  return values.params();
}

isl::union_pw_aff Quotient(const isl::union_pw_aff& function, int64_t divisor) {
  if (function.is_null()) return function;
  isl_val* value = isl_val_int_from_si(function.ctx().get(), divisor);
  return isl::manage(
      isl_union_pw_aff_floor(isl_union_pw_aff_scale_down_val(function.copy(), value)));
}

isl::union_pw_aff Remainder(const isl::union_pw_aff& function, int64_t divisor) {
  if (function.is_null()) return function;
  return isl::manage(isl_union_pw_aff_mod_val(function.copy(),
                                              isl_val_int_from_si(function.ctx().get(), divisor)));
}

isl::set WithoutLargeBounds(const isl::set& set) {
  isl::set kept = isl::set::universe(set.get_space());
  const isl::basic_set hull =
      isl::manage(isl_basic_set_remove_divs(isl_set_plain_unshifted_simple_hull(set.copy())));
  isl_basic_set_foreach_constraint(
      hull.get(),
      [](isl_constraint* given, void* result) {
        const isl::constraint constraint = isl::manage(given);
        auto& small = *static_cast<isl::set*>(result);
        if (isl::manage(isl_constraint_get_constant_val(constraint.get()))
                .abs()
                .cmp_si(kLargeBound) < 0)
          small = small.add_constraint(constraint);
        return isl_stat_ok;
      },
      &kept);
  return kept;
}

isl::set Expressions::ContextFor(const isl::space& space) const {
  isl_set* context = context_.copy();
  for (int i = isl_set_dim(context, isl_dim_param); i-- > 0;) {
    const isl::id parameter = context_.get_dim_id(isl::dim::param, i);
    if (isl_space_find_dim_by_id(space.get(), isl_dim_param, parameter.get()) < 0)
      context = isl_set_remove_dims(context, isl_dim_param, i, 1);
  }
  return isl::manage(isl_set_align_params(context, space.copy()));
}

isl::ast_expr Expressions::Constant(int64_t value) const {
  if (context_.is_null()) return {};
  return isl::ast_expr::from_val(isl::val(context_.ctx(), value));
}

isl::ast_expr Expressions::Of(const isl::pw_aff& function) const {
  const isl::pw_aff narrow = isl::manage(isl_pw_aff_drop_unused_params(function.copy()));
  if (narrow.is_null()) return {};
  const isl::set context = ContextFor(narrow.get_space().params());
  const isl::pw_aff zero = isl::manage(
      isl_pw_aff_zero_on_domain(isl_local_space_from_space(context.get_space().release())));
  const isl::pw_aff total =
      isl::manage(isl_pw_aff_gist_params(narrow.union_add(zero).release(), context.copy()));
  return isl::ast_build::from_context(context).expr_from(total.coalesce());
}

bool Expressions::CanHold(const isl::set& condition) const {
  const isl::set narrow = Narrow(condition);
  return narrow.is_disjoint(ContextFor(narrow.get_space())).is_false();
}

isl::ast_expr Expressions::Holds(const isl::set& condition) const {
  const isl::set narrow = Narrow(condition);
  return isl::ast_build::from_context(ContextFor(narrow.get_space())).expr_from(narrow);
}

isl::ast_expr Expressions::AddressOf(const isl::pw_multi_aff& element) const {
  const isl::pw_multi_aff narrow = isl::manage(isl_pw_multi_aff_drop_unused_params(element.copy()));
  return isl::ast_build::from_context(ContextFor(narrow.get_space().params()))
      .access_from(narrow)
      .address_of();
}

isl::ast_expr Expressions::IsNonEmpty(const isl::set& set) const {
  return Of(set.params().indicator_function());
}

isl::ast_expr Expressions::Least(const isl::set& set, unsigned dimension) const {
  return Of(set.dim_min(static_cast<int>(dimension)));
}

isl::ast_expr Expressions::Extent(const isl::set& set, unsigned dimension) const {
  if (set.is_null()) return {};
  const int at = static_cast<int>(dimension);
  const isl::set narrow = Narrow(set.gist_params(context_));
  return Of(narrow.dim_max(at).sub(narrow.dim_min(at)).add_constant(isl::val::one(set.ctx())));
}

isl::ast_expr Expressions::Volume(const isl::set& set) const {
  if (RankOf(set) == 0) return Constant(1);
  isl::ast_expr volume = Extent(set, 0);
  for (unsigned d = 1; d < RankOf(set); ++d) {
    volume = isl::manage(isl_ast_expr_mul(volume.release(), Extent(set, d).release()));
  }
  return volume;
}

}  // namespace hetc::polyhedral
