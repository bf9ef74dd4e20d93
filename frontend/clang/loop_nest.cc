#include "frontend/clang/loop_nest.h"

#include <utility>
#include <variant>
#include <vector>

#include "clang/AST/ExprCXX.h"
#include "frontend/clang/branches.h"
#include "frontend/clang/expressions.h"
#include "frontend/clang/variable_uses.h"

namespace hetc::frontend::c {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::isa;

// The statements of a loop's body other than the loop `inner`.
llvm::SmallVector<Stmt*> Intervening(const SourceLoop& outer, const SourceLoop& inner) {
  llvm::SmallVector<Stmt*> statements;
  if (auto* block = llvm::dyn_cast<clang::CompoundStmt>(Unbrace(outer.body))) {
    for (Stmt* statement : block->body()) {
      if (Unbrace(statement) != inner.statement && !isa<clang::NullStmt>(statement)) {
        statements.push_back(statement);
      }
    }
  }
  return statements;
}

llvm::SmallVector<Stmt*> Header(const SourceLoop& loop) {
  llvm::SmallVector<Stmt*> parts = loop.setup;
  parts.append({loop.condition, loop.increment});
  return parts;
}

bool IsHarmlessDeclaration(const clang::ASTContext& context, const Uses& inner, Stmt* statement) {
  auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement);
  return declarations != nullptr && llvm::all_of(declarations->decls(), [&](clang::Decl* declared) {
           auto* variable = llvm::dyn_cast<clang::VarDecl>(declared);
           if (variable == nullptr) return true;
           if (variable->needsDestruction(context) != clang::QualType::DK_none) return false;
           return !variable->hasInit() ||
                  (!variable->getInit()->HasSideEffects(context) && !inner.Of(variable).is_written);
         });
}

// Whether no statement can change the node's value without naming a variable in it.
bool IsLocalArithmetic(const clang::ASTContext& context, Stmt* node) {
  if (auto* name = llvm::dyn_cast<clang::DeclRefExpr>(node)) {
    auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
    return variable == nullptr || variable->getType().isConstant(context) ||
           (variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
            !variable->getType().isVolatileQualified());
  }
  auto* unary = llvm::dyn_cast<clang::UnaryOperator>(node);
  return (unary == nullptr || unary->getOpcode() != clang::UO_Deref) &&
         !isa<clang::CallExpr, clang::MemberExpr, clang::ArraySubscriptExpr>(node);
}

bool IsRandomAccess(const AstBuilder& ast, Expr* iterator) {
  const Silence silence(ast.context().getDiagnostics());
  return ast.Apply(clang::BO_AddAssign, iterator, ast.Integer(1)) != nullptr &&
         ast.Apply(clang::BO_Sub, iterator, iterator) != nullptr;
}

// What a value of this type grows by when 1 is added to it.
Expr* UnitOf(const AstBuilder& ast, clang::QualType type) {
  const bool is_scaled = type->isPointerType() && !type->getPointeeType()->isIncompleteType();
  return is_scaled ? ast.SizeOf(type->getPointeeType()) : ast.Integer(1);
}

// In `i != end`, an `i` that is narrower than `int` may wrap around on its way. Null for other
// tests.
const Expr* NarrowCounter(const clang::ASTContext& context, const Comparison& comparison,
                          llvm::ArrayRef<Step> steps) {
  const auto counts = [](int64_t factor) { return factor != 0; };
  if (comparison.op != clang::BO_NE || llvm::count_if(comparison.factors, counts) != 1)
    return nullptr;
  Expr* counter =
      steps[llvm::find_if(comparison.factors, counts) - comparison.factors.begin()].variable;
  const bool is_side = NamedVariable(comparison.left) == NamedVariable(counter) ||
                       NamedVariable(comparison.right) == NamedVariable(counter);
  return is_side && context.isPromotableIntegerType(counter->getType()) ? counter : nullptr;
}

