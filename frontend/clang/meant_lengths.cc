#include "frontend/clang/meant_lengths.h"

#include <optional>
#include <utility>

#include "clang/AST/ExprCXX.h"
#include "frontend/clang/branches.h"
#include "frontend/clang/data_clauses.h"
#include "frontend/clang/expressions.h"
#include "frontend/clang/loop_form.h"
#include "frontend/clang/variable_uses.h"
#include "llvm/Support/SaveAndRestore.h"

namespace hetc::frontend::c {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

// A constant times other factors, in any order.
struct Product {
  int64_t constant = 1;
  llvm::SmallVector<Expr*> factors;

  void Multiply(const AstBuilder& ast, Expr* expression) {
    for (Expr* factor : Flatten(expression, clang::BO_Mul)) {
      if (const std::optional<int64_t> value = ast.Evaluate(factor)) {
        constant = static_cast<int64_t>(static_cast<uint64_t>(constant) * *value);
      } else {
        factors.push_back(factor);
      }
    }
  }
};

// Whether it is arithmetic on constants and on variables that pass `is_steady`.
bool IsSteady(Expr* expression, llvm::function_ref<bool(const clang::VarDecl&)> is_steady) {
  auto may_change = [&](Stmt* node) {
    if (auto* name = dyn_cast<clang::DeclRefExpr>(node)) {
      const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl()->getCanonicalDecl());
      return variable != nullptr &&
             (!variable->getType()->isIntegerType() || !is_steady(*variable));
    }
    return !isa<clang::IntegerLiteral, clang::BinaryOperator, clang::ParenExpr, clang::CastExpr>(
        node);
  };
  return FindNode(expression, may_change) == nullptr;
}

// The one value that a local pointer ever has, or null.
Expr* OnlyValue(Expr* pointer, const Uses& uses) {
  const auto* variable =
      llvm::dyn_cast_or_null<clang::VarDecl>(NamedVariable(pointer).value_or(nullptr));
  if (variable == nullptr || !variable->hasLocalStorage() || isa<clang::ParmVarDecl>(variable) ||
      !variable->getType()->isPointerType()) {
    return nullptr;
  }
  const Use use = uses.Of(variable);
  if (variable->hasInit())
    return use.changes == 0 ? const_cast<Expr*>(variable->getInit()) : nullptr;
  return use.changes == 1 ? use.assigned_value : nullptr;
}

std::optional<Product> AllocatedBytes(const AstBuilder& ast, Expr* value) {
  Product bytes;
  value = value->IgnoreParenCasts();
  if (auto* made = dyn_cast<clang::CXXNewExpr>(value)) {
    const std::optional<Expr*> size = made->getArraySize();
    if (!size || made->getNumPlacementArgs() != 0) return std::nullopt;
    bytes.Multiply(ast, *size);
    bytes.Multiply(ast, ast.SizeOf(made->getAllocatedType()));
    return bytes;
  }
  auto* call = dyn_cast<clang::CallExpr>(value);
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || !callee->isExternC() ||
      (callee->getName() != "malloc" && callee->getName() != "calloc")) {
    return std::nullopt;
  }
  for (Expr* argument : call->arguments()) bytes.Multiply(ast, argument);
  return bytes;
}

bool IsPastAllocation(const AstBuilder& ast, const Surroundings& around, Expr* pointer, Expr* index,
                      Expr* stride) {
  Expr* value = around.function_uses ? OnlyValue(pointer, *around.function_uses) : nullptr;
  const std::optional<Product> allocated = value ? AllocatedBytes(ast, value) : std::nullopt;
  auto is_steady = [&](const clang::VarDecl& variable) {
    return variable.getType().isConstQualified() ||
           (variable.hasLocalStorage() && around.function_uses->Of(&variable).changes == 0);
  };
  if (!allocated || !IsSteady(index, is_steady)) return false;
  Product offset;
  offset.Multiply(ast, index);
  offset.Multiply(ast, stride);
  return offset.constant == allocated->constant &&
         std::ranges::is_permutation(offset.factors, allocated->factors, [&](Expr* a, Expr* b) {
           return AreSame(ast.context(), a, b);
         });
}

// Finds an element that a construct's kernels touch in the first iteration of loops that start at
// constants. Expressions are made to be evaluated before the construct.
class FirstTouch {
 public:
  FirstTouch(const AstBuilder& ast, const DirectiveTable& table, const Construct& construct,
             Expr* pointer, Expr* index)
      : ast_(ast),
        table_(table),
        pointer_(pointer),
        index_(index),
        uses_(FindUses(ast.context(), table, construct.statement)),
        in_kernel_(IsCompute(construct.kind)) {}

