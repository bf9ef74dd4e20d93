// The calls that choose, describe, wait for and reset the one device, and the kernels' heap.

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "runtime/emu/grid_abi.h"
#include "runtime/emu_api/allocations.h"
#include "runtime/emu_api/calls.h"
#include "runtime/emu_api/gpu_limits.h"
#include "runtime/emu_api/kernel_services.h"
#include "runtime/emu_api/modules.h"
#include "runtime/emu_api/output.h"
#include "runtime/emu_api/streams.h"
#include "runtime/emu_api/vendor_types.h"

namespace hetc::runtime::emu_api {
namespace {

constexpr char kName[] = "emulated GPU";
constexpr int32_t kConstantBytes = 64 << 10;
constexpr int32_t kRegisters = 64 << 10;
constexpr int32_t kClockRate = 1'000'000;  // In kHz; kernels' clocks count nanoseconds.
constexpr int32_t kBusWidth = 128;
constexpr int32_t kL2Bytes = 1 << 20;
constexpr int32_t kMultiprocessorThreads = kMultiprocessorBlocks * kMaxThreads;
constexpr int32_t kMultiprocessorSharedBytes = kMultiprocessorBlocks * kMostSharedBytes;

struct Attribute {
  int32_t cuda;
  int32_t hip;
  int32_t value;
};

constexpr int32_t kNone = -1;

// All others are zero.
constexpr Attribute kAttributes[] = {
    {1, 56, kMaxThreads},                     // MaxThreadsPerBlock
    {2, 26, kMaxBlock[0]},                    // MaxBlockDimX
    {3, 27, kMaxBlock[1]},                    // MaxBlockDimY
    {4, kNone, kMaxBlock[2]},                 // MaxBlockDimZ
    {kNone, 28, kHipMaxBlock[2]},             // MaxBlockDimZ
    {5, 29, kMaxGrid[0]},                     // MaxGridDimX
    {6, 30, kMaxGrid[1]},                     // MaxGridDimY
    {7, 31, kMaxGrid[2]},                     // MaxGridDimZ
    {8, kNone, kSharedBytes},                 // MaxSharedMemoryPerBlock
    {kNone, 74, kHipSharedBytes},             // MaxSharedMemoryPerBlock
    {9, 83, kConstantBytes},                  // TotalConstantMemory
    {10, 87, kHetcEmuWarpSize},               // WarpSize
    {11, 58, INT32_MAX},                      // MaxPitch
    {12, 71, kRegisters},                     // MaxRegistersPerBlock
    {13, 5, kClockRate},                      // ClockRate
    {14, 81, kAlignment},                     // TextureAlignment
    {16, 63, kMultiprocessors},               // MultiProcessorCount
    {19, 3, 1},                               // CanMapHostMemory
    {36, 60, kClockRate},                     // MemoryClockRate
    {37, 59, kBusWidth},                      // GlobalMemoryBusWidth
    {38, 19, kL2Bytes},                       // L2CacheSize
    {39, 57, kMultiprocessorThreads},         // MaxThreadsPerMultiProcessor
    {41, 85, 1},                              // UnifiedAddressing
    {51, 82, kAlignment},                     // TexturePitchAlignment
    {75, 23, kMajor},                         // ComputeCapabilityMajor
    {81, 10002, kMultiprocessorSharedBytes},  // MaxSharedMemoryPerMultiprocessor
    {82, 72, kRegisters},                     // MaxRegistersPerMultiprocessor
    {83, 24, 1},                              // ManagedMemory
    {88, 65, 1},                              // PageableMemoryAccess
    {89, 9, 1},                               // ConcurrentManagedAccess
    {91, 4, 1},                               // CanUseHostPointerForRegisteredMem
    {95, 10, 1},                              // CooperativeLaunch
    {97, 75, kMostSharedBytes},               // MaxSharedMemoryPerBlockOptin
    {99, kNone, 1},                           // HostRegisterSupported
    {106, 25, kMultiprocessorBlocks},         // MaxBlocksPerMultiprocessor
    {kNone, 10000, kClockRate},               // ClockInstructionRate
};

enum Limit : uint32_t { kStackBytes, kPrintfBytes, kHeapBytes, kLimitCount };

std::atomic<size_t> limits[kLimitCount] = {1 << 10, 1 << 20, 8 << 20};
std::atomic<size_t> heap_bytes;
std::atomic<uint32_t> device_flags;
std::atomic<int32_t> cache_preference;

Error CheckDevice(int32_t device) { return device == 0 ? kSuccess : kInvalidDevice; }

Error GetAttribute(int32_t* value, int32_t Attribute::* api, int32_t number, int32_t device) {
  return Then(CheckDevice(device), [&] {
    const Attribute* found = std::ranges::find(kAttributes, number, api);
    return Answer(value, found != std::end(kAttributes) ? found->value : 0);
  });
}

Error AnswerText(char* result, int32_t room, const char* text, int32_t device) {
  if (result == nullptr || room <= 0) return Report(kInvalidValue);
  std::snprintf(result, room, "%s", text);
  return Report(CheckDevice(device));
}

size_t MemoryBytes() {
  size_t free_bytes;
  size_t total_bytes;
  hetc_emu_memory_size(&free_bytes, &total_bytes);
  return total_bytes;
}

template <typename Properties>
Properties SharedProperties() {
  Properties all = {};
  std::ranges::copy(kName, all.name);
  std::ranges::copy(kMaxGrid, all.max_grid);
  all.memory_bytes = MemoryBytes();
  all.registers = kRegisters;
  all.warp_size = kHetcEmuWarpSize;
  all.max_pitch = INT32_MAX;
  all.max_threads = kMaxThreads;
  all.constant_bytes = kConstantBytes;
  all.major = kMajor;
  all.texture_alignment = all.texture_pitch_alignment = kAlignment;
  all.multiprocessors = kMultiprocessors;
  all.bus_width = kBusWidth;
  all.l2_bytes = kL2Bytes;
  all.multiprocessor_threads = kMultiprocessorThreads;
  all.multiprocessor_shared_bytes = kMultiprocessorSharedBytes;
  all.maps_host_memory = all.managed_memory = all.concurrent_managed_access = 1;
  all.pageable_access = all.cooperative_launch = 1;
  return all;
}

}  // namespace

extern "C" void* hetc_emu_heap_allocate(size_t bytes, bool is_limited) {
  if (is_limited && (bytes > limits[kHeapBytes] || heap_bytes + bytes > limits[kHeapBytes])) {
    return nullptr;
  }
  void* memory = std::malloc(bytes);
  heap_bytes += malloc_usable_size(memory);
  return memory;
}

extern "C" void hetc_emu_heap_free(void* memory) {
  heap_bytes -= malloc_usable_size(memory);
  std::free(memory);
}

HETC_API Error cudaGetDeviceCount(int32_t* count) { return Answer(count, 1); }
HETC_API Error cudaGetDevice(int32_t* device) { return Answer(device, 0); }
HETC_API Error cudaSetDevice(int32_t device) { return Report(CheckDevice(device)); }
HETC_API Error cudaChooseDevice(int32_t* device, const void* wanted) { return Answer(device, 0); }
HETC_API Error cudaDeviceSynchronize() { return Report(Synchronize()); }
HETC_API Error hipInit(uint32_t flags) { return Report(flags == 0 ? kSuccess : kInvalidValue); }
HETC_API Error cudaInitDevice(int32_t device, uint32_t, uint32_t) { return cudaSetDevice(device); }

HETC_API Error cudaDeviceReset() {
  FlushOutput();
  hetc_emu_drain();
  FreeAllocations();
  DestroyStreamsAndEvents();
  ResetVariables();
  ClearFault();
  heap_bytes = 0;
  return kSuccess;
}

HETC_API Error cudaRuntimeGetVersion(int32_t* version) { return Answer(version, 13'000); }
HETC_ALIAS(cudaRuntimeGetVersion, cudaDriverGetVersion);
HETC_API Error hipRuntimeGetVersion(int32_t* version) { return Answer(version, 50'200'000); }
HETC_ALIAS(hipRuntimeGetVersion, hipDriverGetVersion);

HETC_API Error cudaGetDeviceProperties(CudaDeviceProperties* properties, int32_t device) {
  auto all = SharedProperties<CudaDeviceProperties>();
  std::ranges::copy(kMaxBlock, all.max_block);
  all.shared_bytes = kSharedBytes;
  all.most_shared_bytes = kMostSharedBytes;
  all.multiprocessor_registers = kRegisters;
  all.multiprocessor_blocks = kMultiprocessorBlocks;
  all.unified_addressing = all.uses_registered_pointers = all.registers_host_memory = 1;
  return Then(CheckDevice(device), [&] { return Answer(properties, all); });
}

HETC_API Error hipGetDeviceProperties(HipDeviceProperties* properties, int32_t device) {
  auto all = SharedProperties<HipDeviceProperties>();
  std::ranges::copy(kHipMaxBlock, all.max_block);
  std::ranges::copy("emu", all.arch_name);
  all.shared_bytes = kHipSharedBytes;
  all.clock_rate = all.memory_clock_rate = all.instruction_clock_rate = kClockRate;
  all.features = 0xbfff;  // All but surfaces and launches from kernels.
  return Then(CheckDevice(device), [&] { return Answer(properties, all); });
}

HETC_API Error cudaDeviceGetAttribute(int32_t* value, int32_t number, int32_t device) {
  if (number <= 0 || number >= 148) return Report(kInvalidValue);
  return GetAttribute(value, &Attribute::cuda, number, device);
}

HETC_API Error hipDeviceGetAttribute(int32_t* value, int32_t number, int32_t device) {
  const bool is_known = (number >= 0 && number <= 88) || (number >= 10'000 && number <= 10'016);
  return is_known ? GetAttribute(value, &Attribute::hip, number, device) : Report(kInvalidValue);
}

HETC_API Error hipDeviceGet(int32_t* handle, int32_t device) {
  return Then(CheckDevice(device), [&] { return Answer(handle, device); });
}
HETC_API Error hipDeviceGetName(char* name, int32_t room, int32_t device) {
  return AnswerText(name, room, kName, device);
}
HETC_API Error hipDeviceComputeCapability(int32_t* major, int32_t* minor, int32_t device) {
  return Then(CheckDevice(device),
              [&] { return Then(Answer(major, kMajor), [&] { return Answer(minor, 0); }); });
}
HETC_API Error cudaDeviceGetPCIBusId(char* text, int32_t room, int32_t device) {
  return AnswerText(text, room, "0000:00:00.0", device);
}
HETC_API Error hipDeviceTotalMem(size_t* bytes, int32_t device) {
  return Then(CheckDevice(device), [&] { return Answer(bytes, MemoryBytes()); });
}

HETC_API Error cudaDeviceCanAccessPeer(int32_t* can, int32_t device, int32_t peer) {
  return Then(CheckDevice(device | peer), [&] { return Answer(can, 0); });
}
HETC_API Error cudaDeviceDisablePeerAccess(int32_t peer) { return Report(kInvalidDevice); }
HETC_API Error cudaDeviceEnablePeerAccess(int32_t peer, uint32_t flags) {
  return Report(kInvalidDevice);
}

HETC_API Error cudaDeviceGetLimit(size_t* value, uint32_t limit) {
  return limit < kLimitCount ? Answer(value, limits[limit]) : Report(kUnsupportedLimit);
}
HETC_API Error cudaDeviceSetLimit(uint32_t limit, size_t value) {
  if (limit >= kLimitCount) return Report(kUnsupportedLimit);
  if (limit == kStackBytes && value > 512 << 10) return Report(kInvalidValue);
  limits[limit] = value;
  return kSuccess;
}

// How the host waits and how caches are split change no result.
HETC_API Error cudaGetDeviceFlags(uint32_t* flags) { return Answer(flags, device_flags); }
HETC_API Error cudaSetDeviceFlags(uint32_t flags) {
  device_flags = flags;
  return kSuccess;
}
HETC_API Error cudaDeviceGetCacheConfig(int32_t* preference) {
  return Answer(preference, cache_preference);
}
HETC_API Error cudaDeviceSetCacheConfig(int32_t preference) {
  cache_preference = preference;
  return kSuccess;
}

HETC_HIP_TOO(GetDeviceCount);
HETC_HIP_TOO(GetDevice);
HETC_HIP_TOO(SetDevice);
HETC_HIP_TOO(ChooseDevice);
HETC_HIP_TOO(DeviceSynchronize);
HETC_HIP_TOO(DeviceReset);
HETC_HIP_TOO(DeviceGetPCIBusId);
HETC_HIP_TOO(DeviceCanAccessPeer);
HETC_HIP_TOO(DeviceDisablePeerAccess);
HETC_HIP_TOO(DeviceEnablePeerAccess);
HETC_HIP_TOO(DeviceGetLimit);
HETC_HIP_TOO(DeviceSetLimit);
HETC_HIP_TOO(GetDeviceFlags);
HETC_HIP_TOO(SetDeviceFlags);
HETC_HIP_TOO(DeviceGetCacheConfig);
HETC_HIP_TOO(DeviceSetCacheConfig);

}  // namespace hetc::runtime::emu_api
