#include "frontend/flang/storage.h"

#include "flang/Optimizer/Builder/Factory.h"
#include "llvm/Support/FormatVariadic.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace hetc::frontend::flang {
namespace {

namespace arith = mlir::arith;
namespace LLVM = mlir::LLVM;
using codegen::ReductionOperator;
using codegen::ScalarKind;

// A descriptor is a row of 8-byte words: address, element size, codes, and then the lower bound,
// extent and stride of each dimension.
constexpr int64_t kWordBytes = 8;
constexpr int32_t kElementSizeWord = 1;
constexpr int32_t kFirstStrideWord = 5;

mlir::Value WordAddress(fir::FirOpBuilder& builder, mlir::Location location, mlir::Value descriptor,
                        int32_t word) {
  const mlir::Value start = BuildPointer(builder, location, descriptor);
  return LLVM::GEPOp::create(builder, location, start.getType(), builder.getI64Type(), start,
                             llvm::ArrayRef<LLVM::GEPArg>(word), LLVM::GEPNoWrapFlags::inbounds);
}

fir::BaseBoxType BoxTypeOf(mlir::Value variable) {
  return mlir::dyn_cast<fir::BaseBoxType>(fir::unwrapRefType(variable.getType()));
}

bool HasConstantElementSize(fir::BaseBoxType box) {
  return !fir::isPolymorphicType(box) && !fir::isAssumedType(box) &&
         !fir::hasDynamicSize(fir::getFortranElementType(box));
}

// The op, if `variable` is a descriptor that only wraps contiguous data.
fir::EmboxOp PlainEmbox(mlir::Value variable) {
  auto box = variable.getDefiningOp<fir::EmboxOp>();
  return box && !box.getSlice() && !fir::isPolymorphicType(box.getType()) ? box : fir::EmboxOp();
}

std::optional<ScalarKind> KindOf(mlir::Type type, ReductionOperator op) {
  using enum ReductionOperator;
  const bool logical = llvm::is_contained({kAnd, kOr, kEqual, kNotEqual}, op);
  const bool arithmetic = op == kAdd || op == kMultiply;
  if (mlir::isa<fir::LogicalType>(type) != logical) return std::nullopt;
  if (logical) return ScalarKind::kBoolean;
  if (type.isInteger())
    return type.isUnsignedInteger() ? ScalarKind::kUnsigned : ScalarKind::kSigned;
  if (mlir::isa<mlir::ComplexType>(type) && arithmetic) return ScalarKind::kComplex;
  if (type.isFloat() && !type.isBF16() && (arithmetic || op == kMax || op == kMin)) {
    return ScalarKind::kFloat;
  }
  return std::nullopt;
}

}  // namespace

Layout::Layout(mlir::ModuleOp module)
    : data_layout_(module),
      converter_(module, /*applyTBAA=*/false, /*forceUnifiedTBAATree=*/false, data_layout_) {}

mlir::Type Layout::Lowered(mlir::Type type) const {
  if (auto box = mlir::dyn_cast<fir::BaseBoxType>(type))
    return converter_.convertBoxTypeAsStruct(box);
  return converter_.convertType(type);
}

int64_t Layout::BytesOf(mlir::Type type) const {
  const mlir::Type lowered = Lowered(type);
  return static_cast<int64_t>(llvm::alignTo(data_layout_.getTypeSize(lowered).getFixedValue(),
                                            data_layout_.getTypeABIAlignment(lowered)));
}

std::optional<llvm::SmallVector<codegen::ReductionField>> Layout::FieldsOf(
    mlir::Type type, ReductionOperator op) const {
  llvm::SmallVector<codegen::ReductionField> fields;
  auto record = mlir::dyn_cast<fir::RecordType>(type);
  if (!record) {
    const std::optional<ScalarKind> kind = KindOf(type, op);
    if (!kind) return std::nullopt;
    const auto complex = mlir::dyn_cast<mlir::ComplexType>(type);
    const mlir::Type scalar = Lowered(complex ? complex.getElementType() : type);
    fields.push_back({0, 1, *kind, static_cast<int32_t>(scalar.getIntOrFloatBitWidth())});
    return fields;
  }
  int64_t offset = 0;
  for (const auto& [name, component] : record.getTypeList()) {
    const mlir::Type element = fir::unwrapSequenceType(component);
    const auto inner = FieldsOf(element, op);
    if (!inner) return std::nullopt;
    offset = static_cast<int64_t>(
        llvm::alignTo(offset, data_layout_.getTypeABIAlignment(Lowered(component))));
    const int64_t end = offset + BytesOf(component);
    const int64_t stride = std::max<int64_t>(BytesOf(element), 1);
    if (mlir::isa<fir::RecordType>(element)) {
      for (; offset < end; offset += stride) {
        for (codegen::ReductionField field : *inner) {
          field.offset += offset;
          fields.push_back(field);
        }
      }
    } else {
      fields.push_back({offset, (end - offset) / stride, inner->front().kind, inner->front().bits});
    }
    offset = end;
  }
  return fields;
}

