// The link-time half of code generation: the device code of all of a program's files, linked,
// mapped for one GPU and made legal; and the tables by which the runtime launches it.

#ifndef HETC_CODEGEN_GPU_DEVICE_PROGRAM_H_
#define HETC_CODEGEN_GPU_DEVICE_PROGRAM_H_

#include <memory>
#include <vector>

#include "codegen/gpu/gpu_target.h"
#include "codegen/gpu/mapped_kernel.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace llvm {
class TargetMachine;
}

namespace hetc::codegen {

struct DeviceProgram {
  std::unique_ptr<llvm::Module> device;  // Not optimised, and still with the host's triple.
  std::unique_ptr<llvm::Module> host;
  std::vector<MappedKernel> kernels;
};

llvm::Expected<DeviceProgram> LinkDeviceProgram(llvm::ArrayRef<llvm::MemoryBufferRef> bitcode,
                                                const GpuTarget& target, llvm::LLVMContext& context,
                                                const llvm::TargetMachine& host);

// For a target whose launches size one array in this address space: GpuTarget::EmitSharedMemory.
llvm::Value* EmitDynamicSharedMemory(llvm::IRBuilderBase& builder, unsigned address_space);

// While the triple is the host's, LLVM knows the C library's functions: `pow(x, 2)` is `x * x`.
void SimplifyLibraryCalls(llvm::Module& device);

// As HetcImage. With neither form of code, the kernels are functions of the host's module.
struct ImageCode {
  llvm::StringRef arch;
  llvm::StringRef binary;
  llvm::StringRef portable;
};

// Adds the image to `program.host`, with the constructor and destructor that register it.
void AddImage(DeviceProgram& program, const GpuTarget& target, const ImageCode& code);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_GPU_DEVICE_PROGRAM_H_
