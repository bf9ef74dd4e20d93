// The steps by which pipeline.cc takes directives from Flang's HLFIR, through the prepared form
// (clauses.h), to the flat form (openacc/flat_form.h). They are listed in the order of running.

#ifndef HETC_FRONTEND_FLANG_STEPS_H_
#define HETC_FRONTEND_FLANG_STEPS_H_

#include "frontend/flang/source_facts.h"
#include "mlir/IR/BuiltinOps.h"

namespace hetc::frontend::flang {

// ---- On HLFIR -----------------------------------------------------------------------------------

// Makes the clauses and loops of the prepared form from Flang's operands and the notes (notes.h).
mlir::LogicalResult ReadNotes(mlir::ModuleOp module);

// Turns `routine` into function attributes, and `declare` into constructors and data directives.
void ApplyDeclarations(mlir::ModuleOp module, const SourceFacts& facts);

// Ends, on return, what `enter data` or `acc_copyin` left of a procedure's local variables. Other
// variables will have their addresses, and would seem to be present.
void EndLocalMappings(mlir::ModuleOp module);

// Takes out of statements what a device cannot do: reallocation, and conversion inside an atomic.
mlir::LogicalResult SimplifyDeviceStatements(mlir::ModuleOp module);

// Has a compute construct wait before it reads its variables, which may be the results it waits
// for.
void SeparateWaits(mlir::ModuleOp module);

// Has each call of an internal procedure in a compute region see the region's variables.
void CopyHostAssociations(mlir::ModuleOp module);

// Binds the variables of `private`, `firstprivate`, `reduction` and `use_device`.
mlir::LogicalResult BindPrivateVariables(mlir::ModuleOp module);

// Binds every other variable of a compute region, with a new clause where it has none.
mlir::LogicalResult BindSharedVariables(mlir::ModuleOp module, const SourceFacts& facts);

// Keeps the host's large local arrays off the stack.
void SettleLocalVariables(mlir::ModuleOp module);

// ---- On structured FIR --------------------------------------------------------------------------

// Makes an independent `acc.loop` of each array assignment in a `kernels` region.
void ParallelizeArrayAssignments(mlir::ModuleOp module);

// Removes the loops of one trip that notes.h leaves, and keeps small temporaries off the heap.
void SimplifyDeviceLoopsAndTemporaries(mlir::ModuleOp module);

// ---- On optimised FIR ---------------------------------------------------------------------------

// With `version_strides`, a compute construct that has arrays of unknown stride gets a second
// version for adjacent elements.
mlir::LogicalResult Flatten(mlir::ModuleOp module, bool version_strides);

// Notes which region owns each alloca, as Flang's code generation hoists them all.
void RecordAllocaOwners(mlir::ModuleOp module);

// ---- On the LLVM dialect ------------------------------------------------------------------------

// Puts the allocas back, clears the last FIR types, and spells attributes as LLVM does.
void FinishFlatForm(mlir::ModuleOp module, bool underscoring);

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_STEPS_H_
