#include "frontend/clang/variable_uses.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "clang/AST/ExprCXX.h"
#include "frontend/clang/loop_form.h"
#include "llvm/Support/SaveAndRestore.h"

namespace hetc::frontend::c {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

enum class Access : uint8_t { kRead, kAssign, kAddress };

// Whether the code generator does not go to the variable for this reference.
bool IsFolded(Expr* reference) {
  clang::NonOdrUseReason reason = clang::NOUR_None;
  if (auto* name = dyn_cast<clang::DeclRefExpr>(reference)) reason = name->isNonOdrUse();
  if (auto* member = dyn_cast<clang::MemberExpr>(reference)) reason = member->isNonOdrUse();
  return reason == clang::NOUR_Constant ? reference->getType()->isScalarType()
                                        : reason != clang::NOUR_None;
}

// Whether the member has bytes of its own, at a fixed place in a variable or in a pointer's target.
bool IsPlainPart(clang::MemberExpr* member) {
  const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
  if (field == nullptr || field->isBitField() || field->getParent()->isUnion() ||
      field->getType()->isReferenceType() || !HasSize(field->getType())) {
    return false;
  }
  if (NamedVariable(member->getBase())) return true;
  auto* outer = dyn_cast<clang::MemberExpr>(AsWritten(member->getBase()));
  return outer != nullptr && !member->isArrow() && IsPlainPart(outer);
}

class UseFinder {
 public:
  UseFinder(const clang::ASTContext& context, const DirectiveTable& table,
            bool counts_locals = false)
      : context_(context), table_(table), counts_locals_(counts_locals) {}

  Uses Finish() && { return std::move(uses_); }

  void Visit(Stmt* statement, Access access = Access::kAddress) {
    if (statement == nullptr) return;
    if (auto* expression = dyn_cast<Expr>(statement)) return VisitExpression(expression, access);
    if (const std::optional<Construct> construct = FindConstruct(table_, statement)) {
      return VisitConstruct(*construct);
    }
    if (auto* declarations = dyn_cast<clang::DeclStmt>(statement)) Declare(declarations);
    VisitChildren(statement);
  }

  void VisitConstruct(const Construct& construct) {
    if (construct.kind == DirectiveKind::kCache) return;
    if (construct.kind == DirectiveKind::kLoop) return VisitLoopConstruct(construct);
    if (construct.kind == DirectiveKind::kEnterData) {
      ForEachVariable(construct, [&](const Clause&, const Variable&, Expr* base) {
        if (Use* use = Note(base, Access::kAddress)) --use->changes;
      });
    }
    const llvm::SaveAndRestore queued(on_queue_,
                                      on_queue_ || construct.Find(ClauseKind::kAsync) != nullptr);
    construct.HasLoopPart() ? VisitLoopConstruct(construct.LoopPart()) : Visit(construct.statement);
  }

 private:
  template <typename Action>
  static void ForEachVariable(const Construct& construct, Action action) {
    for (const Clause* clause : construct.clauses) {
      for (const Variable& variable : clause->variables) {
        action(*clause, variable, construct.expressions[variable.base]);
      }
    }
  }

  void Declare(clang::DeclStmt* declarations) {
    for (clang::Decl* declaration : declarations->decls()) {
      auto* variable = dyn_cast<clang::VarDecl>(declaration);
      if (variable == nullptr || variable->hasExternalStorage()) continue;
      uses_.declared.insert(variable);
      if (auto* parts = dyn_cast<clang::DecompositionDecl>(variable)) {
        uses_.declared.insert(parts->bindings().begin(), parts->bindings().end());
      }
    }
  }

  void VisitChildren(Stmt* statement) {
    for (Stmt* child : statement->children()) Visit(child);
  }

  void VisitExpression(Expr* expression, Access access) {
    if (isa<clang::DeclRefExpr, clang::CXXThisExpr, clang::MemberExpr>(expression) &&
        NamedVariable(expression)) {
      Note(expression, access);
    } else if (auto* parentheses = dyn_cast<clang::ParenExpr>(expression)) {
      Visit(parentheses->getSubExpr(), access);
    } else if (auto* cast = dyn_cast<clang::ImplicitCastExpr>(expression)) {
      const bool reads = cast->getCastKind() == clang::CK_LValueToRValue ||
                         (cast->isGLValue() && cast->getType().isConstQualified());
      Visit(cast->getSubExpr(), reads ? Access::kRead : Access::kAddress);
    } else if (auto* choice = dyn_cast<clang::ConditionalOperator>(expression)) {
      Visit(choice->getCond());
      Visit(choice->getTrueExpr(), access);
      Visit(choice->getFalseExpr(), access);
    } else if (auto* lambda = dyn_cast<clang::LambdaExpr>(expression)) {
      for (Expr* capture : lambda->capture_inits()) Visit(capture);
    } else if (auto* copy = dyn_cast<clang::ArrayInitLoopExpr>(expression)) {
      Visit(copy->getCommonExpr()->getSourceExpr());
    } else if (auto* member = dyn_cast<clang::MemberExpr>(expression)) {
      NoteMember(member);
      const llvm::SaveAndRestore part(part_,
                                      part_ == nullptr && IsPlainPart(member) ? member : part_);
      VisitChildren(member);
    } else if (!VisitAssignment(expression)) {
      VisitChildren(expression);
    }
  }

  bool VisitAssignment(Expr* expression) {
    if (!isa<clang::BinaryOperator, clang::UnaryOperator, clang::CXXOperatorCallExpr>(expression)) {
      return false;
    }
    const std::optional<Operation> operation = AsOperation(expression);
    if (!operation || !clang::BinaryOperator::isAssignmentOp(operation->op)) return false;
    Visit(operation->right);
    Visit(operation->left, Access::kAssign);
    if (const std::optional<VariableId> id = NamedVariable(operation->left);
        id && operation->op == clang::BO_Assign && uses_.variables.contains(*id)) {
      Use& use = uses_.variables[*id];
      use.assigned_value = operation->right;
      if (IsOuter(*id)) --use.reads;
    }
    return true;
  }

