// What all the CUDA and HIP runtime calls of `emu` share: error codes, and how a call begins and
// ends. Every call does its work before it returns, which is one of the orders that streams allow.

#ifndef HETC_RUNTIME_EMU_API_CALLS_H_
#define HETC_RUNTIME_EMU_API_CALLS_H_

#include <cstdint>

// Opens the definition of a function that programs call.
#define HETC_API extern "C" [[gnu::visibility("default")]]
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define HETC_ALIAS(original, other) HETC_API [[gnu::alias(#original)]] decltype(original) other
// HIP has the function that CUDA has under `name`.
#define HETC_HIP_TOO(name) HETC_ALIAS(cuda##name, hip##name)
// Likewise, and under the name that CUDA gives it where each thread has its own default stream.
#define HETC_WITH_STREAM(name, suffix) \
  HETC_HIP_TOO(name);                  \
  HETC_ALIAS(cuda##name, cuda##name##_##suffix)

namespace hetc::runtime::emu_api {

// CUDA and HIP number them alike.
enum Error : int32_t {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kInvalidConfiguration = 9,
  kInvalidPitch = 12,
  kInvalidSymbol = 13,
  kInvalidDirection = 21,
  kMissingConfiguration = 52,
  kInvalidFunction = 98,
  kInvalidDevice = 101,
  kUnsupportedLimit = 215,
  kInvalidHandle = 400,
  kIllegalAddress = 700,
  kAssert = 710,
  kAlreadyRegistered = 712,
  kNotRegistered = 713,
  kLaunchFailure = 719,
  kCooperativeTooLarge = 720,
  kNotSupported = 801,
};

// Makes a failure the calling thread's last error.
Error Report(Error error);
// A kernel's fault. The next call that uses the device finds it, and so does every later one.
void SetFault(Error error);
void ClearFault();

struct Stream;

// Begins a call that puts work in `stream`, or that needs a working device.
Error Begin(const Stream* stream = nullptr);
// Begins a call that waits for `stream`: kernels' output appears.
Error Synchronize(const Stream* stream = nullptr);

// Does `work` if `begun` is a success, and reports the result.
template <typename Work>
Error Then(Error begun, Work work) {
  return Report(begun != kSuccess ? begun : work());
}

// Gives a call's result to its caller.
template <typename T, typename U>
Error Answer(T* result, const U& value) {
  if (result == nullptr) return Report(kInvalidValue);
  *result = value;
  return kSuccess;
}

}  // namespace hetc::runtime::emu_api

#endif  // HETC_RUNTIME_EMU_API_CALLS_H_
