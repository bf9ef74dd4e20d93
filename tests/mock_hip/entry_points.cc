// The entry points of the mock HIP runtime, in terms of the mock NVIDIA driver. See README.md.

#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/nvidia/cuda_driver.h"
#include "tests/mock_cuda/machine.h"
#include "tests/mock_hip/code_object.h"

namespace cuda = hetc::runtime::cuda;
namespace mock = hetc::mock_cuda;

// The two vendors number their errors alike.
namespace below {
using namespace cuda;  // NOLINT(google-build-using-namespace): the table names its types bare.
#define HETC_DECLARE(name, suffix, ...) hipError_t name(__VA_ARGS__) __asm__(#name suffix);
HETC_CUDA_ENTRY_POINTS(HETC_DECLARE)
}  // namespace below

struct ihipModule_t {
  hetc::mock_hip::CodeObject code;
  std::string as_ptx;  // It only names the kernels.
  cuda::Handle below = nullptr;
};

struct ihipModuleSymbol_t {
  hetc::mock_hip::Kernel kernel;
  cuda::Handle below = nullptr;
};

namespace {

using Words = std::vector<std::string>;

constexpr int kMultiprocessors = 2;
constexpr int kChip = 90;

Words Split(std::string_view text, char separator) {
  Words words;
  for (const auto word : std::views::split(text, separator)) {
    words.emplace_back(word.begin(), word.end());
  }
  return words;
}

struct Gpu {
  std::string target_id;
  size_t stack_bytes = 1024;

  int WavefrontSize() const { return target_id.starts_with("gfx9") ? 64 : 32; }
};

std::vector<Gpu>& Gpus() {
  static auto& gpus = *[] {
    const char* ids = std::getenv("MOCK_HIP_GPUS");
    auto* made = new std::vector<Gpu>;
    mock::Machine& machine = mock::TheMachine();
    machine.contexts.clear();
    for (const std::string& id : Split(ids != nullptr ? ids : "gfx90a:sramecc+:xnack-", ',')) {
      made->push_back({id});
      machine.contexts.emplace_back(kChip, machine.memory_bytes);
    }
    return made;
  }();
  return gpus;
}

const int version = static_cast<int>(mock::Setting("MOCK_HIP_VERSION", 70000000));
const bool logs = mock::Setting("MOCK_HIP_LOG", 0) != 0;
thread_local int current = 0;

bool Runs(const hetc::mock_hip::CodeObject& code, const Gpu& gpu) {
  const Words wanted = Split(code.target_id, ':');
  const Words has = Split(gpu.target_id, ':');
  const std::string family = wanted[0].substr(0, wanted[0].find('-'));
  const bool is_generic = family != wanted[0];
  return (is_generic ? has[0].starts_with(family) : has[0] == wanted[0]) &&
         std::ranges::all_of(wanted | std::views::drop(1), [&](const std::string& feature) {
           return std::ranges::count(has, feature) != 0;
         });
}

bool IsPageable(const void* memory) {
  const std::lock_guard lock(mock::TheMachine().mutex);
  return mock::TheMachine().Find(memory, 1) == nullptr;
}

}  // namespace

