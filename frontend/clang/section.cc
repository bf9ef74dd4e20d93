#include "frontend/clang/section.h"

#include <utility>

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/RecordLayout.h"
#include "frontend/clang/expressions.h"
#include "llvm/Support/FormatVariadic.h"

namespace hetc::frontend::c {
namespace {

using clang::Expr;
using clang::QualType;
using codegen::ReductionField;
using codegen::ReductionOperator;
using codegen::ScalarKind;

QualType FirstArgument(const clang::ClassTemplateSpecializationDecl* record) {
  return record->getTemplateArgs()[0].getAsType();
}

// The element type of an array or a `std::array`; null for other types.
QualType ElementOf(const clang::ASTContext& context, QualType type) {
  if (const clang::ArrayType* array = context.getAsArrayType(type)) return array->getElementType();
  const auto* record = AsStandardClass(type, "array");
  if (record == nullptr) return {};
  return FirstArgument(record).withCVRQualifiers(type.getCVRQualifiers());
}

// The type that an array parameter was declared with, if it has a size; else null.
QualType DeclaredArray(Expr* variable) {
  const auto* parameter =
      llvm::dyn_cast_or_null<clang::ParmVarDecl>(NamedVariable(variable).value_or(nullptr));
  if (parameter == nullptr) return {};
  const QualType type = parameter->getOriginalType();
  return type->isArrayType() && !type->isIncompleteType() ? type : QualType();
}

class SectionAnalysis {
 public:
  SectionAnalysis(Marker& marker, const Construct& construct, const Variable& variable)
      : marker_(marker), ast_(marker.ast()), construct_(construct), source_(variable) {}

  std::optional<Section> Run() {
    Expr* variable = construct_.expressions[source_.base];
    section_.name = source_.text;
    section_.location = source_.location;
    if (!Start(variable)) return std::nullopt;
    for (const Subscript& subscript : source_.subscripts) {
      if (!AddRange(subscript)) return std::nullopt;
    }
    if (!NeedComplete(section_.element)) return std::nullopt;
    section_.element_bytes = ast_.SizeOf(section_.element);
    return section_;
  }

 private:
  bool Fail(const llvm::Twine& what) const {
    return ast_.reporter().Error(source_.location, "'" + source_.text + "' " + what);
  }

  bool NeedComplete(QualType type) const {
    if (HasSize(type)) return true;
    return Fail("has no known size: its type is '" + type.getAsString() + "'");
  }

  bool Start(Expr* variable) {
    const QualType type = variable->getType();
    const bool is_subscripted = !source_.subscripts.empty();
    auto* unary = llvm::dyn_cast<clang::UnaryOperator>(variable);
    if (unary != nullptr && unary->getOpcode() == clang::UO_Deref && !is_subscripted &&
        unary->getSubExpr()->IgnoreParenImpCasts()->getType()->isPointerType()) {
      Follow(unary->getSubExpr()->IgnoreParenImpCasts(), type);
    } else if (llvm::isa<clang::CXXThisExpr>(variable) && !is_subscripted) {
      Follow(variable, type->getPointeeType());
    } else if (const QualType declared = DeclaredArray(variable); !declared.isNull()) {
      Follow(variable, declared);
    } else if (variable->refersToBitField() || variable->refersToVectorElement()) {
      return Fail("has no address");
    } else if (variable->isLValue() ? type->isFunctionType()
                                    : !type->isPointerType() || !is_subscripted) {
      return Fail("is not a variable, an array element or a subarray");
    } else {
      section_.variable = variable;
      section_.base = variable->isLValue() ? ast_.Address(variable) : nullptr;
      section_.element = type;
    }
    return true;
  }

  void Follow(Expr* pointer, QualType target) {
    section_.variable = pointer;
    section_.base = ast_.Read(pointer);
    section_.holder = pointer->isLValue() ? ast_.Address(pointer) : nullptr;
    section_.is_target = true;
    section_.element = target;
  }

