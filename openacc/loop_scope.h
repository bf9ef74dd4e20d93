// The part of a loop in the kernel form (codegen/kernel_form.h) that surrounds its iterations: the
// begin and end markers, private copies and reductions. Compute constructs have one too.

#ifndef HETC_OPENACC_LOOP_SCOPE_H_
#define HETC_OPENACC_LOOP_SCOPE_H_

#include <cstdint>
#include <functional>

#include "mlir/Support/LogicalResult.h"
#include "openacc/emitter.h"

namespace hetc::openacc {

// Where a section's bytes lie, from its base.
struct Span {
  mlir::Value offset;
  mlir::Value bytes;
};

// Of the section of a `private`, `firstprivate` or `reduction` operand.
Span EmitSpan(Emitter& emitter, mlir::Value operand);

// Allocates a copy of the operand's span and makes `region` use it. Returns its first byte.
mlir::Value EmitPrivateCopy(Emitter& emitter, mlir::Value operand, const Span& span,
                            mlir::Region& region);

// Fails for sections that go through pointers.
mlir::LogicalResult CheckPrivateCopies(mlir::ValueRange operands);

// Erases operand ops and their bounds, so that a kernel does not take what only they used.
void EraseUnusedOperands(mlir::ValueRange operands);

// The operands of `hetc.loop.begin`. Null sizes are zero.
struct LoopShape {
  uint32_t requests = 0;
  mlir::Value chunk;
  mlir::Value gangs;
  mlir::Value workers;
  mlir::Value lanes;
  llvm::SmallVector<mlir::Value> trips;
  llvm::SmallVector<mlir::Value> untiled_trips;  // Of a tiled loop.
};

// Builds the loop at the insertion point, and moves `body` into it. `prepare` is called at the
// start of an iteration with the index in each dimension. It replaces the arguments of `body`, and
// returns the condition under which it runs, or null.
void EmitLoop(Emitter& emitter, const LoopShape& shape, mlir::ValueRange privates,
              mlir::ValueRange reductions, mlir::Region& body,
              const std::function<mlir::Value(mlir::ValueRange)>& prepare = nullptr);

}  // namespace hetc::openacc

#endif  // HETC_OPENACC_LOOP_SCOPE_H_