std::string Layout::Describe(mlir::Type element) const {
  if (mlir::isa<mlir::NoneType>(element) || fir::hasDynamicSize(element)) return "";
  std::string text = std::string(1, '\0') + "f" + std::to_string(BytesOf(element));
  DescribeMembers(element, 0, "", text);
  return text;
}

// Appends the components that HETC_COMPARE can judge, as runtime/data/variable.h reads them.
void Layout::DescribeMembers(mlir::Type type, int64_t offset, const std::string& path,
                             std::string& text) const {
  constexpr int64_t kLongest = 4096;
  const mlir::Type item = fir::unwrapSequenceType(type);
  const int64_t bytes = std::max<int64_t>(BytesOf(item), 1);
  const int64_t count = BytesOf(type) / bytes;
  auto add = [&](char kind, int64_t bits, int64_t scalars) {
    text += llvm::formatv(" {0}{1}+{2}*{3}{4}", kind, bits, offset, scalars, path);
  };
  if (mlir::isa<fir::CharacterType>(item)) return add('u', 8, count * bytes);
  auto record = mlir::dyn_cast<fir::RecordType>(item);
  if (!record) {
    const bool is_logical = mlir::isa<fir::LogicalType>(item);
    const auto fields =
        FieldsOf(item, is_logical ? ReductionOperator::kOr : ReductionOperator::kAdd);
    if (fields) add("iuufz"[static_cast<int>(fields->front().kind)], fields->front().bits, count);
    return;
  }
  if (fir::isa_builtin_cptr_type(record)) return;
  for (int64_t i = 0; i < std::min(count, kLongest) && std::ssize(text) < kLongest; ++i) {
    const std::string own = item == type ? path : path + "(" + std::to_string(i + 1) + ")";
    int64_t at = 0;
    for (const auto& [name, component] : record.getTypeList()) {
      at = static_cast<int64_t>(
          llvm::alignTo(at, data_layout_.getTypeABIAlignment(Lowered(component))));
      DescribeMembers(component, offset + i * bytes + at, (llvm::Twine(own) + "%" + name).str(),
                      text);
      at += BytesOf(component);
    }
  }
}

mlir::Value BuildI64(fir::FirOpBuilder& builder, mlir::Location location, mlir::Value integer) {
  if (const std::optional<int64_t> value = mlir::getConstantIntValue(integer)) {
    return builder.createIntegerConstant(location, builder.getI64Type(), *value);
  }
  return builder.createConvert(location, builder.getI64Type(), integer);
}

mlir::Value BuildPointer(fir::FirOpBuilder& builder, mlir::Location location, mlir::Value address) {
  return builder.createConvertWithVolatileCast(location, builder.getType<LLVM::LLVMPointerType>(),
                                               address);
}

mlir::Value BuildTripCount(fir::FirOpBuilder& builder, mlir::Location location, mlir::Value first,
                           mlir::Value last, mlir::Value step) {
  const mlir::Value distance = builder.createOrFold<arith::SubIOp>(location, last, first);
  const mlir::Value trips = builder.createOrFold<arith::DivSIOp>(
      location, builder.createOrFold<arith::AddIOp>(location, distance, step), step);
  return builder.createOrFold<arith::MaxSIOp>(
      location, trips, builder.createIntegerConstant(location, builder.getI64Type(), 0));
}

Storage::Storage(fir::FirOpBuilder& before, const Layout& layout, ClauseOp clause)
    : before_(before),
      layout_(layout),
      clause_(clause),
      location_(clause.getLoc()),
      element_(fir::getFortranElementType(clause.getVar().getType())) {
  const mlir::Value variable = clause.getVar();
  section_.name = clause.getName().value_or("").str();
  section_.implicit = clause.getImplicit();
  if (fir::EmboxOp box = PlainEmbox(variable)) {
    ReadContiguous(box.getMemref(), fir::factory::getExtents(box.getShape()), box.getTypeparams());
    if (IsAssumedSize(box.getShape())) section_.dimensions.back().count = Constant(1);
    box_ = variable;
  } else if (!BoxTypeOf(variable)) {
    ReadContiguous(variable, {}, {});
  } else if (clause->getParentOp()->hasAttr(kConstructorAttribute)) {
    // What lasts as long as the program is the descriptor itself.
    section_.base = BuildPointer(before, location_, variable);
    section_.element_bytes = Constant(layout.BytesOf(BoxTypeOf(variable)));
  } else {
    ReadDescriptor(variable);
  }
  ReadOrigins();
  ApplyBounds();
}

