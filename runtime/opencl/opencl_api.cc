#include "runtime/opencl/opencl_api.h"

#include <dlfcn.h>

#include <utility>

#include "runtime/error.h"

namespace hetc::runtime::opencl {
namespace {

#define HETC_NAMED(result) {result, #result}
constexpr std::pair<cl_int, const char*> kResults[] = {
    HETC_NAMED(CL_BUILD_PROGRAM_FAILURE),
    HETC_NAMED(CL_COMPILER_NOT_AVAILABLE),
    HETC_NAMED(CL_DEVICE_NOT_AVAILABLE),
    HETC_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    HETC_NAMED(CL_INVALID_ARG_SIZE),
    HETC_NAMED(CL_INVALID_ARG_VALUE),
    HETC_NAMED(CL_INVALID_BINARY),
    HETC_NAMED(CL_INVALID_BUILD_OPTIONS),
    HETC_NAMED(CL_INVALID_COMMAND_QUEUE),
    HETC_NAMED(CL_INVALID_CONTEXT),
    HETC_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    HETC_NAMED(CL_INVALID_KERNEL_ARGS),
    HETC_NAMED(CL_INVALID_KERNEL_NAME),
    HETC_NAMED(CL_INVALID_OPERATION),
    HETC_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    HETC_NAMED(CL_INVALID_VALUE),
    HETC_NAMED(CL_INVALID_WORK_GROUP_SIZE),
    HETC_NAMED(CL_INVALID_WORK_ITEM_SIZE),
    HETC_NAMED(CL_MEM_COPY_OVERLAP),
    HETC_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    HETC_NAMED(CL_OUT_OF_HOST_MEMORY),
    HETC_NAMED(CL_OUT_OF_RESOURCES),
};
#undef HETC_NAMED

}  // namespace

std::string Open() {
  void* library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return Format("OpenCL is not installed (%s)", dlerror());
#define HETC_FIND(name)                                                   \
  api.name = reinterpret_cast<decltype(api.name)>(dlsym(library, #name)); \
  if (api.name == nullptr) return "libOpenCL.so.1 is older than OpenCL 2.1: it lacks " #name;
  HETC_OPENCL_ENTRY_POINTS(HETC_FIND)
#undef HETC_FIND
  return "";
}

std::string Explain(cl_int result) {
  for (const auto& [known, name] : kResults) {
    if (known == result) return name;
  }
  return Format("OpenCL error %d", result);
}

void Check(cl_int result, const HetcSite* site, const char* action) {
  if (result == CL_SUCCESS) return;
  const bool lacks_memory =
      result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY;
  Fail(site, lacks_memory ? acc_error_out_of_memory : acc_error_execution,
       "%s failed on the OpenCL device: %s", action, Explain(result).c_str());
}

std::string TextProperty(cl_device_id device, cl_device_info name) {
  return Text([&](size_t bytes, void* text, size_t* size) {
    return api.clGetDeviceInfo(device, name, bytes, text, size);
  });
}

}  // namespace hetc::runtime::opencl
