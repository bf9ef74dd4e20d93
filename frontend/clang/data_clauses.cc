#include "frontend/clang/data_clauses.h"

#include <string>
#include <utility>

#include "frontend/clang/expressions.h"
#include "frontend/clang/meant_lengths.h"
#include "frontend/clang/private_clauses.h"

namespace hetc::frontend::c {
namespace {

using clang::Expr;
using Kind = ClauseKind;

class DataClauses {
 public:
  DataClauses(Marker& marker, const Construct& construct, Surroundings& inside)
      : marker_(marker), ast_(marker.ast()), construct_(construct), inside_(inside) {}

  std::optional<llvm::SmallVector<Section, 0>> Run() {
    bool is_valid = true;
    for (const Clause* clause : construct_.clauses) {
      if (clause->kind == Kind::kDefault) inside_.default_clause = clause->keyword;
      if (!IsDataClause(clause->kind)) continue;
      for (const Variable& variable : clause->variables) is_valid &= Add(*clause, variable);
    }
    if (!is_valid) return std::nullopt;
    for (const bool targets : {false, true}) {
      for (const VisibleClause& clause : visible_) {
        if (clause.section.is_target == targets) inside_.visible.push_back(clause);
      }
    }
    return std::move(sections_);
  }

 private:
  bool Add(const Clause& clause, const Variable& variable) {
    Expr* written = construct_.expressions[variable.base];
    // Its size is known, and it is mapped, where it is defined.
    if (marker_.plan().is_static && written->getType()->isIncompleteArrayType() &&
        variable.subscripts.empty()) {
      return true;
    }
    if (clause.kind == Kind::kPresent && IsDevicePointer(written)) {
      ast_.reporter().Tolerate(
          variable.location,
          "'" + variable.text + "' is a device address, so 'present' does nothing for it");
      return true;
    }
    std::optional<Section> section = SectionFor(clause, variable, written);
    if (!section) return false;
    Kind kind = clause.kind;
    if (kind != Kind::kAttach) {
      visible_.push_back({kind == Kind::kUseDevice ? Kind::kDeviceptr : kind, *section,
                          construct_.Find(Kind::kIf) != nullptr});
    }
    if (kind == Kind::kDeviceptr || kind == Kind::kLink) return true;
    if (!section->is_target && IsConstant(ast_.context(), section->element) &&
        (kind == Kind::kCopy || kind == Kind::kCopyout)) {
      // It may be in memory that cannot be written.
      kind = construct_.kind == DirectiveKind::kExitData ? Kind::kDelete : Kind::kCopyin;
    }
    auto* member = llvm::dyn_cast<clang::MemberExpr>(AsWritten(section->variable));
    if (member != nullptr && !section->is_target && kind <= Kind::kPresent) {
      inside_.file->mapped_members.insert(member->getMemberDecl());
    }
    const int number = AddOperand(marker_, kind, *section);
    OperandPlan& operand = marker_.plan().operands[number];
    operand.modifier = clause.keyword;
    operand.implicit = kind == Kind::kUseDevice && variable.subscripts.empty();
    if (kind == Kind::kUseDevice) BindOperand(marker_, *section, number);
    sections_.push_back(*section);
    return true;
  }

  std::optional<Section> SectionFor(const Clause& clause, const Variable& variable, Expr* written) {
    const Kind kind = clause.kind;
    const bool needs_pointer =
        kind == Kind::kAttach || kind == Kind::kDetach || kind == Kind::kDeviceptr;
    const bool is_bare_pointer = variable.subscripts.empty() && IsDataPointer(written->getType());
    if (is_bare_pointer && written->isLValue() && MeansTarget(kind, written)) {
      if (kind == Kind::kPresent) WarnOfPresentPointer(variable, written);
      return TargetOf(kind, written, variable.text);
    }
    std::optional<Section> section = AnalyzeSection(marker_, construct_, variable);
    if (section && !needs_pointer) {
      WidenToMeantLength(marker_, construct_, kind, inside_, variable, *section);
    }
    if (!section || !needs_pointer || (kind == Kind::kDeviceptr && section->is_target)) {
      return section;
    }
    const bool is_element =
        llvm::none_of(variable.subscripts, [](Subscript s) { return s.is_range; });
    if (is_element && IsDataPointer(section->element)) {
      return TargetOf(kind, FirstElement(ast_, *section), variable.text);
    }
    if (section->is_target && section->holder != nullptr && !is_element) return section;
    ast_.reporter().Error(
        variable.location,
        "'" + variable.text + "' must be a pointer to be in '" + clause.name + "'");
    return std::nullopt;
  }