  // Goes from the pointers that the section has reached to what they point to.
  bool EnterPointer(QualType& item) {
    const QualType type = section_.element;
    const bool is_vector = !type->isPointerType();
    if (has_range_) {
      if (is_vector) return Fail("is not an array or a pointer in each of its dimensions");
      section_.ranges.back().indirect = true;
      item = type->getPointeeType();
      return true;
    }
    // In `a[i][0:n]` the pointer `a[i]` is the base.
    if (!section_.ranges.empty()) {
      section_.variable = FirstElement(ast_, section_);
      section_.ranges.clear();
    }
    Expr* pointer = is_vector ? VectorPointer(ast_, section_.variable, 0) : section_.variable;
    if (pointer == nullptr) pointer = OwnedPointer(ast_, section_.variable);
    if (pointer == nullptr) return Fail("has a subscript on what is not an array or a pointer");
    item = pointer->getType()->getPointeeType();
    Follow(pointer, item);
    return true;
  }

  bool AddRange(const Subscript& subscript) {
    const QualType whole = section_.element;
    QualType item = ElementOf(ast_.context(), whole);
    const bool has_extent = !item.isNull() && !whole->isIncompleteType();
    if (item.isNull() && !EnterPointer(item)) return false;
    // As GNU C counts them, the items of a `void*` are bytes.
    if (item->isVoidType()) item = ast_.context().CharTy;
    if (!NeedComplete(item)) return false;

    Section::Range range{ast_.Integer(0), ast_.Integer(1), ast_.SizeOf(item)};
    if (!Take(subscript.first, range.first) || !Take(subscript.count, range.count)) return false;
    const bool is_empty = ast_.Evaluate(range.stride) == 0;
    Expr* extent = nullptr;
    if (has_extent && !is_empty) {
      extent = ast_.Compute(clang::BO_Div, ast_.SizeOf(whole), range.stride);
    }
    if (subscript.is_range && subscript.count == kNoExpression) {
      if (extent == nullptr) return Fail("needs a length: the size of the array is not known");
      range.count = marker_.Save(ast_.Compute(clang::BO_Sub, extent, range.first));
    }
    if (section_.ranges.empty()) {
      extent = OuterExtent(extent);
      if (subscript.count != kNoExpression) section_.written_length = Written(subscript.count);
    }
    if (!subscript.is_range && extent != nullptr && IsExtentOf(whole, extent, subscript.first)) {
      TakeIndexForLength(
          marker_, source_,
          marker_.Save(ast_.ToInteger(ast_.Compute(clang::BO_EQ, range.first, extent))), range);
    }
    if (!CheckBounds(range, extent)) return false;
    section_.ranges.push_back(range);
    section_.element = item;
    has_range_ |= subscript.is_range;
    return true;
  }

  Expr* Written(int expression) const { return construct_.expressions[expression]; }

  // Such a subscript names no element of the array.
  bool IsExtentOf(QualType array, Expr* extent, int index) const {
    if (const auto* varying = ast_.context().getAsVariableArrayType(array)) {
      Expr* size = varying->getSizeExpr();
      if (size != nullptr && !ast_.Evaluate(size))
        return AreSame(ast_.context(), size, Written(index));
      extent = size;
    }
    const std::optional<int64_t> value = ast_.Evaluate(Written(index));
    return value && extent != nullptr && value == ast_.Evaluate(extent);
  }

  // The declared size of a parameter, or of an array that ends a struct, binds nobody.
  Expr* OuterExtent(Expr* extent) const {
    return section_.is_target || !NamedVariable(section_.variable) ? nullptr : extent;
  }

  bool Take(int expression, Expr*& value) {
    if (expression == kNoExpression) return true;
    Expr* integer = IntegerOf(ast_, construct_, expression);
    if (integer != nullptr) value = marker_.Save(integer);
    return integer != nullptr;
  }

  bool CheckBounds(const Section::Range& range, Expr* extent) const {
    const int64_t count = ast_.Evaluate(range.count).value_or(0);
    if (count < 0) return Fail("has a negative length");
    const std::optional<int64_t> size = extent != nullptr ? ast_.Evaluate(extent) : std::nullopt;
    const int64_t first = ast_.Evaluate(range.first).value_or(0);
    if (!size || (first >= 0 && count <= *size - first)) return true;
    return Fail("lies outside an array of " + llvm::Twine(*size) + " elements");
  }

