// Link-time optimisation of device code: joins the bitcode of a program's device passes for one
// arch, and compiles it as a whole.

#ifndef HETC_DRIVER_DEVICE_LTO_H_
#define HETC_DRIVER_DEVICE_LTO_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "plugins/device_passes.h"

namespace llvm {
class LLVMContext;
}

namespace hetc::driver {

// A buffer's identifier names its file in errors.
absl::StatusOr<std::unique_ptr<llvm::Module>> JoinBitcode(
    llvm::ArrayRef<llvm::MemoryBufferRef> files, llvm::LLVMContext& context);

plugins::DeviceCode::Debug DebugInfoOf(const llvm::Module& module);

// `wanted`, unless the code was compiled with optimisation and `wanted` is none.
unsigned OptimizationLevelOf(const llvm::Module& module, unsigned wanted);

// Returns assembly or an object. Beside kernels and variables it exports only `referenced`.
absl::StatusOr<std::string> CompileWholeProgram(llvm::Module& module,
                                                const plugins::DeviceCompile& device,
                                                unsigned optimization_level,
                                                const llvm::StringSet<>& referenced);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_DEVICE_LTO_H_
