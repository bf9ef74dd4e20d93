// The flat form of the `acc` dialect, in which every front end hands over its directives. Variables
// are addresses and byte counts, so one lowering serves all languages.
//
//   %bytes = acc.bounds lowerbound(%c0) extent(%c8) stride(%c1) {strideInBytes = true}
//   %row = acc.bounds lowerbound(%c0) extent(%n) stride(%c8) {strideInBytes = true}
//   %d = acc.copyin varPtr(%a : !llvm.ptr) varType(i8) bounds(%bytes, %row) -> !llvm.ptr
//   acc.parallel dataOperands(%d : !llvm.ptr) {
//     acc.loop gang control(%k : i64) = (%c0 : i64) to (%n : i64) step (%c1 : i64) { ... %d ... }
//   }
//
// Constructs are the dialect's own ops, with its own async, wait, if, self, size and level clauses,
// for each device type. Beyond that:
//
// - Every variable operand comes from a function below, and belongs to one construct. There are no
//   exit ops: the construct's kind and the operand's clause say what happens at the end.
// - Nothing is implicit. A compute region reaches a variable through an operand's result, or takes
//   a scalar as a value from above. Any other value from above is passed as it is. Globals that it
//   names directly are looked up at launch, as those of routines are.
// - A private copy starts as raw bytes. Constructors and descriptors are code in the region. On
//   `acc.kernels`, an implicit `firstprivate` scalar starts as the device's copy, if it is present.
// - An `acc.loop` counts each collapsed or tiled dimension from 0 to its trip count (exclusive, not
//   negative) in `i64`, outermost first, and is marked `independent`, `auto` or `seq`. One with no
//   dimensions runs its region once, for the sake of its `private` and `reduction` operands, or to
//   keep the plain loop directly inside it in order. A loop may stand alone in a function, and
//   need not be in a compute region.
// - The region of `acc.data` or `acc.host_data` may be left only through its terminator. Their
//   lowering adds no branches. `acc.declare_enter` and `acc.declare_exit` bracket a function's
//   `declare` data: they share their operands and the token. Without an exit, the data is static,
//   and the op is in a function that the front end makes a global constructor.
// - Atomic ops work on `!llvm.ptr`, and the region of an update has no side effects.
// - `acc.cache` and `acc.routine` do not occur; see codegen/routine_attributes.h.

#ifndef HETC_OPENACC_FLAT_FORM_H_
#define HETC_OPENACC_FLAT_FORM_H_

#include <cstdint>
#include <string>

#include "codegen/reduction.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/Dialect/OpenACC/OpenACC.h"
#include "mlir/IR/Builders.h"

namespace hetc::openacc {

// As HetcDimension in runtime/abi.h. All values are `i64`.
struct Dimension {
  mlir::Value first;
  mlir::Value count;
  mlir::Value stride;
  bool indirect = false;
  mlir::Value origin = {};  // Null stands for zero.
};

// A variable or a part of one, as HetcOperand in runtime/abi.h. Addresses are `!llvm.ptr`.
struct Section {
  std::string name;  // In a data clause, a zero and the type of the elements may follow.
  mlir::Value base;
  mlir::Value element_bytes;
  llvm::SmallVector<Dimension> dimensions;  // Innermost first; none for a single element.
  mlir::Value holder;
  int64_t holder_bytes = 0;
  bool implicit = false;
};

// Each of these returns the value to put in the construct's operand list. Inside the construct it
// is what `section.base` becomes: the device's address, or the private copy's.

// For every data clause, `use_device` and the clauses of `update`. `acc_getdeviceptr` stands for a
// pointer that a compute region uses with no clause: it is translated if its target is present.
// `attach` and `detach` need the holder, and the pointer's value as `base`. `deviceptr` needs no
// operand at all.
mlir::Value BuildDataOperand(
    mlir::OpBuilder& builder, mlir::Location location, mlir::acc::DataClause clause,
    const Section& section,
    mlir::acc::DataClauseModifier modifiers = mlir::acc::DataClauseModifier::none);

// These copies span the section from its first byte to its last. Sizes that are
// `llvm.mlir.constant` or `arith.constant` results make them much cheaper.
mlir::Value BuildPrivateOperand(mlir::OpBuilder& builder, mlir::Location location,
                                const Section& section);
mlir::Value BuildFirstprivateOperand(mlir::OpBuilder& builder, mlir::Location location,
                                     const Section& section);

// On a compute construct, `section.base` is the result of one of its data operands: the `copy` that
// the reduction implies, or the user's own clause. The section must be contiguous.
mlir::Value BuildReductionOperand(mlir::OpBuilder& builder, mlir::Location location,
                                  const Section& section, codegen::ReductionOperator op,
                                  llvm::ArrayRef<codegen::ReductionField> fields);

// A loop variable's value, `first + index * step`, in the integer type of `first` and `step`, where
// `index` is an argument of an `acc.loop`. `no_wrap` promises that it does not overflow as a signed
// number. Unlike the plain arithmetic, this lets the mapper make it a counter again.
mlir::Value BuildInduction(mlir::OpBuilder& builder, mlir::Location location, mlir::Value index,
                           mlir::Value first, mlir::Value step, bool no_wrap);

}  // namespace hetc::openacc

#endif  // HETC_OPENACC_FLAT_FORM_H_
