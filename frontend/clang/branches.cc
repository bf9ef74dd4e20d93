#include "frontend/clang/branches.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace hetc::frontend::c {
namespace {

using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

struct Enclosing {
  bool loop = false;
  bool selection = false;
};

// Searches the statements of one function, and tells `test` what encloses each within the tree.
Stmt* Search(Stmt* tree, Enclosing enclosing, llvm::function_ref<bool(Stmt*, Enclosing)> test) {
  if (tree == nullptr || isa<clang::LambdaExpr>(tree)) return nullptr;
  if (test(tree, enclosing)) return tree;
  enclosing.loop |=
      isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(tree);
  enclosing.selection |= isa<clang::SwitchStmt>(tree);
  for (Stmt* child : tree->children()) {
    if (Stmt* found = Search(child, enclosing, test)) return found;
  }
  return nullptr;
}

llvm::SmallSetVector<Stmt*, 4> LabelsAndGotos(llvm::ArrayRef<Stmt*> statements) {
  llvm::SmallSetVector<Stmt*, 4> found;
  for (Stmt* statement : statements) {
    Search(statement, {}, [&](Stmt* node, Enclosing) {
      if (isa<clang::LabelStmt, clang::GotoStmt>(node)) found.insert(node);
      return false;
    });
  }
  return found;
}

}  // namespace

Stmt* FindBranchOut(Stmt* statement, bool is_loop_body) {
  const auto inside = LabelsAndGotos(statement);
  return Search(statement, {}, [&](Stmt* node, Enclosing enclosing) {
    if (auto* jump = dyn_cast<clang::GotoStmt>(node)) {
      return !inside.contains(jump->getLabel()->getStmt());
    }
    if (isa<clang::BreakStmt>(node)) return !enclosing.loop && !enclosing.selection;
    if (isa<clang::ContinueStmt>(node)) return !enclosing.loop && !is_loop_body;
    return isa<clang::ReturnStmt, clang::IndirectGotoStmt, clang::CoreturnStmt,
               clang::CoroutineSuspendExpr>(node);
  });
}

Jumps FindJumps(Stmt* function) {
  Jumps jumps;
  Search(function, {}, [&](Stmt* node, Enclosing) {
    clang::LabelDecl* label = nullptr;
    if (auto* address = dyn_cast<clang::AddrLabelExpr>(node)) label = address->getLabel();
    if (auto* jump = dyn_cast<clang::GotoStmt>(node)) label = jump->getLabel();
    if (label != nullptr) jumps[label->getStmt()].push_back(node);
    return false;
  });
  return jumps;
}

Stmt* FindBranchIn(const Jumps& jumps, llvm::ArrayRef<Stmt*> statements) {
  for (Stmt* statement : statements) {
    Stmt* label = Search(statement, {}, [](Stmt* node, Enclosing enclosing) {
      return isa<clang::SwitchCase>(node) && !enclosing.selection;
    });
    if (label != nullptr) return label;
  }
  const auto inside = LabelsAndGotos(statements);
  for (Stmt* label : inside) {
    for (Stmt* jump : jumps.lookup(label)) {
      if (!inside.contains(jump)) return jump;
    }
  }
  return nullptr;
}

Stmt* FindTry(Stmt* statement) {
  return Search(statement, {}, [](Stmt* node, Enclosing) { return isa<clang::CXXTryStmt>(node); });
}

}  // namespace hetc::frontend::c
