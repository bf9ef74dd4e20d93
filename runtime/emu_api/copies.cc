// The calls that copy and fill memory. All are cases of one copy and one fill in three dimensions.

#include <algorithm>
#include <cstring>

#include "runtime/emu/grid_abi.h"
#include "runtime/emu_api/allocations.h"
#include "runtime/emu_api/calls.h"
#include "runtime/emu_api/modules.h"
#include "runtime/emu_api/output.h"
#include "runtime/emu_api/vendor_types.h"

namespace hetc::runtime::emu_api {
namespace {

enum Direction : int32_t { kOnHost, kToDevice, kToHost, kOnDevice, kInferred };

// Rows of memory, in slices.
struct Rows {
  Rows(const void* start, size_t pitch, size_t rows_in_slice = 0)
      : start(static_cast<char*>(const_cast<void*>(start))),
        pitch(pitch),
        slice_pitch(pitch * rows_in_slice) {}
  explicit Rows(const PitchedPointer& memory, Size3 first = {})
      : Rows(memory.start, memory.pitch, memory.height) {
    start = At(first.y, first.z) + first.x;
  }

  char* At(size_t y, size_t z) const { return start + y * pitch + z * slice_pitch; }
  Memory KindOf(Size3 extent) const {
    using Wide = unsigned __int128;
    const Wide bytes = Wide{extent.z - 1} * slice_pitch + Wide{extent.y - 1} * pitch + extent.x;
    if (start == nullptr || bytes > INT64_MAX) return Memory::kOverrun;
    return Classify(start, bytes);
  }

  char* start;
  size_t pitch;
  size_t slice_pitch;
};

bool IsEmpty(Size3 extent) { return extent.x == 0 || extent.y == 0 || extent.z == 0; }

// With unified addresses, what is said to be the host's may be anything.
bool Suits(Memory kind, bool is_said_on_device) {
  return kind != Memory::kOverrun && (kind != Memory::kPageable || !is_said_on_device);
}

Error Copy(Rows to, Rows from, Size3 extent, int32_t direction) {
  if (direction < kOnHost || direction > kInferred) return kInvalidDirection;
  if (IsEmpty(extent)) return kSuccess;
  if (extent.x > to.pitch || extent.x > from.pitch) return kInvalidPitch;
  const Memory target = to.KindOf(extent);
  const Memory source = from.KindOf(extent);
  if (!Suits(target, direction == kToDevice || direction == kOnDevice) ||
      !Suits(source, direction == kToHost || direction == kOnDevice)) {
    return kInvalidValue;
  }
  if (const bool upload = IsDeviceOnly(target); upload != IsDeviceOnly(source)) {
    hetc_emu_report_copy("memcpy", upload, (upload ? from : to).start, (upload ? to : from).start,
                         extent.x * extent.y * extent.z);
  }
  for (size_t z = 0; z < extent.z; ++z) {
    for (size_t y = 0; y < extent.y; ++y) std::memmove(to.At(y, z), from.At(y, z), extent.x);
  }
  return kSuccess;
}

template <typename T>
Error Fill(Rows to, T value, Size3 extent, const Stream* stream) {
  return Then(Begin(stream), [&] {
    if (IsEmpty(extent)) return kSuccess;
    if (extent.x > to.pitch || !Suits(to.KindOf(extent), true)) return kInvalidValue;
    for (size_t z = 0; z < extent.z; ++z) {
      for (size_t y = 0; y < extent.y; ++y) {
        std::fill_n(reinterpret_cast<T*>(to.At(y, z)), extent.x / sizeof(T), value);
      }
    }
    return kSuccess;
  });
}

template <typename T>
Error FillItems(void* to, T value, size_t count, const Stream* stream) {
  if (count > INT64_MAX / sizeof(T)) return Report(kInvalidValue);
  return Fill({to, count * sizeof(T)}, value, {count * sizeof(T), 1, 1}, stream);
}

// The address of `bytes` of a device variable, for `copy`.
template <typename CopyAt>
Error CopySymbol(const void* symbol, size_t bytes, size_t offset, bool direction_suits,
                 CopyAt copy) {
  const HetcEmuVariable* variable = FindVariable(symbol);
  if (variable == nullptr) return Report(kInvalidSymbol);
  if (!direction_suits) return Report(kInvalidDirection);
  if (offset > variable->bytes || bytes > variable->bytes - offset) return Report(kInvalidValue);
  return copy(static_cast<char*>(variable->address) + offset);
}

// For the calls that wait for the device.
Error Waited(Error error) {
  FlushOutput();
  return error;
}

}  // namespace

HETC_API Error cudaMemcpy3DAsync(const Copy3d* copy, Stream* stream) {
  if (copy == nullptr || copy->to.array != nullptr || copy->from.array != nullptr) {
    return Report(kInvalidValue);
  }
  return Then(Begin(stream), [&] {
    return Copy(Rows(copy->to.memory, copy->to.position),
                Rows(copy->from.memory, copy->from.position), copy->extent, copy->direction);
  });
}
HETC_API Error cudaMemcpy3D(const Copy3d* copy) { return Waited(cudaMemcpy3DAsync(copy, nullptr)); }

HETC_API Error cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                 size_t width, size_t height, int32_t direction, Stream* stream) {
  return Then(Begin(stream), [&] {
    return Copy({to, to_pitch}, {from, from_pitch}, {width, height, 1}, direction);
  });
}
HETC_API Error cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t height, int32_t direction) {
  return Waited(
      cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, direction, nullptr));
}

