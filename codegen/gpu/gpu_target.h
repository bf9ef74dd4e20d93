// The few operations that a mapped kernel needs from a GPU. Each target supplies them, and the
// mapping is otherwise the same for all.

#ifndef HETC_CODEGEN_GPU_GPU_TARGET_H_
#define HETC_CODEGEN_GPU_GPU_TARGET_H_

#include <cstdint>

#include "codegen/marker_names.h"
#include "llvm/IR/IRBuilder.h"
#include "runtime/abi.h"

namespace hetc::codegen {

// On the declaration of a function that a target calls for these operations, and provides itself.
inline constexpr char kProvidedAttribute[] = "hetc.provided";

class GpuTarget {
 public:
  enum class Index : uint8_t { kThreadId, kThreadCount, kBlockId, kBlockCount };

  virtual ~GpuTarget() = default;

  virtual HetcDeviceType DeviceType() const = 0;
  virtual DeviceFamily Family() const = 0;
  virtual unsigned WarpSize() const = 0;
  // About how many threads keep the GPU busy. A smaller nest gives each thread one iteration.
  virtual int64_t BusyThreads() const { return int64_t{1} << 17; }
  // An i1 that is the same for a whole launch: whether its loops have to run as they are written.
  virtual llvm::Value* EmitKeepsLoops(llvm::IRBuilderBase& builder) const {
    return builder.getFalse();
  }

  // An i32.
  virtual llvm::Value* EmitIndex(llvm::IRBuilderBase& builder, Index index,
                                 unsigned dimension) const = 0;
  // Barriers also order the memory accesses of the threads that meet.
  virtual void EmitBlockBarrier(llvm::IRBuilderBase& builder) const = 0;
  virtual void EmitWarpBarrier(llvm::IRBuilderBase& builder) const = 0;
  // The i32 `value` of lane `source`. The whole warp takes part.
  virtual llvm::Value* EmitShuffle(llvm::IRBuilderBase& builder, llvm::Value* value,
                                   llvm::Value* source) const = 0;
  // The address of the block's shared memory, as an ordinary pointer aligned to 64.
  virtual llvm::Value* EmitSharedMemory(llvm::IRBuilderBase& builder) const = 0;

  // Sees the kernel just before its loops are mapped, and may add calls around their iterations. A
  // step that such a call would hinder has to come first.
  virtual void WatchLoops(llvm::Function& kernel) const {}
};

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_GPU_GPU_TARGET_H_
