#include "frontend/clang/function_rewriter.h"

#include <optional>
#include <string>

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "frontend/clang/atomic_rewriter.h"
#include "frontend/clang/branches.h"
#include "frontend/clang/data_clauses.h"
#include "frontend/clang/implicit_data.h"
#include "frontend/clang/loop_rewriter.h"
#include "frontend/clang/marker.h"
#include "frontend/clang/private_clauses.h"
#include "openacc/directive_limits.h"

namespace hetc::frontend::c {
namespace {

using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;
using Kind = DirectiveKind;

// Clang has reported these already.
bool HasErrors(Stmt* statement) {
  return FindNode(statement, [](Stmt* node) {
           if (auto* declarations = dyn_cast<clang::DeclStmt>(node)) {
             return llvm::any_of(declarations->decls(),
                                 [](clang::Decl* declared) { return declared->isInvalidDecl(); });
           }
           auto* expression = dyn_cast<clang::Expr>(node);
           return expression != nullptr && expression->containsErrors();
         }) != nullptr;
}

// `depth` constructs lie around `statement`.
bool CheckDepth(const DirectiveTable& table, const Reporter& reporter, Stmt* statement, int depth) {
  if (statement == nullptr || isa<clang::LambdaExpr>(statement)) return true;
  const std::optional<Construct> construct = FindConstruct(table, statement);
  if (construct && HasStatement(construct->kind) && construct->kind != Kind::kAtomic) {
    depth += construct->HasLoopPart() ? 2 : 1;
    if (depth > openacc::kMostNestedConstructs) {
      return reporter.Error(construct->location(), "OpenACC constructs may be nested at most " +
                                                       llvm::Twine(openacc::kMostNestedConstructs) +
                                                       " deep");
    }
  }
  return llvm::all_of(statement->children(),
                      [&](Stmt* child) { return CheckDepth(table, reporter, child, depth); });
}

class FunctionRewriter {
 public:
  FunctionRewriter(clang::Sema& sema, FileState& file, Stmt* body)
      : sema_(sema), file_(file), jumps_(FindJumps(body)) {}

  void Visit(Stmt* statement, Stmt* parent, Surroundings& around) {
    if (statement == nullptr) return;
    if (const std::optional<Construct> construct = FindConstruct(file_.table, statement)) {
      const AstBuilder ast(sema_, around.function, construct->location());
      if (construct->kind == Kind::kDeclare) {
        RewriteDeclare(ast, *construct, llvm::cast<clang::DeclStmt>(statement), parent, around);
      } else {
        Replace(ast, *construct, llvm::cast<clang::IfStmt>(statement), parent, around);
      }
    } else if (isa<clang::CompoundStmt>(statement)) {
      const size_t visible = around.visible.size();
      for (Stmt* child : statement->children()) Visit(child, statement, around);
      around.visible.truncate(visible);
    } else if (!isa<clang::LambdaExpr>(statement)) {
      auto* call = dyn_cast<clang::CallExpr>(statement);
      if (call != nullptr && around.level < kAboveAllLevels) {
        file_.calls_in_loops.push_back({call, around.level});
      }
      for (Stmt* child : statement->children()) Visit(child, statement, around);
    }
  }

 private:
  void Replace(const AstBuilder& ast, const Construct& construct, clang::IfStmt* stand_in,
               Stmt* parent, const Surroundings& around) {
    Surroundings inside = around;
    Stmt* replacement = nullptr;
    if (!HasErrors(construct.statement) && CheckPlace(ast, construct, parent, around)) {
      replacement = Rewrite(ast, construct, inside);
    }
    // The node stays, because whatever refers to it cannot be changed.
    if (stand_in->hasVarStorage()) stand_in->setConditionVariable(ast.context(), nullptr);
    stand_in->setCond(ast.Integer(0));
    stand_in->setThen(ast.Block({}));
    if (replacement != nullptr) stand_in->setElse(replacement);
    if (IsCompute(construct.kind)) inside.compute = construct.kind;
    Visit(construct.statement, stand_in, inside);
  }

