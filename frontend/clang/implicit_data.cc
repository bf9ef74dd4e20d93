#include "frontend/clang/implicit_data.h"

#include <optional>
#include <string>

#include "clang/AST/DeclCXX.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/RecordLayout.h"
#include "frontend/clang/data_clauses.h"
#include "frontend/clang/expressions.h"
#include "frontend/clang/variable_uses.h"

namespace hetc::frontend::c {
namespace {

using clang::Expr;
using clang::QualType;
using Kind = ClauseKind;

// A constant whose value this file knows is part of the device's code.
bool IsKnownConstant(const clang::ASTContext& context, VariableId id) {
  const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(id);
  const clang::VarDecl* definition = nullptr;
  if (variable == nullptr || !variable->hasGlobalStorage() ||
      variable->getAnyInitializer(definition) == nullptr) {
    return false;
  }
  const QualType type = definition->getType();
  return IsConstant(context, type) && !type->isPointerType() &&
         (!context.getLangOpts().CPlusPlus || definition->hasConstantInitialization());
}

std::string NameOf(VariableId id) { return id == nullptr ? "this" : id->getNameAsString(); }

bool HoldsPointer(const clang::CXXRecordDecl& record) {
  auto lacks_pointer = [](const clang::CXXRecordDecl* part) {
    return llvm::none_of(part->fields(), [](const clang::FieldDecl* field) {
      return IsDataPointer(field->getType());
    });
  };
  return !lacks_pointer(&record) || !record.forallBases(lacks_pointer);
}

class ImplicitData {
 public:
  ImplicitData(Marker& marker, const Construct& construct, llvm::ArrayRef<Section> mapped,
               const Surroundings& inside)
      : marker_(marker),
        ast_(marker.ast()),
        context_(ast_.context()),
        construct_(construct),
        mapped_(mapped),
        inside_(inside) {}

  bool Run(const PrivateClauses& privates) {
    const Uses uses = FindUses(context_, inside_.file->table, construct_);
    if (construct_.HasLoopPart()) AddLoopReductions(construct_.LoopPart());
    bool is_valid = true;
    for (const auto& [id, use] : uses.variables) {
      if (privates.Covers(id)) continue;
      if (ReturnsPointer(id, use)) ReturnPointer(use.reference, NameOf(id));
      is_valid &= BindVariable(id, use);
      AddVisibleMembers(id);
      if (id != nullptr && use.reference->getType()->isRecordType())
        Reach(use.reference, NameOf(id));
    }
    for (Expr* member : uses.members) {
      if (privates.Covers(PathOf(member).root.value_or(nullptr))) continue;
      Reach(member, llvm::cast<clang::MemberExpr>(member)->getMemberDecl()->getNameAsString());
    }
    return is_valid;
  }

 private:
  // A combined construct's reduction implies a `copy`.
  void AddLoopReductions(const Construct& loop) {
    for (const Clause* clause : loop.All(Kind::kReduction)) {
      for (const Variable& variable : clause->variables) {
        // The loop reports the faults.
        const Silence silence(context_.getDiagnostics());
        const std::optional<Section> section = AnalyzeSection(marker_, loop, variable);
        if (section) reduced_.push_back(*section);
      }
    }
  }

  int AddImplicit(Kind kind, const Section& section) {
    const clang::CXXRecordDecl* record = section.element->getAsCXXRecordDecl();
    const bool is_fixed_closure =
        record != nullptr && record->isLambda() && record->getLambdaCallOperator()->isConst();
    if (kind == Kind::kCopy && (is_fixed_closure || IsConstant(context_, section.element))) {
      kind = Kind::kCopyin;
    }
    const int operand = AddOperand(marker_, kind, section);
    marker_.plan().operands[operand].implicit = true;
    const VisibleClause* visible = FindVisible(context_, inside_, section.variable);
    if (visible != nullptr && !visible->is_conditional) {
      marker_.plan().operands[operand].modifier = Keyword::kPresent;
    }
    return operand;
  }

  bool Map(Kind kind, const Section& section) {
    BindOperand(marker_, section, AddImplicit(kind, section));
    return true;
  }

  bool PassValue(Expr* variable, const std::string& name) {
    if (ScalarOf(context_, variable->getType()) == Binding::Scalar::kOther) {
      return Map(Kind::kFirstprivate, WholeObject(ast_, variable, name));
    }
    marker_.Bind(Binding::Kind::kValue, variable);
    return true;
  }

