#include "runtime/emu_api/calls.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "runtime/emu/grid_abi.h"
#include "runtime/emu_api/output.h"
#include "runtime/emu_api/streams.h"

namespace hetc::runtime::emu_api {
namespace {

struct ErrorText {
  int32_t code;
  const char* cuda_name;
  const char* hip_name;
  const char* description;
};

// Those that emu gives, and those that programs commonly make up for themselves.
constexpr ErrorText kErrors[] = {
    {kSuccess, "cudaSuccess", "hipSuccess", "no error"},
    {kInvalidValue, "cudaErrorInvalidValue", "hipErrorInvalidValue", "invalid argument"},
    {kOutOfMemory, "cudaErrorMemoryAllocation", "hipErrorOutOfMemory", "out of memory"},
    {3, "cudaErrorInitializationError", "hipErrorNotInitialized", "initialization error"},
    {kInvalidConfiguration, "cudaErrorInvalidConfiguration", "hipErrorInvalidConfiguration",
     "invalid configuration argument"},
    {kInvalidPitch, "cudaErrorInvalidPitchValue", "hipErrorInvalidPitchValue",
     "invalid pitch argument"},
    {kInvalidSymbol, "cudaErrorInvalidSymbol", "hipErrorInvalidSymbol", "invalid device symbol"},
    {17, "cudaErrorInvalidDevicePointer", "hipErrorInvalidDevicePointer", "invalid device pointer"},
    {kInvalidDirection, "cudaErrorInvalidMemcpyDirection", "hipErrorInvalidMemcpyDirection",
     "invalid copy direction for memcpy"},
    {kMissingConfiguration, "cudaErrorMissingConfiguration", "hipErrorMissingConfiguration",
     "__global__ function call is not configured"},
    {kInvalidFunction, "cudaErrorInvalidDeviceFunction", "hipErrorInvalidDeviceFunction",
     "invalid device function"},
    {100, "cudaErrorNoDevice", "hipErrorNoDevice", "no CUDA-capable device is detected"},
    {kInvalidDevice, "cudaErrorInvalidDevice", "hipErrorInvalidDevice", "invalid device ordinal"},
    {kUnsupportedLimit, "cudaErrorUnsupportedLimit", "hipErrorUnsupportedLimit",
     "limit is not supported on this architecture"},
    {kInvalidHandle, "cudaErrorInvalidResourceHandle", "hipErrorInvalidHandle",
     "invalid resource handle"},
    {600, "cudaErrorNotReady", "hipErrorNotReady", "device not ready"},
    {kIllegalAddress, "cudaErrorIllegalAddress", "hipErrorIllegalAddress",
     "an illegal memory access was encountered"},
    {701, "cudaErrorLaunchOutOfResources", "hipErrorLaunchOutOfResources",
     "too many resources requested for launch"},
    {kAssert, "cudaErrorAssert", "hipErrorAssert", "device-side assert triggered"},
    {kAlreadyRegistered, "cudaErrorHostMemoryAlreadyRegistered",
     "hipErrorHostMemoryAlreadyRegistered",
     "part or all of the requested memory range is already mapped"},
    {kNotRegistered, "cudaErrorHostMemoryNotRegistered", "hipErrorHostMemoryNotRegistered",
     "pointer does not correspond to a registered memory region"},
    {kLaunchFailure, "cudaErrorLaunchFailure", "hipErrorLaunchFailure",
     "unspecified launch failure"},
    {kCooperativeTooLarge, "cudaErrorCooperativeLaunchTooLarge",
     "hipErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch"},
    {kNotSupported, "cudaErrorNotSupported", "hipErrorNotSupported", "operation not supported"},
    {999, "cudaErrorUnknown", "hipErrorUnknown", "unknown error"},
};

const char* TextOf(int32_t code, const char* ErrorText::* field) {
  const ErrorText* text = std::ranges::find(kErrors, code, &ErrorText::code);
  return text != std::end(kErrors) ? text->*field : "unrecognized error code";
}

thread_local Error last_error;
std::atomic<Error> fault;
std::atomic<Error> found_fault;

}  // namespace

Error Report(Error error) {
  if (error != kSuccess) last_error = error;
  return error;
}

void SetFault(Error error) { fault = error; }
void ClearFault() { found_fault = fault = kSuccess; }

Error Begin(const Stream* stream) {
  if (fault != kSuccess) return found_fault = fault.load();
  if (!IsStream(stream)) return kInvalidHandle;
  // OpenACC's queues stand for streams too.
  hetc_emu_drain();
  return kSuccess;
}

Error Synchronize(const Stream* stream) {
  FlushOutput();
  return Begin(stream);
}

HETC_API Error cudaPeekAtLastError() {
  return found_fault != kSuccess ? found_fault.load() : last_error;
}

HETC_API Error cudaGetLastError() {
  const Error error = cudaPeekAtLastError();
  last_error = kSuccess;
  return error;
}

HETC_API const char* cudaGetErrorName(int32_t code) { return TextOf(code, &ErrorText::cuda_name); }
HETC_API const char* hipGetErrorName(int32_t code) { return TextOf(code, &ErrorText::hip_name); }
HETC_API const char* cudaGetErrorString(int32_t code) {
  return TextOf(code, &ErrorText::description);
}

HETC_HIP_TOO(PeekAtLastError);
HETC_HIP_TOO(GetLastError);
HETC_HIP_TOO(GetErrorString);

}  // namespace hetc::runtime::emu_api
