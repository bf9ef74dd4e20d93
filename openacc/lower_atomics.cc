#include <optional>

#include "codegen/marker_names.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/MathExtras.h"
#include "mlir/Dialect/OpenACC/OpenACC.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "openacc/emitter.h"
#include "openacc/lowerings.h"

namespace hetc::openacc {
namespace {

namespace acc = mlir::acc;
namespace LLVM = mlir::LLVM;
using BinaryOp = LLVM::AtomicBinOp;

constexpr auto kRelaxed = LLVM::AtomicOrdering::monotonic;

// A variable that is accessed atomically, as an integer of its size. Code generation puts a lock
// around what is too wide or too loosely aligned for the hardware.
class Variable {
 public:
  Variable(Emitter& emitter, mlir::Operation* op, mlir::Value address, mlir::Type type)
      : emitter_(emitter), address_(address), type_(type) {
    const mlir::DataLayout layout = mlir::DataLayout::closest(op);
    const uint64_t bytes = llvm::PowerOf2Ceil(layout.getTypeSize(type).getFixedValue());
    bits_ = emitter.getIntegerType(8 * bytes);
    // Only a complex number is aligned to less than its size.
    alignment_ = mlir::isa<LLVM::LLVMStructType, LLVM::LLVMArrayType>(type) ? bytes / 2 : bytes;
  }

  mlir::Value Read() { return Reinterpret(ReadBits(), type_); }

  // Returns the old value.
  mlir::Value Exchange(mlir::Value value) {
    return Reinterpret(Modify(BinaryOp::xchg, Reinterpret(value, bits_)), type_);
  }

  // Returns the old value and the new one.
  std::pair<mlir::Value, mlir::Value> Update(mlir::Block& update) {
    if (const auto instruction = AsInstruction(update)) {
      const mlir::Value old = Modify(instruction->first, instruction->second);
      return {old, Apply(update, old)};
    }
    const mlir::Value first = ReadBits();
    mlir::Block* before = emitter_.getInsertionBlock();
    mlir::Block* after = before->splitBlock(emitter_.getInsertionPoint());
    mlir::Block* retry = emitter_.createBlock(after, bits_, emitter_.getLoc());
    const mlir::Value old = Reinterpret(retry->getArgument(0), type_);
    const mlir::Value updated = Apply(update, old);
    const mlir::Value outcome = LLVM::AtomicCmpXchgOp::create(
        emitter_, address_, retry->getArgument(0), Reinterpret(updated, bits_), kRelaxed, kRelaxed,
        codegen::kDeviceScope, alignment_);
    const mlir::Value seen = LLVM::ExtractValueOp::create(emitter_, outcome, 0);
    const mlir::Value stored = LLVM::ExtractValueOp::create(emitter_, outcome, 1);
    LLVM::CondBrOp::create(emitter_, stored, after, mlir::ValueRange(), retry, seen);
    emitter_.setInsertionPointToEnd(before);
    LLVM::BrOp::create(emitter_, first, retry);
    emitter_.setInsertionPointToStart(after);
    return {old, updated};
  }

 private:
  mlir::Value ReadBits() {
    auto load = LLVM::LoadOp::create(emitter_, bits_, address_, alignment_);
    load.setOrdering(kRelaxed);
    load.setSyncscope(codegen::kDeviceScope);
    return load;
  }

  mlir::Value Modify(BinaryOp op, mlir::Value operand) {
    return LLVM::AtomicRMWOp::create(emitter_, op, address_, operand, kRelaxed,
                                     codegen::kDeviceScope, alignment_);
  }

  mlir::Value Reinterpret(mlir::Value value, mlir::Type type) {
    if (value.getType() == type) return value;
    const unsigned width = bits_.getIntOrFloatBitWidth();
    const mlir::Value slot = emitter_.StackSlot(width / 8, width / 8);
    // Padding has to compare equal to itself.
    emitter_.Store(LLVM::ZeroOp::create(emitter_, bits_), slot);
    emitter_.Store(value, slot);
    return emitter_.Load(type, slot);
  }

  mlir::Value Apply(mlir::Block& update, mlir::Value old) {
    mlir::IRMapping values;
    values.map(update.getArgument(0), old);
    for (mlir::Operation& op : update.without_terminator()) emitter_.clone(op, values);
    return values.lookupOrDefault(update.getTerminator()->getOperand(0));
  }