  // Programs that do this do it everywhere, so a file gets one warning.
  void WarnOfPresentPointer(const Variable& variable, Expr* pointer) const {
    const auto* parameter =
        llvm::dyn_cast_or_null<clang::ParmVarDecl>(NamedVariable(pointer).value_or(nullptr));
    if ((parameter != nullptr && parameter->getOriginalType()->isArrayType()) ||
        std::exchange(inside_.file->has_present_pointer, true)) {
      return;
    }
    ast_.reporter().Tolerate(variable.location,
                             "in OpenACC 'present(" + variable.text +
                                 ")' names the pointer itself; here and in the rest of the file "
                                 "it is taken for the pointer's target");
  }

  // Whether a `deviceptr` clause of this construct or of one around it names the variable.
  bool IsDevicePointer(Expr* written) const {
    for (const Clause* clause : construct_.All(Kind::kDeviceptr)) {
      for (const Variable& variable : clause->variables) {
        if (AreSame(ast_.context(), construct_.expressions[variable.base], written)) return true;
      }
    }
    const VisibleClause* visible = FindVisible(ast_.context(), inside_, written);
    return visible != nullptr && visible->kind == Kind::kDeviceptr;
  }

  // Whether a pointer with no subscript stands for what it points to.
  bool MeansTarget(Kind kind, Expr* pointer) const {
    if (kind != Kind::kPresent) {
      return kind == Kind::kAttach || kind == Kind::kDetach || kind == Kind::kDeviceptr ||
             kind == Kind::kUseDevice;
    }
    // No program means to ask whether the pointer is present, unless it has put it there.
    const VisibleClause* visible = FindVisible(ast_.context(), inside_, pointer);
    if (visible != nullptr) return visible->section.is_target;
    const std::optional<VariableId> id = NamedVariable(pointer);
    return !id || !inside_.file->declared.contains(*id);
  }

  Section TargetOf(Kind kind, Expr* pointer, const std::string& name) const {
    // A section that starts further on is not found from the pointer's value.
    const VisibleClause* visible = FindVisible(ast_.context(), inside_, pointer);
    if (visible != nullptr && visible->section.is_target && visible->kind != Kind::kDeviceptr &&
        (kind == Kind::kPresent || kind == Kind::kUseDevice)) {
      return Revisit({visible->kind, visible->section});
    }
    return PointerTarget(ast_, pointer, ast_.Integer(1), name);
  }

  Marker& marker_;
  const AstBuilder& ast_;
  const Construct& construct_;
  Surroundings& inside_;
  llvm::SmallVector<Section, 0> sections_;
  llvm::SmallVector<VisibleClause, 0> visible_;
};

}  // namespace

const VisibleClause* FindVisible(const clang::ASTContext& context, const Surroundings& around,
                                 Expr* variable) {
  for (const VisibleClause& clause : llvm::reverse(around.visible)) {
    if (AreSame(context, clause.section.variable, variable)) return &clause;
  }
  return nullptr;
}

Section Revisit(const VisibleClause& clause) {
  Section section = clause.section;
  // Rows that are certainly present need not be counted again.
  auto* rows = llvm::find_if(section.ranges, [](const auto& range) { return range.indirect; });
  if (!clause.is_conditional && rows != section.ranges.end()) {
    rows->indirect = false;
    section.element_bytes = rows->stride;
    section.ranges.erase(rows + 1, section.ranges.end());
  }
  return section;
}

std::optional<llvm::SmallVector<Section, 0>> AddDataClauses(Marker& marker,
                                                            const Construct& construct,
                                                            Surroundings& inside) {
  return DataClauses(marker, construct, inside).Run();
}

}  // namespace hetc::frontend::c
