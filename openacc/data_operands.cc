#include "openacc/data_operands.h"

#include <cstddef>
#include <utility>

#include "codegen/remark_names.h"
#include "mlir/Dialect/OpenACC/OpenACC.h"
#include "mlir/IR/Matchers.h"
#include "openacc/flat_attributes.h"
#include "runtime/abi.h"

namespace hetc::openacc {
namespace {

namespace acc = mlir::acc;
using Clause = acc::DataClause;
using Modifier = acc::DataClauseModifier;

// Clauses that are not listed only allocate or free.
constexpr std::pair<Clause, uint32_t> kClauseFlags[] = {
    {Clause::acc_copy, kHetcToDevice | kHetcToHost},
    {Clause::acc_reduction, kHetcToDevice | kHetcToHost},
    {Clause::acc_copyin, kHetcToDevice},
    {Clause::acc_copyin_readonly, kHetcToDevice},
    {Clause::acc_copyout, kHetcToHost},
    {Clause::acc_copyout_zero, kHetcToHost | kHetcZero},
    {Clause::acc_create_zero, kHetcZero},
    {Clause::acc_present, kHetcPresent},
    {Clause::acc_no_create, kHetcIfPresent},
    {Clause::acc_attach, kHetcPointerOnly},
    {Clause::acc_detach, kHetcPointerOnly},
    {Clause::acc_getdeviceptr, kHetcLookUp | kHetcIfPresent},
    {Clause::acc_use_device, kHetcLookUp | kHetcPresent},
    {Clause::acc_update_host, kHetcToHost | kHetcPresent},
    {Clause::acc_update_self, kHetcToHost | kHetcPresent},
    {Clause::acc_update_device, kHetcToDevice | kHetcPresent},
};

uint32_t FlagsOf(mlir::Operation* op, uint32_t directive_flags) {
  uint32_t flags = directive_flags;
  for (const auto& [clause, clause_flags] : kClauseFlags) {
    if (clause == acc::getDataClause(op)) flags |= clause_flags;
  }
  if (auto modifiers = op->getAttrOfType<acc::DataClauseModifierAttr>("modifiers")) {
    if (acc::bitEnumContainsAny(modifiers.getValue(), Modifier::zero)) flags |= kHetcZero;
    if (acc::bitEnumContainsAny(modifiers.getValue(), Modifier::always)) flags |= kHetcAlways;
  }
  if (acc::getImplicitFlag(op)) flags |= kHetcImplicit;
  if (acc::getVarName(op).value_or("").contains('\0')) flags |= kHetcTyped;
  if ((flags & kHetcIfPresent) != 0) flags &= ~kHetcPresent;
  return flags;
}

// In a long function, LLVM takes quadratic time to merge stores of zeros, so they are merged here.
mlir::Value ZeroedSlot(Emitter& emitter, size_t bytes) {
  const mlir::Value slot = emitter.StackSlot(static_cast<int64_t>(bytes));
  mlir::LLVM::MemsetOp::create(emitter, slot, emitter.Integer(0, 8),
                               emitter.Integer(static_cast<int64_t>(bytes)), /*isVolatile=*/false);
  return slot;
}

void StoreUnlessZero(Emitter& emitter, mlir::Value content, mlir::Value address) {
  if (content && !mlir::matchPattern(content, mlir::m_Zero())) emitter.Store(content, address);
}

mlir::Value EmitDimensions(Emitter& emitter, llvm::ArrayRef<mlir::Value> bounds) {
  const mlir::Value array = ZeroedSlot(emitter, bounds.size() * sizeof(HetcDimension));
  for (const auto [i, value] : llvm::enumerate(bounds)) {
    auto dimension = value.getDefiningOp<acc::DataBoundsOp>();
    auto set = [&, start = i * sizeof(HetcDimension)](size_t field, mlir::Value content) {
      StoreUnlessZero(emitter, content, emitter.Offset(array, static_cast<int64_t>(start + field)));
    };
    set(offsetof(HetcDimension, first), dimension.getLowerbound());
    set(offsetof(HetcDimension, count), dimension.getExtent());
    set(offsetof(HetcDimension, stride), dimension.getStride());
    set(offsetof(HetcDimension, indirect),
        emitter.Integer(dimension->hasAttr(kIndirectAttribute) ? 1 : 0, 32));
    const mlir::Value origin = dimension.getStartIdx();
    if (origin) set(offsetof(HetcDimension, origin), emitter.Resize(origin, 32));
  }
  return array;
}

mlir::Value Field(Emitter& emitter, mlir::Value array, size_t index, size_t field) {
  return emitter.Offset(array, static_cast<int64_t>(index * sizeof(HetcOperand) + field));
}

// Fortran's constructs are nested in their data regions, whose clauses are told by their names.
bool IsEnclosed(mlir::Operation* op) {
  if (op->hasAttr(codegen::kEnclosedAttribute)) return true;
  auto variable = [](mlir::Operation* operand) {
    return acc::getVarName(operand).value_or("").split('\0').first.split('(').first;
  };
  for (auto data = op->getParentOfType<acc::DataOp>(); data;
       data = data->getParentOfType<acc::DataOp>()) {
    auto is_same = [&](mlir::Value other) {
      return variable(other.getDefiningOp()) == variable(op);
    };
    if (!data.getIfCond() && llvm::any_of(data.getDataClauseOperands(), is_same)) return true;
  }
  return false;
}

}  // namespace

std::string QuotedName(mlir::Value operand) {
  return "'" + acc::getVarName(operand.getDefiningOp()).value_or("").split('\0').first.str() + "'";
}

void RemarkOnImplicitClauses(Emitter& emitter, mlir::ValueRange operands) {
  for (const mlir::Value operand : operands) {
    mlir::Operation* op = operand.getDefiningOp();
    if (IsEnclosed(op)) continue;
    const uint32_t flags = FlagsOf(op, 0);
    const bool is_implicit =
        acc::getImplicitFlag(op) || acc::getDataClause(op) == Clause::acc_reduction;
    const std::string name = QuotedName(operand);
    if ((flags & (kHetcLookUp | kHetcIfPresent)) == (kHetcLookUp | kHetcIfPresent)) {
      emitter.Remark("no clause gives the size of " + name +
                     ": on a GPU, its target must be present");
    } else if (is_implicit && (flags & (kHetcToDevice | kHetcToHost)) != 0) {
      emitter.Remark(std::string("implicit ") + ((flags & kHetcToHost) != 0 ? "copy" : "copyin") +
                     " of " + name + ", unless it is present");
    }
  }
}

OperandArray::OperandArray(Emitter& emitter, mlir::ValueRange operands, uint32_t directive_flags)
    : operands_(operands) {
  if (operands.empty()) return;
  array_ = ZeroedSlot(emitter, operands.size() * sizeof(HetcOperand));
  for (size_t i = 0; i < operands.size(); ++i) {
    mlir::Operation* op = operands[i].getDefiningOp();
    auto set = [&](size_t field, mlir::Value content) {
      StoreUnlessZero(emitter, content, Field(emitter, array_, i, field));
    };
    const auto holder_bytes = op->getAttrOfType<mlir::IntegerAttr>(kHolderBytesAttribute);
    const llvm::SmallVector<mlir::Value> bounds = acc::getBounds(op);
    set(offsetof(HetcOperand, name), emitter.String(acc::getVarName(op).value_or("")));
    set(offsetof(HetcOperand, base), acc::getVar(op));
    set(offsetof(HetcOperand, holder), acc::getVarPtrPtr(op));
    set(offsetof(HetcOperand, holder_bytes),
        emitter.Integer(holder_bytes ? holder_bytes.getInt() : 0));
    set(offsetof(HetcOperand, dimensions), EmitDimensions(emitter, bounds));
    set(offsetof(HetcOperand, rank), emitter.Integer(static_cast<int64_t>(bounds.size()), 32));
    set(offsetof(HetcOperand, flags), emitter.Integer(FlagsOf(op, directive_flags), 32));
  }
}

void OperandArray::Pass(Emitter& emitter, llvm::StringRef function, mlir::Value queue) const {
  if (operands_.empty()) return;
  llvm::SmallVector<mlir::Value> arguments = {emitter.Site()};
  if (queue) arguments.push_back(queue);
  arguments.append({array_, emitter.Integer(static_cast<int64_t>(operands_.size()))});
  emitter.Call(function, {}, arguments);
}

llvm::SmallVector<mlir::Value> OperandArray::SubstituteDeviceAddresses(
    Emitter& emitter, mlir::Operation* construct) const {
  llvm::SmallVector<mlir::Value> addresses;
  for (mlir::Value operand : operands_) {
    addresses.push_back(emitter.Load(emitter.Pointer(), Field(emitter, array_, addresses.size(),
                                                              offsetof(HetcOperand, device))));
    operand.replaceAllUsesExcept(addresses.back(), construct);
  }
  return addresses;
}

}  // namespace hetc::openacc
