// Moves the `wait` clauses of a compute construct to an empty `data` construct ahead of it.

#include <utility>

#include "frontend/flang/clauses.h"
#include "frontend/flang/steps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace hetc::frontend::flang {
namespace {

template <typename Op>
void Separate(Op compute) {
  if (!compute.getWaitOnlyAttr() && compute.getWaitOperands().empty()) return;
  fir::FirOpBuilder builder = BuilderBefore(compute);
  auto data = acc::DataOp::create(builder, compute.getLoc(), mlir::TypeRange(), mlir::ValueRange());
  // The dialect wants a clause about data.
  data.setDefaultAttr(acc::ClauseDefaultValue::None);
  builder.createBlock(&data.getRegion());
  acc::TerminatorOp::create(builder, compute.getLoc());
  if (compute.getIfCond()) data.getIfCondMutable().assign(compute.getIfCond());
  // `data` has no `self` clause, and it is safe for the host to wait.
  if (!compute.getSelfAttr() && !compute.getSelfCond()) {
    data.getAsyncOperandsMutable().assign(compute.getAsyncOperands());
    data.setAsyncOperandsDeviceTypeAttr(compute.getAsyncOperandsDeviceTypeAttr());
    data.setAsyncOnlyAttr(compute.getAsyncOnlyAttr());
  }
  data.getWaitOperandsMutable().assign(compute.getWaitOperands());
  compute.getWaitOperandsMutable().clear();
  auto& had = compute.getProperties();
  data.setWaitOperandsSegmentsAttr(std::exchange(had.waitOperandsSegments, nullptr));
  data.setWaitOperandsDeviceTypeAttr(std::exchange(had.waitOperandsDeviceType, nullptr));
  data.setHasWaitDevnumAttr(std::exchange(had.hasWaitDevnum, nullptr));
  data.setWaitOnlyAttr(std::exchange(had.waitOnly, nullptr));
}

}  // namespace

void SeparateWaits(mlir::ModuleOp module) {
  for (mlir::Operation* compute : Collect<ACC_COMPUTE_CONSTRUCT_OPS>(module)) {
    llvm::TypeSwitch<mlir::Operation*>(compute).Case<ACC_COMPUTE_CONSTRUCT_OPS>(
        [](auto op) { Separate(op); });
  }
}

}  // namespace hetc::frontend::flang