extern "C" {

hipError_t hipInit(unsigned flags) {
  return Gpus().empty() ? hipErrorNoDevice : hipSetDevice(current);
}

hipError_t hipRuntimeGetVersion(int* runtime_version) {
  *runtime_version = version;
  return hipSuccess;
}

const char* hipGetErrorName(hipError_t error) {
#define HETC_NAME(name) \
  {                     \
    name, #name         \
  }
  static const auto& names = *new std::map<hipError_t, const char*>{
      HETC_NAME(hipErrorInvalidValue),   HETC_NAME(hipErrorOutOfMemory),
      HETC_NAME(hipErrorNoDevice),       HETC_NAME(hipErrorInvalidImage),
      HETC_NAME(hipErrorIllegalAddress), HETC_NAME(hipErrorLaunchOutOfResources),
      HETC_NAME(hipErrorLaunchFailure),  HETC_NAME(hipErrorNoBinaryForGpu)};
  return names.contains(error) ? names.at(error) : "hipErrorUnknown";
}
const char* hipGetErrorString(hipError_t error) { return hipGetErrorName(error); }

hipError_t hipGetDeviceCount(int* count) { return below::cuDeviceGetCount(count); }

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  const Gpu& gpu = Gpus().at(device);
  *properties = {.name = "Mock Radeon",
                 .totalGlobalMem = mock::TheMachine().memory_bytes,
                 .warpSize = gpu.WavefrontSize(),
                 .multiProcessorCount = kMultiprocessors,
                 .maxThreadsPerMultiProcessor = 2048,
                 .managedMemory = 1};
  gpu.target_id.copy(properties->gcnArchName, sizeof properties->gcnArchName - 1);
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  if (std::cmp_greater_equal(device, Gpus().size())) return hipErrorInvalidDevice;
  current = device;
  return below::cuCtxSetCurrent(&mock::TheMachine().contexts[device]);
}

hipError_t hipDeviceGetLimit(size_t* value, hipLimit_t limit) {
  *value = Gpus()[current].stack_bytes;
  return limit == 0 ? hipSuccess : hipErrorUnsupportedLimit;
}

hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
  if (limit != 0 || value >= size_t{128} << 10) return hipErrorInvalidValue;
  Gpus()[current].stack_bytes = value;
  return hipSuccess;
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) { return below::cuMemGetInfo(free, total); }
hipError_t hipMalloc(void** memory, size_t bytes) { return below::cuMemAlloc(memory, bytes); }
hipError_t hipFree(void* memory) { return below::cuMemFree(memory); }
hipError_t hipMallocManaged(void** memory, size_t bytes, unsigned flags) {
  return below::cuMemAllocManaged(memory, bytes, flags);
}
hipError_t hipHostMalloc(void** memory, size_t bytes, unsigned flags) {
  return below::cuMemHostAlloc(memory, bytes, flags);
}

