// The runtime's declarations of the driver's API against the toolkit's. Compiling is the test.

#include <cuda.h>

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "runtime/nvidia/cuda_driver.h"

// Every driver has its first version, which takes the same arguments.
#undef cuEventElapsedTime
decltype(cuEventElapsedTime_v2) cuEventElapsedTime;

namespace hetc::runtime::cuda {
namespace {

// The runtime has pointers for handles and device addresses, and integers for enumerations.
template <typename... Ours, typename... Theirs>
constexpr bool PassAlike(Result (*)(Ours...), CUresult (*)(Theirs...)) {
  return ((sizeof(Ours) == sizeof(Theirs) &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>) &&
          ...);
}

#define HETC_TEXT(symbol) #symbol
#define HETC_COMPARE(name, suffix, ...)                             \
  static_assert(std::string_view(HETC_TEXT(name)) == #name suffix); \
  static_assert(PassAlike(static_cast<Result (*)(__VA_ARGS__)>(nullptr), decltype(&::name){}));
HETC_CUDA_ENTRY_POINTS(HETC_COMPARE)

static_assert(kOutOfMemory == CUDA_ERROR_OUT_OF_MEMORY &&
              kDeinitialized == CUDA_ERROR_DEINITIALIZED);
static_assert(kNotReady == CUDA_ERROR_NOT_READY);
static_assert(kDeviceMultiprocessors == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
static_assert(kDeviceThreadsPerMultiprocessor ==
              CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
static_assert(kDeviceMajor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(kDeviceMinor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
static_assert(kDeviceConcurrentManagedAccess == CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
static_assert(kFunctionMaxThreads == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
static_assert(kFunctionMaxDynamicShared == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
static_assert(kLimitStack == CU_LIMIT_STACK_SIZE && kLimitHeap == CU_LIMIT_MALLOC_HEAP_SIZE);
static_assert(kJitErrorLog == CU_JIT_ERROR_LOG_BUFFER &&
              kJitErrorLogBytes == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
static_assert(kMemoryHost == CU_MEMORYTYPE_HOST && kMemoryDevice == CU_MEMORYTYPE_DEVICE);
static_assert(kPointerMemoryType == CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
static_assert(kHostPortable == CU_MEMHOSTALLOC_PORTABLE && kAttachGlobal == CU_MEM_ATTACH_GLOBAL);
static_assert(kStreamNonBlocking == CU_STREAM_NON_BLOCKING &&
              kEventDisableTiming == CU_EVENT_DISABLE_TIMING);
static_assert(sizeof(Copy2D) == sizeof(CUDA_MEMCPY2D));
static_assert(offsetof(Copy2D, to.device) == offsetof(CUDA_MEMCPY2D, dstDevice));
static_assert(offsetof(Copy2D, from.pitch) == offsetof(CUDA_MEMCPY2D, srcPitch));

}  // namespace
}  // namespace hetc::runtime::cuda