std::optional<LimitPlan> AddLimit(Marker& marker, const Comparison& comparison, Expr* gain) {
  const AstBuilder& ast = marker.ast();
  const clang::ASTContext& context = ast.context();
  const clang::QualType type = comparison.left->getType();
  LimitPlan limit{.relation = LimitPlan::Relation::kNotEqual, .bits = 64, .is_signed = true};
  if (comparison.op == clang::BO_LT) limit.relation = LimitPlan::Relation::kLess;
  if (comparison.op == clang::BO_LE) limit.relation = LimitPlan::Relation::kLessOrEqual;
  Expr* left = comparison.left;
  Expr* right = comparison.right;
  if (type->isRecordType() || right->getType()->isRecordType()) {
    Expr* distance = ast.Apply(clang::BO_Sub, AsWritten(right), AsWritten(left));
    if (distance == nullptr) return std::nullopt;
    if (!distance->getType()->isIntegerType()) {
      ast.reporter().Error(left->getExprLoc(), "the distance of two iterators must be an integer");
      return std::nullopt;
    }
    left = ast.Integer(0);
    right = ast.ToInteger(distance);
  } else if (type->isRealFloatingType()) {
    left = ast.Convert(left, context.DoubleTy, clang::CK_FloatingCast);
    right = ast.Convert(right, context.DoubleTy, clang::CK_FloatingCast);
  } else {
    limit.bits = context.getTypeSize(type);
    // No object is as large as half the address space.
    limit.is_signed = type->isSignedIntegerOrEnumerationType() || type->isPointerType();
    gain = ast.Compute(clang::BO_Mul, gain, UnitOf(ast, type));
    left = ast.ToInteger(left);
    right = ast.ToInteger(right);
  }
  limit.left = marker.Add(left);
  limit.right = marker.Add(right);
  limit.gain = marker.Add(gain);
  return limit;
}

}  // namespace

std::optional<Obstacle> LoopNest::Deepen(bool force) {
  const SourceLoop& loop = loops_[depth()];
  std::variant<CountedLoop, Obstacle> result = CountLoop(ast_.context(), loop);
  auto* counted = std::get_if<CountedLoop>(&result);
  if (counted == nullptr) return std::get<Obstacle>(result);
  if (std::optional<Obstacle> obstacle = CheckBody(loop, *counted)) return obstacle;
  if (std::optional<Obstacle> obstacle = CheckNesting(loop, force)) return obstacle;
  counted_.push_back(std::move(*counted));
  return std::nullopt;
}

std::optional<Obstacle> LoopNest::CheckBody(const SourceLoop& loop,
                                            const CountedLoop& counted) const {
  if (Stmt* branch = FindBranchOut(loop.body, /*is_loop_body=*/true)) {
    return Obstacle{branch->getBeginLoc(), "a branch leaves it"};
  }
  const clang::ASTContext& context = ast_.context();
  const Uses uses = FindUses(context, table_, loop.body);
  for (const Step& step : counted.steps) {
    if (step.variable->getType()->isRecordType() && !IsRandomAccess(ast_, step.variable)) {
      return Obstacle{step.variable->getExprLoc(), "its iterator is not random-access"};
    }
    const Use use = uses.Of(NamedVariable(step.variable).value_or(nullptr));
    if (is_independent_ ? use.is_assigned : use.is_written) {
      return Obstacle{step.variable->getExprLoc(), "its body changes its variable"};
    }
  }
  if (is_independent_ || loop.element != nullptr) return std::nullopt;
  auto may_change = [&](Stmt* node) {
    if (!IsLocalArithmetic(context, node)) return true;
    auto* name = llvm::dyn_cast<clang::DeclRefExpr>(node);
    const std::optional<VariableId> id = name != nullptr ? NamedVariable(name) : std::nullopt;
    return id && uses.Of(*id).is_written;
  };
  if (counted.steps.size() > 1 || loop.condition->HasSideEffects(context) ||
      FindNode(loop.condition, may_change) || FindNode(loop.increment, may_change)) {
    return Obstacle{loop.condition->getExprLoc(), "its body may change its bounds"};
  }
  return std::nullopt;
}

std::optional<Obstacle> LoopNest::CheckNesting(const SourceLoop& loop, bool force) const {
  if (depth() == 0) return std::nullopt;
  const clang::ASTContext& context = ast_.context();
  const Uses inner = FindUses(context, table_, loop.statement);
  llvm::SmallVector<VariableId> varying;
  for (size_t level = 0; level < depth(); ++level) {
    for (const Step& step : counted_[level].steps) {
      varying.push_back(NamedVariable(step.variable).value_or(nullptr));
    }
    llvm::SmallVector<Stmt*> between = Intervening(loops_[level], loops_[level + 1]);
    for (Stmt* statement : between) {
      if (!force && !IsHarmlessDeclaration(context, inner, statement)) {
        return Obstacle{statement->getBeginLoc(), "other code stands between the loops"};
      }
    }
    between.push_back(loops_[level].element);
    const Uses uses = FindUses(context, table_, ast_.Block(between));
    varying.append(uses.declared.begin(), uses.declared.end());
    for (const auto& [id, use] : uses.variables) {
      if (use.is_assigned) varying.push_back(id);
    }
  }
  for (Stmt* part : Header(loop)) {
    if (llvm::any_of(varying, [&](VariableId id) { return Mentions(part, id); })) {
      return Obstacle{part->getBeginLoc(), "its bounds depend on the loop around it"};
    }
  }
  return std::nullopt;
}

llvm::SmallVector<Stmt*> LoopNest::Setup() const {
  llvm::SmallVector<Stmt*> statements;
  for (const SourceLoop& loop : loops_.take_front(depth())) statements.append(loop.setup);
  return statements;
}

