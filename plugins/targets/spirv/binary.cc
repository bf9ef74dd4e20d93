#include "plugins/targets/spirv/binary.h"

#include <cstring>

namespace hetc::plugins::spirv {
namespace {

constexpr uint32_t kVersion = 0x00010000;

Code Join(Code first, const Code& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Code Text(std::string_view text) {
  Code words(text.size() / sizeof(uint32_t) + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return words;
}

}  // namespace

void Append(Code& code, spv::Op opcode, const Code& operands) {
  code.push_back((operands.size() + 1) << spv::WordCountShift | opcode);
  code.insert(code.end(), operands.begin(), operands.end());
}

Id Binary::Type(spv::Op opcode, const Code& operands) {
  Id& id = declared_[Join({opcode}, operands)];
  if (id == 0) Append(declarations_, opcode, Join({id = NewId()}, operands));
  return id;
}

Id Binary::IntegerType(uint32_t bits) { return Type(spv::OpTypeInt, {bits, 0}); }

Id Binary::PointerType(spv::StorageClass storage, Id pointee) {
  return Type(spv::OpTypePointer, {storage, pointee});
}

Id Binary::ArrayType(Id element, uint64_t count) {
  return Type(spv::OpTypeArray, {element, Integer(64, count)});
}

Id Binary::Constant(spv::Op opcode, Id type, const Code& operands) {
  Id& id = declared_[Join({opcode, type}, operands)];
  if (id == 0) Append(declarations_, opcode, Join({type, id = NewId()}, operands));
  return id;
}

Id Binary::Number(Id type, uint32_t bits, uint64_t value) {
  Code words = {static_cast<uint32_t>(value & UINT64_MAX >> (64 - bits))};
  if (bits > 32) words.push_back(value >> 32);
  return Constant(spv::OpConstant, type, words);
}

Id Binary::BuiltIn(spv::BuiltIn which, std::string_view name) {
  Id& id = built_ins_[which];
  if (id != 0) return id;
  const Id type = PointerType(spv::StorageClassInput, IndexType());
  Append(declarations_, spv::OpVariable, {type, id = NewId(), spv::StorageClassInput});
  Decorate(id, spv::DecorationBuiltIn, {which});
  Decorate(id, spv::DecorationConstant);
  Decorate(id, spv::DecorationLinkageAttributes,
           Join(Text("__spirv_BuiltIn" + std::string(name)), {spv::LinkageTypeImport}));
  return id;
}

void Binary::Decorate(Id target, spv::Decoration decoration, const Code& operands) {
  Append(decorations_, spv::OpDecorate, Join({target, decoration}, operands));
}

void Binary::AddFunction(Id function, std::string_view name, const Code& code, bool is_kernel) {
  if (is_kernel) kernels_[function] = name;
  Append(names_, spv::OpName, Join({function}, Text(name)));
  functions_.insert(functions_.end(), code.begin(), code.end());
}

std::string Binary::Bytes() const {
  Code code = {spv::MagicNumber, kVersion, 0, next_id_, 0};
  for (const spv::Capability capability : capabilities_)
    Append(code, spv::OpCapability, {capability});
  Append(code, spv::OpExtInstImport, Join({open_cl_}, Text("OpenCL.std")));
  Append(code, spv::OpMemoryModel, {spv::AddressingModelPhysical64, spv::MemoryModelOpenCL});
  for (const auto& [id, name] : kernels_) {
    Code operands = Join({spv::ExecutionModelKernel, id}, Text(name));
    for (const auto& [which, variable] : built_ins_) operands.push_back(variable);
    Append(code, spv::OpEntryPoint, operands);
  }
  // The front end has fused what the user allows.
  for (const auto& [id, name] : kernels_) {
    Append(code, spv::OpExecutionMode, {id, spv::ExecutionModeContractionOff});
  }
  Append(code, spv::OpSource, {spv::SourceLanguageOpenCL_C, 200000});
  for (const Code* section : {&names_, &decorations_, &declarations_, &functions_}) {
    code.insert(code.end(), section->begin(), section->end());
  }
  return {reinterpret_cast<const char*>(code.data()), code.size() * sizeof(uint32_t)};
}

}  // namespace hetc::plugins::spirv
