#include "frontend/clang/private_clauses.h"

#include <optional>
#include <utility>
#include <vector>

#include "clang/AST/DeclCXX.h"
#include "frontend/clang/expressions.h"

namespace hetc::frontend::c {
namespace {

using clang::Expr;

bool NeedsConstructor(const clang::ASTContext& context, ClauseKind clause, clang::QualType type) {
  const clang::CXXRecordDecl* record = context.getBaseElementType(type)->getAsCXXRecordDecl();
  if (record == nullptr) return false;
  if (!type.isTriviallyCopyableType(context)) return true;
  return clause == ClauseKind::kPrivate && record->hasNonTrivialDefaultConstructor() &&
         AsStandardClass(context.getBaseElementType(type), "complex") == nullptr;
}

}  // namespace

void BindOperand(Marker& marker, const Section& section, int operand) {
  const bool is_pointer = section.is_target && section.variable->isLValue();
  marker.Bind(is_pointer ? Binding::Kind::kPointer : Binding::Kind::kOperand, section.variable)
      .operand = operand;
}

bool PrivateClauses::AddAll(llvm::ArrayRef<Section> mapped) {
  bool is_valid = true;
  // Of the clauses that name one variable, the one that does most counts.
  for (const ClauseKind kind :
       {ClauseKind::kReduction, ClauseKind::kFirstprivate, ClauseKind::kPrivate}) {
    for (const Clause* clause : construct_.All(kind)) {
      for (const Variable& variable : clause->variables) {
        is_valid &= AddVariable(*clause, variable, mapped);
      }
    }
  }
  return is_valid;
}

bool PrivateClauses::AddVariable(const Clause& clause, const Variable& variable,
                                 llvm::ArrayRef<Section> mapped) {
  const AstBuilder& ast = marker_.ast();
  std::optional<Section> section = AnalyzeSection(marker_, construct_, variable);
  if (!section) return false;
  auto fail = [&](const llvm::Twine& what) {
    return ast.reporter().Error(variable.location, "'" + variable.text + "' " + what);
  };
  if (section->IsIndirect()) return fail("must be contiguous to be in '" + clause.name + "'");
  // One element gets a copy of its own, so that the array's others stay in reach.
  if (Expr* element = FindElement(variable)) section = WholeObject(ast, element, variable.text);
  if (!PathOf(section->variable).root) return fail("is not a variable or a part of one");
  if (llvm::any_of(variables_,
                   [&](Expr* other) { return AreSame(ast.context(), other, section->variable); })) {
    const std::string what = "is in more than one 'private', 'firstprivate' or 'reduction' clause";
    if (!Repeats(clause, variable)) return fail(what);
    ast.reporter().Tolerate(variable.location, "'" + variable.text + "' " + what + "; this '" +
                                                   clause.name + "' is ignored");
    return true;
  }
  added_.emplace_back(&clause, &variable);
  if (clause.kind == ClauseKind::kReduction)
    return AddReduction(clause.reduction, *section, mapped);
  return AddPrivate(clause.kind, *section);
}

// Whether a clause that is added already has the same section, and no other operator.
bool PrivateClauses::Repeats(const Clause& clause, const Variable& variable) const {
  return llvm::any_of(added_, [&](const auto& other) {
    return other.second->text == variable.text &&
           (clause.kind != ClauseKind::kReduction || other.first->reduction == clause.reduction);
  });
}

// The place where the construct's statement names the same element as `variable`, or null.
Expr* PrivateClauses::FindElement(const Variable& variable) const {
  if (variable.subscripts.empty()) return nullptr;
  const clang::ASTContext& context = marker_.ast().context();
  auto is_element = [&](clang::Stmt* node) {
    auto* expression = llvm::dyn_cast<Expr>(node);
    for (const Subscript& subscript : llvm::reverse(variable.subscripts)) {
      auto* element = llvm::dyn_cast_or_null<clang::ArraySubscriptExpr>(expression);
      if (element == nullptr || subscript.is_range ||
          !AreSame(context, element->getIdx(), construct_.expressions[subscript.first])) {
        return false;
      }
      expression = AsWritten(element->getBase());
    }
    return AreSame(context, expression, construct_.expressions[variable.base]);
  };
  return llvm::cast_or_null<Expr>(FindNode(construct_.statement, is_element));
}

bool PrivateClauses::AddPrivate(ClauseKind clause, const Section& section) {
  const clang::ASTContext& context = marker_.ast().context();
  const bool is_whole = !section.is_target && section.ranges.empty();
  const bool is_copied = clause == ClauseKind::kFirstprivate;
  variables_.push_back(section.variable);
  if (NeedsConstructor(context, clause, section.element)) {
    if (!is_whole || !section.element->isConstantSizeType() ||
        (is_copied && section.element->isArrayType())) {
      return marker_.ast().reporter().Error(
          section.location, "cannot construct private copies of the elements of '" + section.name +
                                "': their type is not trivial");
    }
    objects_.push_back({section.variable, is_copied});
    if (!is_copied) return true;
  }
  if (is_copied && is_whole && ScalarOf(context, section.element) != Binding::Scalar::kOther) {
    marker_.Bind(Binding::Kind::kValue, section.variable);
  } else {
    BindOperand(marker_, section, AddOperand(marker_, clause, section));
  }
  return true;
}

int PrivateClauses::ImplyCopy(const Section& section, llvm::ArrayRef<Section> mapped) {
  for (const auto& [operand, other] : llvm::enumerate(mapped)) {
    if (other.is_target == section.is_target &&
        AreSame(marker_.ast().context(), other.variable, section.variable)) {
      return static_cast<int>(operand);
    }
  }
  return AddOperand(marker_, ClauseKind::kCopy, section);
}

bool PrivateClauses::AddReduction(codegen::ReductionOperator op, Section section,
                                  llvm::ArrayRef<Section> mapped) {
  std::vector<codegen::ReductionField> fields;
  if (!DescribeReduction(marker_.ast(), op, section, fields)) return false;
  variables_.push_back(section.variable);
  const int copy = IsCompute(construct_.kind) ? ImplyCopy(section, mapped) : kNoOperand;
  const int number = AddOperand(marker_, ClauseKind::kReduction, section);
  OperandPlan& operand = marker_.plan().operands[number];
  operand.base_operand = copy;
  operand.reduction = op;
  operand.fields = std::move(fields);
  BindOperand(marker_, section, number);
  return true;
}

bool PrivateClauses::Covers(VariableId variable) const {
  return llvm::any_of(variables_, [&](Expr* other) { return NamedVariable(other) == variable; });
}

clang::Stmt* PrivateClauses::Around(clang::Stmt* body) const {
  if (objects_.empty()) return body;
  const AstBuilder& ast = marker_.ast();
  Marker scope(ast, DirectiveKind::kScope, plans_);
  llvm::SmallVector<clang::Decl*> copies;
  for (const auto& [original, is_copied] : objects_) {
    clang::VarDecl* copy = ast.ConstructLocal(original->getType(), is_copied ? original : nullptr);
    copies.push_back(copy);
    const Slot alias = scope.Add(ast.Address(ast.Refer(copy)));
    scope.Bind(Binding::Kind::kAlias, original).alias = alias;
  }
  return ast.Block({ast.Declare(copies), scope.Around(body)});
}

}  // namespace hetc::frontend::c
