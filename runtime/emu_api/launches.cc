// The calls that launch kernels and ask about them.

#include <cstdio>
#include <span>

#include "runtime/emu/grid_abi.h"
#include "runtime/emu_api/calls.h"
#include "runtime/emu_api/gpu_limits.h"
#include "runtime/emu_api/modules.h"
#include "runtime/emu_api/vendor_types.h"

namespace hetc::runtime::emu_api {
namespace {

// Of `<<<...>>>`, while the arguments, which may launch kernels too, are evaluated. It has no
// destructor, since static destructors launch kernels after the thread's have run.
struct Pending {
  Configuration configuration;
  Pending* outer;
};
thread_local Pending* pending;

bool Fits(Dim3 size, std::span<const int32_t, 3> most) {
  // Zero wraps around.
  return size.x - 1 < static_cast<uint32_t>(most[0]) &&
         size.y - 1 < static_cast<uint32_t>(most[1]) && size.z - 1 < static_cast<uint32_t>(most[2]);
}

uint64_t Volume(Dim3 size) { return uint64_t{size.x} * size.y * size.z; }

bool HasRoom(const Function& function, uint64_t threads, size_t shared_bytes) {
  return threads <= function.kernel->max_threads &&
         shared_bytes <= static_cast<size_t>(function.max_dynamic_shared_bytes);
}

Error Explain(const HetcEmuKernel& kernel, Error error, const char* what) {
  std::fprintf(stderr, "hetc: warning: kernel %s on emu %s\n", kernel.symbol, what);
  return error;
}

Error ErrorFor(HetcEmuFault fault, const HetcEmuKernel& kernel) {
  switch (fault) {
    case kHetcEmuAssertion:
      return kAssert;
    case kHetcEmuBadAddress:
      return Explain(kernel, kIllegalAddress, "used a bad address or overflowed its stack");
    case kHetcEmuDeadlock:
      return Explain(kernel, kLaunchFailure, "waits for lanes of a mask that wait elsewhere");
    default:
      return kLaunchFailure;
  }
}

Error Launch(const void* host, const Configuration& shape, void** arguments,
             std::span<const int32_t, 3> max_block, bool cooperative) {
  return Then(Synchronize(shape.stream), [&] {
    const Function* function = FindFunction(host);
    if (function == nullptr) return kInvalidFunction;
    const auto [grid, block, shared_bytes, stream] = shape;
    if (!Fits(grid, kMaxGrid) || !Fits(block, max_block) || Volume(block) > kMaxThreads) {
      return kInvalidConfiguration;
    }
    if (!HasRoom(*function, Volume(block), shared_bytes)) return kInvalidValue;
    if (cooperative && Volume(grid) > kHetcEmuResidentBlocks) return kCooperativeTooLarge;
    const HetcEmuGrid run = {function->kernel,
                             static_cast<void*>(arguments),
                             {grid.x, grid.y, grid.z},
                             {block.x, block.y, block.z},
                             static_cast<uint32_t>(shared_bytes),
                             cooperative};
    if (const HetcEmuFault fault = hetc_emu_launch(&run)) SetFault(ErrorFor(fault, *run.kernel));
    return kSuccess;
  });
}

template <typename Use>
Error WithFunction(const void* host, Use use) {
  Function* function = FindFunction(host);
  return Report(function != nullptr ? use(*function) : kInvalidFunction);
}

template <typename Attributes>
Error Describe(Attributes* attributes, const void* host) {
  return WithFunction(host, [&](const Function& function) {
    Attributes all = {};
    all.shared_bytes = function.kernel->shared_bytes;
    all.max_threads = static_cast<int32_t>(function.kernel->max_threads);
    all.max_dynamic_shared_bytes = static_cast<int32_t>(function.max_dynamic_shared_bytes);
    all.registers = 32;
    all.ptx_version = all.binary_version = kMajor * 10;
    all.carveout = -1;
    return Answer(attributes, all);
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)

HETC_API uint32_t __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared_bytes,
                                              Stream* stream) {
  pending = new Pending{{grid, block, shared_bytes, stream}, pending};
  return 0;
}

HETC_API Error __cudaPopCallConfiguration(Dim3* grid, Dim3* block, size_t* shared_bytes,
                                          Stream** stream) {
  const Pending* top = pending;
  // Without one, the launch that follows fails on its sizes.
  const Configuration shape = top != nullptr ? top->configuration : Configuration{};
  *grid = shape.grid;
  *block = shape.block;
  *shared_bytes = shape.shared_bytes;
  *stream = shape.stream;
  if (top == nullptr) return Report(kMissingConfiguration);
  pending = top->outer;
  delete top;
  return kSuccess;
}

HETC_ALIAS(__cudaPushCallConfiguration, __hipPushCallConfiguration);
HETC_ALIAS(__cudaPopCallConfiguration, __hipPopCallConfiguration);

// NOLINTEND(bugprone-reserved-identifier)

HETC_API Error cudaLaunchKernel(const void* host, Dim3 grid, Dim3 block, void** arguments,
                                size_t shared_bytes, Stream* stream) {
  return Launch(host, {grid, block, shared_bytes, stream}, arguments, kMaxBlock, false);
}
HETC_API Error hipLaunchKernel(const void* host, Dim3 grid, Dim3 block, void** arguments,
                               size_t shared_bytes, Stream* stream) {
  return Launch(host, {grid, block, shared_bytes, stream}, arguments, kHipMaxBlock, false);
}
HETC_API Error cudaLaunchCooperativeKernel(const void* host, Dim3 grid, Dim3 block,
                                           void** arguments, size_t shared_bytes, Stream* stream) {
  return Launch(host, {grid, block, shared_bytes, stream}, arguments, kMaxBlock, true);
}
HETC_API Error hipLaunchCooperativeKernel(const void* host, Dim3 grid, Dim3 block, void** arguments,
                                          uint32_t shared_bytes, Stream* stream) {
  return Launch(host, {grid, block, shared_bytes, stream}, arguments, kHipMaxBlock, true);
}

// The other attributes are about caches and the order of work.
HETC_API Error cudaLaunchKernelExC(const ExtendedConfiguration* shape, const void* host,
                                   void** arguments) {
  constexpr int32_t kCooperative = 2;
  constexpr int32_t kClusterSize = 4;
  constexpr int32_t kProgrammaticEvent = 7;
  constexpr int32_t kCompletionEvent = 12;
  if (shape == nullptr) return Report(kInvalidValue);
  bool cooperative = false;
  for (const auto& [id, value] : std::span(shape->attributes, shape->attribute_count)) {
    if (id == kCooperative) cooperative = value[0] != 0;
    if (id == kClusterSize || id == kProgrammaticEvent || id == kCompletionEvent)
      return Report(kNotSupported);
  }
  return Launch(host, *shape, arguments, kMaxBlock, cooperative);
}

HETC_API Error cudaFuncGetAttributes(CudaFunctionAttributes* attributes, const void* host) {
  return Describe(attributes, host);
}
HETC_API Error hipFuncGetAttributes(HipFunctionAttributes* attributes, const void* host) {
  return Describe(attributes, host);
}

HETC_API Error cudaFuncSetAttribute(const void* host, int32_t attribute, int32_t value) {
  constexpr int32_t kMaxDynamicSharedBytes = 8;
  constexpr int32_t kCarveout = 9;
  return WithFunction(host, [&](Function& function) {
    if (attribute != kMaxDynamicSharedBytes) {
      return attribute == kCarveout ? kSuccess : kInvalidValue;
    }
    if (value < 0 || value + function.kernel->shared_bytes > kMostSharedBytes) return kInvalidValue;
    function.max_dynamic_shared_bytes = value;
    return kSuccess;
  });
}

// A preference, which no GPU has to follow either.
HETC_API Error cudaFuncSetCacheConfig(const void* host, int32_t preference) {
  return WithFunction(host, [](const Function&) { return kSuccess; });
}

HETC_API Error cudaOccupancyMaxActiveBlocksPerMultiprocessor(int32_t* blocks, const void* host,
                                                             int32_t threads, size_t shared_bytes) {
  return WithFunction(host, [&](const Function& function) {
    if (threads <= 0) return kInvalidValue;
    return Answer(blocks, HasRoom(function, threads, shared_bytes) ? kMultiprocessorBlocks : 0);
  });
}
HETC_ALIAS(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
           cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);
HETC_ALIAS(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
           hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);

HETC_API Error hipOccupancyMaxPotentialBlockSize(int32_t* blocks, int32_t* threads,
                                                 const void* host, size_t shared_bytes,
                                                 int32_t most_threads) {
  return WithFunction(host, [&](const Function& function) {
    if (threads == nullptr) return kInvalidValue;
    *threads = static_cast<int32_t>(function.kernel->max_threads);
    if (most_threads > 0 && most_threads < *threads) *threads = most_threads;
    return Answer(blocks, kHetcEmuResidentBlocks);
  });
}

HETC_ALIAS(cudaLaunchKernel, cudaLaunchKernel_ptsz);
HETC_ALIAS(cudaLaunchKernelExC, cudaLaunchKernelExC_ptsz);
HETC_ALIAS(cudaLaunchCooperativeKernel, cudaLaunchCooperativeKernel_ptsz);
HETC_HIP_TOO(FuncSetAttribute);
HETC_HIP_TOO(FuncSetCacheConfig);
HETC_HIP_TOO(OccupancyMaxActiveBlocksPerMultiprocessor);

}  // namespace hetc::runtime::emu_api
