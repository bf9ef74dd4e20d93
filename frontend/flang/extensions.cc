// Respells forms that other OpenACC compilers accept and Flang refuses.

#include <algorithm>
#include <utility>

#include "frontend/flang/parse_tree.h"
#include "frontend/flang/stages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace hetc::frontend::flang {
namespace {

// Overwrites the first group of each match in `line`.
void Overwrite(llvm::StringRef line, const llvm::Regex& pattern, char with) {
  llvm::SmallVector<llvm::StringRef, 3> groups;
  while (pattern.match(line, &groups)) {
    std::fill_n(const_cast<char*>(groups[1].data()), groups[1].size(), with);
    line = line.drop_front(groups[1].end() - line.begin());
  }
}

const parser::Name* LastName(const parser::DataRef& data) {
  if (const auto* element = std::get_if<Indirection<parser::ArrayElement>>(&data.u)) {
    return LastName(element->value().base);
  }
  const auto* part = std::get_if<Indirection<parser::StructureComponent>>(&data.u);
  return part ? &part->value().component : std::get_if<parser::Name>(&data.u);
}

// At this stage an array's element still looks like a call.
const parser::Name* LastName(const parser::Expr& expression) {
  if (const auto* call = std::get_if<Indirection<parser::FunctionReference>>(&expression.u)) {
    const auto& callee = std::get<parser::ProcedureDesignator>(call->value().v.t).u;
    const auto* part = std::get_if<parser::ProcComponentRef>(&callee);
    return part ? &part->v.thing.component : std::get_if<parser::Name>(&callee);
  }
  const auto* designator = std::get_if<Indirection<parser::Designator>>(&expression.u);
  const auto* data = designator ? std::get_if<parser::DataRef>(&designator->value().u) : nullptr;
  return data ? LastName(*data) : nullptr;
}

bool IsKnownLogical(const parser::Expr& expression) {
  using Expr = parser::Expr;
  if (const auto* inner = std::get_if<Expr::Parentheses>(&expression.u)) {
    return IsKnownLogical(inner->v.value());
  }
  if (const auto* literal = std::get_if<parser::LiteralConstant>(&expression.u)) {
    return std::holds_alternative<parser::LogicalLiteralConstant>(literal->u);
  }
  const parser::Name* name = LastName(expression);
  return name && name->symbol && IsLogical(*name->symbol);
}

class LogicalComparisons {
 public:
  explicit LogicalComparisons(Semantics& semantics) : semantics_(semantics) {}

  template <typename Kind>
  void Enter(parser::Statement<Kind>& statement) {
    if constexpr (OneOf<Kind, parser::ActionStmt, parser::IfThenStmt, parser::ElseIfStmt,
                        parser::NonLabelDoStmt>) {
      Walk(statement.statement, *this);
    }
  }

  void Enter(parser::UnlabeledStatement<parser::ActionStmt>& guarded) {
    Walk(guarded.statement, *this);
  }

  void Enter(parser::CallStmt& statement) { Walk(statement.call, *this); }
  void Enter(parser::WriteStmt& statement) { Walk(statement.items, *this); }
  void Enter(parser::ScalarLogicalExpr& condition) { Walk(condition.thing.thing, *this); }

  void Enter(parser::Expr& expression) {
    std::visit([&](auto& kind) { Walk(kind, *this); }, expression.u);
    Respell<parser::Expr::EQ, parser::Expr::EQV>(expression);
    Respell<parser::Expr::NE, parser::Expr::NEQV>(expression);
  }

 private:
  template <typename From, typename To>
  void Respell(parser::Expr& expression) {
    auto* comparison = std::get_if<From>(&expression.u);
    if (comparison == nullptr) return;
    auto& [left, right] = comparison->t;
    if (!IsKnownLogical(left.value()) || !IsKnownLogical(right.value()) ||
        DefinesEquality(semantics_, expression.source)) {
      return;
    }
    ReportWarning(semantics_, expression.source,
                  "Standard Fortran compares LOGICAL values with .EQV. or .NEQV.");
    expression.u = To(std::move(left), std::move(right));
  }

  Semantics& semantics_;
};

}  // namespace

void RespellText(const parser::CharBlock& text) {
  // Partial differences are added up.
  const llvm::Regex difference("reduction *\\( *(-) *:");
  const llvm::Regex last_comma("(,) *(\\)|$)");
  // Flang would look for the module among its own.
  const llvm::Regex intrinsic("^ *use *(, *intrinsic) *:: *openacc *(,|$)");
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text.begin(), text.size()), '\n')) {
    if (line.ltrim().starts_with("!$acc")) {
      Overwrite(line, difference, '+');
      Overwrite(line, last_comma, ' ');
    } else if (line.contains("openacc")) {
      Overwrite(line, intrinsic, ' ');
    }
  }
}

void RespellLogicalComparisons(Semantics& semantics, parser::ProgramUnit& unit) {
  LogicalComparisons visitor(semantics);
  Walk(unit, visitor);
}

}  // namespace hetc::frontend::flang