  // The update as one atomic instruction and its operand, if there is such an instruction.
  std::optional<std::pair<BinaryOp, mlir::Value>> AsInstruction(mlir::Block& update) {
    mlir::Operation* op = update.getTerminator()->getOperand(0).getDefiningOp();
    if (op == nullptr || op->getNumOperands() != 2 || bits_.getIntOrFloatBitWidth() > 64) {
      return std::nullopt;
    }
    const auto kind = llvm::TypeSwitch<mlir::Operation*, std::optional<BinaryOp>>(op)
                          .Case([](LLVM::AddOp) { return BinaryOp::add; })
                          .Case([](LLVM::SubOp) { return BinaryOp::sub; })
                          .Case([](LLVM::AndOp) { return BinaryOp::_and; })
                          .Case([](LLVM::OrOp) { return BinaryOp::_or; })
                          .Case([](LLVM::XOrOp) { return BinaryOp::_xor; })
                          .Case([](LLVM::SMaxOp) { return BinaryOp::max; })
                          .Case([](LLVM::SMinOp) { return BinaryOp::min; })
                          .Case([](LLVM::FAddOp) { return BinaryOp::fadd; })
                          .Case([](LLVM::FSubOp) { return BinaryOp::fsub; })
                          .Default(std::nullopt);
    if (!kind) return std::nullopt;
    const bool commutes = kind != BinaryOp::sub && kind != BinaryOp::fsub;
    for (unsigned side = 0; side < (commutes ? 2U : 1U); ++side) {
      if (op->getOperand(side) != update.getArgument(0)) continue;
      mlir::Value other = op->getOperand(1 - side);
      if (other.getParentBlock() != &update) return {{*kind, other}};
      // Nothing else reads the old value, so the rest of the update can come first.
      if (!update.getArgument(0).hasOneUse() || !op->hasOneUse()) continue;
      mlir::IRMapping values;
      for (mlir::Operation& step : update.without_terminator()) {
        if (&step != op) emitter_.clone(step, values);
      }
      return {{*kind, values.lookup(other)}};
    }
    return std::nullopt;
  }

  Emitter& emitter_;
  mlir::Value address_;
  mlir::Type type_;
  mlir::Type bits_;
  unsigned alignment_;
};

// Lowers a write or an update. Returns the old value and the new one.
std::pair<mlir::Value, mlir::Value> EmitChange(Emitter& emitter, mlir::Operation* op) {
  if (auto write = mlir::dyn_cast<acc::AtomicWriteOp>(op)) {
    const mlir::Value value = write.getExpr();
    return {Variable(emitter, op, write.getX(), value.getType()).Exchange(value), value};
  }
  auto update = mlir::cast<acc::AtomicUpdateOp>(op);
  mlir::Block& block = update.getRegion().front();
  return Variable(emitter, op, update.getX(), block.getArgument(0).getType()).Update(block);
}

void EmitCapture(Emitter& emitter, acc::AtomicCaptureOp capture) {
  acc::AtomicReadOp read = capture.getAtomicReadOp();
  const bool reads_first = capture.getFirstOp() == read;
  const auto [old, updated] =
      EmitChange(emitter, reads_first ? capture.getSecondOp() : capture.getFirstOp());
  emitter.Store(reads_first ? old : updated, read.getV());
}

}  // namespace

// An `if` clause only allows the access not to be atomic, so it changes nothing here.
mlir::LogicalResult LowerAtomics(mlir::ModuleOp module) {
  llvm::SmallVector<mlir::Operation*> atomics;
  module.walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (!mlir::isa<acc::AtomicReadOp, acc::AtomicWriteOp, acc::AtomicUpdateOp,
                   acc::AtomicCaptureOp>(op)) {
      return mlir::WalkResult::advance();
    }
    atomics.push_back(op);
    return mlir::WalkResult::skip();
  });
  Emitter emitter(module);
  for (mlir::Operation* op : atomics) {
    emitter.MoveBefore(op);
    if (auto read = mlir::dyn_cast<acc::AtomicReadOp>(op)) {
      emitter.Store(Variable(emitter, op, read.getX(), read.getElementType()).Read(), read.getV());
    } else if (auto capture = mlir::dyn_cast<acc::AtomicCaptureOp>(op)) {
      EmitCapture(emitter, capture);
    } else {
      EmitChange(emitter, op);
    }
    op->erase();
  }
  return mlir::success();
}

}  // namespace hetc::openacc
