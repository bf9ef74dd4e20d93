#include "polyhedral/assumptions.h"

#include "polly/CodeGen/IslAst.h"
#include "polly/ScopInfo.h"

namespace hetc::polyhedral {
namespace {

// No address or size comes near this, and below it most of what could wrap around cannot.
constexpr int kParameterBits = 56;

isl::set ModerateParameters(const isl::set& context, bool only_if_constrained = false) {
  const isl::val limit = isl::val(context.ctx(), kParameterBits).pow2();
  isl::set moderate = isl::set::universe(context.get_space());
  for (int i = 0; i < isl_set_dim(context.get(), isl_dim_param); ++i) {
    if (only_if_constrained && context.involves_dims(isl::dim::param, i, 1).is_false()) continue;
    moderate = moderate.lower_bound_val(isl::dim::param, i, limit.neg())
                   .upper_bound_val(isl::dim::param, i, limit);
  }
  return moderate;
}

bool FitsInWords(const isl::ast_expr& expression, int bits = 63) {
  const isl_ast_expr_type type = isl_ast_expr_get_type(expression.get());
  if (type == isl_ast_expr_int)
    return expression.get_val().abs().cmp_si(INT64_MAX >> (63 - bits)) < 0;
  if (type != isl_ast_expr_op) return type == isl_ast_expr_id;
  for (int i = 0; i < isl_ast_expr_op_get_n_arg(expression.get()); ++i) {
    if (!FitsInWords(expression.op_arg(i), bits)) return false;
  }
  return true;
}

// Where a load is made before the region, its condition may tell of wrapping, with constants that
// Polly's code gets wrong. Past moderate parameters the region does not run, and needs no value.
bool SimplifyEarlyLoads(polly::Scop& scop) {
  const isl::ast_build build = isl::ast_build::from_context(scop.getContext());
  for (polly::InvariantEquivClassTy& loads : scop.getInvariantAccesses()) {
    // Polly aborts if its simpler form of the address has several values.
    if (!loads.InvariantAccesses.empty() && !loads.InvariantAccesses.front()
                                                 ->getAddressFunction()
                                                 .range()
                                                 .gist_params(scop.getContext())
                                                 .is_singleton()
                                                 .is_true()) {
      return false;
    }
    isl::set& when = loads.ExecutionContext;
    if (when.is_null() || FitsInWords(build.expr_from(when), kParameterBits)) continue;
    const isl::set moderate = ModerateParameters(when, /*only_if_constrained=*/true);
    when = when.gist(moderate).intersect(moderate).coalesce();
    if (!FitsInWords(build.expr_from(when))) return false;
  }
  return true;
}

using Extent = polly::Scop::MinMaxAccessTy;

const polly::ScopArrayInfo* ArrayOf(const Extent& extent) {
  return polly::ScopArrayInfo::getFromId(extent.first.get_tuple_id(isl::dim::set));
}

// Polly takes two arrays to be apart if one object holds the pointers to both, as in `s->a` and
// `s->b`. Returns `check` with a test of those pairs.
isl::ast_expr WithSiblingsApart(isl::ast_expr check, polly::Scop& scop, const isl::ast_build& build,
                                const isl::set& context) {
  // Two loads of one pointer may have become one array.
  llvm::DenseMap<const polly::ScopArrayInfo*, const polly::ScopArrayInfo*> merged;
  for (polly::ScopStmt& statement : scop) {
    for (const polly::MemoryAccess* access : statement) {
      merged[access->getOriginalScopArrayInfo()] = access->getLatestScopArrayInfo();
    }
  }
  auto latest = [&](const Extent& extent) {
    return merged.lookup_or(ArrayOf(extent), ArrayOf(extent));
  };
  auto is_used = [&](const Extent& extent) {
    return extent.first.domain().is_disjoint(context).is_false();
  };
  auto precedes = [&](const Extent& a, const Extent& b) {
    return isl_ast_expr_le(build.access_from(a.second).address_of().release(),
                           build.access_from(b.first).address_of().release());
  };
  for (const auto& [written, read] : scop.getAliasGroups()) {
    for (const auto [i, a] : llvm::enumerate(written)) {
      const polly::ScopArrayInfo* holder = ArrayOf(a)->getBasePtrOriginSAI();
      for (const Extent& b : llvm::concat<const Extent>(llvm::drop_begin(written, i + 1), read)) {
        if (holder == nullptr || holder != ArrayOf(b)->getBasePtrOriginSAI() ||
            latest(a) == latest(b) || !is_used(a) || !is_used(b)) {
          continue;
        }
        check = isl::manage(
            isl_ast_expr_and(check.release(), isl_ast_expr_or(precedes(a, b), precedes(b, a))));
      }
    }
  }
  return check;
}

}  // namespace

isl::ast_expr BuildCheck(const Model& model) {
  polly::Scop& scop = model.Scop();
  if (!scop.hasFeasibleRuntimeContext() || !SimplifyEarlyLoads(scop)) return {};
  const isl::set context = scop.getContext();
  const isl::set moderate = ModerateParameters(context);
  const isl::set usual = context.intersect(moderate);
  const isl::ast_build build = isl::ast_build::from_context(usual);
  const isl::ast_expr assumed =
      WithSiblingsApart(polly::IslAst::buildRunCondition(scop, build), scop, build, usual);
  const isl::ast_expr check = isl::manage(isl_ast_expr_and(
      isl::ast_build::from_context(context).expr_from(moderate).release(), assumed.copy()));
  return FitsInWords(check) ? check : isl::ast_expr();
}

}  // namespace hetc::polyhedral
