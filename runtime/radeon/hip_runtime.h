// The few entry points of HIP that the runtime uses, found with dlopen so that programs build and
// run without it. They, and all else here, are the same from ROCm 5 to ROCm 7.

#ifndef HETC_RUNTIME_RADEON_HIP_RUNTIME_H_
#define HETC_RUNTIME_RADEON_HIP_RUNTIME_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "runtime/abi.h"

namespace hetc::runtime::hip {

using Result = int;
using Handle = void*;
using Callback = void (*)(Handle stream, Result status, void* argument);

inline constexpr Result kSuccess = 0;
inline constexpr Result kInvalidValue = 1;
inline constexpr Result kOutOfMemory = 2;
inline constexpr Result kDeinitialized = 4;
inline constexpr Result kNoDevice = 100;
inline constexpr Result kNotReady = 600;
inline constexpr Result kIllegalAddress = 700;
inline constexpr Result kLaunchTimeOut = 702;
inline constexpr Result kAssert = 710;
inline constexpr Result kLaunchFailure = 719;

inline constexpr int kFunctionMaxThreads = 0;
inline constexpr int kLimitStack = 0;
inline constexpr int kCopyToDevice = 1;
inline constexpr int kCopyToHost = 2;
inline constexpr int kCopyOnDevice = 3;
inline constexpr int kAdviseCoarseGrain = 100;
inline constexpr unsigned kAttachGlobal = 1;
inline constexpr unsigned kHostPortable = 1;
inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kEventDisableTiming = 2;
inline constexpr uintptr_t kLaunchBuffer = 1;
inline constexpr uintptr_t kLaunchBufferSize = 2;
inline constexpr uintptr_t kLaunchEnd = 3;

// ROCm 5's hipDeviceProp_t. Later releases have another under a longer symbol, and keep this one.
struct Properties {
  char name[256];
  size_t memory_bytes;
  char before_warp_size[12];
  int warp_size;
  char before_multiprocessors[56];
  int multiprocessors;
  int cache_bytes;
  int threads_per_multiprocessor;
  char before_target_id[48];
  char target_id[256];
  char before_managed[120];
  int has_managed_memory;
  int rest[4];
};

// hipPointerAttribute_t. The values of its type differ between releases.
struct PointerAttributes {
  int type;
  int device;
  void* on_device;
  void* on_host;
  int is_managed;
  unsigned flags;
};

// Each row: the result, the name, and the parameters.
#define HETC_HIP_ENTRY_POINTS(X)                                                               \
  X(Result, hipInit, unsigned)                                                                 \
  X(Result, hipRuntimeGetVersion, int*)                                                        \
  X(const char*, hipGetErrorName, Result)                                                      \
  X(const char*, hipGetErrorString, Result)                                                    \
  X(Result, hipGetDeviceCount, int*)                                                           \
  X(Result, hipGetDeviceProperties, Properties*, int)                                          \
  X(Result, hipSetDevice, int)                                                                 \
  X(Result, hipDeviceGetLimit, size_t*, int)                                                   \
  X(Result, hipMemGetInfo, size_t*, size_t*)                                                   \
  X(Result, hipMalloc, void**, size_t)                                                         \
  X(Result, hipMallocManaged, void**, size_t, unsigned)                                        \
  X(Result, hipHostMalloc, void**, size_t, unsigned)                                           \
  X(Result, hipMemAdvise, const void*, size_t, int, int)                                       \
  X(Result, hipFree, void*)                                                                    \
  X(Result, hipPointerGetAttributes, PointerAttributes*, const void*)                          \
  X(Result, hipMemcpyAsync, void*, const void*, size_t, int, Handle)                           \
  X(Result, hipMemcpy2DAsync, void*, size_t, const void*, size_t, size_t, size_t, int, Handle) \
  X(Result, hipMemsetAsync, void*, int, size_t, Handle)                                        \
  X(Result, hipStreamCreateWithFlags, Handle*, unsigned)                                       \
  X(Result, hipStreamDestroy, Handle)                                                          \
  X(Result, hipStreamQuery, Handle)                                                            \
  X(Result, hipStreamSynchronize, Handle)                                                      \
  X(Result, hipStreamWaitEvent, Handle, Handle, unsigned)                                      \
  X(Result, hipStreamAddCallback, Handle, Callback, void*, unsigned)                           \
  X(Result, hipEventCreateWithFlags, Handle*, unsigned)                                        \
  X(Result, hipEventDestroy, Handle)                                                           \
  X(Result, hipEventRecord, Handle, Handle)                                                    \
  X(Result, hipEventQuery, Handle)                                                             \
  X(Result, hipEventSynchronize, Handle)                                                       \
  X(Result, hipModuleLoadData, Handle*, const void*)                                           \
  X(Result, hipModuleUnload, Handle)                                                           \
  X(Result, hipModuleGetFunction, Handle*, Handle, const char*)                                \
  X(Result, hipFuncGetAttribute, int*, int, Handle)                                            \
  X(Result, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, int*, Handle, int, size_t)     \
  X(Result, hipModuleLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned,   \
    unsigned, unsigned, Handle, void**, void**)

struct Library {
#define HETC_DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
  HETC_HIP_ENTRY_POINTS(HETC_DECLARE)
#undef HETC_DECLARE
  Result (*hipDeviceSetLimit)(int, size_t);  // Null in early releases of ROCm 5.
};

// Filled in by Open.
inline constinit Library library = {};

// Loads and initializes HIP. Returns why that failed, or nothing.
std::string Open();

// Such as "hipErrorInvalidValue (invalid argument)".
std::string Explain(Result result);

// Fails, at the kernel that caused it, if `result` tells of a kernel's fault.
void CheckForFault(Result result, const HetcSite* site);

// Fails unless `action` worked. It is no error that HIP has shut down as the process ends.
void Check(Result result, const HetcSite* site, const char* action);

// Makes the GPU current. Other libraries change that too, so no call may assume it.
void Bind(const HetcSite* site, int ordinal);

}  // namespace hetc::runtime::hip

#endif  // HETC_RUNTIME_RADEON_HIP_RUNTIME_H_