  bool CheckPlace(const AstBuilder& ast, const Construct& construct, Stmt* parent,
                  const Surroundings& around) const {
    const Reporter reporter = ast.reporter();
    const std::string name = "'" + construct.directive->name.str() + "'";
    const Kind kind = construct.kind;
    if (around.compute && kind != Kind::kLoop && kind != Kind::kAtomic && kind != Kind::kCache) {
      return reporter.Error(construct.location(), name + " cannot be inside a compute construct");
    }
    if (!HasStatement(kind)) {
      return isa<clang::CompoundStmt, clang::LabelStmt, clang::SwitchCase>(parent) ||
             reporter.Error(construct.location(),
                            name + " cannot take the place of a statement: put braces around it");
    }
    if (isa<clang::DeclStmt>(construct.statement)) {
      return reporter.Error(construct.statement->getBeginLoc(),
                            name + " must be followed by a statement, not a declaration");
    }
    if (Stmt* branch = FindBranchIn(jumps_, construct.statement)) {
      return reporter.Error(branch->getBeginLoc(), "cannot branch into a " + name + " construct");
    }
    // A loop that runs in order may be left.
    if (Stmt* branch = kind == Kind::kLoop ? nullptr : FindBranchOut(construct.statement, false)) {
      return reporter.Error(branch->getBeginLoc(), "cannot branch out of a " + name + " construct");
    }
    Stmt* handler =
        IsCompute(kind) && !construct.HasLoopPart() ? FindTry(construct.statement) : nullptr;
    return handler == nullptr ||
           reporter.Error(handler->getBeginLoc(), "'try' cannot be inside a compute construct");
  }

  Stmt* Rewrite(const AstBuilder& ast, const Construct& construct, Surroundings& inside) {
    if (construct.kind == Kind::kLoop) return RewriteLoop(ast, construct, inside);
    if (construct.kind == Kind::kAtomic) return RewriteAtomic(ast, construct, file_.plans);
    if (IsCompute(construct.kind) && construct.Find(ClauseKind::kWait) != nullptr) {
      return RewriteAfterWaits(ast, construct, inside);
    }
    Marker marker(ast, construct.kind, file_.plans);
    if (construct.kind == Kind::kCache) {
      for (const Variable& variable : construct.clauses.front()->variables) {
        AnalyzeSection(marker, construct, variable);
      }
      return nullptr;
    }
    const bool has_clauses = marker.AddClauses(construct);
    const auto mapped = AddDataClauses(marker, construct, inside);
    if (!has_clauses || !mapped) return nullptr;
    if (IsCompute(construct.kind)) return RewriteCompute(marker, construct, *mapped, inside);
    Stmt* statement = marker.Around(construct.statement);
    const Clause* condition = construct.Find(ClauseKind::kIf);
    if (condition == nullptr || HasStatement(construct.kind)) return statement;
    return ast.If(ast.Not(construct.expressions[condition->arguments[0].expression]), statement);
  }

  // The region's variables may be the results that it waits for. So its `wait` clauses go to a
  // `data` construct around it, which has the same queue.
  Stmt* RewriteAfterWaits(const AstBuilder& ast, Construct construct, Surroundings& inside) {
    Marker waits(ast, Kind::kData, file_.plans);
    // `data` has no `self` clause, and it is safe for the host to wait.
    const bool shares_async = construct.Find(ClauseKind::kSelf) == nullptr;
    for (const Clause* clause : construct.clauses) {
      const bool is_shared =
          clause->kind == ClauseKind::kIf || (shares_async && clause->kind == ClauseKind::kAsync);
      if (is_shared && !clause->arguments.empty()) {
        const int index = clause->arguments.front().expression;
        clang::Expr* value = IntegerOf(ast, construct, index);
        if (value == nullptr) return nullptr;
        construct.expressions[index] = waits.Save(value);
      }
      if ((is_shared || clause->kind == ClauseKind::kWait) &&
          !waits.AddClause(construct, *clause)) {
        return nullptr;
      }
    }
    llvm::erase_if(construct.clauses, [](const Clause* c) { return c->kind == ClauseKind::kWait; });
    Stmt* region = Rewrite(ast, construct, inside);
    return region == nullptr ? nullptr : waits.Around(region);
  }

  static Stmt* RewriteCompute(Marker& marker, const Construct& construct,
                              llvm::ArrayRef<Section> mapped, Surroundings& inside) {
    inside.compute = construct.kind;
    inside.level = kAboveAllLevels;
    PrivateClauses privates(marker, construct, inside.file->plans);
    if (!privates.AddAll(mapped) ||
        !BindComputeVariables(marker, construct, mapped, privates, inside)) {
      return nullptr;
    }
    Stmt* body = construct.statement;
    if (construct.HasLoopPart()) body = RewriteLoop(marker.ast(), construct.LoopPart(), inside);
    return body == nullptr ? nullptr : marker.Around(privates.Around(body));
  }

