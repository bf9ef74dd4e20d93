// Writes the reduced IR as SPIR-V, nearly one instruction for one. Every pointer is a generic one
// to bytes, and each access casts it to its own type.

#ifndef HETC_PLUGINS_TARGETS_SPIRV_WRITER_H_
#define HETC_PLUGINS_TARGETS_SPIRV_WRITER_H_

#include <string>

#include "codegen/gpu/mapped_kernel.h"
#include "llvm/ADT/MapVector.h"
#include "plugins/targets/spirv/binary.h"
#include "plugins/targets/spirv/static_data.h"

namespace llvm {
class Instruction;
}

namespace hetc::plugins::spirv {

// What the functions of one module share.
struct Output {
  Id IdOf(const llvm::Function& function) {
    Id& id = functions[&function];
    if (id == 0) id = binary.NewId();
    return id;
  }

  StaticData data;
  Binary binary;
  llvm::MapVector<const llvm::Function*, Id> functions;  // Those that are written, or have to be.
};

// `kernel` is null unless it is one. Returns the first instruction that it cannot write, or null.
const llvm::Instruction* WriteFunction(Output& output, const llvm::Function& function,
                                       const std::string& name,
                                       const codegen::MappedKernel* kernel);

}  // namespace hetc::plugins::spirv

#endif  // HETC_PLUGINS_TARGETS_SPIRV_WRITER_H_
