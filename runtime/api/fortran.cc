// The entry points that openacc_lib.h binds to. `_f` is a routine's plain form; of an asynchronous
// data routine, `_a` takes an array and `_b` also a count of bytes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "runtime/abi.h"
#include "runtime/api/data_routines.h"
#include "runtime/context.h"
#include "runtime/data/section.h"
#include "runtime/error.h"
#include "runtime/include/openacc.h"

namespace hetc::runtime {

// Flang's CFI_cdesc_t.
struct Descriptor {
  void* base;
  size_t element_bytes;
  int version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute;
  uint8_t extra;
  struct {
    int64_t lower_bound;
    int64_t extent;
    int64_t stride;
  } dimensions[15];  // Only `rank` of them exist.
};

namespace {

// A scalar integer of any kind.
size_t Count(const HetcSite& site, const Descriptor* bytes) {
  int64_t value = -1;
  if (bytes->rank == 0) {
    const size_t size = std::min(bytes->element_bytes, sizeof value);
    std::memcpy(&value, bytes->base, size);
    const auto unused_bits = static_cast<int>(8 * (sizeof value - size));
    value = value << unused_bits >> unused_bits;
  }
  if (value < 0) {
    Fail(&site, acc_error_invalid_argument, "the count of bytes is negative, or is an array");
  }
  return value;
}

std::vector<HetcDimension> Dimensions(const HetcSite& site, const Descriptor* data) {
  std::vector<HetcDimension> dimensions = {{0, static_cast<int64_t>(data->element_bytes), 1, 0}};
  for (int i = 0; i < data->rank; ++i) {
    if (data->dimensions[i].extent < 0) {
      Fail(&site, acc_error_invalid_argument, "an assumed-size array needs a count of bytes");
    }
    dimensions.push_back({0, data->dimensions[i].extent, data->dimensions[i].stride, 0});
  }
  return dimensions;
}

void OnData(const DataRoutine& routine, const Descriptor* data, const Descriptor* bytes,
            int async) {
  if (bytes != nullptr) {
    routine.OnBytes(data->base, Count(routine.site, bytes), async);
  } else {
    routine.OnSection(data->base, Dimensions(routine.site, data), async);
  }
}

bool SameTarget(const Descriptor& a, const Descriptor& b) {
  if (a.base != b.base || a.element_bytes != b.element_bytes || a.version != b.version ||
      a.rank != b.rank) {
    return false;
  }
  return std::equal(a.dimensions, a.dimensions + a.rank, b.dimensions,
                    [](const auto& x, const auto& y) { return x.extent == y.extent; });
}

// Flang passes a procedure that takes any type only a copy of a pointer's descriptor, so the
// original is looked for among the structures that are present.
void OnPointer(const DataRoutine& routine, const Descriptor* copy, int async) {
  if (copy->base == nullptr) return;
  const size_t bytes = offsetof(Descriptor, dimensions) + copy->rank * sizeof copy->dimensions[0];
  DataEnvironment& data = hetc_queue(&routine.site, 1, async)->context->data();
  for (void* holder : data.FindHolders(copy->base, bytes)) {
    if (SameTarget(*static_cast<Descriptor*>(holder), *copy))
      routine.OnHolder(holder, bytes, async);
  }
}

}  // namespace

extern "C" {
#pragma GCC visibility push(default)

int hetc_get_num_devices_f(acc_device_t type) { return acc_get_num_devices(type); }
void hetc_set_device_type_f(acc_device_t type) { acc_set_device_type(type); }
int hetc_get_device_type_f() { return acc_get_device_type(); }
void hetc_set_device_num_f(int number, acc_device_t type) { acc_set_device_num(number, type); }
int hetc_get_device_num_f(acc_device_t type) { return acc_get_device_num(type); }
size_t hetc_get_property_f(int number, acc_device_t type, acc_device_property_t property) {
  return acc_get_property(number, type, property);
}
void hetc_get_property_string_f(int number, acc_device_t type, acc_device_property_t property,
                                const Descriptor* string) {
  const char* text = acc_get_property_string(number, type, property);
  std::memset(string->base, ' ', string->element_bytes);
  if (text != nullptr)
    std::string_view(text).copy(static_cast<char*>(string->base), string->element_bytes);
}
void hetc_init_f(acc_device_t type) { acc_init(type); }
void hetc_init_device_f(int number, acc_device_t type) { acc_init_device(number, type); }
void hetc_shutdown_f(acc_device_t type) { acc_shutdown(type); }
void hetc_shutdown_device_f(int number, acc_device_t type) { acc_shutdown_device(number, type); }
int hetc_on_device_f(int type) { return acc_on_device(type); }

int hetc_async_test_f(int wait) { return acc_async_test(wait); }
int hetc_async_test_device_f(int wait, int number) { return acc_async_test_device(wait, number); }
int hetc_async_test_all_f() { return acc_async_test_all(); }
int hetc_async_test_all_device_f(int number) { return acc_async_test_all_device(number); }
void hetc_wait_f(int wait) { acc_wait(wait); }
void hetc_wait_device_f(int wait, int number) { acc_wait_device(wait, number); }
void hetc_wait_async_f(int wait, int async) { acc_wait_async(wait, async); }
void hetc_wait_device_async_f(int wait, int async, int number) {
  acc_wait_device_async(wait, async, number);
}
void hetc_wait_all_f() { acc_wait_all(); }
void hetc_wait_all_device_f(int number) { acc_wait_all_device(number); }
void hetc_wait_all_async_f(int async) { acc_wait_all_async(async); }
void hetc_wait_all_device_async_f(int async, int number) {
  acc_wait_all_device_async(async, number);
}
// Fortran counts from one.
int hetc_wait_any_device_f(int count, int* waits, int number) {
  const int index = acc_wait_any_device(count, waits, number);
  return index < 0 ? index : index + 1;
}
int hetc_wait_any_f(int count, int* waits) {
  return hetc_wait_any_device_f(count, waits, kHetcCurrent);
}
int hetc_get_default_async_f() { return acc_get_default_async(); }
void hetc_set_default_async_f(int async) { acc_set_default_async(async); }
void* hetc_get_cuda_stream_f(int async) { return acc_get_cuda_stream(async); }
void* hetc_get_hip_stream_f(int async) { return acc_get_hip_stream(async); }

void* hetc_malloc_f(const Descriptor* bytes) { return acc_malloc(Count({"acc_malloc"}, bytes)); }
void hetc_free_f(void* device) { acc_free(device); }
void hetc_map_data_f(const Descriptor* data, void* device, const Descriptor* bytes) {
  acc_map_data(data->base, device, Count({"acc_map_data"}, bytes));
}
void hetc_unmap_data_f(const Descriptor* data) { acc_unmap_data(data->base); }
void* hetc_deviceptr_f(const Descriptor* data) { return acc_deviceptr(data->base); }
void* hetc_hostptr_f(void* device) { return acc_hostptr(device); }
int hetc_is_present_f(const Descriptor* data, const Descriptor* bytes) {
  const HetcSite site = {"acc_is_present"};
  if (bytes != nullptr) return acc_is_present(data->base, Count(site, bytes));
  const Section section(AddressOf(data->base), Dimensions(site, data));
  return acc_is_present(PointerTo(section.begin()), section.end() - section.begin());
}

void hetc_memcpy_to_device_async_f(void* to, const Descriptor* from, const Descriptor* bytes,
                                   int async) {
  acc_memcpy_to_device_async(to, from->base, Count({"acc_memcpy_to_device"}, bytes), async);
}
void hetc_memcpy_to_device_f(void* to, const Descriptor* from, const Descriptor* bytes) {
  hetc_memcpy_to_device_async_f(to, from, bytes, acc_async_sync);
}
void hetc_memcpy_from_device_async_f(const Descriptor* to, void* from, const Descriptor* bytes,
                                     int async) {
  acc_memcpy_from_device_async(to->base, from, Count({"acc_memcpy_from_device"}, bytes), async);
}
void hetc_memcpy_from_device_f(const Descriptor* to, void* from, const Descriptor* bytes) {
  hetc_memcpy_from_device_async_f(to, from, bytes, acc_async_sync);
}
void hetc_memcpy_device_async_f(void* to, void* from, const Descriptor* bytes, int async) {
  acc_memcpy_device_async(to, from, Count({"acc_memcpy_device"}, bytes), async);
}
void hetc_memcpy_device_f(void* to, void* from, const Descriptor* bytes) {
  hetc_memcpy_device_async_f(to, from, bytes, acc_async_sync);
}
void hetc_memcpy_d2d_async_f(const Descriptor* to, const Descriptor* from, const Descriptor* bytes,
                             int to_number, int from_number, int async) {
  acc_memcpy_d2d_async(to->base, from->base, Count({"acc_memcpy_d2d"}, bytes), to_number,
                       from_number, async);
}
void hetc_memcpy_d2d_f(const Descriptor* to, const Descriptor* from, const Descriptor* bytes,
                       int to_number, int from_number) {
  hetc_memcpy_d2d_async_f(to, from, bytes, to_number, from_number, acc_async_sync);
}

#define HETC_DATA_ROUTINE(name, routine)                                             \
  void hetc_##name##_f(const Descriptor* data, const Descriptor* bytes) {            \
    OnData(routine, data, bytes, acc_async_sync);                                    \
  }                                                                                  \
  void hetc_##name##_a(const Descriptor* data, int async) {                          \
    OnData(routine, data, nullptr, async);                                           \
  }                                                                                  \
  void hetc_##name##_b(const Descriptor* data, const Descriptor* bytes, int async) { \
    OnData(routine, data, bytes, async);                                             \
  }
HETC_DATA_ROUTINE(copyin, kCopyin)
HETC_DATA_ROUTINE(create, kCreate)
HETC_DATA_ROUTINE(copyout, kCopyout)
HETC_DATA_ROUTINE(copyout_finalize, kCopyoutFinalize)
HETC_DATA_ROUTINE(delete, kDelete)
HETC_DATA_ROUTINE(delete_finalize, kDeleteFinalize)
HETC_DATA_ROUTINE(update_device, kUpdateDevice)
HETC_DATA_ROUTINE(update_self, kUpdateSelf)

#define HETC_POINTER_ROUTINE(name, routine)                                                        \
  void hetc_##name##_f(const Descriptor* pointer) { OnPointer(routine, pointer, acc_async_sync); } \
  void hetc_##name##_a(const Descriptor* pointer, int async) { OnPointer(routine, pointer, async); }
HETC_POINTER_ROUTINE(attach, kAttach)
HETC_POINTER_ROUTINE(detach, kDetach)
HETC_POINTER_ROUTINE(detach_finalize, kDetachFinalize)

#pragma GCC visibility pop
}  // extern "C"

}  // namespace hetc::runtime
