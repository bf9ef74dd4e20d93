#include "frontend/clang/loop_form.h"

#include <algorithm>
#include <utility>

#include "clang/AST/StmtCXX.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace hetc::frontend::c {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;

std::optional<int64_t> Constant(const clang::ASTContext& context, const Expr* expression) {
  Expr::EvalResult result;
  if (!expression->EvaluateAsInt(result, context)) return std::nullopt;
  return result.Val.getInt().extOrTrunc(64).getSExtValue();
}

std::optional<SourceLoop> AsLoop(Stmt* statement) {
  statement = Unbrace(statement);
  if (auto* loop = dyn_cast<clang::ForStmt>(statement)) {
    Expr* condition = loop->getConditionVariable() == nullptr ? loop->getCond() : nullptr;
    return SourceLoop{loop, {loop->getInit()}, condition, loop->getInc(), nullptr, loop->getBody()};
  }
  auto* loop = dyn_cast<clang::CXXForRangeStmt>(statement);
  if (loop == nullptr) return std::nullopt;
  return SourceLoop{
      loop,
      {loop->getInit(), loop->getRangeStmt(), loop->getBeginStmt(), loop->getEndStmt()},
      loop->getCond(),
      loop->getInc(),
      loop->getLoopVarStmt(),
      loop->getBody()};
}

// The one loop among the statements of `body`.
std::optional<SourceLoop> OnlyLoopIn(Stmt* body) {
  auto* block = dyn_cast<clang::CompoundStmt>(Unbrace(body));
  if (block == nullptr) return AsLoop(body);
  std::optional<SourceLoop> found;
  for (Stmt* statement : block->body()) {
    std::optional<SourceLoop> loop = AsLoop(statement);
    if (loop && found) return std::nullopt;
    if (loop) found = std::move(loop);
  }
  return found;
}

bool Declares(const SourceLoop& loop, VariableId variable) {
  return llvm::any_of(loop.setup, [&](Stmt* statement) {
    auto* declaration = llvm::dyn_cast_or_null<clang::DeclStmt>(statement);
    return declaration != nullptr && llvm::is_contained(declaration->decls(), variable);
  });
}

bool StartsFromOldValue(const SourceLoop& loop, VariableId variable) {
  for (Expr* part : Flatten(llvm::dyn_cast_or_null<Expr>(loop.setup.front()), clang::BO_Comma)) {
    if (!Mentions(part, variable)) continue;
    const std::optional<Operation> operation = AsOperation(part);
    return !operation || operation->op != clang::BO_Assign ||
           NamedVariable(operation->left) != variable || Mentions(operation->right, variable) ||
           operation->left->getType()->isRecordType();
  }
  return true;
}

// Its own type says whether an amount is negative, not the one that it is converted to.
Expr* WithoutWidening(Expr* amount) {
  auto* cast = dyn_cast<clang::ImplicitCastExpr>(amount->IgnoreParens());
  const bool converts = cast != nullptr && cast->getCastKind() == clang::CK_IntegralCast;
  return converts ? cast->getSubExpr() : amount;
}

std::optional<Step> AsStep(Expr* expression) {
  std::optional<Operation> change = AsOperation(expression);
  if (!change) return std::nullopt;
  const std::optional<VariableId> variable = NamedVariable(change->left);
  if (!variable) return std::nullopt;
  Step step{AsWritten(change->left), change->right, change->op == clang::BO_SubAssign};
  if (change->op == clang::BO_Assign) {
    std::optional<Operation> sum = AsOperation(change->right->IgnoreParenCasts());
    if (!sum || !clang::BinaryOperator::isAdditiveOp(sum->op)) return std::nullopt;
    step.is_down = sum->op == clang::BO_Sub;
    if (!step.is_down && NamedVariable(sum->right) == variable) std::swap(sum->left, sum->right);
    if (NamedVariable(sum->left) != variable) return std::nullopt;
    step.amount = sum->right;
  } else if (change->op != clang::BO_AddAssign && !step.is_down) {
    return std::nullopt;
  }
  if (step.amount == nullptr) return step;
  if (!step.amount->getType()->isIntegralOrEnumerationType()) return std::nullopt;
  step.amount = WithoutWidening(step.amount);
  return step;
}

