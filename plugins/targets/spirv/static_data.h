// The constants of device code, laid out as one block of bytes that the runtime uploads. OpenCL's
// own variables are optional, and cannot hold generic addresses.

#ifndef HETC_PLUGINS_TARGETS_SPIRV_STATIC_DATA_H_
#define HETC_PLUGINS_TARGETS_SPIRV_STATIC_DATA_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Constant;
class DataLayout;
class GlobalValue;
}  // namespace llvm

namespace hetc::plugins::spirv {

class StaticData {
 public:
  // `offset`, plus `bases` times the block's address, which is 0 or 1.
  struct Value {
    uint64_t offset;
    int bases;
  };

  explicit StaticData(const llvm::DataLayout& layout);

  // Of a pointer or an integer of up to 64 bits. Places the variables that it names. A function's
  // address is only a number that no other has.
  std::optional<Value> Evaluate(const llvm::Constant& constant);

  const std::string& Bytes() const { return bytes_; }
  // The places in the bytes to which the block's address has to be added.
  const std::vector<uint64_t>& Addresses() const { return addresses_; }

 private:
  std::optional<Value> Place(const llvm::GlobalValue& global);
  bool Write(const llvm::Constant& constant, uint64_t offset);

  const llvm::DataLayout& layout_;
  std::string bytes_;
  std::vector<uint64_t> addresses_;
  std::map<const llvm::GlobalValue*, Value> placed_;
};

}  // namespace hetc::plugins::spirv

#endif  // HETC_PLUGINS_TARGETS_SPIRV_STATIC_DATA_H_