  bool IsOuter(VariableId variable) const {
    return (counts_locals_ || !uses_.declared.contains(variable)) &&
           !llvm::is_contained(hidden_, variable);
  }

  Use* Note(Expr* reference, Access access, bool needs_clause = true) {
    const std::optional<VariableId> id = NamedVariable(reference);
    if (!id || !IsOuter(*id) || IsFolded(reference)) return nullptr;
    Use& use = uses_.variables[*id];
    if (use.reference == nullptr) use.reference = reference;
    ++use.reads;
    use.needs_clause |= needs_clause;
    use.is_written |= access != Access::kRead;
    use.changes += access != Access::kRead ? 1 : 0;
    use.is_assigned |= access == Access::kAssign;
    use.may_be_present |= access == Access::kAddress;
    use.is_assigned_on_queue |= access == Access::kAssign && on_queue_;
    use.is_assigned_between_loops |= access == Access::kAssign && !in_parallel_loop_;
    use.is_only_reduced &= llvm::is_contained(reduced_, *id);
    use.is_used_whole |= part_ == nullptr;
    if (part_ != nullptr) AddOnce(use.parts, part_);
    return &use;
  }

  void NoteMember(clang::MemberExpr* member) {
    if (!member->getType()->isPointerType() && !member->getType()->isRecordType()) return;
    const Path path = PathOf(member);
    if (!path.root || !IsOuter(*path.root) || !path.only_members || path.follows_pointer ||
        member->isNonOdrUse() != clang::NOUR_None) {
      return;
    }
    AddOnce(uses_.members, member);
  }

  void AddOnce(llvm::SmallVectorImpl<Expr*>& list, Expr* member) const {
    if (llvm::none_of(list, [&](Expr* seen) { return AreSame(context_, seen, member); })) {
      list.push_back(member);
    }
  }

  void VisitLoopConstruct(const Construct& loop) {
    const bool is_parallel = loop.Find(ClauseKind::kSeq) == nullptr;
    const bool is_gang =
        loop.Find(ClauseKind::kGang) != nullptr ||
        (is_parallel && !in_parallel_loop_ && loop.Find(ClauseKind::kWorker) == nullptr &&
         loop.Find(ClauseKind::kVector) == nullptr);
    const llvm::SaveAndRestore reduced(reduced_);
    ForEachVariable(loop, [&](const Clause& clause, const Variable&, Expr* base) {
      const std::optional<VariableId> id = NamedVariable(base);
      if (id && clause.kind == ClauseKind::kReduction && !in_parallel_loop_)
        reduced_.push_back(*id);
    });
    const llvm::SaveAndRestore parallel(in_parallel_loop_, in_parallel_loop_ || is_parallel);
    const llvm::SaveAndRestore restore(hidden_);
    VisitOperands(loop, is_gang);
    ForEachVariable(loop, [&](const Clause& clause, const Variable&, Expr* base) {
      const std::optional<VariableId> id = NamedVariable(base);
      if (id && clause.kind == ClauseKind::kPrivate) hidden_.push_back(*id);
    });
    for (const SourceLoop& source : AssociatedLoops(context_, loop)) {
      for (const LoopVariable& variable : LoopVariables(source)) {
        if (variable.needs_value) Note(variable.reference, Access::kRead, /*needs_clause=*/false);
        hidden_.push_back(variable.id);
      }
    }
    Visit(loop.statement);
  }

  // What a loop construct evaluates before it starts.
  void VisitOperands(const Construct& loop, bool is_gang) {
    auto visit = [&](int expression) {
      if (expression != kNoExpression) Visit(loop.expressions[expression]);
    };
    for (const Clause* clause : loop.clauses) {
      for (const Argument& argument : clause->arguments) visit(argument.expression);
    }
    ForEachVariable(loop, [&](const Clause& clause, const Variable& variable, Expr* base) {
      for (const Subscript& subscript : variable.subscripts) {
        visit(subscript.first);
        visit(subscript.count);
      }
      if (!NamedVariable(base)) return Visit(base);
      if (clause.kind != ClauseKind::kReduction) return;
      const Access access = variable.subscripts.empty() ? Access::kAssign : Access::kRead;
      if (Use* use = Note(base, access)) use->is_reduced_by_gangs |= is_gang;
    });
  }

  const clang::ASTContext& context_;
  const DirectiveTable& table_;
  bool counts_locals_;
  Uses uses_;
  llvm::SmallVector<VariableId> hidden_;
  llvm::SmallVector<VariableId> reduced_;
  bool in_parallel_loop_ = false;
  bool on_queue_ = false;
  clang::MemberExpr* part_ = nullptr;  // The one whose variable is being visited.
};

}  // namespace

Uses FindUses(const clang::ASTContext& context, const DirectiveTable& table, Stmt* statement) {
  UseFinder finder(context, table);
  finder.Visit(statement);
  return std::move(finder).Finish();
}

Uses FindAllUses(const clang::ASTContext& context, const DirectiveTable& table, Stmt* statement) {
  UseFinder finder(context, table, /*counts_locals=*/true);
  finder.Visit(statement);
  return std::move(finder).Finish();
}

Uses FindUses(const clang::ASTContext& context, const DirectiveTable& table,
              const Construct& compute) {
  UseFinder finder(context, table);
  finder.VisitConstruct(compute);
  return std::move(finder).Finish();
}

}  // namespace hetc::frontend::c
