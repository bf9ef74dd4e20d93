// The entry points of the mock driver. See README.md.

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/checks/check_abi.h"
#include "runtime/emu/grid_abi.h"
#include "runtime/nvidia/cuda_driver.h"
#include "tests/mock_cuda/machine.h"

namespace hetc::mock_cuda {
namespace {

namespace cuda = runtime::cuda;
using Kind = Allocation::Kind;

constexpr int kMultiprocessors = 2;
constexpr int kThreadsPerMultiprocessor = 2048;
constexpr int kMostThreads = 1024;
constexpr size_t kSharedBytesUnasked = size_t{48} << 10;
constexpr size_t kSharedBytesOfMultiprocessor = size_t{228} << 10;
constexpr size_t kMostInlineBytes = size_t{64} << 10;

struct Module {
  Context* context;
  std::string_view code;
};

struct Function {
  Context* context;
  const HetcDeviceKernel* emulated;
  size_t most_shared_bytes = kSharedBytesUnasked;
};

Machine& machine = TheMachine();
const bool is_hollow = Setting("MOCK_CUDA_HOLLOW", 0) != 0;
thread_local Context* current = nullptr;
thread_local bool is_in_host_function = false;

// What all entry points share.
template <typename Body>
int Enter(std::string_view name, Body body) {
  if (is_in_host_function) Misuse("a host function calls the driver");
  const std::lock_guard lock(machine.mutex);
  name = name.substr(0, name.find('_'));
  ++machine.counts[std::string(name)];
  if (const int injected = machine.Inject(name)) return injected;
  const auto failure = machine.failures.find(name);
  if (failure != machine.failures.end() && failure->second != 0) return failure->second;
  const Result result = machine.fault == kSuccess ? body() : kSuccess;
  return machine.fault != kSuccess ? machine.fault : result;
}

// The body of an entry point, and of those that need a context, or a `stream` of that context.
#define HETC_ENTRY(...)                    \
  return Enter(__func__, [&]() -> Result { \
    __VA_ARGS__;                           \
    return kSuccess;                       \
  })
#define HETC_IN_CONTEXT(...) HETC_ENTRY(if (current == nullptr) return kInvalidContext; __VA_ARGS__)
#define HETC_ON_STREAM(...)                                                    \
  HETC_IN_CONTEXT(Stream& stream = handle ? *handle : current->default_stream; \
                  if (stream.context != current) return kInvalidHandle; __VA_ARGS__)

std::pair<const char*, const char*> Describe(int result) {
  switch (result) {
    case kInvalidValue:
      return {"CUDA_ERROR_INVALID_VALUE", "invalid argument"};
    case kOutOfMemory:
      return {"CUDA_ERROR_OUT_OF_MEMORY", "out of memory"};
    case kNoDevice:
      return {"CUDA_ERROR_NO_DEVICE", "no device is found"};
    case kUnsupportedPtxVersion:
      return {"CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "PTX is too new"};
    case kIllegalAddress:
      return {"CUDA_ERROR_ILLEGAL_ADDRESS", "illegal memory access"};
    case kLaunchOutOfResources:
      return {"CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "too many resources"};
    case kAssert:
      return {"CUDA_ERROR_ASSERT", "assertion failed"};
    case kLaunchFailed:
      return {"CUDA_ERROR_LAUNCH_FAILED", "launch failure"};
    default:
      return {};
  }
}

Result Attribute(int* value, int attribute, int chip) {
  const std::map<int, int> values = {
      {cuda::kDeviceMultiprocessors, kMultiprocessors},
      {cuda::kDeviceThreadsPerMultiprocessor, kThreadsPerMultiprocessor},
      {cuda::kDeviceMajor, chip / 10},
      {cuda::kDeviceMinor, chip % 10},
      {cuda::kDeviceConcurrentManagedAccess, 1}};
  if (!values.contains(attribute)) return kInvalidValue;
  *value = values.at(attribute);
  return kSuccess;
}

// What the program exports of its `emu`, on which kernels run.
template <typename Function>
Function* OfProgram(const char* name) {
  void* function = dlsym(RTLD_DEFAULT, name);
  if (function == nullptr) Misuse("the program does not export the functions of its emu");
  return reinterpret_cast<Function*>(function);
}

Result Allocate(void** memory, size_t bytes, Kind kind) {
  if (bytes == 0) return kInvalidValue;
  if (kind == Kind::kDevice && bytes > current->free_bytes) return kOutOfMemory;
  *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (*memory == MAP_FAILED) return kOutOfMemory;
  if (kind != Kind::kManaged) std::memset(*memory, 0x7b, std::min(bytes, size_t{4} << 20));
  if (kind == Kind::kDevice) current->free_bytes -= bytes;
  machine.allocations[static_cast<char*>(*memory)] = {kind, bytes, current};
  OfProgram<decltype(hetc_emu_expose)>("hetc_emu_expose")(*memory, bytes);
  return kSuccess;
}

Result Free(void* memory) {
  const auto found = machine.allocations.find(static_cast<char*>(memory));
  if (found == machine.allocations.end() || found->second.kind == Kind::kPinned)
    return kInvalidValue;
  machine.WaitForAll();
  if (found->second.kind == Kind::kDevice) found->second.context->free_bytes += found->second.bytes;
  OfProgram<decltype(hetc_emu_withdraw)>("hetc_emu_withdraw")(memory);
  munmap(memory, found->second.bytes);
  machine.allocations.erase(found);
  return kSuccess;
}

// One side of a copy.
struct Side {
  char* memory;
  size_t pitch;
  bool on_device;
};

Result Copy(Stream& stream, Side to, Side from, size_t bytes, size_t rows) {
  bool is_pageable = false;
  for (const Side& side : {to, from}) {
    const Allocation* allocation = machine.Find(side.memory, (rows - 1) * side.pitch + bytes);
    const bool must_be_known = side.on_device || machine.Find(side.memory, 1) != nullptr;
    if (side.pitch < bytes || (allocation == nullptr && must_be_known)) return kInvalidValue;
    if (allocation != nullptr && !side.on_device && allocation->kind == Kind::kDevice)
      return kInvalidValue;
    is_pageable |= allocation == nullptr;
  }
  const auto copy = [=](const char* source) {
    for (size_t i = 0; i < rows; ++i)
      std::memcpy(to.memory + i * to.pitch, source + i * from.pitch, bytes);
  };
  if (!is_pageable) {
    stream.work.emplace_back([=] { copy(from.memory); });
    return kSuccess;
  }
  machine.counts["pageable bytes"] += static_cast<int64_t>(bytes * rows);
  if (to.on_device) {
    const std::string source(from.memory, (rows - 1) * from.pitch + bytes);
    if (bytes * rows > kMostInlineBytes) machine.Wait(EndOf(stream));
    stream.work.emplace_back([=] { copy(source.data()); });
  } else {
    stream.work.emplace_back([=] { copy(from.memory); });
    machine.Wait(EndOf(stream));
  }
  return kSuccess;
}

Side SideOf(const cuda::Copy2D::Side& side) {
  const bool on_device = side.memory_type == cuda::kMemoryDevice;
  auto* memory = static_cast<char*>(const_cast<void*>(on_device ? side.device : side.host));
  return {memory + side.y * side.pitch + side.x, side.pitch, on_device};
}

Result LoadBinary(Module** module, const Elf64_Ehdr& elf) {
  const bool is_cuda_13 = elf.e_ident[EI_ABIVERSION] >= 8;
  const int arch = static_cast<int>(elf.e_flags >> (is_cuda_13 ? 8 : 0) & 0xff);
  if (is_cuda_13 && machine.version < 13000) return kInvalidImage;
  if (arch > current->chip || arch / 10 != current->chip / 10) return kNoBinaryForGpu;
  if (machine.logs) std::fprintf(stderr, "mock cuda: load binary sm_%d\n", arch);
  *module = new Module{current, {reinterpret_cast<const char*>(&elf), elf.e_shoff}};
  return kSuccess;
}

Result LoadPtx(Module** module, const char* ptx) {
  const char* version = std::strstr(ptx, ".version ");
  const char* target = std::strstr(ptx, ".target sm_");
  if (version == nullptr || target == nullptr) return kInvalidPtx;
  // PTX 7.0 came with CUDA 11.0, and both count up from there.
  const int driver_tenths = (machine.version / 1000 - 4) * 10 + machine.version % 1000 / 10;
  if (std::strtod(version + 9, nullptr) * 10 > driver_tenths + 0.5) return kUnsupportedPtxVersion;
  const int arch = static_cast<int>(std::strtol(target + 11, nullptr, 10));
  if (arch > current->chip) return kInvalidPtx;
  if (machine.logs) std::fprintf(stderr, "mock cuda: load ptx sm_%d\n", arch);
  *module = new Module{current, ptx};
  return kSuccess;
}

void Emulate(const HetcDeviceKernel& code, HetcEmuGrid grid,
             const std::vector<int64_t>& parameter) {
  static auto* const launch = OfProgram<decltype(hetc_emu_launch)>("hetc_emu_launch");
  const HetcEmuKernel kernel = {
      .symbol = code.symbol,
      .site = code.kernel->site,
      .run = code.emulated,
      .shared_extent = grid.dynamic_shared_bytes,
      .flags = ((code.flags & kHetcSynchronizes) != 0 ? kHetcEmuThreadsWait : 0U) |
               (machine.has_wide_warps ? kHetcEmuWideWarps : 0U)};
  grid.kernel = &kernel;
  grid.parameter = parameter.data();
  grid.dynamic_shared_bytes = 0;
  const HetcEmuFault fault = launch(&grid);
  if (fault == kHetcEmuNoFault) return;
  machine.fault = fault == kHetcEmuBadAddress  ? kIllegalAddress
                  : fault == kHetcEmuAssertion ? kAssert
                                               : kLaunchFailed;
}

Result Launch(Stream& stream, const Function& function, const HetcEmuGrid& grid,
              void** parameters) {
  const uint64_t threads = uint64_t{grid.threads[0]} * grid.threads[1] * grid.threads[2];
  if (function.context != current) return kInvalidHandle;
  if (threads == 0 || threads > kMostThreads || std::ranges::count(grid.blocks, 0) != 0 ||
      grid.blocks[0] > INT32_MAX || std::max(grid.blocks[1], grid.blocks[2]) > UINT16_MAX ||
      grid.dynamic_shared_bytes > function.most_shared_bytes) {
    return kInvalidValue;
  }
  if (machine.logs)
    std::fprintf(stderr, "mock cuda: launch %u blocks of %zu threads\n", grid.blocks[0], threads);
  const HetcDeviceKernel* code = function.emulated;
  if (code == nullptr) return kSuccess;
  const auto* words = static_cast<const int64_t*>(parameters[0]);
  const std::vector<int64_t> parameter(
      words, words + code->kernel->argument_bytes / 8 + 1 + code->global_count);
  stream.work.emplace_back([=] { Emulate(*code, grid, parameter); });
  if (machine.launches_block) machine.Wait(EndOf(stream));
  return kSuccess;
}

}  // namespace

extern "C" {

int cuInit(unsigned flags) { HETC_ENTRY(if (machine.contexts.empty()) return kNoDevice); }
int cuDriverGetVersion(int* version) { HETC_ENTRY(*version = machine.version); }
int cuGetErrorName(int result, const char** name) {
  return (*name = Describe(result).first) ? kSuccess : kInvalidValue;
}
int cuGetErrorString(int result, const char** text) {
  return (*text = Describe(result).second) ? kSuccess : kInvalidValue;
}

int cuDeviceGetCount(int* count) { HETC_ENTRY(*count = static_cast<int>(machine.contexts.size())); }
int cuDeviceGet(int* device, int ordinal) {
  HETC_ENTRY(if (std::cmp_greater_equal(ordinal, machine.contexts.size())) return kInvalidDevice;
             *device = ordinal);
}
int cuDeviceGetName(char* name, int bytes, int device) {
  HETC_ENTRY(std::snprintf(name, bytes, "Mock GPU %d", machine.contexts[device].chip));
}
int cuDeviceGetAttribute(int* value, int attribute, int device) {
  HETC_ENTRY(return Attribute(value, attribute, machine.contexts[device].chip));
}
int cuDeviceTotalMem_v2(size_t* bytes, int device) { HETC_ENTRY(*bytes = machine.memory_bytes); }
int cuDevicePrimaryCtxRetain(Context** context, int device) {
  HETC_ENTRY(*context = &machine.contexts[device]);
}

int cuCtxGetCurrent(Context** context) {
  *context = current;
  return kSuccess;
}
int cuCtxSetCurrent(Context* context) { HETC_ENTRY(current = context); }
int cuCtxGetLimit(size_t* value, int limit) { HETC_IN_CONTEXT(*value = current->limits[limit]); }
int cuCtxSetLimit(int limit, size_t value) { HETC_IN_CONTEXT(current->limits[limit] = value); }

int cuMemGetInfo_v2(size_t* free, size_t* total) {
  HETC_IN_CONTEXT(*free = current->free_bytes; *total = machine.memory_bytes);
}
int cuMemAlloc_v2(void** memory, size_t bytes) {
  HETC_IN_CONTEXT(return Allocate(memory, bytes, Kind::kDevice));
}
int cuMemAllocManaged(void** memory, size_t bytes, unsigned flags) {
  HETC_IN_CONTEXT(return Allocate(memory, bytes, Kind::kManaged));
}
int cuMemHostAlloc(void** memory, size_t bytes, unsigned flags) {
  HETC_IN_CONTEXT(return Allocate(memory, bytes, Kind::kPinned));
}
int cuMemFree_v2(void* memory) { HETC_IN_CONTEXT(return Free(memory)); }
int cuPointerGetAttributes(unsigned count, const int* attributes, unsigned** values,
                           const void* memory) {
  HETC_IN_CONTEXT(if (count != 1 || attributes[0] != cuda::kPointerMemoryType) return kInvalidValue;
                  const Allocation* found = machine.Find(memory, 1);
                  *values[0] = found == nullptr               ? 0
                               : found->kind == Kind::kPinned ? cuda::kMemoryHost
                                                              : cuda::kMemoryDevice);
}

int cuMemcpyAsync(char* to, char* from, size_t bytes, Stream* handle) {
  HETC_ON_STREAM(return Copy(stream, {to, bytes, true}, {from, bytes, true}, bytes, 1));
}
int cuMemcpyHtoDAsync_v2(char* to, char* from, size_t bytes, Stream* handle) {
  HETC_ON_STREAM(return Copy(stream, {to, bytes, true}, {from, bytes, false}, bytes, 1));
}
int cuMemcpyDtoHAsync_v2(char* to, char* from, size_t bytes, Stream* handle) {
  HETC_ON_STREAM(return Copy(stream, {to, bytes, false}, {from, bytes, true}, bytes, 1));
}
int cuMemcpy2DAsync_v2(const cuda::Copy2D* copy, Stream* handle) {
  HETC_ON_STREAM(
      return Copy(stream, SideOf(copy->to), SideOf(copy->from), copy->width, copy->height));
}
int cuMemsetD8Async(void* memory, unsigned char value, size_t bytes, Stream* handle) {
  HETC_ON_STREAM(if (machine.Find(memory, bytes) == nullptr) return kInvalidValue;
                 stream.work.emplace_back([=] { std::memset(memory, value, bytes); }));
}

int cuStreamCreate(Stream** stream, unsigned flags) {
  if (flags != cuda::kStreamNonBlocking)
    Misuse("the mock has no streams that wait for the default one");
  HETC_IN_CONTEXT(*stream = &machine.streams.emplace_back(current));
}
int cuStreamDestroy_v2(Stream* stream) { HETC_ENTRY(stream->context = nullptr); }
int cuStreamQuery(Stream* handle) { HETC_ON_STREAM(return machine.Poll(EndOf(stream))); }
int cuStreamSynchronize(Stream* handle) { HETC_ON_STREAM(machine.Wait(EndOf(stream))); }
int cuStreamWaitEvent(Stream* handle, const Event* event, unsigned flags) {
  HETC_ON_STREAM(stream.work.emplace_back([point = *event] {
    if (point.stream != nullptr) machine.Advance(*point.stream, point.position);
  }));
}

int cuEventCreate(Event** event, unsigned flags) { HETC_IN_CONTEXT(*event = new Event{current}); }
int cuEventDestroy_v2(Event* event) { HETC_ENTRY(delete event); }
int cuEventRecord(Event* event, Stream* handle) {
  HETC_ON_STREAM(if (event->context != current) return kInvalidHandle; *event = EndOf(stream));
}
int cuEventQuery(const Event* event) { HETC_ENTRY(return machine.Poll(*event)); }
// Each piece of work takes a millisecond.
int cuEventElapsedTime(float* milliseconds, const Event* start, const Event* end) {
  HETC_ENTRY(if (start->stream == nullptr || start->stream != end->stream) return kInvalidHandle;
             if (end->stream->done < std::max(start->position, end->position)) return kNotReady;
             *milliseconds =
                 static_cast<float>(end->position) - static_cast<float>(start->position));
}
int cuEventSynchronize(const Event* event) { HETC_ENTRY(machine.Wait(*event)); }

int cuModuleLoadDataEx(Module** module, const char* code, unsigned count, int* options,
                       void** values) {
  HETC_IN_CONTEXT(if (std::strncmp(code, ELFMAG, SELFMAG) != 0) return LoadPtx(module, code);
                  if (reinterpret_cast<uintptr_t>(code) % 8 != 0) Misuse("a binary is not aligned");
                  return LoadBinary(module, *reinterpret_cast<const Elf64_Ehdr*>(code)));
}
int cuModuleUnload(Module* module) { HETC_IN_CONTEXT(machine.WaitForAll(); delete module); }
int cuModuleGetFunction(Function** function, const Module* module, const char* symbol) {
  HETC_IN_CONTEXT(if (module->code.find(symbol) == std::string_view::npos) return kNotFound;
                  *function = new Function{module->context, FindEmulated(symbol)});
}
int cuFuncGetAttribute(int* value, int attribute, Function* function) {
  HETC_IN_CONTEXT(if (attribute != cuda::kFunctionMaxThreads) return kInvalidValue;
                  *value = kMostThreads);
}
int cuFuncSetAttribute(Function* function, int attribute, int value) {
  HETC_IN_CONTEXT(
      if (attribute != cuda::kFunctionMaxDynamicShared ||
          std::cmp_greater_equal(value, kSharedBytesOfMultiprocessor)) return kInvalidValue;
      function->most_shared_bytes = value);
}
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Function* function, int threads,
                                                size_t shared_bytes) {
  HETC_IN_CONTEXT(
      if (threads <= 0 || threads > kMostThreads) return kInvalidValue;
      *blocks = std::min({32, kThreadsPerMultiprocessor / threads,
                          static_cast<int>(kSharedBytesOfMultiprocessor / (shared_bytes + 1024))}));
}

int cuLaunchHostFunc(Stream* handle, void (*function)(void*), void* argument) {
  HETC_ON_STREAM(stream.work.emplace_back([=] {
    is_in_host_function = true;
    function(argument);
    is_in_host_function = false;
  }));
}
int cuLaunchKernel(const Function* function, unsigned blocks_x, unsigned blocks_y,
                   unsigned blocks_z, unsigned threads_x, unsigned threads_y, unsigned threads_z,
                   unsigned shared_bytes, Stream* handle, void** parameters, void** extra) {
  if (is_hollow) return kSuccess;
  const HetcEmuGrid grid = {.blocks = {blocks_x, blocks_y, blocks_z},
                            .threads = {threads_x, threads_y, threads_z},
                            .dynamic_shared_bytes = shared_bytes};
  HETC_ON_STREAM(return Launch(stream, *function, grid, parameters));
}

}  // extern "C"

}  // namespace hetc::mock_cuda
