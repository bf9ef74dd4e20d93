#include "polyhedral/assumptions.h"

#include "llvm/Analysis/LoopInfo.h"
#include "polly/ScopInfo.h"
#include "polyhedral/overlaps.h"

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
  const Expressions expressions(scop.getContext());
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
    if (when.is_null() || FitsInWords(expressions.Holds(when), kParameterBits)) continue;
    const isl::set moderate = ModerateParameters(when, /*only_if_constrained=*/true);
    when = when.gist(moderate).intersect(moderate).coalesce();
    if (!FitsInWords(expressions.Holds(when))) return false;
  }
  return true;
}

// Polly takes a loop that would never end to have no iterations, and then drops the assumptions
// about its bound, though it may be just because one of them fails that the loop seems endless.
void AssumeThatLoopsEnd(polly::Scop& scop) {
  for (llvm::BasicBlock* header : scop.blocks()) {
    const llvm::Loop* loop = scop.getLI()->getLoopFor(header);
    if (loop == nullptr || loop->getHeader() != header || !scop.contains(loop)) continue;
    const isl::set iterations = scop.getDomainConditions(header);
    if (RankOf(iterations) == 0) continue;
    const unsigned counter = RankOf(iterations) - 1;
    const isl::set started =
        iterations.fix_si(isl::dim::set, counter, 0).project_out(isl::dim::set, counter, 1);
    llvm::BasicBlock* before = loop->getLoopPredecessor();
    const isl::set reached = before != nullptr && scop.contains(before)
                                 ? scop.getDomainConditions(before)
                                 : isl::set::universe(started.get_space());
    if (RankOf(reached) != counter) continue;
    const isl::set endless = reached.subtract(started).params().coalesce();
    if (endless.is_empty().is_true()) continue;
    scop.addAssumption(polly::INFINITELOOP, endless, llvm::DebugLoc(), polly::AS_RESTRICTION,
                       nullptr);
  }
}

}  // namespace

isl::ast_expr BuildCheck(const Model& model, llvm::AAResults& aliases) {
  polly::Scop& scop = model.Scop();
  AssumeThatLoopsEnd(scop);
  if (!scop.hasFeasibleRuntimeContext() || !SimplifyEarlyLoads(scop)) return {};
  const isl::set context = scop.getContext();
  const isl::set moderate = ModerateParameters(context);
  const Expressions expressions(context.intersect(moderate));
  isl::ast_expr check = isl::ast_build::from_context(context).expr_from(moderate);
  for (const isl::ast_expr& part :
       {expressions.Holds(scop.getAssumedContext()),
        expressions.Holds(scop.getInvalidContext()).eq(expressions.Constant(0)),
        ArraysAreApart(scop, aliases, expressions)}) {
    if (part.is_null()) return {};
    check = isl::manage(isl_ast_expr_and(check.release(), part.copy()));
  }
  return FitsInWords(check) ? check : isl::ast_expr();
}

}  // namespace hetc::polyhedral