  // The element's index, or -1 if a loop has no iteration. Null if there is none to find.
  Expr* Find(Stmt* node) {
    if (node == nullptr) return nullptr;
    if (const std::optional<Construct> inner = FindConstruct(table_, node)) {
      if (inner->Find(ClauseKind::kIf) != nullptr || inner->Find(ClauseKind::kSelf) != nullptr ||
          Names(*inner)) {
        return nullptr;
      }
      const llvm::SaveAndRestore inside(in_kernel_, in_kernel_ || IsCompute(inner->kind));
      return Find(inner->statement);
    }
    if (auto* loop = dyn_cast<clang::ForStmt>(node)) return FindInLoop(*loop);
    auto* element = dyn_cast<clang::ArraySubscriptExpr>(node);
    if (element != nullptr && in_kernel_ && AreSame(ast_.context(), element->getBase(), pointer_)) {
      return AreSame(ast_.context(), element->getIdx(), index_) ? nullptr
                                                                : AtStart(element->getIdx());
    }
    if (!RunsAllItsParts(node)) return nullptr;
    for (Stmt* child : node->children()) {
      if (Expr* index = Find(child)) return index;
      if (child != nullptr && FindBranchOut(child, /*is_loop_body=*/false) != nullptr) break;
    }
    return nullptr;
  }

  bool ChangesPointer() const {
    return uses_.Of(PathOf(pointer_).root.value_or(nullptr)).is_assigned;
  }

 private:
  static bool RunsAllItsParts(Stmt* node) {
    if (auto* binary = dyn_cast<clang::BinaryOperator>(node)) return !binary->isLogicalOp();
    if (auto* unary = dyn_cast<clang::UnaryOperator>(node)) {
      return unary->getOpcode() != clang::UO_AddrOf;
    }
    return isa<clang::CompoundStmt, clang::DeclStmt, clang::AttributedStmt, clang::ParenExpr,
               clang::CastExpr, clang::CallExpr, clang::ArraySubscriptExpr, clang::MemberExpr,
               clang::FullExpr>(node);
  }

  // Whether a clause of its own gives the construct other elements than the one in question.
  bool Names(const Construct& inner) const {
    return llvm::any_of(inner.clauses, [&](const Clause* clause) {
      return clause->kind != ClauseKind::kPresent &&
             llvm::any_of(clause->variables, [&](const Variable& variable) {
               return AreSame(ast_.context(), inner.expressions[variable.base], pointer_);
             });
    });
  }

  static std::pair<std::optional<VariableId>, Expr*> StartOf(clang::ForStmt& loop) {
    auto* declared = llvm::dyn_cast_or_null<clang::DeclStmt>(loop.getInit());
    if (declared != nullptr && declared->isSingleDecl()) {
      auto* variable = dyn_cast<clang::VarDecl>(declared->getSingleDecl());
      if (variable != nullptr) return {variable, variable->getInit()};
    }
    auto* assignment = llvm::dyn_cast_or_null<clang::BinaryOperator>(loop.getInit());
    if (assignment == nullptr || assignment->getOpcode() != clang::BO_Assign) return {};
    return {NamedVariable(assignment->getLHS()), assignment->getRHS()};
  }

  Expr* FindInLoop(clang::ForStmt& loop) {
    const auto [counter, start] = StartOf(loop);
    const std::optional<int64_t> first = start != nullptr ? ast_.Evaluate(start) : std::nullopt;
    if (!counter || !first || loop.getCond() == nullptr ||
        FindUses(ast_.context(), table_, loop.getBody()).Of(*counter).is_written) {
      return nullptr;
    }
    const llvm::SaveAndRestore restore(counters_);
    counters_[*counter] = *first;
    Expr* runs = AtStart(loop.getCond());
    Expr* index = runs != nullptr ? Find(loop.getBody()) : nullptr;
    return index != nullptr ? ast_.Choose(runs, index, ast_.Integer(-1)) : nullptr;
  }

