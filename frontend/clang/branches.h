// Finds the branches that enter or leave a statement other than at its top and its bottom.

#ifndef HETC_FRONTEND_CLANG_BRANCHES_H_
#define HETC_FRONTEND_CLANG_BRANCHES_H_

#include "clang/AST/Stmt.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

namespace hetc::frontend::c {

// A `return`, `break`, `continue` or `goto` that leaves `statement`, or null.
clang::Stmt* FindBranchOut(clang::Stmt* statement, bool is_loop_body);

// For each label of a function, the `goto`s that lead to it and the places that take its address.
using Jumps = llvm::DenseMap<clang::Stmt*, llvm::SmallVector<clang::Stmt*, 1>>;
Jumps FindJumps(clang::Stmt* function);

// One of the function's `jumps`, or a `case`, that leads into `statements` from outside; or null.
clang::Stmt* FindBranchIn(const Jumps& jumps, llvm::ArrayRef<clang::Stmt*> statements);

// A `try` statement, or null.
clang::Stmt* FindTry(clang::Stmt* statement);

}  // namespace hetc::frontend::c

#endif  // HETC_FRONTEND_CLANG_BRANCHES_H_
