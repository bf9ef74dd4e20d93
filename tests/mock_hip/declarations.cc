// Compares what the runtime declares of HIP with HIP's own headers.

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <type_traits>

#include "runtime/radeon/hip_runtime.h"

namespace hetc::runtime::hip {
namespace {

// The runtime's spelling of one of HIP's types.
template <typename T>
struct Ours {
  using Type = std::conditional_t<std::is_enum_v<T>, int, T>;
};
template <typename T>
struct Ours<T*> {
  using Type = typename Ours<T>::Type*;
};
template <typename Result, typename... Parameters>
struct Ours<Result(Parameters...)> {
  using Type = typename Ours<Result>::Type(typename Ours<Parameters>::Type...);
};

#define HETC_SPELL(Theirs, ...) \
  template <>                   \
  struct Ours<Theirs> {         \
    using Type = __VA_ARGS__;   \
  };
HETC_SPELL(hipStream_t, Handle)
HETC_SPELL(hipEvent_t, Handle)
HETC_SPELL(hipModule_t, Handle)
HETC_SPELL(hipFunction_t, Handle)
HETC_SPELL(hipDeviceProp_t, Properties)
HETC_SPELL(hipPointerAttribute_t, PointerAttributes)

#define HETC_COMPARE(result, name, ...) \
  static_assert(std::is_same_v<Ours<decltype(&::name)>::Type, decltype(Library::name)>);
HETC_HIP_ENTRY_POINTS(HETC_COMPARE)

static_assert(kSuccess == hipSuccess && kInvalidValue == hipErrorInvalidValue &&
              kOutOfMemory == hipErrorOutOfMemory && kDeinitialized == hipErrorDeinitialized &&
              kNoDevice == hipErrorNoDevice && kNotReady == hipErrorNotReady &&
              kIllegalAddress == hipErrorIllegalAddress &&
              kLaunchTimeOut == hipErrorLaunchTimeOut && kAssert == hipErrorAssert &&
              kLaunchFailure == hipErrorLaunchFailure);
static_assert(kFunctionMaxThreads == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
static_assert(kCopyToDevice == hipMemcpyHostToDevice && kCopyToHost == hipMemcpyDeviceToHost &&
              kCopyOnDevice == hipMemcpyDeviceToDevice);
static_assert(kAdviseCoarseGrain == hipMemAdviseSetCoarseGrain);
static_assert(kAttachGlobal == hipMemAttachGlobal && kHostPortable == hipHostMallocPortable &&
              kStreamNonBlocking == hipStreamNonBlocking &&
              kEventDisableTiming == hipEventDisableTiming);

#define HETC_SAME_MEMBER(Own, own, Theirs, theirs)                \
  static_assert(offsetof(Own, own) == offsetof(Theirs, theirs) && \
                sizeof(Own::own) == sizeof(Theirs::theirs));
#define HETC_PROPERTY(own, theirs) HETC_SAME_MEMBER(Properties, own, hipDeviceProp_t, theirs)
static_assert(sizeof(Properties) == sizeof(hipDeviceProp_t));
HETC_PROPERTY(name, name)
HETC_PROPERTY(memory_bytes, totalGlobalMem)
HETC_PROPERTY(warp_size, warpSize)
HETC_PROPERTY(multiprocessors, multiProcessorCount)
HETC_PROPERTY(threads_per_multiprocessor, maxThreadsPerMultiProcessor)
HETC_PROPERTY(target_id, gcnArchName)
HETC_PROPERTY(has_managed_memory, managedMemory)

static_assert(sizeof(PointerAttributes) == sizeof(hipPointerAttribute_t));
HETC_SAME_MEMBER(PointerAttributes, on_device, hipPointerAttribute_t, devicePointer)
HETC_SAME_MEMBER(PointerAttributes, is_managed, hipPointerAttribute_t, isManaged)

}  // namespace
}  // namespace hetc::runtime::hip