  Marker& marker_;
  const AstBuilder& ast_;
  const Construct& construct_;
  const Variable& source_;
  Section section_{};
  bool has_range_ = false;
};

std::optional<ReductionField> ScalarField(const clang::ASTContext& context, QualType type) {
  QualType part;
  if (const auto* complex = type->getAs<clang::ComplexType>()) part = complex->getElementType();
  if (const auto* complex = AsStandardClass(type, "complex")) part = FirstArgument(complex);
  const QualType real = part.isNull() ? type : part;
  if (real->isRealFloatingType() && !real->isBFloat16Type()) {
    const unsigned bits = llvm::APFloat::getSizeInBits(context.getFloatTypeSemantics(real));
    return ReductionField{0, 1, part.isNull() ? ScalarKind::kFloat : ScalarKind::kComplex,
                          static_cast<int32_t>(bits)};
  }
  if (!type->isIntegralOrEnumerationType() || type->isBitIntType()) return std::nullopt;
  ScalarKind kind =
      type->isSignedIntegerOrEnumerationType() ? ScalarKind::kSigned : ScalarKind::kUnsigned;
  if (type->isBooleanType()) kind = ScalarKind::kBoolean;
  return ReductionField{0, 1, kind, static_cast<int32_t>(context.getTypeSize(type))};
}

bool CollectFields(const clang::ASTContext& context, QualType type, int64_t offset,
                   std::vector<ReductionField>& fields) {
  if (type->isIncompleteType()) return false;
  const QualType item = context.getBaseElementType(type);
  const int64_t item_bytes = context.getTypeSizeInChars(item).getQuantity();
  const int64_t bytes = context.getTypeSizeInChars(type).getQuantity();
  if (const std::optional<ReductionField> scalar = ScalarField(context, item)) {
    fields.push_back({offset, bytes / item_bytes, scalar->kind, scalar->bits});
    return true;
  }
  const clang::RecordDecl* record = item->getAsRecordDecl();
  if (record == nullptr || record->isUnion() || !item.isTriviallyCopyableType(context))
    return false;
  const clang::ASTRecordLayout& layout = context.getASTRecordLayout(record);
  for (int64_t start = offset; start < offset + bytes; start += item_bytes) {
    if (const auto* derived = llvm::dyn_cast<clang::CXXRecordDecl>(record)) {
      for (const clang::CXXBaseSpecifier& base : derived->bases()) {
        const clang::CharUnits at = layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl());
        if (!CollectFields(context, base.getType(), start + at.getQuantity(), fields)) return false;
      }
    }
    for (const clang::FieldDecl* field : record->fields()) {
      const auto at = static_cast<int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8);
      if (field->isBitField() || !CollectFields(context, field->getType(), start + at, fields)) {
        return false;
      }
    }
  }
  return true;
}

// Appends the members that HETC_COMPARE can judge, as runtime/data/variable.h reads them.
void DescribeMembers(const clang::ASTContext& context, QualType type, int64_t offset,
                     const std::string& path, std::string& text) {
  constexpr size_t kLongest = 4096;
  if (!HasSize(type) || type->isVariablyModifiedType()) return;
  QualType item = type;
  for (QualType inner; !(inner = ElementOf(context, item)).isNull();) item = inner;
  const int64_t bytes = context.getTypeSizeInChars(item).getQuantity();
  const int64_t count = bytes > 0 ? context.getTypeSizeInChars(type).getQuantity() / bytes : 0;
  if (const std::optional<ReductionField> scalar = ScalarField(context, item)) {
    text += llvm::formatv(" {0}{1}+{2}*{3}{4}", "iuufz"[static_cast<int>(scalar->kind)],
                          scalar->bits, offset, count, path);
    return;
  }
  const clang::RecordDecl* record = item->getAsRecordDecl();
  if (record == nullptr || record->isUnion() || record->isInvalidDecl()) return;
  const clang::ASTRecordLayout& layout = context.getASTRecordLayout(record);
  for (int64_t i = 0; i < std::min<int64_t>(count, kLongest) && text.size() < kLongest; ++i) {
    const int64_t start = offset + i * bytes;
    const std::string own = item == type ? path : path + "[" + std::to_string(i) + "]";
    if (const auto* derived = llvm::dyn_cast<clang::CXXRecordDecl>(record)) {
      for (const clang::CXXBaseSpecifier& base : derived->bases()) {
        if (base.isVirtual()) continue;
        const clang::CharUnits at = layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl());
        DescribeMembers(context, base.getType(), start + at.getQuantity(), own, text);
      }
    }
    for (const clang::FieldDecl* field : record->fields()) {
      if (field->isBitField()) continue;
      const auto at = static_cast<int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8);
      const std::string name = field->getName().str();
      DescribeMembers(context, field->getType(), start + at,
                      name.empty() ? own : (llvm::Twine(own) + "." + name).str(), text);
    }
  }
}

