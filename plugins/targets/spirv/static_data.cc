#include "plugins/targets/spirv/static_data.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Operator.h"
#include "runtime/opencl/kernel_abi.h"

namespace hetc::plugins::spirv {

StaticData::StaticData(const llvm::DataLayout& layout)
    : layout_(layout), bytes_(sizeof(runtime::opencl::DataHeader), '\0') {}

std::optional<StaticData::Value> StaticData::Evaluate(const llvm::Constant& constant) {
  if (!constant.getType()->isIntOrPtrTy() || layout_.getTypeSizeInBits(constant.getType()) > 64) {
    return std::nullopt;
  }
  if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) return Value{0, 0};
  if (auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant))
    return Value{integer->getZExtValue(), 0};
  if (auto* global = llvm::dyn_cast<llvm::GlobalValue>(&constant)) return Place(*global);
  auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant);
  std::optional<Value> value =
      expression != nullptr ? Evaluate(*expression->getOperand(0)) : std::nullopt;
  if (!value || expression->isCast()) return value;
  if (auto* step = llvm::dyn_cast<llvm::GEPOperator>(expression)) {
    llvm::APInt offset(64, 0);
    if (!step->accumulateConstantOffset(layout_, offset)) return std::nullopt;
    return Value{value->offset + offset.getZExtValue(), value->bases};
  }
  const int sign = expression->getOpcode() == llvm::Instruction::Sub ? -1 : 1;
  if (sign > 0 && expression->getOpcode() != llvm::Instruction::Add) return std::nullopt;
  const std::optional<Value> other = Evaluate(*expression->getOperand(1));
  if (!other) return std::nullopt;
  value = {value->offset + sign * other->offset, value->bases + sign * other->bases};
  return value->bases == 0 || value->bases == 1 ? value : std::nullopt;
}

std::optional<StaticData::Value> StaticData::Place(const llvm::GlobalValue& global) {
  if (const auto known = placed_.find(&global); known != placed_.end()) return known->second;
  auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  if (variable == nullptr || !variable->hasInitializer()) {
    // The low bit of a pointer to a member function says that it is virtual.
    const Value number = {16 * (placed_.size() + 1), 0};
    return placed_[&global] = number;
  }
  const uint64_t offset = llvm::alignTo(bytes_.size(), layout_.getPreferredAlign(variable));
  bytes_.resize(offset + layout_.getTypeAllocSize(variable->getValueType()));
  const Value address = placed_[&global] = {offset, 1};
  return Write(*variable->getInitializer(), offset) ? std::optional(address) : std::nullopt;
}

bool StaticData::Write(const llvm::Constant& constant, uint64_t offset) {
  if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) return true;
  llvm::Type* type = constant.getType();
  if (auto* sequence = llvm::dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    llvm::copy(sequence->getRawDataValues(), &bytes_[offset]);
    return true;
  }
  if (type->isAggregateType() || type->isVectorTy()) {
    auto* record = llvm::dyn_cast<llvm::StructType>(type);
    for (unsigned i = 0; const llvm::Constant* member = constant.getAggregateElement(i); ++i) {
      const uint64_t place = record != nullptr
                                 ? layout_.getStructLayout(record)->getElementOffset(i)
                                 : layout_.getTypeAllocSize(member->getType()) * i;
      if (!Write(*member, offset + place)) return false;
    }
    return true;
  }
  llvm::APInt bits;
  if (auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
    bits = integer->getValue();
  } else if (auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
    bits = real->getValue().bitcastToAPInt();
  } else {
    const std::optional<Value> value = Evaluate(constant);
    if (!value || (value->bases != 0 && layout_.getTypeStoreSize(type) != 8)) return false;
    if (value->bases != 0) addresses_.push_back(offset);
    bits = llvm::APInt(64, value->offset);
  }
  llvm::StoreIntToMemory(bits, reinterpret_cast<uint8_t*>(&bytes_[offset]),
                         layout_.getTypeStoreSize(type));
  return true;
}

}  // namespace hetc::plugins::spirv