  Expr* AtStart(Expr* expression) const {
    if (const std::optional<int64_t> value = ast_.Evaluate(expression)) return ast_.Integer(*value);
    expression = AsWritten(expression);
    if (const std::optional<VariableId> id = NamedVariable(expression)) {
      if (counters_.contains(*id)) return ast_.Integer(counters_.lookup(*id));
      const bool is_steady = expression->getType()->isIntegerType() &&
                             !uses_.declared.contains(*id) && !uses_.Of(*id).is_written;
      return is_steady ? ast_.ToInteger(expression) : nullptr;
    }
    auto* binary = dyn_cast<clang::BinaryOperator>(expression);
    if (binary == nullptr || !(binary->isAdditiveOp() || binary->getOpcode() == clang::BO_Mul ||
                               binary->isRelationalOp() || binary->isEqualityOp())) {
      return nullptr;
    }
    Expr* left = AtStart(binary->getLHS());
    Expr* right = AtStart(binary->getRHS());
    if (left == nullptr || right == nullptr) return nullptr;
    return ast_.ToInteger(ast_.Compute(binary->getOpcode(), left, right));
  }

  const AstBuilder& ast_;
  const DirectiveTable& table_;
  Expr* pointer_;
  Expr* index_;  // The clause's.
  Uses uses_;
  bool in_kernel_;
  llvm::SmallDenseMap<VariableId, int64_t> counters_;
};

// Whether, when the construct starts, it needs an element before `section`; null if it never does.
Expr* NeedsEarlierElement(Marker& marker, const Construct& construct, ClauseKind clause,
                          const Surroundings& around, Expr* index, const Section& section) {
  const AstBuilder& ast = marker.ast();
  if (const VisibleClause* visible = FindVisible(ast.context(), around, section.variable)) {
    Expr* length = visible->section.written_length;
    if (length == nullptr || !AreSame(ast.context(), length, index)) return nullptr;
    const bool must_be_present = clause == ClauseKind::kPresent ||
                                 clause == ClauseKind::kUpdateSelf ||
                                 clause == ClauseKind::kUpdateDevice;
    if (must_be_present && construct.Find(ClauseKind::kIfPresent) == nullptr) return ast.Integer(1);
  }
  if (construct.kind != DirectiveKind::kData && !IsCompute(construct.kind)) return nullptr;
  FirstTouch search(ast, around.file->table, construct, section.variable, index);
  Expr* touched = search.ChangesPointer() ? nullptr : search.Find(construct.statement);
  // Outside loops, it is as a rule the very element that the clause names.
  if (!llvm::isa_and_nonnull<clang::ConditionalOperator>(touched)) return nullptr;
  touched = marker.Save(touched);
  Expr* is_earlier = ast.ToInteger(ast.Compute(clang::BO_LT, touched, section.ranges[0].first));
  return ast.Choose(ast.Compute(clang::BO_GE, touched, ast.Integer(0)), is_earlier, ast.Integer(0));
}

Expr* IsPresent(const AstBuilder& ast, const Section& section) {
  const clang::ASTContext& context = ast.context();
  const Section::Range& range = section.ranges[0];
  Expr* element =
      ast.At(section.base, ast.Compute(clang::BO_Mul, range.first, range.stride), context.CharTy);
  Expr* address = ast.Address(element);
  return ast.Call(ast.Function("acc_is_present", context.IntTy,
                               {address->getType(), context.LongLongTy}, false),
                  {address, ast.Integer(1)});
}

}  // namespace

void WidenToMeantLength(Marker& marker, const Construct& construct, ClauseKind clause,
                        const Surroundings& around, const Variable& variable, Section& section) {
  const AstBuilder& ast = marker.ast();
  if (variable.subscripts.empty() || variable.subscripts[0].is_range || !section.is_target ||
      section.IsIndirect() || section.ranges.size() != variable.subscripts.size()) {
    return;
  }
  Expr* index = construct.expressions[variable.subscripts[0].first];
  if (ast.Evaluate(index).value_or(1) <= 0) return;
  Section::Range& range = section.ranges[0];
  Expr* is_length = ast.Integer(1);
  if (!IsPastAllocation(ast, around, section.variable, index, range.stride)) {
    Expr* needed = NeedsEarlierElement(marker, construct, clause, around, index, section);
    if (needed == nullptr || ast.Evaluate(needed) == 0) return;
    // With the element present, so may the others be, and then the program is valid as it is.
    Expr* is_absent = ast.ToInteger(ast.Not(IsPresent(ast, section)));
    is_length = marker.Save(ast.Choose(needed, is_absent, ast.Integer(0)));
  }
  TakeIndexForLength(marker, variable, is_length, range);
  section.written_length = index;
}

}  // namespace hetc::frontend::c