// The type of the section's elements, with the zero before it; or nothing.
std::string DescribeType(const AstBuilder& ast, const Section& section) {
  const clang::ASTContext& context = ast.context();
  QualType item = section.element;
  if (item.isNull()) return "";
  // PointerTarget counts bytes.
  const bool counts_items = ast.Evaluate(section.element_bytes) != 1;
  std::string extents;
  for (QualType inner; !(inner = ElementOf(context, item)).isNull(); item = inner) {
    const bool is_known = HasSize(item) && !item->isVariablyModifiedType() &&
                          !context.getTypeSizeInChars(inner).isZero();
    extents += llvm::formatv(
        "[{0}]",
        is_known ? context.getTypeSizeInChars(item) / context.getTypeSizeInChars(inner) : 0);
  }
  if (!HasSize(item) || item->isVariablyModifiedType() || item->isFunctionType()) return "";
  const clang::CharUnits bytes = context.getTypeSizeInChars(item);
  std::string text = std::string(1, '\0') + (counts_items || bytes.isOne() ? "c" : "p") +
                     std::to_string(bytes.getQuantity()) + extents;
  DescribeMembers(context, item, 0, "", text);
  return text;
}

bool Accepts(ReductionOperator op, ScalarKind kind) {
  if (op >= ReductionOperator::kBitAnd && op <= ReductionOperator::kBitXor) {
    return kind != ScalarKind::kFloat && kind != ScalarKind::kComplex;
  }
  return kind != ScalarKind::kComplex ||
         (op != ReductionOperator::kMax && op != ReductionOperator::kMin);
}

}  // namespace

bool Section::IsIndirect() const {
  return llvm::any_of(ranges, [](const Range& range) { return range.indirect; });
}

std::optional<Section> AnalyzeSection(Marker& marker, const Construct& construct,
                                      const Variable& variable) {
  return SectionAnalysis(marker, construct, variable).Run();
}

void TakeIndexForLength(Marker& marker, const Variable& variable, Expr* condition,
                        Section::Range& range) {
  const AstBuilder& ast = marker.ast();
  ast.reporter().Tolerate(
      variable.location,
      "'" + variable.text +
          "' names one element in OpenACC; where that is invalid, [n] is taken as [0:n]");
  range.count = marker.Save(ast.Choose(condition, range.first, range.count));
  range.first = marker.Save(ast.Choose(condition, ast.Integer(0), range.first));
}

Section WholeObject(const AstBuilder& ast, Expr* object, std::string name) {
  const QualType type = object->getType();
  return {.name = std::move(name),
          .location = object->getExprLoc(),
          .variable = object,
          .base = ast.Address(object),
          .element = type,
          .element_bytes = HasSize(type) ? ast.SizeOf(type) : ast.Integer(0)};
}

Section PointerTarget(const AstBuilder& ast, Expr* pointer, Expr* bytes, std::string name) {
  return {.name = std::move(name),
          .location = pointer->getExprLoc(),
          .variable = pointer,
          .base = ast.Read(pointer),
          .holder = pointer->isLValue() ? ast.Address(pointer) : nullptr,
          .is_target = true,
          .element = pointer->getType()->getPointeeType(),
          .element_bytes = ast.Integer(1),
          .ranges = {{ast.Integer(0), bytes, ast.Integer(1)}}};
}