hipError_t hipMemAdvise(const void* memory, size_t bytes, hipMemoryAdvise advice, int device) {
  if (logs && advice == hipMemAdviseSetCoarseGrain)
    std::fputs("mock hip: coarse-grained\n", stderr);
  return IsPageable(memory) ? hipErrorInvalidValue : hipSuccess;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* memory) {
  *attributes = {.devicePointer = IsPageable(memory) ? nullptr : const_cast<void*>(memory)};
  return IsPageable(memory) && version < 60000000 ? hipErrorInvalidValue : hipSuccess;
}

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t bytes, size_t rows, hipMemcpyKind kind, hipStream_t stream) {
  const auto side = [](const void* memory, size_t pitch, bool on_host) {
    return cuda::Copy2D::Side{.memory_type = on_host ? cuda::kMemoryHost : cuda::kMemoryDevice,
                              .host = memory,
                              .device = memory,
                              .pitch = pitch};
  };
  const cuda::Copy2D copy = {side(from, from_pitch, kind == hipMemcpyHostToDevice),
                             side(to, to_pitch, kind == hipMemcpyDeviceToHost), bytes, rows};
  const hipError_t error = below::cuMemcpy2DAsync(&copy, stream);
  return error == hipSuccess && IsPageable(from) ? hipStreamSynchronize(stream) : error;
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
  return hipMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

hipError_t hipMemsetAsync(void* memory, int value, size_t bytes, hipStream_t stream) {
  return below::cuMemsetD8Async(memory, value, bytes, stream);
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return below::cuStreamCreate(reinterpret_cast<cuda::Handle*>(stream), flags);
}
hipError_t hipStreamDestroy(hipStream_t stream) { return below::cuStreamDestroy(stream); }
hipError_t hipStreamQuery(hipStream_t stream) { return below::cuStreamQuery(stream); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return below::cuStreamSynchronize(stream); }
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return below::cuStreamWaitEvent(stream, event, flags);
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* argument,
                                unsigned flags) {
  using Work = std::function<void()>;
  return below::cuLaunchHostFunc(
      stream, [](void* work) { (*static_cast<Work*>(work))(); },
      new Work([=] { callback(stream, hipSuccess, argument); }));
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return below::cuEventCreate(reinterpret_cast<cuda::Handle*>(event), flags);
}
hipError_t hipEventDestroy(hipEvent_t event) { return below::cuEventDestroy(event); }
hipError_t hipEventQuery(hipEvent_t event) { return below::cuEventQuery(event); }
hipError_t hipEventSynchronize(hipEvent_t event) { return below::cuEventSynchronize(event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return below::cuEventRecord(event, stream);
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  const hetc::mock_hip::CodeObject code(image);
  // Each major release takes one more version.
  if (code.version > version / 10000000 - 1) return hipErrorInvalidImage;
  if (!Runs(code, Gpus()[current])) return hipErrorNoBinaryForGpu;
  if (logs) {
    std::fprintf(stderr, "mock hip: load %s version %d\n", code.target_id.c_str(), code.version);
  }
  *module = new ihipModule_t{code, ".version 7.0 .target sm_70"};
  for (const auto& [name, kernel] : code.kernels) (*module)->as_ptx += " " + name;
  return below::cuModuleLoadDataEx(&(*module)->below, (*module)->as_ptx.c_str(), 0, nullptr,
                                   nullptr);
}

hipError_t hipModuleUnload(hipModule_t module) { return below::cuModuleUnload(module->below); }

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  if (!module->code.kernels.contains(name)) return hipErrorNotFound;
  *function = new ihipModuleSymbol_t{module->code.kernels.at(name)};
  const int width = Gpus()[current].WavefrontSize();
  if (std::cmp_not_equal((*function)->kernel.wavefront_size, width)) {
    mock::Misuse("a kernel's wavefronts are not the GPU's");
  }
  if (mock::FindEmulated(name) != nullptr && mock::TheMachine().has_wide_warps != (width == 64)) {
    mock::Misuse("the program's code for emu has another width than the GPU");
  }
  return below::cuModuleGetFunction(&(*function)->below, module->below, name);
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute,
                               hipFunction_t function) {
  *value = static_cast<int>(function->kernel.max_threads);
  return attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function,
                                                              int threads, size_t shared_bytes) {
  return below::cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function->below, threads,
                                                            shared_bytes);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks_x, unsigned blocks_y,
                                 unsigned blocks_z, unsigned threads_x, unsigned threads_y,
                                 unsigned threads_z, unsigned shared_bytes, hipStream_t stream,
                                 void** parameters, void** extra) {
  // NOLINTBEGIN(performance-no-int-to-ptr)
  if (parameters != nullptr || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
      extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE || extra[4] != HIP_LAUNCH_PARAM_END) {
    return hipErrorInvalidValue;
  }
  // NOLINTEND(performance-no-int-to-ptr)
  function->kernel.Check({{blocks_x, blocks_y, blocks_z},
                          {threads_x, threads_y, threads_z},
                          shared_bytes,
                          *static_cast<size_t*>(extra[3]),
                          Gpus()[current].stack_bytes});
  if (logs) {
    std::fprintf(stderr, "mock hip: launch %u blocks of %u,%u threads\n", blocks_x, threads_x,
                 threads_y);
  }
  const hipError_t error = below::cuFuncSetAttribute(
      function->below, cuda::kFunctionMaxDynamicShared, static_cast<int>(shared_bytes));
  if (error != hipSuccess) return error;
  return below::cuLaunchKernel(function->below, blocks_x, blocks_y, blocks_z, threads_x, threads_y,
                               threads_z, shared_bytes, stream, &extra[1], nullptr);
}

}  // extern "C"
