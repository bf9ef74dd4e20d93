// An OpenCL layer that fails the call whose number is in FAIL_CALL, of those that the runtime
// makes.

#include "runtime/opencl/opencl_api.h"
// It follows the header that chooses OpenCL's version.
#include <CL/cl_layer.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <type_traits>

namespace {

cl_icd_dispatch driver;
cl_icd_dispatch layer;

bool IsChosen() {
  static std::atomic<int64_t> calls;
  return ++calls == std::strtoll(std::getenv("FAIL_CALL"), nullptr, 10);
}

void SetResult(cl_int* result) { *result = CL_OUT_OF_RESOURCES; }
void SetResult(const auto& /*unused*/) {}

template <auto kEntry, typename Result, typename... Parameters>
void Wrap(Result (*&entry)(Parameters...), const char* entry_name) {
  static const char* const name = entry_name;
  entry = [](Parameters... parameters) -> Result {
    if (!IsChosen()) return (driver.*kEntry)(parameters...);
    std::fprintf(stderr, "injected: %s\n", name);
    (SetResult(parameters), ...);
    if constexpr (std::is_same_v<Result, cl_int>) return CL_OUT_OF_RESOURCES;
    return Result();
  };
}

}  // namespace

cl_int clGetLayerInfo(cl_layer_info name, size_t bytes, void* value, size_t* size) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value != nullptr) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  if (size != nullptr) *size = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
  layer = driver = *target;
#define HETC_WRAP(name) Wrap<&cl_icd_dispatch::name>(layer.name, #name);
  HETC_OPENCL_ENTRY_POINTS(HETC_WRAP)
  *own_entries = sizeof layer / sizeof(void*);
  *own = &layer;
  return CL_SUCCESS;
}
