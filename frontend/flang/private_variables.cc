// Binds the variables of which a region has its own copy, or its own address.

#include "frontend/flang/bindings.h"
#include "frontend/flang/clauses.h"
#include "frontend/flang/steps.h"

namespace hetc::frontend::flang {
namespace {

mlir::LogicalResult BindClause(ClauseOp clause, mlir::Operation* construct) {
  mlir::Operation* named = NamedBy(clause);
  auto component = mlir::dyn_cast_or_null<hlfir::DesignateOp>(named);
  if (named == nullptr ||
      (component && (!component.getComponent() || !component.getIndices().empty()))) {
    return mlir::emitError(clause.getLoc())
           << "this clause takes variables, components and their sections, and '"
           << clause.getName().value_or("") << "' is none of those";
  }
  const DataClause kind = clause.getDataClause();
  auto variable = mlir::dyn_cast<hlfir::DeclareOp>(named);
  if (variable && IsPlainScalar(variable.getOriginalBase()) &&
      (kind == DataClause::acc_private || kind == DataClause::acc_firstprivate)) {
    RemoveClause(construct, clause);
    if (kind == DataClause::acc_private) {
      MakeLocal(variable, construct);
    } else {
      PassByValue(variable, construct);
    }
    return mlir::success();
  }
  const bool named_before = llvm::any_of(ClausesOf(construct), [&](ClauseOp other) {
    return other->hasAttr(kBindingAttribute) && NamedBy(other) == named;
  });
  hlfir::DeclareOp inner = Bind(clause, construct);
  // The earlier clause has taken every access that its bounds do not rule out.
  if (named_before && MakesCopy(clause) &&
      llvm::all_of(inner->getUsers(), llvm::IsaPred<hlfir::DeclareOp>)) {
    return mlir::emitError(clause.getLoc())
           << "two private copies of parts of one array need constant subscripts, unlike '"
           << clause.getName().value_or("") << "'";
  }
  if (kind == DataClause::acc_private && clause.getBounds().empty()) {
    fir::FirOpBuilder builder = BuilderBefore(inner);
    InitializeComponents(builder, inner);
  }
  return mlir::success();
}

// A local scalar that only one loop mentions can carry nothing into the loop or out of it. Here
// that is plain even if a procedure gets its address, which hides it from
// codegen/privatize_scalars.h.
void LocalizeScalars(acc::LoopOp loop) {
  for (hlfir::DeclareOp scalar : OuterVariables(loop)) {
    const mlir::Value storage = scalar.getMemref();
    if (IsPlainScalar(storage) && storage.getDefiningOp<fir::AllocaOp>() && storage.hasOneUse() &&
        llvm::all_of(scalar->getUsers(), [&](mlir::Operation* op) { return IsInside(op, loop); })) {
      MakeLocal(scalar, loop);
    }
  }
}

}  // namespace

mlir::LogicalResult BindPrivateVariables(mlir::ModuleOp module) {
  for (mlir::Operation* construct :
       Collect<ACC_COMPUTE_CONSTRUCT_AND_LOOP_OPS, acc::HostDataOp>(module)) {
    for (ClauseOp clause : ClausesOf(construct)) {
      if (!MakesCopy(clause) && !mlir::isa<acc::HostDataOp>(construct)) continue;
      if (failed(BindClause(clause, construct))) return mlir::failure();
    }
    auto loop = mlir::dyn_cast<acc::LoopOp>(construct);
    if (loop && loop.getIndependent()) LocalizeScalars(loop);
  }

  return mlir::success();
}

}  // namespace hetc::frontend::flang