bool Storage::HasUnknownStride(ClauseOp clause) {
  const fir::BaseBoxType box = BoxTypeOf(clause.getVar());
  return box && !PlainEmbox(clause.getVar()) && fir::getBoxRank(box) > 0 &&
         !fir::isAllocatableType(box) && HasConstantElementSize(box);
}

mlir::Value Storage::Constant(int64_t value) {
  return before_.createIntegerConstant(location_, before_.getI64Type(), value);
}

void Storage::ReadContiguous(mlir::Value address, mlir::ValueRange extents,
                             mlir::ValueRange lengths) {
  section_.base = BuildPointer(before_, location_, address);
  if (clause_->hasAttr(kOptionalAttribute)) exists_ = before_.genIsNotNullAddr(location_, address);
  if (fir::characterWithDynamicLen(element_)) {
    const auto kind = mlir::cast<fir::CharacterType>(element_).getFKind();
    section_.element_bytes = before_.createOrFold<arith::MulIOp>(
        location_, BuildI64(before_, location_, lengths.front()), Constant(kind));
  } else {
    section_.element_bytes = Constant(layout_.BytesOf(element_));
  }
  auto array = mlir::dyn_cast<fir::SequenceType>(fir::unwrapRefType(address.getType()));
  mlir::Value stride = section_.element_bytes;
  for (size_t d = 0; d < (extents.empty() && array ? array.getDimension() : extents.size()); ++d) {
    const mlir::Value count =
        extents.empty() ? Constant(array.getShape()[d]) : BuildI64(before_, location_, extents[d]);
    section_.dimensions.push_back({Constant(0), count, stride});
    stride = before_.createOrFold<arith::MulIOp>(location_, stride, count);
  }
}

void Storage::ReadDescriptor(mlir::Value variable) {
  const fir::BaseBoxType type = BoxTypeOf(variable);
  const int64_t bytes = layout_.BytesOf(type);
  const bool is_address = fir::isa_ref_type(variable.getType());
  if (const mlir::Value holder = is_address ? variable : clause_.getVarPtrPtr()) {
    section_.holder = BuildPointer(before_, location_, holder);
    section_.holder_bytes = bytes;
  }
  if (clause_->hasAttr(kOptionalAttribute)) {
    present_ = fir::IsPresentOp::create(before_, location_, before_.getI1Type(), variable);
    mlir::Value empty = before_.createTemporary(location_, type);
    LLVM::MemsetOp::create(before_, location_, BuildPointer(before_, location_, empty),
                           before_.createIntegerConstant(location_, before_.getI8Type(), 0),
                           Constant(bytes), /*isVolatile=*/false);
    empty = is_address ? before_.createConvertWithVolatileCast(location_, variable.getType(), empty)
                       : fir::LoadOp::create(before_, location_, empty);
    variable = arith::SelectOp::create(before_, location_, present_, variable, empty);
  }
  box_ = is_address ? fir::LoadOp::create(before_, location_, variable) : variable;
  const mlir::Value address = fir::BoxAddrOp::create(before_, location_, box_);
  section_.base = BuildPointer(before_, location_, address);
  exists_ = before_.genIsNotNullAddr(location_, address);
  section_.element_bytes =
      HasConstantElementSize(type)
          ? Constant(layout_.BytesOf(element_))
          : fir::BoxEleSizeOp::create(before_, location_, before_.getI64Type(), box_);
  adjacent_ = fir::isAllocatableType(type) && HasConstantElementSize(type);
  for (unsigned d = 0; d < fir::getBoxRank(type); ++d) {
    auto dimension =
        fir::BoxDimsOp::create(before_, location_, box_,
                               before_.createIntegerConstant(location_, before_.getIndexType(), d));
    section_.dimensions.push_back({Constant(0), BuildI64(before_, location_, dimension.getExtent()),
                                   BuildI64(before_, location_, dimension.getByteStride())});
  }
}

// The lower bounds, for the runtime's messages.
void Storage::ReadOrigins() {
  const mlir::Value variable = clause_.getVar();
  mlir::Value shape;
  if (auto box = variable.getDefiningOp<fir::EmboxOp>()) shape = box.getShape();
  if (auto box = variable.getDefiningOp<fir::ReboxOp>()) shape = box.getShape();
  if (auto declaration = variable.getDefiningOp<fir::DeclareOp>()) shape = declaration.getShape();
  const auto origins = fir::factory::getOrigins(shape);
  const bool is_in_box =
      box_ && (fir::isAllocatableType(box_.getType()) || fir::isPointerType(box_.getType()));
  for (auto [d, dimension] : llvm::enumerate(section_.dimensions)) {
    mlir::Value origin = d < origins.size() ? origins[d] : Constant(1);
    if (is_in_box) {
      origin =
          fir::BoxDimsOp::create(before_, location_, box_,
                                 before_.createIntegerConstant(location_, before_.getIndexType(),
                                                               static_cast<int64_t>(d)))
              .getLowerBound();
    }
    dimension.origin = BuildI64(before_, location_, origin);
  }
}

