#include "plugins/targets/emu/translate/ptx_registers.h"

#include <bit>
#include <string>

#include "codegen/kernel_form.h"
#include "llvm/IR/InlineAsm.h"

namespace hetc::emu {
namespace {

std::string Numbered(size_t index) { return "$" + std::to_string(index); }

// The parts of "{a, b}"; none of any other operand.
PtxWords PartsOf(llvm::StringRef operand) {
  return operand.consume_front("{") && operand.consume_back("}") ? SplitOperands(operand)
                                                                 : PtxWords();
}

}  // namespace

PtxRegisters::PtxRegisters(llvm::IRBuilderBase& builder, const Library& library,
                           llvm::CallInst& call)
    : builder_(builder), library_(library), result_(call.getType()) {
  const auto constraints = llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->ParseConstraints();
  unsigned argument = 0;
  for (const auto& [index, constraint] : llvm::enumerate(constraints)) {
    if (constraint.Type == llvm::InlineAsm::isClobber) continue;
    ok_ &= !constraint.isIndirect;
    // An input may be tied to an output.
    size_t number = index;
    llvm::StringRef(constraint.Codes.front()).getAsInteger(10, number);
    if (number == index) Declare(Numbered(index));
    slots_[Numbered(index)] = Slot(Numbered(number));
    if (constraint.Type != llvm::InlineAsm::isInput) continue;
    llvm::Value* value = call.getArgOperand(argument++);
    ok_ &= call.getDataLayout().getTypeSizeInBits(value->getType()) <= 64;
    // An immediate serves an instruction of any width.
    if (constraint.Codes.front() == "n" && value->getType()->isIntegerTy(32)) {
      value = builder_.CreateSExt(value, builder_.getInt64Ty());
    }
    Write(Numbered(index), value);
  }
}

void PtxRegisters::Declare(llvm::StringRef names) {
  const auto add = [&](const llvm::Twine& name) {
    llvm::Value* slot = codegen::StackBlock(builder_, 8, 8);
    builder_.CreateStore(builder_.getInt64(0), slot);
    slots_[name.str()] = slot;
  };
  const auto [name, rest] = names.split('<');
  uint8_t count = 0;
  if (rest.rtrim('>').getAsInteger(10, count)) add(names);
  for (unsigned i = 0; i < count; ++i) add(name + llvm::Twine(i));
}

llvm::Value* PtxRegisters::Slot(llvm::StringRef name) {
  if (!slots_.contains(name)) {
    ok_ &= name == "_";
    slots_[name] = codegen::StackBlock(builder_, 8, 8);
  }
  return slots_[name];
}

llvm::Value* PtxRegisters::ReadConstant(llvm::StringRef operand, PtxType type) {
  uint64_t bits = 0;
  double real = 0;
  if (operand.consume_front_insensitive("0f")) {
    ok_ &= !operand.getAsInteger(16, bits) && type.bits == 32;
  } else if (operand.consume_front_insensitive("0d")) {
    ok_ &= !operand.getAsInteger(16, bits) && type.bits == 64;
  } else if (type.IsReal() && !operand.starts_with_insensitive("0x")) {
    ok_ &= !operand.getAsDouble(real) && type.bits >= 32;
    bits = type.bits == 64 ? std::bit_cast<uint64_t>(real)
                           : std::bit_cast<uint32_t>(static_cast<float>(real));
  } else {
    const bool is_negative = operand.consume_front("-");
    ok_ &= !operand.rtrim('U').getAsInteger(0, bits);
    if (is_negative) bits = -bits;
  }
  return builder_.getInt64(bits);
}

llvm::Value* PtxRegisters::Read(llvm::StringRef operand, PtxType type) {
  llvm::Type* word = builder_.getInt64Ty();
  if (const PtxWords parts = PartsOf(operand); !parts.empty()) {
    const unsigned bits = type.bits * type.elements / parts.size();
    llvm::Value* packed = builder_.getInt64(0);
    for (const auto& [index, part] : llvm::enumerate(parts)) {
      llvm::Value* field = builder_.CreateAnd(Read(part), llvm::maskTrailingOnes<uint64_t>(bits));
      packed = builder_.CreateOr(packed, builder_.CreateShl(field, index * bits));
    }
    return packed;
  }
  if (operand.consume_front("!")) return builder_.CreateNot(Read(operand));
  if (slots_.contains(operand)) return builder_.CreateLoad(word, slots_[operand]);
  if (operand == "WARP_SZ") operand = "%warpsize";
  if (operand.starts_with("%")) {
    const std::string name = "nvvm.read.ptx.sreg." + operand.drop_front().str();
    if (llvm::Value* value = library_.EmitCall(builder_, name, word, {})) return value;
  }
  return ReadConstant(operand, type);
}

llvm::Value* PtxRegisters::ReadPredicate(llvm::StringRef operand) {
  return builder_.CreateTrunc(Read(operand), builder_.getInt1Ty());
}

llvm::Value* PtxRegisters::ReadAddress(llvm::StringRef operand, bool is_shared) {
  ok_ &= operand.consume_front("[") && operand.consume_back("]");
  const auto [base, offset] = operand.split('+');
  llvm::Value* address = Read(base.trim());
  if (!offset.empty()) address = builder_.CreateAdd(address, Read(offset.trim()));
  if (!is_shared) return builder_.CreateIntToPtr(address, builder_.getPtrTy());
  return library_.EmitCall(builder_, "ptx_shared_address", builder_.getPtrTy(), address);
}

void PtxRegisters::Write(llvm::StringRef operand, llvm::Value* value, PtxType type) {
  value = Convert(builder_, value, builder_.getInt64Ty());
  const PtxWords parts = PartsOf(operand);
  if (parts.empty()) builder_.CreateStore(value, Slot(operand.trim()));
  for (const auto& [index, part] : llvm::enumerate(parts)) {
    Write(part, builder_.CreateLShr(value, index * type.bits * type.elements / parts.size()));
  }
}

llvm::Value* PtxRegisters::Outputs() {
  if (!result_->isStructTy()) {
    return result_->isVoidTy() ? builder_.getTrue() : Convert(builder_, Read("$0"), result_);
  }
  llvm::Value* outputs = llvm::PoisonValue::get(result_);
  for (const auto& [index, type] : llvm::enumerate(result_->subtypes())) {
    outputs = builder_.CreateInsertValue(outputs, Convert(builder_, Read(Numbered(index)), type),
                                         static_cast<unsigned>(index));
  }
  return outputs;
}

}  // namespace hetc::emu
