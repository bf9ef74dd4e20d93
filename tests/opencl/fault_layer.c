// An OpenCL layer that makes the device into what $FAULT says: a GPU, an older one, or a broken
// one.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch driver;
static cl_icd_dispatch layer;

static int has_fault(const char* name) { return strstr(getenv("FAULT"), name) != NULL; }

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t bytes, void* value,
                              size_t* size) {
  static const struct {
    const char* fault;
    cl_device_info name;
  } kLacks[] = {{"no-spirv", CL_DEVICE_IL_VERSION},
                {"no-svm", CL_DEVICE_SVM_CAPABILITIES},
                {"no-generic", CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT},
                {"no-fp64", CL_DEVICE_DOUBLE_FP_CONFIG}};
  const cl_int result = driver.clGetDeviceInfo(device, name, bytes, value, size);
  if (value == NULL) return result;
  for (size_t i = 0; i < sizeof kLacks / sizeof *kLacks; ++i) {
    if (name == kLacks[i].name && has_fault(kLacks[i].fault)) memset(value, 0, bytes);
  }
  if (name == CL_DEVICE_TYPE && has_fault("gpu")) *(cl_device_type*)value = CL_DEVICE_TYPE_GPU;
  return result;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                            const char* options, void (*notify)(cl_program, void*), void* data) {
  return CL_BUILD_PROGRAM_FAILURE;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t* offset, const size_t* all, const size_t* group, cl_uint count,
                     const cl_event* awaited, cl_event* event) {
  return CL_OUT_OF_RESOURCES;
}

static cl_int wait_for_events(cl_uint count, const cl_event* events) {
  driver.clWaitForEvents(count, events);
  return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

cl_int clGetLayerInfo(cl_layer_info name, size_t bytes, void* value, size_t* size) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value != NULL) *(cl_layer_api_version*)value = CL_LAYER_API_VERSION_100;
  if (size != NULL) *size = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
  layer = driver = *target;
  layer.clGetDeviceInfo = get_device_info;
  if (has_fault("build")) layer.clBuildProgram = build_program;
  if (has_fault("launch")) layer.clEnqueueNDRangeKernel = launch;
  if (has_fault("wait")) layer.clWaitForEvents = wait_for_events;
  *own_entries = sizeof layer / sizeof(void*);
  *own = &layer;
  return CL_SUCCESS;
}
