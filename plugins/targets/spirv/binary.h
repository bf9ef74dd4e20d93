// The words of a SPIR-V 1.0 module for OpenCL, collected section by section.

#ifndef HETC_PLUGINS_TARGETS_SPIRV_BINARY_H_
#define HETC_PLUGINS_TARGETS_SPIRV_BINARY_H_

#include <cstdint>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace hetc::plugins::spirv {

using spv::Id;
using Code = std::vector<uint32_t>;

void Append(Code& code, spv::Op opcode, const Code& operands);

class Binary {
 public:
  Id NewId() { return next_id_++; }
  void Require(spv::Capability capability) { capabilities_.insert(capability); }
  bool Requires(spv::Capability capability) const { return capabilities_.contains(capability); }

  // These give the same id each time.
  Id Type(spv::Op opcode, const Code& operands = {});
  Id IntegerType(uint32_t bits);
  Id PointerType(spv::StorageClass storage, Id pointee);
  Id ArrayType(Id element, uint64_t count);
  Id Constant(spv::Op opcode, Id type, const Code& operands = {});
  // An integer or a real of that many bits.
  Id Number(Id type, uint32_t bits, uint64_t value);
  Id Integer(uint32_t bits, uint64_t value) { return Number(IntegerType(bits), bits, value); }
  // A variable of IndexType().
  Id BuiltIn(spv::BuiltIn which, std::string_view name);
  Id IndexType() { return Type(spv::OpTypeVector, {IntegerType(64), 3}); }
  Id OpenClInstructions() const { return open_cl_; }

  void Decorate(Id target, spv::Decoration decoration, const Code& operands = {});
  void AddFunction(Id function, std::string_view name, const Code& code, bool is_kernel);
  std::string Bytes() const;

 private:
  Id next_id_ = 1;
  Id open_cl_ = NewId();
  std::set<spv::Capability> capabilities_ = {
      spv::CapabilityAddresses,      spv::CapabilityKernel, spv::CapabilityLinkage,
      spv::CapabilityGenericPointer, spv::CapabilityInt8,   spv::CapabilityInt16,
      spv::CapabilityInt64};
  std::map<Code, Id> declared_;
  std::map<spv::BuiltIn, Id> built_ins_;
  std::map<Id, std::string> kernels_;
  Code names_;
  Code decorations_;
  Code declarations_;
  Code functions_;
};

}  // namespace hetc::plugins::spirv

#endif  // HETC_PLUGINS_TARGETS_SPIRV_BINARY_H_
