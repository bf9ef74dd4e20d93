// The GPU operations in NVVM's terms, and the way from a mapped program to PTX.

#ifndef HETC_PLUGINS_TARGETS_NVPTX_PTX_H_
#define HETC_PLUGINS_TARGETS_NVPTX_PTX_H_

#include <string>

#include "codegen/gpu/device_program.h"

namespace hetc::plugins {

class NvidiaGpu : public codegen::GpuTarget {
 public:
  HetcDeviceType DeviceType() const override { return kHetcDeviceNvidia; }
  codegen::DeviceFamily Family() const override { return codegen::DeviceFamily::kNvidia; }
  unsigned WarpSize() const override { return 32; }
  llvm::Value* EmitIndex(llvm::IRBuilderBase& builder, Index index,
                         unsigned dimension) const override;
  void EmitBlockBarrier(llvm::IRBuilderBase& builder) const override;
  void EmitWarpBarrier(llvm::IRBuilderBase& builder) const override;
  llvm::Value* EmitShuffle(llvm::IRBuilderBase& builder, llvm::Value* value,
                           llvm::Value* source) const override;
  llvm::Value* EmitSharedMemory(llvm::IRBuilderBase& builder) const override;
};

// `ptx_version` is ten times the ISA's, and rises if the code needs it. `libdevice` is a path, or
// empty if there is none.
llvm::Expected<std::string> CompileToPtx(codegen::DeviceProgram& program, llvm::StringRef arch,
                                         unsigned ptx_version, llvm::StringRef libdevice);

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_TARGETS_NVPTX_PTX_H_
