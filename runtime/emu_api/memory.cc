// The calls that allocate, free and ask about memory.

#include "runtime/emu/grid_abi.h"
#include "runtime/emu_api/allocations.h"
#include "runtime/emu_api/calls.h"
#include "runtime/emu_api/gpu_limits.h"
#include "runtime/emu_api/vendor_types.h"

namespace hetc::runtime::emu_api {
namespace {

bool IsManaged(Memory kind) { return kind == Memory::kManaged || kind == Memory::kManagedVariable; }
bool IsPinned(Memory kind) { return kind == Memory::kPinned || kind == Memory::kRegistered; }

Error FreeDeviceMemory(void* memory) {
  if (memory == nullptr) return kSuccess;
  if (IsPinned(Classify(memory, 1))) return kInvalidValue;
  Forget(memory, {Memory::kDevice, Memory::kManaged});
  return hetc_emu_release(memory) ? kSuccess : kInvalidValue;
}

PointerAttributes AttributesOf(const void* memory, Memory kind, int32_t type) {
  return {type, 0, memory, IsDeviceOnly(kind) ? nullptr : memory};
}

}  // namespace

HETC_API Error cudaMallocAsync(void** memory, size_t bytes, Stream* stream) {
  return Then(Begin(stream), [&] { return Allocate(memory, bytes, Memory::kDevice); });
}
HETC_API Error cudaMalloc(void** memory, size_t bytes) {
  return cudaMallocAsync(memory, bytes, nullptr);
}
HETC_API Error cudaMallocManaged(void** memory, size_t bytes, uint32_t flags) {
  return Then(Begin(), [&] { return Allocate(memory, bytes, Memory::kManaged); });
}
HETC_API Error cudaMallocHost(void** memory, size_t bytes) {
  return Then(Begin(), [&] { return Allocate(memory, bytes, Memory::kPinned); });
}
HETC_API Error cudaHostAlloc(void** memory, size_t bytes, uint32_t flags) {
  return cudaMallocHost(memory, bytes);
}

HETC_API Error cudaMallocPitch(void** memory, size_t* pitch, size_t width, size_t height) {
  if (pitch == nullptr) return Report(kInvalidValue);
  *pitch = (width + kAlignment - 1) / kAlignment * kAlignment;
  size_t bytes;
  if (*pitch < width || __builtin_mul_overflow(*pitch, height, &bytes)) return Report(kOutOfMemory);
  return cudaMalloc(memory, bytes);
}

HETC_API Error cudaMalloc3D(PitchedPointer* memory, Size3 extent) {
  if (memory == nullptr) return Report(kInvalidValue);
  size_t rows;
  if (__builtin_mul_overflow(extent.y, extent.z, &rows)) return Report(kOutOfMemory);
  *memory = {.width = extent.x, .height = extent.y};
  return cudaMallocPitch(reinterpret_cast<void**>(&memory->start), &memory->pitch, extent.x, rows);
}

HETC_API Error cudaFree(void* memory) {
  return Then(Synchronize(), [&] { return FreeDeviceMemory(memory); });
}
HETC_API Error cudaFreeAsync(void* memory, Stream* stream) {
  return Then(Begin(stream), [&] { return FreeDeviceMemory(memory); });
}
HETC_API Error cudaFreeHost(void* memory) {
  return Then(Synchronize(), [&] {
    if (memory == nullptr) return kSuccess;
    return Forget(memory, {Memory::kPinned}) && hetc_emu_release(memory) ? kSuccess : kInvalidValue;
  });
}

HETC_API Error cudaHostRegister(void* memory, size_t bytes, uint32_t flags) {
  if (memory == nullptr || bytes == 0) return Report(kInvalidValue);
  return Report(Remember(memory, bytes, Memory::kRegistered) ? kSuccess : kAlreadyRegistered);
}
HETC_API Error cudaHostUnregister(void* memory) {
  return Report(Forget(memory, {Memory::kRegistered}) ? kSuccess : kNotRegistered);
}
HETC_API Error cudaHostGetDevicePointer(void** device, void* host, uint32_t flags) {
  return IsPinned(Classify(host, 1)) ? Answer(device, host) : Report(kInvalidValue);
}

HETC_API Error cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  size_t unwanted;
  hetc_emu_memory_size(free_bytes != nullptr ? free_bytes : &unwanted,
                       total_bytes != nullptr ? total_bytes : &unwanted);
  return kSuccess;
}

// Hints about where managed memory is to be. Their other arguments differ from version to version.
HETC_API Error cudaMemAdvise(const void* memory, size_t bytes) {
  const Memory kind = Classify(memory, bytes);
  const bool is_valid = IsManaged(kind) || (kind == Memory::kPageable && memory != nullptr);
  return Then(Begin(), [&] { return is_valid ? kSuccess : kInvalidValue; });
}
HETC_ALIAS(cudaMemAdvise, cudaMemPrefetchAsync);

HETC_API Error cudaStreamAttachMemAsync(Stream* stream, void* memory, size_t bytes,
                                        uint32_t flags) {
  return Then(Begin(stream), [&] { return cudaMemAdvise(memory, bytes); });
}

HETC_API Error cudaPointerGetAttributes(PointerAttributes* attributes, const void* memory) {
  const Memory kind = Classify(memory, 1);
  if (kind == Memory::kPageable || kind == Memory::kOverrun) {
    return Answer(attributes, PointerAttributes{.device = -2, .host_pointer = memory});
  }
  return Answer(attributes, AttributesOf(memory, kind,
                                         IsPinned(kind)    ? 1
                                         : IsManaged(kind) ? 3
                                                           : 2));
}

HETC_API Error hipPointerGetAttributes(HipPointerAttributes* attributes, const void* memory) {
  const Memory kind = Classify(memory, 1);
  if (kind == Memory::kPageable || kind == Memory::kOverrun) return Report(kInvalidValue);
  return Answer(attributes, HipPointerAttributes{AttributesOf(memory, kind, IsPinned(kind) ? 0 : 1),
                                                 IsManaged(kind)});
}

HETC_WITH_STREAM(MallocAsync, ptsz);
HETC_HIP_TOO(Malloc);
HETC_HIP_TOO(MallocManaged);
HETC_HIP_TOO(MallocHost);
HETC_HIP_TOO(HostAlloc);
HETC_ALIAS(cudaHostAlloc, hipHostMalloc);
HETC_HIP_TOO(MallocPitch);
HETC_HIP_TOO(Malloc3D);
HETC_HIP_TOO(Free);
HETC_WITH_STREAM(FreeAsync, ptsz);
HETC_HIP_TOO(FreeHost);
HETC_ALIAS(cudaFreeHost, hipHostFree);
HETC_HIP_TOO(HostRegister);
HETC_HIP_TOO(HostUnregister);
HETC_HIP_TOO(HostGetDevicePointer);
HETC_HIP_TOO(MemGetInfo);
HETC_HIP_TOO(MemAdvise);
HETC_ALIAS(cudaMemAdvise, cudaMemPrefetchAsync_ptsz);
HETC_ALIAS(cudaMemAdvise, hipMemPrefetchAsync);
HETC_WITH_STREAM(StreamAttachMemAsync, ptsz);

}  // namespace hetc::runtime::emu_api