Expr* FirstElement(const AstBuilder& ast, const Section& section) {
  Expr* offset = ast.Integer(0);
  for (const Section::Range& range : section.ranges) {
    offset =
        ast.Compute(clang::BO_Add, offset, ast.Compute(clang::BO_Mul, range.first, range.stride));
  }
  return ast.At(section.base, offset, section.element);
}

Expr* VectorPointer(const AstBuilder& ast, Expr* object, int index) {
  const clang::ASTContext& context = ast.context();
  const auto* vector = AsStandardClass(object->getType(), "vector");
  if (vector == nullptr || !object->isLValue()) return nullptr;
  const QualType item = FirstArgument(vector);
  const QualType pointer = context.getPointerType(item);
  const clang::CharUnits word = context.getTypeSizeInChars(pointer);
  // With a stateless allocator, libstdc++'s and libc++'s are both three plain pointers.
  if (item->isBooleanType() || context.getTypeSizeInChars(object->getType()) != word * 3) {
    return nullptr;
  }
  return ast.At(ast.Address(object), ast.Integer(word.getQuantity() * index), pointer);
}

Expr* OwnedPointer(const AstBuilder& ast, Expr* object) {
  const clang::ASTContext& context = ast.context();
  const auto* owner = AsStandardClass(object->getType(), "unique_ptr");
  if (owner == nullptr || !object->isLValue()) return nullptr;
  QualType item = FirstArgument(owner);
  if (item->isArrayType()) item = ElementOf(context, item);
  const QualType pointer = context.getPointerType(item);
  if (context.getTypeSize(object->getType()) != context.getTypeSize(pointer)) return nullptr;
  return ast.At(ast.Address(object), ast.Integer(0), pointer);
}

int AddOperand(Marker& marker, ClauseKind clause, const Section& section) {
  OperandPlan operand{.clause = clause, .name = section.name};
  if (IsDataClause(clause)) operand.name += DescribeType(marker.ast(), section);
  if (clause != ClauseKind::kPrivate) operand.base = marker.Add(section.base);
  if (IsDataClause(clause) && clause != ClauseKind::kLookUp && clause != ClauseKind::kUseDevice) {
    operand.holder = marker.Add(section.holder);
  }
  operand.element_bytes = marker.Add(section.element_bytes);
  for (const Section::Range& range : llvm::reverse(section.ranges)) {
    operand.ranges.push_back({marker.Add(range.first), marker.Add(range.count),
                              marker.Add(range.stride), range.indirect});
  }
  marker.plan().operands.push_back(std::move(operand));
  return static_cast<int>(marker.plan().operands.size()) - 1;
}

bool DescribeReduction(const AstBuilder& ast, ReductionOperator op, Section& section,
                       std::vector<ReductionField>& fields) {
  const clang::ASTContext& context = ast.context();
  for (QualType item; !(item = ElementOf(context, section.element)).isNull();) {
    Expr* item_bytes = ast.SizeOf(item);
    if (ast.Evaluate(item_bytes) == 0) break;
    section.ranges.push_back({ast.Integer(0),
                              ast.Compute(clang::BO_Div, section.element_bytes, item_bytes),
                              item_bytes});
    section.element = item;
    section.element_bytes = item_bytes;
  }
  const std::string type = section.element.getAsString(context.getPrintingPolicy());
  if (!CollectFields(context, section.element, 0, fields) || fields.empty() ||
      section.element.isConstQualified()) {
    return ast.reporter().Error(section.location,
                                "cannot reduce into '" + section.name + "' of type '" + type + "'");
  }
  if (llvm::all_of(fields, [&](const ReductionField& f) { return Accepts(op, f.kind); }))
    return true;
  return ast.reporter().Error(section.location,
                              "the reduction's operator does not apply to type '" + type + "'");
}

}  // namespace hetc::frontend::c