bool LoopNest::AddDimension(Marker& marker, const CountedLoop& loop,
                            llvm::SmallVectorImpl<Stmt*>& assignments) const {
  Plan& plan = marker.plan();
  const auto dimension = static_cast<int>(plan.dimensions.size());
  llvm::SmallVector<Expr*> amounts;
  for (const Step& step : loop.steps) {
    Expr* amount = step.amount != nullptr ? ast_.ToInteger(step.amount) : ast_.Integer(1);
    if (step.is_down) amount = ast_.Compute(clang::BO_Sub, ast_.Integer(0), amount);
    amounts.push_back(marker.Save(amount));

    // An integer is computed afresh; a pointer or an iterator is moved on from its first value.
    const clang::QualType type = step.variable->getType();
    const bool is_integer = type->isIntegerType();
    Expr* value = marker.InductionValue(static_cast<int>(plan.inductions.size()));
    plan.inductions.push_back(
        {dimension, marker.Add(is_integer ? ast_.ToInteger(step.variable) : ast_.Integer(0)),
         marker.Add(amounts.back()), is_integer ? ast_.context().getIntWidth(type) : 64,
         !is_integer ||
             (type->isSignedIntegerType() && !ast_.context().isPromotableIntegerType(type))});
    marker.Bind(is_integer ? Binding::Kind::kFresh : Binding::Kind::kCopy, step.variable);
    assignments.push_back(
        ast_.Apply(is_integer ? clang::BO_Assign : clang::BO_AddAssign, step.variable, value));
    if (assignments.back() == nullptr) return false;
  }
  std::vector<LimitPlan>& limits = plan.dimensions.emplace_back().limits;
  for (const Comparison& comparison : loop.comparisons) {
    Expr* gain = ast_.Integer(0);
    for (const auto& [amount, factor] : llvm::zip(amounts, comparison.factors)) {
      gain = ast_.Compute(clang::BO_Add, gain,
                          ast_.Compute(clang::BO_Mul, amount, ast_.Integer(factor)));
    }
    std::optional<LimitPlan> limit = AddLimit(marker, comparison, gain);
    if (!limit) return false;
    if (const Expr* counter = NarrowCounter(ast_.context(), comparison, loop.steps)) {
      limit->bits = ast_.context().getTypeSize(counter->getType());
      limit->is_signed = false;
    }
    limits.push_back(*limit);
  }
  return true;
}

bool LoopNest::HasCodeAround(size_t level) const {
  const Uses inner = FindUses(ast_.context(), table_, loops_[level].statement);
  return !llvm::all_of(Intervening(loops_[level - 1], loops_[level]), [&](Stmt* statement) {
    return IsHarmlessDeclaration(ast_.context(), inner, statement);
  });
}

Stmt* LoopNest::Body(size_t level, llvm::ArrayRef<Expr*> is_empty) const {
  const SourceLoop& loop = loops_[level];
  Stmt* body = loop.body;
  if (level + 1 < depth()) {
    auto* block = llvm::dyn_cast<clang::CompoundStmt>(Unbrace(body));
    llvm::SmallVector<Stmt*> statements = {body};
    if (block != nullptr) statements.assign(block->body_begin(), block->body_end());
    for (Stmt*& statement : statements) {
      if (Unbrace(statement) == loops_[level + 1].statement) statement = Body(level + 1, is_empty);
    }
    body = ast_.Block(statements);
  }
  body = ast_.Block({loop.element, ast_.Once(body)});
  return is_empty[level] != nullptr ? ast_.If(ast_.Not(is_empty[level]), body) : body;
}

Stmt* LoopNest::Iteration(Marker& marker) const {
  llvm::SmallVector<Stmt*> statements;
  llvm::SmallVector<Expr*> is_empty(depth());
  bool has_code_around = false;
  for (size_t level = 0; level < depth(); ++level) {
    if (!AddDimension(marker, counted_[level], statements)) return nullptr;
    // The code that has moved inwards must run even if this loop does not.
    has_code_around |= level > 0 && HasCodeAround(level);
    if (!has_code_around) continue;
    marker.plan().dimensions.back().runs_once_if_empty = true;
    is_empty[level] = marker.Save(ast_.ToInteger(ast_.Not(loops_[level].condition)));
  }
  // Clang must not see that a body which never returns is always entered: it would drop what
  // follows.
  clang::VarDecl* is_entered = ast_.Local(ast_.context().LongLongTy, ast_.Integer(1));
  statements.push_back(ast_.Declare({is_entered}));
  statements.push_back(ast_.If(ast_.Read(ast_.Refer(is_entered)), Body(0, is_empty)));
  return ast_.Block(statements);
}

}  // namespace hetc::frontend::c
