// Giving a region its own declaration of a variable (clauses.h), on HLFIR.

#ifndef HETC_FRONTEND_FLANG_BINDINGS_H_
#define HETC_FRONTEND_FLANG_BINDINGS_H_

#include "frontend/flang/clauses.h"

namespace hetc::frontend::flang {

// Makes `uses`, which are of a declaration's results, use those of `inner` instead.
void Redirect(llvm::ArrayRef<mlir::OpOperand*> uses, mlir::Operation* inner);

// Declares `variable` again, for these of its uses, in new storage of the current region. Its size
// must be constant.
hlfir::DeclareOp MakeLocal(fir::FirOpBuilder& builder, hlfir::DeclareOp variable,
                           llvm::ArrayRef<mlir::OpOperand*> uses);
hlfir::DeclareOp MakeLocal(hlfir::DeclareOp variable, mlir::Operation* construct);

// Gives `construct` a local copy of a plain scalar, which starts with the value that it has
// outside.
void PassByValue(hlfir::DeclareOp scalar, mlir::Operation* construct);

// Makes the region of `construct` reach what the clause names through the clause. That must be a
// variable or a component. Returns the region's declaration.
hlfir::DeclareOp Bind(ClauseOp clause, mlir::Operation* construct);

// Applies the default initialisation of its type, if there is any, to a new variable.
void InitializeComponents(fir::FirOpBuilder& builder, hlfir::DeclareOp variable);

// The variables that are declared outside `construct` and used inside, in the order of first use.
llvm::SmallVector<hlfir::DeclareOp> OuterVariables(mlir::Operation* construct);

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_BINDINGS_H_
