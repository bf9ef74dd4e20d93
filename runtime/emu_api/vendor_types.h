// The structures of the runtime APIs of CUDA 13 and HIP 5 that emu reads or fills, under names of
// its own. tests/cuda/calls.cu checks them against the vendors' headers.

#ifndef HETC_RUNTIME_EMU_API_VENDOR_TYPES_H_
#define HETC_RUNTIME_EMU_API_VENDOR_TYPES_H_

#include <cstddef>
#include <cstdint>

namespace hetc::runtime::emu_api {

struct Dim3 {
  uint32_t x, y, z;
};

// Of an extent or a position in three dimensions; x counts bytes.
struct Size3 {
  size_t x, y, z;
};

struct PitchedPointer {
  char* start;
  size_t pitch, width, height;
};

struct Copy3d {
  struct Side {
    const void* array;
    Size3 position;
    PitchedPointer memory;
  } from, to;
  Size3 extent;
  int32_t direction;
};

struct Stream;

struct Configuration {
  Dim3 grid;
  Dim3 block;
  size_t shared_bytes;
  Stream* stream;
};

struct LaunchAttribute {
  int32_t id;
  alignas(8) int32_t value[16];
};

struct ExtendedConfiguration : Configuration {
  const LaunchAttribute* attributes;
  uint32_t attribute_count;
};

struct FatBinaryWrapper {
  int32_t magic, version;
  const void* data;
};

struct PointerAttributes {
  int32_t type, device;
  const void* device_pointer;
  const void* host_pointer;
};

struct HipPointerAttributes : PointerAttributes {
  int32_t is_managed;
  uint32_t allocation_flags;
};

struct CudaFunctionAttributes {
  size_t shared_bytes, constant_bytes, local_bytes;
  int32_t max_threads, registers, ptx_version, binary_version, cache_mode;
  int32_t max_dynamic_shared_bytes, carveout;
  int32_t clusters[6];
};

struct HipFunctionAttributes {
  int32_t binary_version, cache_mode;
  size_t constant_bytes, local_bytes;
  int32_t max_dynamic_shared_bytes, max_threads, registers, carveout, ptx_version;
  size_t shared_bytes;
};

struct CudaDeviceProperties {
  char name[256];
  char uuid[16];
  char luid[8];
  uint32_t luid_mask;
  size_t memory_bytes, shared_bytes;
  int32_t registers, warp_size;
  size_t max_pitch;
  int32_t max_threads, max_block[3], max_grid[3];
  size_t constant_bytes;
  int32_t major, minor;
  size_t texture_alignment, texture_pitch_alignment;
  int32_t multiprocessors, integrated, maps_host_memory;
  int32_t texture_and_surface_sizes[39];
  size_t surface_alignment;
  int32_t concurrent_kernels, ecc, pci[3], tcc, copy_engines, unified_addressing;
  int32_t bus_width, l2_bytes, persisting_l2_bytes, multiprocessor_threads;
  int32_t stream_priorities, l1_caches[2];
  size_t multiprocessor_shared_bytes;
  int32_t multiprocessor_registers, managed_memory, board[2], host_atomics;
  int32_t pageable_access, concurrent_managed_access, preemption, uses_registered_pointers;
  int32_t cooperative_launch;
  size_t most_shared_bytes;
  int32_t uses_host_page_tables, direct_managed_access, multiprocessor_blocks, access_window;
  size_t reserved_shared_bytes;
  int32_t registers_host_memory;
  int32_t others[75];
};

struct HipDeviceProperties {
  char name[256];
  size_t memory_bytes, shared_bytes;
  int32_t registers, warp_size, max_threads, max_block[3], max_grid[3];
  int32_t clock_rate, memory_clock_rate, bus_width;
  size_t constant_bytes;
  int32_t major, minor, multiprocessors, l2_bytes, multiprocessor_threads, compute_mode;
  int32_t instruction_clock_rate;
  uint32_t features;
  int32_t concurrent_kernels, pci[3];
  size_t multiprocessor_shared_bytes;
  int32_t board, maps_host_memory, arch;
  char arch_name[256];
  int32_t integrated, cooperative_launch, multi_device_launch, texture_sizes[7];
  void* flush_registers[2];
  size_t max_pitch, texture_alignment, texture_pitch_alignment;
  int32_t others[9];
  int32_t managed_memory, direct_managed_access, concurrent_managed_access, pageable_access;
  int32_t uses_host_page_tables;
};

}  // namespace hetc::runtime::emu_api

#endif  // HETC_RUNTIME_EMU_API_VENDOR_TYPES_H_
