// The steps from a mapped program to SPIR-V, in their order. Each takes away something that OpenCL
// lacks, until the IR has only what the writer knows.

#ifndef HETC_PLUGINS_TARGETS_SPIRV_STEPS_H_
#define HETC_PLUGINS_TARGETS_SPIRV_STEPS_H_

#include "codegen/gpu/device_program.h"

namespace hetc::plugins::spirv {

// Calls that stand for the GPU's operations.
inline constexpr char kIndexMarker[] = "hetc.spirv.index";  // i32 (i32 GpuTarget::Index, i32 axis)
inline constexpr char kBlockBarrierMarker[] = "hetc.spirv.block_barrier";
inline constexpr char kWarpBarrierMarker[] = "hetc.spirv.warp_barrier";
inline constexpr char kShuffleMarker[] = "hetc.spirv.shuffle";  // i32 (i32 value, i32 lane)

// Calls that give any function the kernel's arguments (runtime/opencl/kernel_abi.h).
inline constexpr char kSharedMarker[] = "hetc.spirv.shared";
inline constexpr char kChannelMarker[] = "hetc.spirv.channel";
inline constexpr char kDataMarker[] = "hetc.spirv.data";
inline constexpr char kSiteMarker[] = "hetc.spirv.site";

// What library.cc defines starts with this.
inline constexpr char kLibraryPrefix[] = "hetc_spirv_";

// An i32 that no optimiser knows to be zero.
llvm::Value* EmitHiddenZero(llvm::IRBuilderBase& builder, const codegen::GpuTarget& target);

// Gives printf, malloc and free their definitions, and moves arrays of run-time size to the heap.
llvm::Error LinkLibrary(llvm::Module& device);

// Leaves only direct calls, with no `byval` and no recursion.
//
//   call %f(%x)   =>   if (%f == @a) call @a(%x) else if (%f == @b) call @b(%x) else trap
void SimplifyCalls(llvm::Module& device);

// A trap marks the channel. Then its thread returns from every function, as does any thread of the
// stream that starts a kernel or leaves a barrier.
void LowerTraps(llvm::Module& device);

// OpenCL has one barrier, at which the whole work-group must arrive. So the kernel runs in rounds:
// each thread goes as far as its next barrier, shuffle or end, and all meet at one place.
//
//   a; warp_barrier; b        a; state = 1; goto meet
//                        =>   meet: barrier; if (all have ended) return
//                                   if (this one has ended, or must wait) goto meet
//                                   if (state == 1) { b; state = 0; goto meet }
void RunInRounds(llvm::Function& kernel, const codegen::GpuTarget& target,
                 codegen::MappedKernel& facts);

// PoCL crashes on a cycle with several entries. The flags that stand for them are hidden, or its
// optimiser would bring them back.
void GiveCyclesOneEntry(llvm::Function& function, const codegen::GpuTarget& target);

// Rewrites intrinsics, vector operations, addresses and the rarer atomics as plain instructions.
void ExpandOperations(llvm::Function& function);

// Leaves arithmetic and memory accesses only on SPIR-V's scalars (parts.h).
void SplitIntoParts(llvm::Function& function);

}  // namespace hetc::plugins::spirv

#endif  // HETC_PLUGINS_TARGETS_SPIRV_STEPS_H_