  // Binds a variable that the construct's own clauses map.
  bool BindMapped(Expr* variable) {
    const Section* found = nullptr;

    for (const auto& [section, operand] : llvm::zip(mapped_, marker_.plan().operands)) {
      if (operand.clause == Kind::kAttach || !AreSame(context_, section.variable, variable))
        continue;
      if (found == nullptr || (section.is_target && !found->is_target)) found = &section;
    }
    if (found == nullptr) return false;

    BindOperand(marker_, *found, static_cast<int>(found - mapped_.data()));
    return true;
  }

  bool BindReduced(Expr* variable) {
    bool is_bound = false;
    for (const Section& section : reduced_) {
      if (!AreSame(context_, section.variable, variable)) continue;
      if (!section.is_target) return Map(Kind::kCopy, WholeObject(ast_, variable, section.name));
      is_bound = Map(Kind::kCopy, section);
    }
    return is_bound;
  }

  bool CopiesScalars() const {
    return construct_.kind == DirectiveKind::kKernels ||
           (construct_.kind == DirectiveKind::kSerial && inside_.file->copies_serial_scalars);
  }

  // `kernels` copies a pointer that it assigns, as it does any scalar. That makes the host wait, so
  // the temporaries of asynchronous loops are spared.
  bool ReturnsPointer(VariableId id, const Use& use) const {
    if (!CopiesScalars() || !IsDataPointer(use.reference->getType()) ||
        inside_.file->declared.contains(id)) {
      return false;
    }
    const VisibleClause* clause = FindVisible(context_, inside_, use.reference);
    if (clause != nullptr && !clause->section.is_target) return false;
    return construct_.Find(Kind::kAsync) != nullptr ? use.is_assigned_between_loops
                                                    : use.is_assigned;
  }

  // The runtime turns an implicitly attached pointer back into a host address at the end.
  void ReturnPointer(Expr* pointer, const std::string& name) {
    Map(Kind::kCopy, WholeObject(ast_, pointer, name));
    const VisibleClause* clause = FindVisible(context_, inside_, pointer);
    if (clause != nullptr && clause->kind == Kind::kDeviceptr) return;
    AddImplicit(Kind::kAttach, PointerTarget(ast_, pointer, ast_.Integer(1), name));
  }

  // Whether the part, or a member that holds it, may be mapped apart from its object: by a clause,
  // or by its own constructor.
  bool MayBeApart(Expr* part) const {
    auto* member = llvm::dyn_cast<clang::MemberExpr>(AsWritten(part));
    if (member == nullptr) return false;
    const clang::CXXRecordDecl* record = member->getType()->getAsCXXRecordDecl();
    return inside_.file->mapped_members.contains(member->getMemberDecl()) ||
           (record != nullptr && !record->isInStdNamespace() && HoldsPointer(*record)) ||
           MayBeApart(member->getBase());
  }

  // Such parts have no common address on the device, so each is a variable of its own.
  bool BindParts(const Use& use) {
    if (use.is_used_whole ||
        llvm::none_of(use.parts, [&](Expr* part) { return MayBeApart(part); })) {
      return false;
    }
    for (Expr* part : use.parts) {
      if (!part->getType()->isPointerType() && BindMapped(part)) continue;
      const clang::ValueDecl* member = llvm::cast<clang::MemberExpr>(part)->getMemberDecl();
      Map(KindOfPart(part), WholeObject(ast_, part, NameOf(member)));
    }
    return true;
  }

  Kind KindOfPart(Expr* part) const {
    if (const VisibleClause* clause = FindVisible(context_, inside_, part)) {
      return clause->kind == Kind::kNoCreate && !clause->section.is_target ? Kind::kNoCreate
                                                                           : Kind::kCopy;
    }
    const bool must_be_present = inside_.default_clause == Keyword::kPresent &&
                                 part->getType()->isArrayType() && MayBeApart(part);
    return must_be_present ? Kind::kPresent : Kind::kCopy;
  }

