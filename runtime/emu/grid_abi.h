// The emulated GPU as CUDA and HIP programs see it: what their kernels call, and what the library
// in runtime/emu_api builds their API from. It extends the last part of runtime/abi.h.

#ifndef HETC_RUNTIME_EMU_GRID_ABI_H_
#define HETC_RUNTIME_EMU_GRID_ABI_H_

#include <cstddef>
#include <cstdint>

#include "runtime/abi.h"

extern "C" {
#pragma GCC visibility push(default)

inline constexpr uint32_t kHetcEmuMaxThreads = 1024;  // In a block.
// The arch whose mapped kernels have warps as wide as AMD's wavefronts.
inline constexpr char kHetcEmuWideArch[] = "emu:wave64";
inline constexpr int32_t kHetcEmuWideWarpSize = 64;
inline constexpr int32_t kHetcEmuResidentBlocks = 8;
// Just before a block's shared memory, for CUDA's cooperative groups.
inline constexpr size_t kHetcEmuReservedSharedBytes = 1024;

// ---- What the device link writes ----------------------------------------------------------------

enum HetcEmuKernelFlags : uint32_t {
  kHetcEmuThreadsWait = 1U << 0,  // For each other, so each needs a stack.
  kHetcEmuRunsBlock = 1U << 1,    // One call runs all the threads of a block.
  kHetcEmuPolls = 1U << 2,        // So blocks may wait for each other too.
  kHetcEmuWideWarps = 1U << 3,    // It is mapped to warps of kHetcEmuWideWarpSize.
};

struct HetcEmuKernel {
  const char* symbol;
  HetcSite site;
  void (*run)(const void* parameter);  // For CUDA and HIP, the arguments' addresses.
  uint64_t shared_extent;              // Of its static shared memory, which may have gaps.
  uint64_t shared_bytes;               // Without them.
  uint32_t max_threads;
  uint32_t flags;
};

struct HetcEmuVariable {
  const char* symbol;
  void* address;
  const void* initial;  // Null for zeros.
  uint64_t bytes;
};

// A managed variable has two rows: a pointer under its own name, and its storage under this suffix.
inline constexpr char kHetcEmuManagedSuffix[] = ".managed";

// Objects hold these layouts, so any change to them takes a new one.
inline constexpr uint64_t kHetcEmuModuleMark = 0x31756d6563746568;  // "hetcemu1"

// The device code that one fat binary stands for.
struct HetcEmuModule {
  uint64_t mark;
  const HetcEmuKernel* kernels;
  uint64_t kernel_count;
  const HetcEmuVariable* variables;
  uint64_t variable_count;
};

// ---- What kernels call --------------------------------------------------------------------------

// What hetc_emu_thread() points to.
struct HetcEmuPlace {
  HetcEmuThread xy;
  int32_t thread_id_z;
  int32_t thread_count_z;
  uint32_t rank;  // In the block, counted with x fastest.
  uint32_t dynamic_shared_bytes;
  void* dynamic_shared;
  void* stack_begin;
  void* stack_end;
  uint32_t* grid_workspace;  // In a cooperative launch, two words that start as zeros.
};

// What the lanes that met have offered. It lasts until the caller next waits.
struct HetcEmuOffers {
  uint64_t values[kHetcEmuWideWarpSize];
  uint64_t lanes[kHetcEmuWideWarpSize];  // For each lane, those that it met.
};

// The next five are for kernels with kHetcEmuThreadsWait.

// Meets the lanes in `mask` that have not ended, when they all ask for that mask.
const HetcEmuOffers* hetc_emu_meet_lanes(uint64_t value, uint32_t mask);
// Meets the lanes that a GPU would run in step with the caller: once the whole warp waits, those at
// the lowest `position` go on together. Unless `in_step`, they do not wait for lanes that spin.
const HetcEmuOffers* hetc_emu_meet_active(uint64_t value, uint32_t position, bool in_step);
// A block barrier. The number of threads that gave `predicate`.
uint32_t hetc_emu_count_block(bool predicate);
// Lets other threads run if the caller seems to wait for one. `seen` stands for an address and the
// value that it has just read there.
void hetc_emu_poll(uint64_t seen);
// Ends the calling thread.
[[noreturn]] void hetc_emu_exit();

enum HetcEmuFault : int32_t {
  kHetcEmuNoFault,
  kHetcEmuTrapped,
  kHetcEmuAssertion,
  kHetcEmuBadAddress,
  kHetcEmuDeadlock,
};

// Ends the launch.
[[noreturn]] void hetc_emu_fault(HetcEmuFault fault);

// ---- What the host calls ------------------------------------------------------------------------
// All are for device 0, and all work is done on return.

struct HetcEmuGrid {
  const HetcEmuKernel* kernel;
  const void* parameter;
  uint32_t blocks[3];
  uint32_t threads[3];
  uint32_t dynamic_shared_bytes;
  bool cooperative;  // All blocks run at once, so there are at most kHetcEmuResidentBlocks.
};

HetcEmuFault hetc_emu_launch(const HetcEmuGrid* grid);

// Null if there is no room.
void* hetc_emu_allocate(size_t bytes);
// Whether `memory` was the start of an allocation, from here or from OpenACC.
bool hetc_emu_release(void* memory);
// Whether the range is in such an allocation, or in the heap of -fmanaged-memory.
bool hetc_emu_owns(const void* memory, size_t bytes);
void hetc_emu_memory_size(size_t* free_bytes, size_t* total_bytes);
// Tells HETC_TRACE and tools of a copy that `routine` makes.
void hetc_emu_report_copy(const char* routine, bool upload, const void* host, const void* device,
                          size_t bytes);
// Finishes the work of OpenACC's queues.
void hetc_emu_drain();

#pragma GCC visibility pop
}  // extern "C"

#endif  // HETC_RUNTIME_EMU_GRID_ABI_H_
