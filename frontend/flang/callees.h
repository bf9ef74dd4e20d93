// What the procedures that a compute region calls may do to variables other than their arguments.
// On HLFIR.

#ifndef HETC_FRONTEND_FLANG_CALLEES_H_
#define HETC_FRONTEND_FLANG_CALLEES_H_

#include "frontend/flang/clauses.h"
#include "llvm/ADT/DenseSet.h"
#include "mlir/IR/SymbolTable.h"

namespace hetc::frontend::flang {

// Whether a pointer may lead to it.
bool MayBeAliased(fir::FortranVariableOpInterface variable);
// Whether an assignment to it, or to a component, may change such a variable.
bool MayReachTargets(fir::FortranVariableOpInterface variable);

class Callees {
 public:
  Callees(mlir::Operation* region, const mlir::SymbolTable& symbols);

  bool MayAssign(hlfir::DeclareOp variable) const;
  // Whether the variable is in a COMMON block that one in this file uses.
  bool UseBlockOf(hlfir::DeclareOp variable) const;

 private:
  void AddVariablesOf(mlir::Operation* callee);

  bool are_unknown_ = false;  // One is impure, and in another file.
  bool assign_targets_ = false;
  llvm::DenseSet<mlir::Attribute> used_;  // Globals and COMMON blocks.
  llvm::DenseSet<mlir::Attribute> assigned_;
};

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_CALLEES_H_