bool CanCount(const clang::ASTContext& context, clang::QualType type) {
  if (type->isRecordType()) return type.isTriviallyCopyableType(context);
  if (type->isPointerType()) return !type->getPointeeType()->isIncompleteType();
  return type->isIntegerType() && !type->isBooleanType() && context.getTypeSize(type) <= 64;
}

// The factor of `variable` in `expression`, if that is linear in it.
std::optional<int64_t> Factor(const clang::ASTContext& context, Expr* expression,
                              VariableId variable) {
  if (!Mentions(expression, variable)) return 0;
  expression = AsWritten(expression);
  if (NamedVariable(expression)) return 1;
  if (auto* cast = dyn_cast<clang::ExplicitCastExpr>(expression)) {
    const clang::QualType from = AsWritten(cast->getSubExpr())->getType();
    if (!from->isIntegerType() || !cast->getType()->isRealType()) return std::nullopt;
    return Factor(context, cast->getSubExpr(), variable);
  }
  if (expression->getType()->isFloatingType()) return std::nullopt;
  if (auto* unary = dyn_cast<clang::UnaryOperator>(expression)) {
    const std::optional<int64_t> inner = Factor(context, unary->getSubExpr(), variable);
    if (!inner || unary->getOpcode() != clang::UO_Minus) return std::nullopt;
    return llvm::checkedSub<int64_t>(0, *inner);
  }
  const std::optional<Operation> operation = AsOperation(expression);
  if (!operation || operation->right == nullptr) return std::nullopt;
  const std::optional<int64_t> left = Factor(context, operation->left, variable);
  const std::optional<int64_t> right = Factor(context, operation->right, variable);
  if (!left || !right) return std::nullopt;
  if (operation->op == clang::BO_Add) return llvm::checkedAdd(*left, *right);
  if (operation->op == clang::BO_Sub) return llvm::checkedSub(*left, *right);
  if (operation->op != clang::BO_Mul) return std::nullopt;
  if (const auto scale = Constant(context, operation->left))
    return llvm::checkedMul(*scale, *right);
  if (const auto scale = Constant(context, operation->right))
    return llvm::checkedMul(*scale, *left);
  return std::nullopt;
}

std::optional<Comparison> AsComparison(const clang::ASTContext& context, Expr* expression,
                                       llvm::ArrayRef<Step> steps) {
  const std::optional<Operation> test = AsOperation(expression);
  if (!test || (!clang::BinaryOperator::isRelationalOp(test->op) && test->op != clang::BO_NE)) {
    return std::nullopt;
  }
  Comparison comparison{test->op, test->left, test->right};
  if (test->op == clang::BO_GT || test->op == clang::BO_GE) {
    comparison = {clang::BinaryOperator::reverseComparisonOp(test->op), test->right, test->left};
  }
  const clang::QualType type = test->left->getType();
  if (type->isRealFloatingType() ? test->op == clang::BO_NE : !CanCount(context, type)) {
    return std::nullopt;
  }
  for (const Step& step : steps) {
    const VariableId variable = NamedVariable(step.variable).value_or(nullptr);
    const std::optional<int64_t> left = Factor(context, comparison.left, variable);
    const std::optional<int64_t> right = Factor(context, comparison.right, variable);
    const auto factor = left && right ? llvm::checkedSub(*left, *right) : std::nullopt;
    if (!factor) return std::nullopt;
    comparison.factors.push_back(*factor);
  }
  if (llvm::all_of(comparison.factors, [](int64_t factor) { return factor == 0; })) {
    return std::nullopt;
  }
  return comparison;
}

// Whether constant steps show that the comparison never comes nearer to failing.
bool NeverEnds(const clang::ASTContext& context, const Comparison& comparison,
               llvm::ArrayRef<Step> steps) {
  int64_t gain = 0;
  for (const auto& [step, factor] : llvm::zip(steps, comparison.factors)) {
    const std::optional<int64_t> amount =
        step.amount == nullptr ? 1 : Constant(context, step.amount);
    const auto change = amount ? llvm::checkedMul(factor, *amount) : std::nullopt;
    const auto sum =
        change ? llvm::checkedMulAdd<int64_t>(*change, step.is_down ? -1 : 1, gain) : std::nullopt;
    if (!sum) return false;
    gain = *sum;
  }
  return comparison.op == clang::BO_NE ? gain == 0 : gain <= 0;
}

}  // namespace

