// The few entry points of the CUDA driver that the runtime uses, found with dlopen so that programs
// build and run without it. Handles are opaque pointers, and device addresses are pointers too.

#ifndef HETC_RUNTIME_NVIDIA_CUDA_DRIVER_H_
#define HETC_RUNTIME_NVIDIA_CUDA_DRIVER_H_

#include <cstddef>
#include <string>

#include "runtime/abi.h"

namespace hetc::runtime::cuda {

using Result = int;
using Handle = void*;

inline constexpr Result kSuccess = 0;
inline constexpr Result kOutOfMemory = 2;
inline constexpr Result kDeinitialized = 4;
inline constexpr Result kNotReady = 600;

inline constexpr int kDeviceMultiprocessors = 16;
inline constexpr int kDeviceThreadsPerMultiprocessor = 39;
inline constexpr int kDeviceMajor = 75;
inline constexpr int kDeviceMinor = 76;
inline constexpr int kDeviceConcurrentManagedAccess = 89;
inline constexpr int kFunctionMaxThreads = 0;
inline constexpr int kFunctionMaxDynamicShared = 8;
inline constexpr int kLimitStack = 0;
inline constexpr int kLimitHeap = 2;
inline constexpr int kJitErrorLog = 5;
inline constexpr int kJitErrorLogBytes = 6;
inline constexpr int kMemoryHost = 1;
inline constexpr int kMemoryDevice = 2;
inline constexpr int kPointerMemoryType = 2;
inline constexpr unsigned kHostPortable = 1;
inline constexpr unsigned kAttachGlobal = 1;
inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kEventDisableTiming = 2;

// CUDA_MEMCPY2D.
struct Copy2D {
  struct Side {
    size_t x, y;
    int memory_type;
    const void* host;
    const void* device;
    Handle array;
    size_t pitch;
  } from, to;
  size_t width, height;
};

// Each row: the name, the suffix of the exported symbol, and the parameters.
#define HETC_CUDA_ENTRY_POINTS(X)                                                           \
  X(cuInit, "", unsigned)                                                                   \
  X(cuDriverGetVersion, "", int*)                                                           \
  X(cuGetErrorName, "", Result, const char**)                                               \
  X(cuGetErrorString, "", Result, const char**)                                             \
  X(cuDeviceGetCount, "", int*)                                                             \
  X(cuDeviceGet, "", int*, int)                                                             \
  X(cuDeviceGetName, "", char*, int, int)                                                   \
  X(cuDeviceGetAttribute, "", int*, int, int)                                               \
  X(cuDeviceTotalMem, "_v2", size_t*, int)                                                  \
  X(cuDevicePrimaryCtxRetain, "", Handle*, int)                                             \
  X(cuCtxGetCurrent, "", Handle*)                                                           \
  X(cuCtxSetCurrent, "", Handle)                                                            \
  X(cuCtxGetLimit, "", size_t*, int)                                                        \
  X(cuCtxSetLimit, "", int, size_t)                                                         \
  X(cuMemGetInfo, "_v2", size_t*, size_t*)                                                  \
  X(cuMemAlloc, "_v2", void**, size_t)                                                      \
  X(cuMemAllocManaged, "", void**, size_t, unsigned)                                        \
  X(cuMemFree, "_v2", void*)                                                                \
  X(cuMemHostAlloc, "", void**, size_t, unsigned)                                           \
  X(cuPointerGetAttributes, "", unsigned, int*, void**, const void*)                        \
  X(cuMemcpyAsync, "", void*, const void*, size_t, Handle)                                  \
  X(cuMemcpyHtoDAsync, "_v2", void*, const void*, size_t, Handle)                           \
  X(cuMemcpyDtoHAsync, "_v2", void*, const void*, size_t, Handle)                           \
  X(cuMemcpy2DAsync, "_v2", const Copy2D*, Handle)                                          \
  X(cuMemsetD8Async, "", void*, unsigned char, size_t, Handle)                              \
  X(cuStreamCreate, "", Handle*, unsigned)                                                  \
  X(cuStreamDestroy, "_v2", Handle)                                                         \
  X(cuStreamQuery, "", Handle)                                                              \
  X(cuStreamSynchronize, "", Handle)                                                        \
  X(cuStreamWaitEvent, "", Handle, Handle, unsigned)                                        \
  X(cuEventCreate, "", Handle*, unsigned)                                                   \
  X(cuEventDestroy, "_v2", Handle)                                                          \
  X(cuEventRecord, "", Handle, Handle)                                                      \
  X(cuEventElapsedTime, "", float*, Handle, Handle)                                         \
  X(cuEventQuery, "", Handle)                                                               \
  X(cuEventSynchronize, "", Handle)                                                         \
  X(cuModuleLoadDataEx, "", Handle*, const void*, unsigned, int*, void**)                   \
  X(cuModuleUnload, "", Handle)                                                             \
  X(cuModuleGetFunction, "", Handle*, Handle, const char*)                                  \
  X(cuFuncGetAttribute, "", int*, int, Handle)                                              \
  X(cuFuncSetAttribute, "", Handle, int, int)                                               \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, "", int*, Handle, int, size_t)             \
  X(cuLaunchHostFunc, "", Handle, void (*)(void*), void*)                                   \
  X(cuLaunchKernel, "", Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, Handle, void**, void**)

struct Driver {
#define HETC_DECLARE(name, suffix, ...) Result (*name)(__VA_ARGS__);
  HETC_CUDA_ENTRY_POINTS(HETC_DECLARE)
#undef HETC_DECLARE
};

// Filled in by Open.
inline constinit Driver driver = {};

// Loads and initializes the driver. Returns why that failed, or nothing.
std::string Open();

// Such as "CUDA_ERROR_INVALID_VALUE (invalid argument)".
std::string Explain(Result result);

// Fails, at the kernel, if `result` is the fault of one that has run.
void CheckForFault(Result result, const HetcSite* site);

// Fails unless `action` worked. A driver that has shut down because the process is ending is no
// error.
void Check(Result result, const HetcSite* site, const char* action);

}  // namespace hetc::runtime::cuda

#endif  // HETC_RUNTIME_NVIDIA_CUDA_DRIVER_H_
