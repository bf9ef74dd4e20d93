#include <algorithm>
#include <utility>

#include "codegen/marker_names.h"
#include "mlir/Dialect/OpenACC/OpenACC.h"
#include "openacc/device_types.h"
#include "openacc/loop_scope.h"
#include "openacc/lowerings.h"

namespace hetc::openacc {
namespace {

namespace acc = mlir::acc;
namespace LLVM = mlir::LLVM;
using acc::GangArgType;
using codegen::DeviceFamily;

constexpr std::pair<DeviceFamily, DeviceType> kFamilies[] = {
    {DeviceFamily::kOther, DeviceType::Star},
    {DeviceFamily::kCpu, DeviceType::Multicore},
    {DeviceFamily::kNvidia, DeviceType::Nvidia},
    {DeviceFamily::kRadeon, DeviceType::Radeon},
};

mlir::LogicalResult CheckGangDimensions(acc::LoopOp loop) {
  for (const auto [i, value] : llvm::enumerate(loop.getGangOperands())) {
    const auto kind = mlir::cast<acc::GangArgTypeAttr>(loop.getGangOperandsArgTypeAttr()[i]);
    const int64_t dimension = ConstantOf(value).value_or(0);
    if (kind.getValue() == GangArgType::Dim && (dimension < 1 || dimension > 3)) {
      return mlir::emitError(loop.getLoc(), "'gang(dim:)' needs a constant from 1 to 3");
    }
  }
  return mlir::success();
}

uint32_t LevelsIn(acc::LoopOp loop, DeviceType group) {
  uint32_t levels = 0;
  if (const mlir::Value dimension = loop.getGangValue(GangArgType::Dim, group)) {
    levels = ConstantOf(dimension).value_or(1);
  } else if (loop.hasGang(group) || loop.getGangValue(GangArgType::Num, group) ||
             loop.getGangValue(GangArgType::Static, group)) {
    levels = 1;
  }
  if (loop.hasWorker(group) || loop.getWorkerValue(group)) levels |= codegen::kRequestWorker;
  if (loop.hasVector(group) || loop.getVectorValue(group)) levels |= codegen::kRequestVector;
  return levels;
}

uint32_t RequestFor(acc::LoopOp loop, DeviceType device) {
  const DeviceType levels_group = GroupFor(loop, device, [&](DeviceType group) {
    return LevelsIn(loop, group) != 0 || loop.hasSeq(group);
  });
  const DeviceType order_group = GroupFor(loop, device, [&](DeviceType group) {
    return loop.hasSeq(group) || loop.hasAuto(group) || loop.hasIndependent(group);
  });
  const uint32_t levels = LevelsIn(loop, levels_group);
  const bool overrides_seq = levels != 0 && loop.hasSeq(order_group);
  if (loop.hasAuto(order_group)) return levels | codegen::kRequestAuto;
  if (!loop.hasIndependent(order_group) && !overrides_seq) return 0;
  return levels | codegen::kRequestIndependent;
}

// Sizes matter on a GPU alone.
template <typename ValueIn>
mlir::Value GpuClause(acc::LoopOp loop, ValueIn value_in) {
  return value_in(GroupFor(loop, DeviceType::Nvidia,
                           [&](DeviceType group) { return static_cast<bool>(value_in(group)); }));
}

LoopShape ShapeOf(acc::LoopOp loop) {
  LoopShape shape;
  if (loop.isContainerLike()) return shape;
  for (const auto& [family, device] : kFamilies) {
    shape.requests |= RequestFor(loop, device) << (8 * static_cast<unsigned>(family));
  }
  using Group = DeviceType;
  shape.chunk = GpuClause(loop, [&](Group g) { return loop.getGangValue(GangArgType::Static, g); });
  shape.gangs = GpuClause(loop, [&](Group g) { return loop.getGangValue(GangArgType::Num, g); });
  shape.workers = GpuClause(loop, [&](Group g) { return loop.getWorkerValue(g); });
  shape.lanes = GpuClause(loop, [&](Group g) { return loop.getVectorValue(g); });
  shape.trips = loop.getUpperbound();
  return shape;
}

// For each dimension, outermost first; or none, if the loop is not tiled or `*` leaves all sizes to
// us. A dimension with no size of its own has tiles of one.
llvm::SmallVector<mlir::Value> TileSizes(Emitter& emitter, acc::LoopOp loop) {
  const mlir::ValueRange given = loop.getTileValues(GroupFor(
      loop, DeviceType::Nvidia, [&](DeviceType g) { return !loop.getTileValues(g).empty(); }));
  if (llvm::all_of(given, [](mlir::Value size) { return ConstantOf(size).value_or(1) <= 0; })) {
    return {};
  }
  const size_t dimensions = loop.getUpperbound().size();
  llvm::SmallVector<mlir::Value> sizes(dimensions, emitter.Integer(1));
  for (size_t i = 0; i < std::min(dimensions, given.size()); ++i) {
    mlir::Value& size = sizes[dimensions - 1 - i];
    size = emitter.Max(emitter.Resize(given[i]), size);
  }
  return sizes;
}

// A tiled nest is one collapsed loop over the tiles and then over the points of a tile.
void Lower(Emitter& emitter, acc::LoopOp loop) {
  emitter.MoveBefore(loop);
  LoopShape shape = ShapeOf(loop);
  const llvm::SmallVector<mlir::Value> trips = shape.trips;
  const llvm::SmallVector<mlir::Value> tile = TileSizes(emitter, loop);
  for (size_t d = 0; d < tile.size(); ++d) {
    const mlir::Value padded = emitter.Add(trips[d], emitter.Subtract(tile[d], emitter.Integer(1)));
    shape.trips[d] = LLVM::UDivOp::create(emitter, padded, tile[d]);
  }
  shape.trips.append(tile);
  if (!tile.empty()) shape.untiled_trips = trips;

  mlir::Block& entry = loop.getRegion().front();
  auto prepare = [&](mlir::ValueRange indices) {
    mlir::Value inside;
    for (size_t d = 0; d < trips.size(); ++d) {
      mlir::Value index = indices[d];
      if (!tile.empty()) {
        index = emitter.Add(emitter.Multiply(index, tile[d]), indices[trips.size() + d]);
        const mlir::Value fits =
            LLVM::ICmpOp::create(emitter, LLVM::ICmpPredicate::slt, index, trips[d]);
        inside = inside ? LLVM::AndOp::create(emitter, inside, fits) : fits;
      }
      entry.getArgument(d).replaceAllUsesWith(index);
    }
    return inside;
  };
  EmitLoop(emitter, shape, loop.getPrivateOperands(), loop.getReductionOperands(), loop.getRegion(),
           prepare);
  loop.erase();
}

}  // namespace

mlir::LogicalResult LowerLoops(mlir::ModuleOp module) {
  llvm::SmallVector<acc::LoopOp> loops;
  // Outermost first, so that an inner reduction's target is already the outer loop's copy.
  module.walk<mlir::WalkOrder::PreOrder>([&](acc::LoopOp loop) { loops.push_back(loop); });
  Emitter emitter(module);
  for (acc::LoopOp loop : loops) {
    if (!loop.getFirstprivateOperands().empty()) {
      return mlir::emitError(loop.getLoc(), "a loop cannot have a 'firstprivate' clause");
    }
    if (failed(CheckGangDimensions(loop)) ||
        failed(CheckPrivateCopies(loop.getPrivateOperands())) ||
        failed(CheckPrivateCopies(loop.getReductionOperands()))) {
      return mlir::failure();
    }
    const llvm::SmallVector<mlir::Value> operands = llvm::to_vector(
        llvm::concat<mlir::Value>(loop.getPrivateOperands(), loop.getReductionOperands()));
    Lower(emitter, loop);
    EraseUnusedOperands(operands);
  }
  return mlir::success();
}

}  // namespace hetc::openacc