  bool BindVariable(VariableId id, const Use& use) {
    Expr* variable = use.reference;
    if (BindMapped(variable)) return true;
    if (const VisibleClause* clause = FindVisible(context_, inside_, variable)) {
      if (clause->kind != Kind::kDeviceptr) {
        const bool is_whole = !clause->section.is_target && clause->kind != Kind::kNoCreate &&
                              !clause->is_conditional;
        return Map(clause->kind == Kind::kNoCreate ? Kind::kNoCreate : Kind::kCopy,
                   is_whole ? WholeObject(ast_, variable, NameOf(id)) : Revisit(*clause));
      }
      return !variable->isLValue() || !variable->getType()->isPointerType() ||
             PassValue(variable, NameOf(id));
    }
    if (BindReduced(variable)) return true;
    if (const auto declared = inside_.file->declared.find(id);
        declared != inside_.file->declared.end()) {
      if (declared->second == Kind::kDeviceptr) return PassValue(variable, NameOf(id));
      if (declared->second == Kind::kLookUp) return LookUp(variable, NameOf(id));
      return Map(Kind::kCopy, WholeObject(ast_, variable, NameOf(id)));
    }
    if (IsKnownConstant(context_, id)) return true;
    const std::optional<Path> part = NamedPart(id, variable);
    if (inside_.default_clause == Keyword::kNone && use.needs_clause && !part &&
        !use.is_reduced_by_gangs) {
      return ast_.reporter().Error(
          variable->getExprLoc(), "'" + NameOf(id) + "' needs a data clause under 'default(none)'");
    }
    return BindParts(use) || BindByType(id, use, part);
  }

  bool BindByType(VariableId id, const Use& use, const std::optional<Path>& part) {
    Expr* variable = use.reference;
    const QualType type = variable->getType();
    const bool must_be_present = inside_.default_clause == Keyword::kPresent && !part;
    const Kind aggregate = must_be_present ? Kind::kPresent : Kind::kCopy;
    if (id == nullptr || (type->isPointerType() && part && part->starts_with_arrow)) {
      Expr* bytes = ast_.SizeOf(type->getPointeeType());
      return Map(aggregate, PointerTarget(ast_, variable, bytes, "*" + NameOf(id)));
    }
    if (IsDataPointer(type)) return LookUp(variable, NameOf(id));
    const bool is_scalar =
        type->isScalarType() || type->isVectorType() || AsStandardClass(type, "complex") != nullptr;
    const Section whole = WholeObject(ast_, variable, NameOf(id));
    if (!is_scalar) return Map(HasSize(type) ? aggregate : Kind::kLookUp, whole);
    const bool is_kernels = construct_.kind == DirectiveKind::kKernels;
    // A result that the region does not use can only be meant for the host.
    if (use.is_reduced_by_gangs || use.is_only_reduced || (CopiesScalars() && use.is_written))
      return Map(Kind::kCopy, whole);
    if (construct_.kind == DirectiveKind::kSerial && use.reads == 0) {
      ast_.reporter().Tolerate(variable->getExprLoc(),
                               "'" + NameOf(id) +
                                   "' is firstprivate in 'serial', so the value assigned to it is "
                                   "lost; add a 'copy' clause or -fopenacc-serial-copy");
    }
    // `kernels` copies every scalar, but if it is only read and is absent, its value will do.
    if (is_kernels && MayBePresent(id, variable)) return Map(Kind::kCopyin, whole);
    // An operand of `kernels` is read after its queue's results.
    const bool may_be_arriving = is_kernels && inside_.function_uses->Of(id).is_assigned_on_queue;
    return may_be_arriving ? Map(Kind::kFirstprivate, whole) : PassValue(variable, NameOf(id));
  }

  bool MayBePresent(VariableId id, Expr* reference) const {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(id);
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(reference);
    const bool may_be_shared = name != nullptr && name->refersToEnclosingVariableOrCapture() &&
                               !name->getType().isConstQualified();
    return variable == nullptr || !variable->hasLocalStorage() || may_be_shared ||
           variable->getType()->isReferenceType() || inside_.function_uses->Of(id).may_be_present;
  }

  bool LookUp(Expr* pointer, const std::string& name) {
    Section target = PointerTarget(ast_, pointer, ast_.Integer(0), name);
    target.ranges.clear();
    target.element_bytes = ast_.Integer(0);
    return Map(Kind::kLookUp, target);
  }

  // The way to a part of the variable that a visible clause names.
  std::optional<Path> NamedPart(VariableId id, Expr* variable) const {
    for (const VisibleClause& clause : inside_.visible) {
      if (const Path path = PathOf(clause.section.variable); path.root == id) return path;
    }
    Expr* elements = VectorPointer(ast_, variable, 0);
    if (elements == nullptr) elements = OwnedPointer(ast_, variable);
    if (elements != nullptr && FindVisible(context_, inside_, elements) != nullptr) return Path{id};
    for (const Section& section : reduced_) {
      if (const Path path = PathOf(section.variable); path.root == id) return path;
    }
    return std::nullopt;
  }

