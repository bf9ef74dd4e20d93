// The OpenCL entry points that the back end uses, from the loader that is opened at run time.

#ifndef HETC_RUNTIME_OPENCL_OPENCL_API_H_
#define HETC_RUNTIME_OPENCL_OPENCL_API_H_

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

#include "runtime/abi.h"

namespace hetc::runtime::opencl {

// clang-format off
#define HETC_OPENCL_ENTRY_POINTS(X)                                                              \
  X(clBuildProgram) X(clCreateCommandQueueWithProperties) X(clCreateContext) X(clCreateKernel)   \
  X(clCreateProgramWithIL) X(clEnqueueBarrierWithWaitList) X(clEnqueueNDRangeKernel)             \
  X(clEnqueueSVMMemFill) X(clEnqueueSVMMemcpy) X(clFlush) X(clGetDeviceIDs) X(clGetDeviceInfo)   \
  X(clGetEventInfo) X(clGetKernelWorkGroupInfo) X(clGetPlatformIDs) X(clGetProgramBuildInfo)     \
  X(clReleaseCommandQueue) X(clReleaseEvent) X(clSVMAlloc) X(clSVMFree) X(clSetKernelArg)        \
  X(clSetKernelArgSVMPointer) X(clSetKernelExecInfo) X(clWaitForEvents)
// clang-format on

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration.
#define HETC_DECLARE(name) std::add_pointer_t<decltype(::name)> name;
  HETC_OPENCL_ENTRY_POINTS(HETC_DECLARE)
#undef HETC_DECLARE
};

inline constinit Api api = {};

// Fills `api`. Returns why it cannot, or nothing.
std::string Open();

// Such as "CL_OUT_OF_RESOURCES".
std::string Explain(cl_int result);
void Check(cl_int result, const HetcSite* site, const char* action);

// Zero, or empty, if the device is too old to know.
template <typename T>
T Property(cl_device_id device, cl_device_info name) {
  T value = {};
  return api.clGetDeviceInfo(device, name, sizeof value, &value, nullptr) == CL_SUCCESS ? value
                                                                                        : T{};
}
std::string TextProperty(cl_device_id device, cl_device_info name);

// Takes a function with the last three parameters of the clGet...Info family.
template <typename Get>
std::string Text(Get get) {
  size_t bytes = 0;
  if (get(0, nullptr, &bytes) != CL_SUCCESS) return "";
  std::string text(bytes, '\0');
  if (get(bytes, text.data(), nullptr) != CL_SUCCESS) return "";
  return text.substr(0, text.find('\0'));
}

using Event = std::shared_ptr<std::remove_pointer_t<cl_event>>;

}  // namespace hetc::runtime::opencl

#endif  // HETC_RUNTIME_OPENCL_OPENCL_API_H_