  // Its data lasts, and its clauses are visible, to the end of the block.
  void RewriteDeclare(const AstBuilder& ast, const Construct& construct, clang::DeclStmt* stand_in,
                      Stmt* parent, Surroundings& around) {
    Marker marker(ast, Kind::kDeclare, file_.plans);
    llvm::SmallVector<clang::Decl*> variables = {ast.Local(ast.context().IntTy)};
    if (CheckDeclare(ast, construct, stand_in, parent, around) &&
        AddDataClauses(marker, construct, around) && !marker.plan().operands.empty()) {
      variables = marker.Declare();
    }
    stand_in->setDeclGroup(llvm::cast<clang::DeclStmt>(ast.Declare(variables))->getDeclGroup());
  }

  bool CheckDeclare(const AstBuilder& ast, const Construct& construct, Stmt* stand_in, Stmt* parent,
                    const Surroundings& around) const {
    auto* block = dyn_cast<clang::CompoundStmt>(parent);
    if (around.compute || block == nullptr) {
      return ast.reporter().Error(construct.location(),
                                  "'declare' must stand among the declarations of a block, "
                                  "outside compute constructs");
    }
    const llvm::ArrayRef<Stmt*> rest(llvm::find(block->body(), stand_in), block->body_end());
    Stmt* branch = FindBranchIn(jumps_, rest);
    return branch == nullptr ||
           ast.reporter().Error(branch->getBeginLoc(), "cannot branch past a 'declare' directive");
  }

  clang::Sema& sema_;
  FileState& file_;
  Jumps jumps_;
};

bool CheckStaticClauses(const AstBuilder& ast, const Construct& construct) {
  return llvm::all_of(construct.clauses, [&](const Clause* clause) {
    const ClauseKind kind = clause->kind;
    return (kind != ClauseKind::kCopy && kind != ClauseKind::kCopyout &&
            kind != ClauseKind::kPresent) ||
           ast.reporter().Error(clause->location, "'" + clause->name +
                                                      "' is not allowed on a 'declare' directive "
                                                      "outside a function");
  });
}

}  // namespace

void RewriteFunction(clang::Sema& sema, FileState& file, clang::DeclContext* function, Stmt* body) {
  auto is_construct = [&](Stmt* node) { return FindConstruct(file.table, node).has_value(); };
  if (FindNode(body, is_construct) == nullptr) return;
  const clang::ASTContext& context = function->getParentASTContext();
  if (!CheckDepth(file.table, Reporter(context.getDiagnostics()), body, 0)) return;
  const Uses uses = FindAllUses(context, file.table, body);
  Surroundings around{&file, function, &uses};
  FunctionRewriter(sema, file, body).Visit(body, body, around);
}

clang::FunctionDecl* RewriteStaticDeclare(clang::Sema& sema, FileState& file,
                                          const Construct& construct) {
  const AstBuilder outside(sema, nullptr, construct.location());
  clang::FunctionDecl* function = outside.Function(
      "hetc.declare." + std::to_string(file.plans.size()), outside.context().VoidTy, {}, false);
  const AstBuilder ast(sema, function, construct.location());
  Marker marker(ast, Kind::kDeclare, file.plans);
  marker.plan().is_static = true;
  Surroundings inside{&file, function};
  if (!CheckStaticClauses(ast, construct) || !AddDataClauses(marker, construct, inside)) {
    return nullptr;
  }
  for (const VisibleClause& clause : inside.visible) {
    const std::optional<VariableId> id = NamedVariable(clause.section.variable);
    if (!id) continue;
    const bool maps_target = clause.section.is_target && clause.kind != ClauseKind::kDeviceptr;
    // Routines reach the target through the device's copy of the pointer.
    if (maps_target && clause.kind != ClauseKind::kLink) {
      AddOperand(marker, ClauseKind::kCopyin,
                 WholeObject(ast, clause.section.variable, (*id)->getNameAsString()));
    }
    file.declared[*id] = maps_target ? ClauseKind::kLookUp : clause.kind;
  }
  if (marker.plan().operands.empty()) return nullptr;
  function->setStorageClass(clang::SC_Static);
  function->addAttr(clang::UsedAttr::CreateImplicit(ast.context()));
  function->setBody(marker.Around(nullptr));
  return function;
}

}  // namespace hetc::frontend::c