  bool IsMappedHere(Expr* pointer) const {
    return llvm::any_of(mapped_, [&](const Section& section) {
      return section.is_target && AreSame(context_, section.variable, pointer);
    });
  }

  // The variable may only now reach the device, so the pointers in it are attached again.
  void AddVisibleMembers(VariableId id) {
    auto is_member = [&](const Section& section) {
      const Path path = PathOf(section.variable);
      return path.root == id && path.only_members && section.is_target &&
             !NamedVariable(section.variable) && !IsMappedHere(section.variable);
    };
    for (const VisibleClause& clause : inside_.visible) {
      if (clause.kind == Kind::kDeviceptr || !is_member(clause.section) ||
          FindVisible(context_, inside_, clause.section.variable) != &clause) {
        continue;
      }
      AddImplicit(clause.kind == Kind::kNoCreate ? Kind::kNoCreate : Kind::kCopy, Revisit(clause));
    }
    for (const Section& section : llvm::make_filter_range(reduced_, is_member)) {
      AddImplicit(Kind::kCopy, section);
    }
  }

  // Makes what an object on the device refers to usable there: a pointer's target if it is
  // present, a vector's elements, and what a lambda has captured.
  void Reach(Expr* object, const std::string& name) {
    const QualType type = object->getType();
    if (IsDataPointer(type)) {
      if (FindVisible(context_, inside_, object) != nullptr) return;
      AddImplicit(Kind::kNoCreate, PointerTarget(ast_, object, ast_.Integer(1), name));
    } else if (Expr* owned = OwnedPointer(ast_, object)) {
      const VisibleClause* clause = FindVisible(context_, inside_, owned);
      AddImplicit(Kind::kNoCreate, clause != nullptr
                                       ? Revisit(*clause)
                                       : PointerTarget(ast_, owned, ast_.Integer(1), name));
    } else if (Expr* begin = VectorPointer(ast_, object, 0)) {
      Expr* end = VectorPointer(ast_, object, 1);
      Expr* bytes =
          marker_.Save(ast_.Compute(clang::BO_Sub, ast_.ToInteger(end), ast_.ToInteger(begin)));
      Section elements = PointerTarget(ast_, begin, bytes, name);
      elements.element = elements.element.withCVRQualifiers(type.getCVRQualifiers());
      const bool is_named = FindVisible(context_, inside_, begin) != nullptr;
      AddImplicit(is_named ? Kind::kNoCreate : Kind::kCopy, elements);
      elements = PointerTarget(ast_, end, bytes, name);
      elements.ranges[0].first = ast_.Compute(clang::BO_Sub, ast_.Integer(0), bytes);
      AddImplicit(Kind::kNoCreate, elements);
    } else if (const auto* closure = type->getAsCXXRecordDecl(); closure && closure->isLambda()) {
      ReachCaptures(object, *closure);
    }
  }

  void ReachCaptures(Expr* object, const clang::CXXRecordDecl& closure) {
    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&closure);
    for (const auto& [field, capture] : llvm::zip(closure.fields(), closure.captures())) {
      if (capture.capturesVLAType()) continue;
      const std::string name = NameOf(capture.capturesThis() ? nullptr : capture.getCapturedVar());
      Expr* offset =
          ast_.Integer(static_cast<int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8));
      const QualType type = field->getType();
      if (!type->isReferenceType() && capture.getCaptureKind() != clang::LCK_This) {
        Reach(ast_.At(ast_.Address(object), offset, type), name);
        continue;
      }
      const QualType target = type->getPointeeType();
      if (target->isFunctionType()) continue;
      Expr* pointer = ast_.At(ast_.Address(object), offset, context_.getPointerType(target));
      if (target->isIncompleteType() || target->isVariablyModifiedType()) {
        Reach(pointer, name);
        continue;
      }
      AddImplicit(Kind::kCopy, PointerTarget(ast_, pointer, ast_.SizeOf(target), name));
      Reach(ast_.At(ast_.Read(pointer), ast_.Integer(0), target), name);
    }
  }

  Marker& marker_;
  const AstBuilder& ast_;
  clang::ASTContext& context_;
  const Construct& construct_;
  llvm::ArrayRef<Section> mapped_;
  const Surroundings& inside_;
  llvm::SmallVector<Section, 0> reduced_;
};

}  // namespace

bool BindComputeVariables(Marker& marker, const Construct& construct,
                          llvm::ArrayRef<Section> mapped, const PrivateClauses& privates,
                          const Surroundings& inside) {
  return ImplicitData(marker, construct, mapped, inside).Run(privates);
}

}  // namespace hetc::frontend::c
