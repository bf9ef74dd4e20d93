#include "openacc/loop_scope.h"

#include "codegen/marker_names.h"
#include "mlir/Dialect/OpenACC/OpenACC.h"
#include "mlir/Transforms/RegionUtils.h"
#include "openacc/data_operands.h"
#include "openacc/flat_attributes.h"

namespace hetc::openacc {
namespace {

namespace acc = mlir::acc;
namespace LLVM = mlir::LLVM;

mlir::Value ElementBytes(mlir::Value operand) {
  return acc::getBounds(operand.getDefiningOp())[0].getDefiningOp<acc::DataBoundsOp>().getExtent();
}

// A type's size is a multiple of its alignment.
unsigned AlignmentFor(mlir::Value operand) {
  constexpr int64_t kWidest = 64;
  const int64_t bytes = ConstantOf(ElementBytes(operand)).value_or(0) | kWidest;
  return bytes & -bytes;
}

struct Reduction {
  mlir::Value operand;
  mlir::Value target;
  mlir::Value copy;
  mlir::Value elements;
};

// Calls `marker` for each field of the reduction's elements, after the `leading` operands.
void EmitFieldMarkers(Emitter& emitter, llvm::StringRef marker, mlir::ValueRange leading,
                      const Reduction& reduction) {
  constexpr size_t kFieldWords = 4;
  const llvm::ArrayRef<int64_t> words =
      reduction.operand.getDefiningOp()->getAttrOfType<mlir::DenseI64ArrayAttr>(
          kReductionAttribute);
  for (auto fields = words.drop_front(); !fields.empty(); fields = fields.drop_front(kFieldWords)) {
    llvm::SmallVector<mlir::Value> arguments = {reduction.copy, reduction.elements,
                                                ElementBytes(reduction.operand),
                                                emitter.Integer(words.front())};
    for (const int64_t word : fields.take_front(kFieldWords)) {
      arguments.push_back(emitter.Integer(word));
    }
    llvm::append_range(arguments, leading);
    emitter.Call(marker, {}, arguments);
  }
}

void RemarkOnReduction(Emitter& emitter, mlir::Value operand) {
  // In the order of ReductionOperator.
  constexpr const char* kOperators[] = {"+", "*",   "max", "min", "&",   "|",
                                        "^", "and", "or",  "eqv", "neqv"};
  const int64_t op =
      operand.getDefiningOp()->getAttrOfType<mlir::DenseI64ArrayAttr>(kReductionAttribute)[0];
  emitter.Remark("reduction of " + QuotedName(operand) + " (" + kOperators[op] + ")");
}

Reduction StartReduction(Emitter& emitter, mlir::Value operand, mlir::Region& body) {
  RemarkOnReduction(emitter, operand);
  const Span span = EmitSpan(emitter, operand);
  const mlir::Value element = emitter.Max(ElementBytes(operand), emitter.Integer(1));
  const Reduction reduction = {operand,
                               emitter.Offset(acc::getVar(operand.getDefiningOp()), span.offset),
                               EmitPrivateCopy(emitter, operand, span, body),
                               LLVM::UDivOp::create(emitter, span.bytes, element)};
  EmitFieldMarkers(emitter, codegen::kIdentityMarker, {}, reduction);
  return reduction;
}

void EmitIterations(Emitter& emitter, mlir::Value loop, size_t dimensions, mlir::Region& body,
                    const std::function<mlir::Value(mlir::ValueRange)>& prepare) {
  mlir::Block* before = emitter.getInsertionBlock();
  mlir::Block* after = before->splitBlock(emitter.getInsertionPoint());
  mlir::Block* header = emitter.createBlock(after);
  mlir::Block* start = emitter.createBlock(after);
  mlir::Block* work = emitter.createBlock(after);
  mlir::Block* latch = emitter.createBlock(after);
  LLVM::BrOp::create(emitter, header);

  emitter.setInsertionPointToEnd(before);
  LLVM::BrOp::create(emitter, header);
  emitter.setInsertionPointToEnd(header);
  LLVM::CondBrOp::create(emitter, emitter.Call(codegen::kLoopNextMarker, emitter.getI1Type(), loop),
                         start, after);

  emitter.setInsertionPointToEnd(start);
  llvm::SmallVector<mlir::Value> indices;
  for (size_t dimension = 0; dimension < dimensions; ++dimension) {
    indices.push_back(emitter.Call(codegen::kLoopIndexMarker, emitter.getI64Type(),
                                   {loop, emitter.Integer(static_cast<int64_t>(dimension), 32)}));
  }
  if (const mlir::Value inside = prepare(indices)) {
    LLVM::CondBrOp::create(emitter, inside, work, latch);
  } else {
    LLVM::BrOp::create(emitter, work);
  }
  emitter.setInsertionPointToEnd(work);
  emitter.setInsertionPoint(LLVM::BrOp::create(emitter, latch));
  emitter.Inline(body);
  emitter.setInsertionPointToStart(after);
}

}  // namespace

Span EmitSpan(Emitter& emitter, mlir::Value operand) {
  const mlir::Value one = emitter.Integer(1);
  mlir::Value lowest = emitter.Integer(0);
  mlir::Value highest = lowest;
  mlir::Value has_items = one;
  for (const mlir::Value bound : acc::getBounds(operand.getDefiningOp())) {
    auto dimension = bound.getDefiningOp<acc::DataBoundsOp>();
    const mlir::Value last_item =
        emitter.Add(dimension.getLowerbound(), emitter.Subtract(dimension.getExtent(), one));
    const mlir::Value first = emitter.Multiply(dimension.getLowerbound(), dimension.getStride());
    const mlir::Value last = emitter.Multiply(last_item, dimension.getStride());
    lowest = emitter.Add(lowest, emitter.Min(first, last));
    highest = emitter.Add(highest, emitter.Max(first, last));
    has_items = emitter.Min(has_items, emitter.Max(dimension.getExtent(), emitter.Integer(0)));
  }
  return {lowest, emitter.Multiply(has_items, emitter.Add(emitter.Subtract(highest, lowest), one))};
}

mlir::Value EmitPrivateCopy(Emitter& emitter, mlir::Value operand, const Span& span,
                            mlir::Region& region) {
  const mlir::Value copy = LLVM::AllocaOp::create(emitter, emitter.Pointer(), emitter.getI8Type(),
                                                  span.bytes, AlignmentFor(operand));
  LLVM::LifetimeStartOp::create(emitter, copy);
  mlir::replaceAllUsesInRegionWith(
      operand, emitter.Offset(copy, emitter.Subtract(emitter.Integer(0), span.offset)), region);
  return copy;
}

mlir::LogicalResult CheckPrivateCopies(mlir::ValueRange operands) {
  for (const mlir::Value operand : operands) {
    mlir::Operation* op = operand.getDefiningOp();
    for (const mlir::Value bound : acc::getBounds(op)) {
      if (bound.getDefiningOp()->hasAttr(kIndirectAttribute)) {
        return mlir::emitError(op->getLoc())
               << "cannot make a private copy of '" << acc::getVarName(op).value_or("")
               << "': its rows are separate allocations";
      }
    }
  }
  return mlir::success();
}

void EraseUnusedOperands(mlir::ValueRange operands) {
  for (const mlir::Value operand : operands) {
    if (!operand.use_empty()) continue;
    const llvm::SmallVector<mlir::Value> bounds = acc::getBounds(operand.getDefiningOp());
    operand.getDefiningOp()->erase();
    for (const mlir::Value bound : llvm::SetVector<mlir::Value>(bounds.begin(), bounds.end())) {
      if (bound.use_empty()) bound.getDefiningOp()->erase();
    }
  }
}

void EmitLoop(Emitter& emitter, const LoopShape& shape, mlir::ValueRange privates,
              mlir::ValueRange reductions, mlir::Region& body,
              const std::function<mlir::Value(mlir::ValueRange)>& prepare) {
  llvm::SmallVector<mlir::Value> operands = {emitter.Site(), emitter.Integer(shape.requests, 32)};
  for (const mlir::Value size : {shape.chunk, shape.gangs, shape.workers, shape.lanes}) {
    operands.push_back(size ? emitter.Resize(size) : emitter.Integer(0));
  }
  const size_t fixed = operands.size();
  operands.append(shape.trips);
  const mlir::Value loop =
      emitter.Call(codegen::kLoopBeginMarker, emitter.getI32Type(), operands, fixed);
  if (!shape.untiled_trips.empty()) {
    auto begin = loop.getDefiningOp<LLVM::CallOp>();
    const auto count = static_cast<int32_t>(shape.untiled_trips.size());
    begin->insertOperands(begin->getNumOperands(), shape.untiled_trips);
    begin.getProperties().setOperandSegmentSizes({static_cast<int32_t>(operands.size()), count});
    begin.setOpBundleSizes({count});
    begin.setOpBundleTagsAttr(emitter.getStrArrayAttr({codegen::kUntiledTripsBundle}));
  }

  for (const mlir::Value operand : privates) {
    EmitPrivateCopy(emitter, operand, EmitSpan(emitter, operand), body);
  }
  llvm::SmallVector<Reduction> started;
  for (const mlir::Value operand : reductions) {
    started.push_back(StartReduction(emitter, operand, body));
  }
  if (shape.trips.empty()) {
    emitter.Inline(body);
  } else {
    EmitIterations(emitter, loop, shape.trips.size(), body, prepare);
  }
  for (const Reduction& reduction : started) {
    EmitFieldMarkers(emitter, codegen::kReduceMarker, {loop, reduction.target}, reduction);
  }
  emitter.Call(codegen::kLoopEndMarker, {}, loop);
}

}  // namespace hetc::openacc