HETC_API Error cudaMemcpyAsync(void* to, const void* from, size_t bytes, int32_t direction,
                               Stream* stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, direction, stream);
}
HETC_API Error hipMemcpyWithStream(void* to, const void* from, size_t bytes, int32_t direction,
                                   Stream* stream) {
  return Waited(cudaMemcpyAsync(to, from, bytes, direction, stream));
}
HETC_API Error cudaMemcpy(void* to, const void* from, size_t bytes, int32_t direction) {
  return hipMemcpyWithStream(to, from, bytes, direction, nullptr);
}

HETC_API Error cudaMemcpyPeerAsync(void* to, int32_t to_device, const void* from,
                                   int32_t from_device, size_t bytes, Stream* stream) {
  if (to_device != 0 || from_device != 0) return Report(kInvalidDevice);
  return cudaMemcpyAsync(to, from, bytes, kOnDevice, stream);
}
HETC_API Error cudaMemcpyPeer(void* to, int32_t to_device, const void* from, int32_t from_device,
                              size_t bytes) {
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, nullptr);
}

#define HETC_HIP_COPY(name, direction)                                                          \
  HETC_API Error hipMemcpy##name(void* to, const void* from, size_t bytes) {                    \
    return cudaMemcpy(to, from, bytes, direction);                                              \
  }                                                                                             \
  HETC_API Error hipMemcpy##name##Async(void* to, const void* from, size_t bytes, Stream* on) { \
    return cudaMemcpyAsync(to, from, bytes, direction, on);                                     \
  }
HETC_HIP_COPY(HtoD, kToDevice)
HETC_HIP_COPY(DtoH, kToHost)
HETC_HIP_COPY(DtoD, kOnDevice)

HETC_API Error cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                       size_t offset, int32_t direction, Stream* stream) {
  return CopySymbol(symbol, bytes, offset, direction != kOnHost && direction != kToHost,
                    [&](void* to) { return cudaMemcpyAsync(to, from, bytes, direction, stream); });
}
HETC_API Error cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                                  int32_t direction) {
  return Waited(cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, direction, nullptr));
}

HETC_API Error cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                         int32_t direction, Stream* stream) {
  return CopySymbol(
      symbol, bytes, offset, direction != kOnHost && direction != kToDevice,
      [&](void* from) { return cudaMemcpyAsync(to, from, bytes, direction, stream); });
}
HETC_API Error cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                    int32_t direction) {
  return Waited(cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, direction, nullptr));
}

HETC_API Error cudaMemset3DAsync(PitchedPointer to, int32_t value, Size3 extent, Stream* stream) {
  return Fill<uint8_t>(Rows(to), value, extent, stream);
}
HETC_API Error cudaMemset3D(PitchedPointer to, int32_t value, Size3 extent) {
  return cudaMemset3DAsync(to, value, extent, nullptr);
}
HETC_API Error cudaMemset2DAsync(void* to, size_t pitch, int32_t value, size_t width, size_t height,
                                 Stream* stream) {
  return Fill<uint8_t>({to, pitch}, value, {width, height, 1}, stream);
}
HETC_API Error cudaMemset2D(void* to, size_t pitch, int32_t value, size_t width, size_t height) {
  return cudaMemset2DAsync(to, pitch, value, width, height, nullptr);
}

#define HETC_FILL(name, Item)                                                         \
  HETC_API Error name##Async(void* to, int32_t value, size_t count, Stream* stream) { \
    return FillItems<Item>(to, value, count, stream);                                 \
  }                                                                                   \
  HETC_API Error name(void* to, int32_t value, size_t count) {                        \
    return FillItems<Item>(to, value, count, nullptr);                                \
  }
HETC_FILL(cudaMemset, uint8_t)
HETC_FILL(hipMemsetD8, uint8_t)
HETC_FILL(hipMemsetD16, uint16_t)
HETC_FILL(hipMemsetD32, uint32_t)

HETC_WITH_STREAM(Memcpy3DAsync, ptsz);
HETC_WITH_STREAM(Memcpy3D, ptds);
HETC_WITH_STREAM(Memcpy2DAsync, ptsz);
HETC_WITH_STREAM(Memcpy2D, ptds);
HETC_WITH_STREAM(MemcpyAsync, ptsz);
HETC_WITH_STREAM(Memcpy, ptds);
HETC_HIP_TOO(MemcpyPeerAsync);
HETC_HIP_TOO(MemcpyPeer);
HETC_WITH_STREAM(MemcpyToSymbolAsync, ptsz);
HETC_WITH_STREAM(MemcpyToSymbol, ptds);
HETC_WITH_STREAM(MemcpyFromSymbolAsync, ptsz);
HETC_WITH_STREAM(MemcpyFromSymbol, ptds);
HETC_WITH_STREAM(Memset3DAsync, ptsz);
HETC_WITH_STREAM(Memset3D, ptds);
HETC_WITH_STREAM(Memset2DAsync, ptsz);
HETC_WITH_STREAM(Memset2D, ptds);
HETC_WITH_STREAM(MemsetAsync, ptsz);
HETC_WITH_STREAM(Memset, ptds);

}  // namespace hetc::runtime::emu_api
