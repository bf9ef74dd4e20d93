#include "openacc/emitter.h"

#include <algorithm>
#include <functional>
#include <string>

#include "codegen/remark_names.h"
#include "mlir/IR/Matchers.h"

namespace hetc::openacc {

namespace LLVM = mlir::LLVM;

std::optional<int64_t> ConstantOf(mlir::Value value) {
  llvm::APInt constant;
  if (!mlir::matchPattern(value, mlir::m_ConstantInt(&constant))) return std::nullopt;
  return constant.getBitWidth() == 1 ? constant.getZExtValue() : constant.trySExtValue();
}

Emitter::Emitter(mlir::ModuleOp module)
    : ImplicitLocOpBuilder(module.getLoc(), module.getContext()), symbols_(module) {}

void Emitter::MoveBefore(mlir::Operation* op) {
  setInsertionPoint(op);
  setLoc(op->getLoc());
}

void Emitter::MoveAfter(mlir::Operation* op) {
  setInsertionPointAfter(op);
  setLoc(op->getLoc());
}

mlir::Value Emitter::Integer(int64_t value, unsigned bits) {
  return LLVM::ConstantOp::create(*this, getIntegerType(bits), value);
}

mlir::Value Emitter::Null() { return LLVM::ZeroOp::create(*this, Pointer()); }

mlir::Value Emitter::Resize(mlir::Value integer, unsigned bits) {
  const unsigned width = integer.getType().getIntOrFloatBitWidth();
  const mlir::Type type = getIntegerType(bits);
  if (width == bits) return integer;
  if (const std::optional<int64_t> constant = ConstantOf(integer)) return Integer(*constant, bits);
  if (width > bits) return LLVM::TruncOp::create(*this, type, integer);
  if (width == 1) return LLVM::ZExtOp::create(*this, type, integer);
  return LLVM::SExtOp::create(*this, type, integer);
}

template <typename Op, typename Fold>
mlir::Value Emitter::Arithmetic(mlir::Value a, mlir::Value b, Fold fold) {
  const std::optional<int64_t> left = ConstantOf(a);
  const std::optional<int64_t> right = ConstantOf(b);
  if (left && right) return Integer(static_cast<int64_t>(fold(*left, *right)));
  return Op::create(*this, a, b);
}

mlir::Value Emitter::Add(mlir::Value a, mlir::Value b) {
  return Arithmetic<LLVM::AddOp>(a, b, std::plus<uint64_t>());
}

mlir::Value Emitter::Subtract(mlir::Value a, mlir::Value b) {
  return Arithmetic<LLVM::SubOp>(a, b, std::minus<uint64_t>());
}

mlir::Value Emitter::Multiply(mlir::Value a, mlir::Value b) {
  return Arithmetic<LLVM::MulOp>(a, b, std::multiplies<uint64_t>());
}

mlir::Value Emitter::Min(mlir::Value a, mlir::Value b) {
  return Arithmetic<LLVM::SMinOp>(a, b, [](int64_t x, int64_t y) { return std::min(x, y); });
}

mlir::Value Emitter::Max(mlir::Value a, mlir::Value b) {
  return Arithmetic<LLVM::SMaxOp>(a, b, [](int64_t x, int64_t y) { return std::max(x, y); });
}

mlir::Value Emitter::Offset(mlir::Value address, mlir::Value bytes) {
  if (ConstantOf(bytes) == 0) return address;
  return LLVM::GEPOp::create(*this, Pointer(), getI8Type(), address, mlir::ValueRange{bytes});
}

mlir::Value Emitter::Load(mlir::Type type, mlir::Value address, unsigned alignment) {
  return LLVM::LoadOp::create(*this, type, address, alignment);
}

void Emitter::Store(mlir::Value value, mlir::Value address, unsigned alignment) {
  LLVM::StoreOp::create(*this, value, address, alignment);
}

mlir::Value Emitter::StackSlot(int64_t bytes, unsigned alignment) {
  mlir::Region* region = getInsertionBlock()->getParent();
  while (!region->getParentOp()->hasTrait<mlir::OpTrait::AutomaticAllocationScope>()) {
    region = region->getParentRegion();
  }
  const InsertionGuard guard(*this);
  setInsertionPointToStart(&region->front());
  return LLVM::AllocaOp::create(*this, Pointer(), LLVM::LLVMArrayType::get(getI8Type(), bytes),
                                Integer(1), alignment);
}

mlir::Value Emitter::String(llvm::StringRef text) {
  const mlir::StringAttr value = getStringAttr(text.str() + '\0');
  LLVM::GlobalOp& global = constants_[value];
  if (!global) {
    mlir::OpBuilder detached(getContext());
    global = LLVM::GlobalOp::create(detached, getUnknownLoc(),
                                    LLVM::LLVMArrayType::get(getI8Type(), value.size()),
                                    /*isConstant=*/true, LLVM::Linkage::Private,
                                    "hetc.text." + std::to_string(constants_.size()), value);
    global.setUnnamedAddr(LLVM::UnnamedAddr::Global);
    AddSymbol(global);
  }
  return LLVM::AddressOfOp::create(*this, global);
}

mlir::Value Emitter::Site() {
  auto place = getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  if (!place) place = mlir::FileLineColLoc::get(getStringAttr("<unknown>"), 0, 0);
  LLVM::GlobalOp global = constants_.lookup(place);
  if (!global) {
    const InsertionGuard guard(*this);
    clearInsertionPoint();
    const auto type = LLVM::LLVMStructType::getLiteral(getContext(), {Pointer(), getI64Type()});
    global =
        LLVM::GlobalOp::create(*this, type, /*isConstant=*/true, LLVM::Linkage::Private,
                               "hetc.site." + std::to_string(constants_.size()), mlir::Attribute());
    AddSymbol(global);
    constants_[place] = global;
    createBlock(&global.getInitializerRegion());
    mlir::Value site = LLVM::PoisonOp::create(*this, type);
    site = LLVM::InsertValueOp::create(*this, site, String(place.getFilename()),
                                       llvm::ArrayRef<int64_t>{0});
    site = LLVM::InsertValueOp::create(*this, site, Integer(place.getLine()),
                                       llvm::ArrayRef<int64_t>{1});
    LLVM::ReturnOp::create(*this, site);
  }
  return LLVM::AddressOfOp::create(*this, global);
}

void Emitter::Remark(llvm::StringRef text) {
  auto place = getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  if (!place) return;
  const mlir::StringAttr value = getStringAttr(place.getFilename().str() + ":" +
                                               std::to_string(place.getLine()) + '\0' + text.str());
  LLVM::GlobalOp& global = constants_[value];
  if (global) return;
  mlir::OpBuilder detached(getContext());
  // Nothing refers to it, so it is external, lest it be dropped on the way.
  global = LLVM::GlobalOp::create(
      detached, getUnknownLoc(), LLVM::LLVMArrayType::get(getI8Type(), value.size()),
      /*isConstant=*/true, LLVM::Linkage::External,
      codegen::kStoredRemark + ("." + std::to_string(constants_.size())), value);
  AddSymbol(global);
}

mlir::Value Emitter::Call(llvm::StringRef name, mlir::Type result, mlir::ValueRange arguments,
                          std::optional<size_t> fixed) {
  auto callee = symbols_.lookup<LLVM::LLVMFuncOp>(name);
  if (!callee) {
    const llvm::SmallVector<mlir::Type> parameters(
        arguments.take_front(fixed.value_or(arguments.size())).getTypes());
    mlir::OpBuilder detached(getContext());
    callee = LLVM::LLVMFuncOp::create(
        detached, getUnknownLoc(), name,
        LLVM::LLVMFunctionType::get(result ? result : getType<LLVM::LLVMVoidType>(), parameters,
                                    fixed.has_value()));
    callee.setNoUnwind(true);
    AddSymbol(callee);
  }
  auto call = LLVM::CallOp::create(*this, callee, arguments);
  return result ? call.getResult() : mlir::Value();
}

void Emitter::Inline(mlir::Region& region) {
  auto leaves = [](mlir::Block& block) {
    return !block.empty() && block.back().hasTrait<mlir::OpTrait::IsTerminator>() &&
           block.back().getName().getDialectNamespace() == "acc";
  };
  mlir::Block* before = getInsertionBlock();
  if (region.hasOneBlock() && leaves(region.front())) {
    region.front().back().erase();
    before->getOperations().splice(getInsertionPoint(), region.front().getOperations());
    return;
  }
  mlir::Block* after = before->splitBlock(getInsertionPoint());
  for (mlir::Block& block : region) {
    if (!leaves(block)) continue;
    block.back().erase();
    setInsertionPointToEnd(&block);
    LLVM::BrOp::create(*this, after);
  }
  before->getOperations().splice(before->end(), region.front().getOperations());
  region.front().erase();
  after->getParent()->getBlocks().splice(after->getIterator(), region.getBlocks());
  setInsertionPointToStart(after);
}

}  // namespace hetc::openacc