Stmt* Unbrace(Stmt* statement) {
  if (auto* attributed = dyn_cast<clang::AttributedStmt>(statement)) {
    return Unbrace(attributed->getSubStmt());
  }
  auto* block = dyn_cast<clang::CompoundStmt>(statement);
  return block != nullptr && block->size() == 1 ? Unbrace(block->body_front()) : statement;
}

int64_t LoopsAskedFor(const clang::ASTContext& context, const Construct& construct,
                      const Clause& clause) {
  if (clause.kind == ClauseKind::kTile) return std::ssize(clause.arguments);
  if (clause.kind != ClauseKind::kCollapse) return 1;
  return Constant(context, construct.expressions[clause.arguments[0].expression]).value_or(1);
}

llvm::SmallVector<SourceLoop, 3> AssociatedLoops(const clang::ASTContext& context,
                                                 const Construct& construct) {
  int64_t depth = 1;
  for (const Clause* clause : construct.clauses) {
    depth = std::max(depth, LoopsAskedFor(context, construct, *clause));
  }
  llvm::SmallVector<SourceLoop, 3> loops;
  for (auto loop = AsLoop(construct.statement); loop && std::ssize(loops) < depth;
       loop = OnlyLoopIn(loops.back().body)) {
    loops.push_back(*loop);
  }
  return loops;
}

llvm::SmallVector<LoopVariable> LoopVariables(const SourceLoop& loop) {
  llvm::SmallVector<LoopVariable> variables;
  for (Expr* part : Flatten(loop.increment, clang::BO_Comma)) {
    const std::optional<Operation> change = AsOperation(part);
    if (!change || !clang::BinaryOperator::isAssignmentOp(change->op)) continue;
    const std::optional<VariableId> id = NamedVariable(change->left);
    if (!id || !Mentions(loop.condition, *id)) continue;
    const bool is_declared = Declares(loop, *id);
    variables.push_back(
        {AsWritten(change->left), *id, is_declared, !is_declared && StartsFromOldValue(loop, *id)});
  }
  return variables;
}

std::variant<CountedLoop, Obstacle> CountLoop(const clang::ASTContext& context,
                                              const SourceLoop& loop) {
  if (loop.condition == nullptr || loop.increment == nullptr) {
    return Obstacle{loop.statement->getBeginLoc(), "it needs a comparison and an increment"};
  }
  CountedLoop counted;
  for (Expr* part : Flatten(loop.increment, clang::BO_Comma)) {
    const std::optional<Step> step = AsStep(part);
    if (!step) return Obstacle{part->getExprLoc(), "it must add a fixed integer to its variable"};
    if (!CanCount(context, step->variable->getType())) {
      return Obstacle{step->variable->getExprLoc(),
                      "its variable must be an integer, a pointer or a random-access iterator"};
    }
    counted.steps.push_back(*step);
  }
  for (const Step& step : counted.steps) {
    const VariableId variable = NamedVariable(step.variable).value_or(nullptr);
    for (const Step& other : counted.steps) {
      if (Mentions(other.amount, variable) ||
          (&other != &step && Mentions(other.variable, variable))) {
        return Obstacle{other.variable->getExprLoc(),
                        "it must add a fixed integer to its variable"};
      }
    }
  }
  for (Expr* part : Flatten(loop.condition, clang::BO_LAnd)) {
    std::optional<Comparison> comparison = AsComparison(context, part, counted.steps);
    if (!comparison) {
      return Obstacle{part->getExprLoc(), "it must compare its variable with a fixed bound"};
    }
    if (NeverEnds(context, *comparison, counted.steps)) {
      return Obstacle{part->getExprLoc(), "its variable does not move towards its bound"};
    }
    counted.comparisons.push_back(std::move(*comparison));
  }
  return counted;
}

}  // namespace hetc::frontend::c
