// Finds how a statement uses the variables that are declared outside it. Those that a loop
// construct in it makes private do not count there.

#ifndef HETC_FRONTEND_CLANG_VARIABLE_USES_H_
#define HETC_FRONTEND_CLANG_VARIABLE_USES_H_

#include "clang/AST/ASTContext.h"
#include "frontend/clang/construct.h"
#include "frontend/clang/expressions.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVector.h"

namespace hetc::frontend::c {

struct Use {
  clang::Expr* reference = nullptr;  // The first.
  bool is_assigned = false;          // By an operator that names it.
  bool is_written = false;           // Or it may be, through its address.
  bool is_reduced_by_gangs = false;
  bool is_only_reduced = true;             // It is used only in outermost loops that reduce it.
  bool may_be_present = false;             // `enter data` names it, or its address is taken.
  bool is_assigned_on_queue = false;       // In a construct with `async`.
  bool needs_clause = false;               // Under `default(none)`.
  bool is_assigned_between_loops = false;  // Outside the loop constructs that may be parallel.
  bool is_used_whole = false;
  int reads = 0;    // The places that name it, but not as the left side of `=`.
  int changes = 0;  // The places that assign it or take its address.
  clang::Expr* assigned_value = nullptr;     // At one of them.
  llvm::SmallVector<clang::Expr*, 0> parts;  // The members, as in `s.a.b` or `p->a`, that are used.
};

struct Uses {
  llvm::MapVector<VariableId, Use> variables;
  llvm::DenseSet<VariableId> declared;
  // Members that are pointers or classes, of `this` or of a variable.
  llvm::SmallVector<clang::Expr*> members;

  Use Of(VariableId variable) const { return variables.lookup(variable); }
};

Uses FindUses(const clang::ASTContext& context, const DirectiveTable& table,
              clang::Stmt* statement);

// Also those of the variables that it declares.
Uses FindAllUses(const clang::ASTContext& context, const DirectiveTable& table,
                 clang::Stmt* statement);

// Those of a compute construct's region, with its loop if it is combined.
Uses FindUses(const clang::ASTContext& context, const DirectiveTable& table,
              const Construct& compute);

}  // namespace hetc::frontend::c

#endif  // HETC_FRONTEND_CLANG_VARIABLE_USES_H_
