#include <string>

#include "codegen/marker_names.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/Dialect/OpenACC/OpenACC.h"
#include "openacc/data_operands.h"
#include "openacc/device_types.h"
#include "openacc/loop_scope.h"
#include "openacc/lowerings.h"
#include "openacc/outline_kernel.h"
#include "openacc/queues.h"
#include "runtime/abi.h"

namespace hetc::openacc {
namespace {

namespace acc = mlir::acc;
namespace LLVM = mlir::LLVM;

// A `firstprivate` variable up to this size travels among the launch's arguments.
constexpr int64_t kLargestArgument = 256;

// Reads a `firstprivate` variable on the host. Returns its pieces, or else its snapshot's address.
struct Capture {
  llvm::SmallVector<mlir::Value> pieces;
  mlir::Value snapshot;
};

// The type as which the region reads all of the operand at once; or null.
mlir::Type WholeTypeOf(mlir::Value operand, int64_t bytes) {
  for (mlir::Operation* user : operand.getUsers()) {
    auto load = mlir::dyn_cast<LLVM::LoadOp>(user);
    if (load &&
        mlir::isa<mlir::Float32Type, mlir::Float64Type, LLVM::LLVMPointerType>(load.getType()) &&
        mlir::DataLayout().getTypeSize(load.getType()) == static_cast<uint64_t>(bytes)) {
      return load.getType();
    }
  }
  return {};
}

Capture EmitCapture(Emitter& emitter, mlir::Value operand, mlir::Value queue, bool in_kernels) {
  const Span span = EmitSpan(emitter, operand);
  mlir::Value start = emitter.Offset(acc::getVar(operand.getDefiningOp()), span.offset);
  const std::optional<int64_t> bytes = ConstantOf(span.bytes);
  Capture capture;
  if (!bytes || *bytes > kLargestArgument) {
    capture.snapshot = emitter.Call("hetc_snapshot", emitter.Pointer(),
                                    {emitter.Site(), queue, start, span.bytes});
    return capture;
  }
  if (in_kernels && acc::getImplicitFlag(operand.getDefiningOp()) && *bytes <= kHetcLargestScalar) {
    start = emitter.Call("hetc_current_value", emitter.Pointer(),
                         {emitter.Site(), queue, start, span.bytes});
  }
  if (const mlir::Type type = WholeTypeOf(operand, *bytes)) {
    capture.pieces.push_back(emitter.Load(type, start, /*alignment=*/1));
    return capture;
  }
  for (int64_t offset = 0, size = 8; offset < *bytes; offset += size) {
    while (offset + size > *bytes) size /= 2;
    capture.pieces.push_back(emitter.Load(emitter.getIntegerType(8 * size),
                                          emitter.Offset(start, offset), /*alignment=*/1));
  }
  return capture;
}

void EmitFirstprivate(Emitter& emitter, mlir::Value operand, const Capture& capture,
                      mlir::Region& body) {
  const Span span = EmitSpan(emitter, operand);
  const mlir::Value copy = EmitPrivateCopy(emitter, operand, span, body);
  if (capture.snapshot) {
    LLVM::MemcpyOp::create(emitter, copy, capture.snapshot, span.bytes, /*isVolatile=*/false);
  }
  int64_t offset = 0;
  for (const mlir::Value piece : capture.pieces) {
    emitter.Store(piece, emitter.Offset(copy, offset), /*alignment=*/1);
    offset += static_cast<int64_t>(mlir::DataLayout().getTypeSize(piece.getType()));
  }
}

// Wraps the construct's region in the code that makes each gang's private copies.
template <typename Op>
void EmitGangScope(Emitter& emitter, Op op, mlir::Value queue) {
  llvm::SmallVector<Capture> captures;
  for (const mlir::Value operand : op.getFirstprivateOperands()) {
    captures.push_back(EmitCapture(emitter, operand, queue, std::is_same_v<Op, acc::KernelsOp>));
  }
  mlir::Region body(op);
  body.takeBody(op.getRegion());
  const mlir::OpBuilder::InsertionGuard guard(emitter);
  emitter.createBlock(&op.getRegion());
  emitter.setInsertionPoint(acc::TerminatorOp::create(emitter));
  for (const auto [operand, capture] : llvm::zip(op.getFirstprivateOperands(), captures)) {
    EmitFirstprivate(emitter, operand, capture, body);
  }
  for (const mlir::Value operand : op.getPrivateOperands()) {
    EmitPrivateCopy(emitter, operand, EmitSpan(emitter, operand), body);
  }
  if (op.getReductionOperands().empty()) {
    emitter.Inline(body);
  } else {
    EmitLoop(emitter, LoopShape(), {}, op.getReductionOperands(), body);
  }
}

template <typename Op>
llvm::SmallVector<mlir::Value> EmitSizes(Emitter& emitter, Op op) {
  constexpr size_t kGangDimensions = 3;
  if constexpr (std::is_same_v<Op, acc::SerialOp>) {
    return llvm::SmallVector<mlir::Value>(kGangDimensions + 2, emitter.Integer(1));
  } else {
    llvm::SmallVector<mlir::Value> sizes;
    for (size_t d = 0; d < kGangDimensions; ++d) {
      sizes.push_back(EmitClauseValue(emitter, op, 0, [&](DeviceType group) -> mlir::Value {
        const mlir::ValueRange given = op.getNumGangsValues(group);
        if (given.empty()) return {};
        return d < given.size() ? given[d] : emitter.Integer(1);
      }));
    }
    sizes.push_back(
        EmitClauseValue(emitter, op, 0, [&](DeviceType g) { return op.getNumWorkersValue(g); }));
    sizes.push_back(
        EmitClauseValue(emitter, op, 0, [&](DeviceType g) { return op.getVectorLengthValue(g); }));
    return sizes;
  }
}

// Zero if the operand is no scalar.
int64_t ScalarBytes(mlir::Value operand) {
  const llvm::SmallVector<mlir::Value> bounds = acc::getBounds(operand.getDefiningOp());
  const int64_t bytes =
      ConstantOf(bounds.front().getDefiningOp<acc::DataBoundsOp>().getExtent()).value_or(0);
  return bounds.size() == 1 && bytes <= kHetcLargestScalar ? bytes : 0;
}

void MarkKernel(Emitter& emitter, OutlinedKernel& kernel, llvm::StringRef mode,
                const llvm::DenseMap<mlir::Value, int64_t>& scalar_bytes) {
  llvm::SmallVector<std::string> sizes;
  for (const mlir::Value argument : kernel.arguments) {
    sizes.push_back(std::to_string(scalar_bytes.lookup(argument)));
  }
  kernel.function.setPassthroughAttr(emitter.getArrayAttr(
      {emitter.getStrArrayAttr({codegen::kKernelAttribute, mode}),
       emitter.getStrArrayAttr({codegen::kScalarsAttribute, llvm::join(sizes, ",")})}));
}

// Loops and atomics are gone by now, and nothing else can run on a device.
mlir::LogicalResult CheckNoDirectiveInside(mlir::Region& region) {
  const mlir::WalkResult result = region.walk([](mlir::Operation* op) {
    if (!mlir::isa<ACC_COMPUTE_AND_DATA_CONSTRUCT_OPS, acc::WaitOp, acc::InitOp, acc::ShutdownOp,
                   acc::SetOp>(op)) {
      return mlir::WalkResult::advance();
    }
    mlir::emitError(op->getLoc(), "this directive cannot be inside a compute construct");
    return mlir::WalkResult::interrupt();
  });
  return mlir::failure(result.wasInterrupted());
}

template <typename Op>
mlir::LogicalResult Lower(Emitter& emitter, Op op, llvm::StringRef mode) {
  if (failed(CheckPrivateCopies(op.getPrivateOperands())) ||
      failed(CheckPrivateCopies(op.getFirstprivateOperands())) ||
      failed(CheckPrivateCopies(op.getReductionOperands()))) {
    return mlir::failure();
  }
  if (failed(CheckNoDirectiveInside(op.getRegion()))) return mlir::failure();
  emitter.MoveBefore(op);
  const mlir::Value queue = EmitQueue(emitter, op);
  const OperandArray data(emitter, op.getDataClauseOperands(), 0);
  RemarkOnImplicitClauses(emitter, op.getDataClauseOperands());
  data.Pass(emitter, "hetc_data_enter", queue);
  llvm::DenseMap<mlir::Value, int64_t> scalar_bytes;
  for (const auto [operand, address] :
       llvm::zip(op.getDataClauseOperands(), data.SubstituteDeviceAddresses(emitter, op))) {
    scalar_bytes[address] = ScalarBytes(operand);
  }
  EmitGangScope(emitter, op, queue);

  OutlinedKernel kernel = OutlineKernel(emitter, op.getRegion());
  MarkKernel(emitter, kernel, mode, scalar_bytes);
  llvm::SmallVector<mlir::Value> operands = {
      queue, LLVM::AddressOfOp::create(emitter, kernel.function), emitter.Site()};
  operands.append(EmitSizes(emitter, op));
  const size_t fixed = operands.size();
  operands.append(kernel.arguments);
  emitter.Call(codegen::kLaunchMarker, {}, operands, fixed);
  data.Pass(emitter, "hetc_data_exit", queue);
  // These use device addresses that are now defined after them.
  const llvm::SmallVector<mlir::Value> reductions(op.getReductionOperands());
  op.erase();
  EraseUnusedOperands(reductions);
  return mlir::success();
}

}  // namespace

mlir::LogicalResult LowerComputeConstructs(mlir::ModuleOp module) {
  llvm::SmallVector<mlir::Operation*> constructs;
  module.walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (mlir::isa<ACC_COMPUTE_CONSTRUCT_OPS>(op)) constructs.push_back(op);
  });
  Emitter emitter(module);
  for (mlir::Operation* op : constructs) {
    mlir::LogicalResult result = mlir::failure();
    if (auto parallel = mlir::dyn_cast<acc::ParallelOp>(op)) {
      result = Lower(emitter, parallel, codegen::kRedundantKernel);
    } else if (auto serial = mlir::dyn_cast<acc::SerialOp>(op)) {
      result = Lower(emitter, serial, codegen::kSerialKernel);
    } else {
      result = Lower(emitter, mlir::cast<acc::KernelsOp>(op), codegen::kOnceKernel);
    }
    if (failed(result)) return result;
  }
  return mlir::success();
}

}  // namespace hetc::openacc
