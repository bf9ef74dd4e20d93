#include "openacc/flat_form.h"

#include "codegen/marker_names.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "openacc/flat_attributes.h"

namespace hetc::openacc {
namespace {

namespace acc = mlir::acc;
namespace LLVM = mlir::LLVM;

mlir::ModuleOp ModuleOf(mlir::OpBuilder& builder) {
  return builder.getInsertionBlock()->getParent()->getParentOfType<mlir::ModuleOp>();
}

llvm::SmallVector<mlir::Value> BuildBounds(mlir::OpBuilder& builder, mlir::Location location,
                                           const Section& section) {
  auto constant = [&](int64_t value) -> mlir::Value {
    return LLVM::ConstantOp::create(builder, location, builder.getI64Type(), value);
  };
  llvm::SmallVector<Dimension> dimensions = {{constant(0), section.element_bytes, constant(1)}};
  dimensions.append(section.dimensions);
  llvm::SmallVector<mlir::Value> bounds;
  for (const Dimension& dimension : dimensions) {
    auto op = acc::DataBoundsOp::create(
        builder, location, builder.getType<acc::DataBoundsType>(), dimension.first,
        /*upperbound=*/mlir::Value(), dimension.count, dimension.stride, /*strideInBytes=*/true,
        /*startIdx=*/dimension.origin);
    if (dimension.indirect) op->setAttr(kIndirectAttribute, builder.getUnitAttr());
    bounds.push_back(op);
  }
  return bounds;
}

template <typename Op>
Op BuildOperand(mlir::OpBuilder& builder, mlir::Location location, acc::DataClause clause,
                const Section& section,
                acc::DataClauseModifier modifiers = acc::DataClauseModifier::none) {
  auto op = Op::create(builder, location, section.base.getType(), section.base, builder.getI8Type(),
                       section.holder, BuildBounds(builder, location, section), mlir::ValueRange(),
                       mlir::ArrayAttr(), mlir::ArrayAttr(), clause, /*structured=*/true,
                       section.implicit, modifiers, builder.getStringAttr(section.name));
  if (section.holder) {
    op->setAttr(kHolderBytesAttribute, builder.getI64IntegerAttr(section.holder_bytes));
  }
  return op;
}

// The dialect wants a recipe for every private copy. Raw bytes need no steps, so theirs are empty.
template <typename Recipe, typename... Extra>
mlir::SymbolRefAttr RawBytesRecipe(mlir::OpBuilder& outer, mlir::Location location,
                                   llvm::StringRef name, Extra... extra) {
  mlir::ModuleOp module = ModuleOf(outer);
  if (module.lookupSymbol(name) == nullptr) {
    auto builder = mlir::OpBuilder::atBlockBegin(module.getBody());
    const mlir::Type pointer = builder.getType<LLVM::LLVMPointerType>();
    auto recipe = Recipe::create(builder, location, name, pointer, extra...);
    // The last region, which destroys, is optional.
    for (mlir::Region& region : recipe->getRegions().drop_back()) {
      mlir::Block* block = builder.createBlock(&region);
      block->addArgument(pointer, location);
      if (region.getRegionNumber() > 0) block->addArgument(pointer, location);
      acc::YieldOp::create(builder, location, block->getArgument(0));
    }
  }
  return mlir::SymbolRefAttr::get(outer.getContext(), name);
}

}  // namespace

mlir::Value BuildDataOperand(mlir::OpBuilder& builder, mlir::Location location,
                             acc::DataClause clause, const Section& section,
                             acc::DataClauseModifier modifiers) {
  auto build = [&]<typename Op>() -> mlir::Value {
    return BuildOperand<Op>(builder, location, clause, section, modifiers).getResult();
  };
  switch (clause) {
    case acc::DataClause::acc_copy:
    case acc::DataClause::acc_copyin:
    case acc::DataClause::acc_copyin_readonly:
    case acc::DataClause::acc_reduction:
      return build.operator()<acc::CopyinOp>();
    case acc::DataClause::acc_create:
    case acc::DataClause::acc_create_zero:
      return build.operator()<acc::CreateOp>();
    case acc::DataClause::acc_present:
      return build.operator()<acc::PresentOp>();
    case acc::DataClause::acc_no_create:
      return build.operator()<acc::NoCreateOp>();
    case acc::DataClause::acc_attach:
      return build.operator()<acc::AttachOp>();
    case acc::DataClause::acc_update_device:
      return build.operator()<acc::UpdateDeviceOp>();
    case acc::DataClause::acc_use_device:
      return build.operator()<acc::UseDeviceOp>();
    default:
      // The dialect lets this op stand for any clause, and every construct takes it.
      return build.operator()<acc::GetDevicePtrOp>();
  }
}

mlir::Value BuildPrivateOperand(mlir::OpBuilder& builder, mlir::Location location,
                                const Section& section) {
  auto op = BuildOperand<acc::PrivateOp>(builder, location, acc::DataClause::acc_private, section);
  op.setRecipeAttr(RawBytesRecipe<acc::PrivateRecipeOp>(builder, location, "hetc_private"));
  return op;
}

mlir::Value BuildFirstprivateOperand(mlir::OpBuilder& builder, mlir::Location location,
                                     const Section& section) {
  auto op = BuildOperand<acc::FirstprivateOp>(builder, location, acc::DataClause::acc_firstprivate,
                                              section);
  op.setRecipeAttr(
      RawBytesRecipe<acc::FirstprivateRecipeOp>(builder, location, "hetc_firstprivate"));
  return op;
}

mlir::Value BuildReductionOperand(mlir::OpBuilder& builder, mlir::Location location,
                                  const Section& section, codegen::ReductionOperator op,
                                  llvm::ArrayRef<codegen::ReductionField> fields) {
  auto operand =
      BuildOperand<acc::ReductionOp>(builder, location, acc::DataClause::acc_reduction, section);
  operand.setRecipeAttr(RawBytesRecipe<acc::ReductionRecipeOp>(builder, location, "hetc_reduction",
                                                               acc::ReductionOperator::AccNone));
  llvm::SmallVector<int64_t> words = {static_cast<int64_t>(op)};
  for (const codegen::ReductionField& field : fields) {
    words.append({field.offset, field.count, static_cast<int64_t>(field.kind), field.bits});
  }
  operand->setAttr(kReductionAttribute, builder.getDenseI64ArrayAttr(words));
  return operand;
}

mlir::Value BuildInduction(mlir::OpBuilder& builder, mlir::Location location, mlir::Value index,
                           mlir::Value first, mlir::Value step, bool no_wrap) {
  const mlir::Type type = first.getType();
  const std::string name = codegen::kInductionMarker + std::to_string(type.getIntOrFloatBitWidth());
  mlir::ModuleOp module = ModuleOf(builder);
  auto marker = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
  if (!marker) {
    auto at_start = mlir::OpBuilder::atBlockBegin(module.getBody());
    marker = LLVM::LLVMFuncOp::create(
        at_start, builder.getUnknownLoc(), name,
        LLVM::LLVMFunctionType::get(type, {index.getType(), type, type, builder.getI1Type()}));
  }
  const mlir::Value flag =
      LLVM::ConstantOp::create(builder, location, builder.getI1Type(), no_wrap ? 1 : 0);
  return LLVM::CallOp::create(builder, location, marker, mlir::ValueRange{index, first, step, flag})
      .getResult();
}

}  // namespace hetc::openacc
