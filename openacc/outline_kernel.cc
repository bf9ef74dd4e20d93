#include "openacc/outline_kernel.h"

#include <string>

#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

namespace hetc::openacc {
namespace {

namespace LLVM = mlir::LLVM;

// Whether the kernel can compute the value from nothing, and so fold it.
bool IsConstant(mlir::Value value, int depth = 0) {
  constexpr int kDeepest = 6;
  mlir::Operation* op = value.getDefiningOp();
  return op != nullptr && depth < kDeepest && op->getNumRegions() == 0 && mlir::isPure(op) &&
         llvm::all_of(op->getOperands(), [&](mlir::Value v) { return IsConstant(v, depth + 1); });
}

mlir::Value CloneIfUnmapped(mlir::OpBuilder& builder, mlir::Value value, mlir::IRMapping& clones) {
  if (!clones.contains(value)) {
    for (const mlir::Value operand : value.getDefiningOp()->getOperands()) {
      CloneIfUnmapped(builder, operand, clones);
    }
    builder.clone(*value.getDefiningOp(), clones);
  }
  return clones.lookup(value);
}

// The host function's scopes and variables mean nothing in the kernel, which keeps lines only.
void KeepOnlyLines(mlir::Region& region) {
  auto line_of = [](mlir::Location location) -> mlir::Location {
    if (auto line = location->findInstanceOf<mlir::FileLineColLoc>()) return line;
    return mlir::UnknownLoc::get(location.getContext());
  };
  region.walk([&](mlir::Operation* op) {
    if (mlir::isa<LLVM::DbgDeclareOp, LLVM::DbgValueOp, LLVM::DbgLabelOp>(op)) {
      op->erase();
    } else {
      op->setLoc(line_of(op->getLoc()));
    }
  });
}

mlir::Location KernelLocation(LLVM::LLVMFuncOp host, mlir::StringAttr name,
                              mlir::FileLineColLoc place) {
  mlir::MLIRContext* context = host.getContext();
  auto fused = host.getLoc()->findInstanceOf<mlir::FusedLocWith<LLVM::DISubprogramAttr>>();
  if (!fused) return place;
  const LLVM::DISubprogramAttr parent = fused.getMetadata();
  const auto scope = LLVM::DISubprogramAttr::get(
      context, mlir::DistinctAttr::create(mlir::UnitAttr::get(context)), parent.getCompileUnit(),
      parent.getFile(), name, name, parent.getFile(), place.getLine(), place.getLine(),
      LLVM::DISubprogramFlags::Definition | LLVM::DISubprogramFlags::LocalToUnit,
      LLVM::DISubroutineTypeAttr::get(context, {}), {}, {});
  return mlir::FusedLoc::get(context, {place}, scope);
}

}  // namespace

OutlinedKernel OutlineKernel(Emitter& emitter, mlir::Region& region) {
  mlir::Operation* construct = region.getParentOp();
  auto host = construct->getParentOfType<LLVM::LLVMFuncOp>();
  KeepOnlyLines(region);

  OutlinedKernel kernel;
  llvm::SmallVector<mlir::OpOperand*> from_above;
  mlir::visitUsedValuesDefinedAbove(region, region,
                                    [&](mlir::OpOperand* use) { from_above.push_back(use); });
  auto builder = mlir::OpBuilder::atBlockBegin(&region.front());
  mlir::IRMapping inside;
  for (mlir::OpOperand* use : from_above) {
    const mlir::Value value = use->get();
    if (!inside.contains(value) && !IsConstant(value)) {
      kernel.arguments.push_back(value);
      inside.map(value, mlir::Value(region.addArgument(value.getType(), value.getLoc())));
    }
    use->set(CloneIfUnmapped(builder, value, inside));
  }
  KeepOnlyLines(region);  // Again, for the constants that were cloned into it.
  for (mlir::Block& block : region) {
    if (block.back().getName().getDialectNamespace() != "acc") continue;
    builder.setInsertionPointToEnd(&block);
    mlir::Operation& terminator = block.back();
    LLVM::ReturnOp::create(builder, terminator.getLoc(), mlir::ValueRange());
    terminator.erase();
  }

  auto place = construct->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  if (!place) place = mlir::FileLineColLoc::get(emitter.getStringAttr("<unknown>"), 0, 0);
  const mlir::StringAttr name =
      emitter.getStringAttr(host.getName() + ".kernel." + llvm::Twine(place.getLine()));
  builder.clearInsertionPoint();
  kernel.function = LLVM::LLVMFuncOp::create(
      builder, KernelLocation(host, name, place), name,
      LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                  llvm::to_vector(region.getArgumentTypes())),
      LLVM::Linkage::Internal);
  kernel.function.getBody().takeBody(region);
  kernel.function.setNoUnwind(true);
  emitter.AddSymbol(kernel.function);
  return kernel;
}

}  // namespace hetc::openacc