void Storage::ApplyBounds() {
  for (auto [dimension, bound] : llvm::zip(section_.dimensions, clause_.getBounds())) {
    auto range = bound.getDefiningOp<acc::DataBoundsOp>();
    const mlir::Value step =
        range.getStride() ? BuildI64(before_, location_, range.getStride()) : Constant(1);
    dimension.first = BuildI64(before_, location_, range.getLowerbound());
    dimension.count = BuildTripCount(before_, location_, dimension.first,
                                     BuildI64(before_, location_, range.getUpperbound()), step);
    if (!range.getStride()) continue;
    // The first item need not be a multiple of the step, so the count starts anew from it.
    const mlir::Value offset =
        before_.createOrFold<arith::MulIOp>(location_, dimension.first, dimension.stride);
    section_.base = LLVM::GEPOp::create(before_, location_, section_.base.getType(),
                                        before_.getI8Type(), section_.base, offset);
    section_.holder = {};
    dimension.origin = Constant(INT32_MIN);  // As kHetcNoOrigin.
    dimension.first = Constant(0);
    dimension.stride = before_.createOrFold<arith::MulIOp>(location_, dimension.stride, step);
  }
  // What is absent or unallocated has no meaningful size.
  const bool has_steps = llvm::any_of(clause_.getBounds(), [](mlir::Value bound) {
    return static_cast<bool>(bound.getDefiningOp<acc::DataBoundsOp>().getStride());
  });
  if (exists_ && (MakesCopy(clause_) || has_steps)) {
    if (section_.dimensions.empty()) {
      section_.dimensions.push_back({Constant(0), Constant(1), section_.element_bytes});
    }
    mlir::Value& count = section_.dimensions.back().count;
    count = arith::SelectOp::create(before_, location_, exists_, count, Constant(0));
  }
}

mlir::Value Storage::BuildIsAdjacent() {
  const mlir::Value adjacent =
      arith::CmpIOp::create(before_, location_, arith::CmpIPredicate::eq,
                            section_.dimensions.front().stride, section_.element_bytes);
  return arith::SelectOp::create(before_, location_, exists_, adjacent,
                                 before_.createBool(location_, true));
}

mlir::Value Storage::BuildRelocated(fir::FirOpBuilder& inside, mlir::Type type, mlir::Value base) {
  if (exists_ && MakesCopy(clause_)) {
    base = arith::SelectOp::create(inside, location_, exists_, base,
                                   LLVM::ZeroOp::create(inside, location_, base.getType()));
  }
  if (!mlir::isa<fir::BaseBoxType>(fir::unwrapRefType(type))) {
    return inside.createConvertWithVolatileCast(location_, type, base);
  }
  mlir::Value variable = BuildDescriptor(inside, fir::unwrapRefType(type), base);
  variable = fir::isa_ref_type(type)
                 ? inside.createConvertWithVolatileCast(location_, type, variable)
                 : fir::LoadOp::create(inside, location_, variable);
  if (!present_) return variable;
  return arith::SelectOp::create(inside, location_, present_, variable,
                                 fir::AbsentOp::create(inside, location_, type));
}

mlir::Value Storage::BuildDescriptor(fir::FirOpBuilder& inside, mlir::Type type, mlir::Value base) {
  const mlir::Value outer = before_.createTemporary(location_, box_.getType());
  fir::StoreOp::create(before_, location_, box_, outer);
  const mlir::Value inner = fir::AllocaOp::create(inside, location_, type);
  LLVM::StoreOp::create(inside, location_, base, WordAddress(inside, location_, inner, 0));
  const bool has_dimensions = fir::getBoxRank(type) > 0;
  for (int32_t word = 1; word * kWordBytes < layout_.BytesOf(type); ++word) {
    mlir::Value value = section_.element_bytes;
    if (word != kElementSizeWord && !(word == kFirstStrideWord && has_dimensions && adjacent_)) {
      value = LLVM::LoadOp::create(before_, location_, before_.getI64Type(),
                                   WordAddress(before_, location_, outer, word));
    }
    LLVM::StoreOp::create(inside, location_, value, WordAddress(inside, location_, inner, word));
  }
  return inner;
}

}  // namespace hetc::frontend::flang
