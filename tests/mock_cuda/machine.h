// The GPUs that the mock driver pretends to have: their memory, and their streams, whose work is
// put off for as long as CUDA's rules allow.

#ifndef HETC_TESTS_MOCK_CUDA_MACHINE_H_
#define HETC_TESTS_MOCK_CUDA_MACHINE_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/abi.h"

namespace hetc::mock_cuda {

enum Result : int {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kNoDevice = 100,
  kInvalidDevice = 101,
  kInvalidImage = 200,
  kInvalidContext = 201,
  kNoBinaryForGpu = 209,
  kInvalidPtx = 218,
  kUnsupportedPtxVersion = 222,
  kInvalidHandle = 400,
  kNotFound = 500,
  kNotReady = 600,
  kIllegalAddress = 700,
  kLaunchOutOfResources = 701,
  kAssert = 710,
  kLaunchFailed = 719,
};

struct Context;

struct Stream {
  Context* context;
  std::deque<std::function<void()>> work;
  uint64_t done = 0;
  int polls = 0;
};

// A point in a stream's work.
struct Event {
  Context* context;
  Stream* stream = nullptr;
  uint64_t position = 0;
};

struct Context {
  int chip;
  size_t free_bytes;
  Stream default_stream = {this};
  std::map<int, size_t> limits;
};

struct Allocation {
  enum class Kind : uint8_t { kDevice, kManaged, kPinned };

  Kind kind;
  size_t bytes;
  Context* context;
};

struct Machine {
  Machine();

  // The one that holds the whole range, or null.
  const Allocation* Find(const void* memory, size_t bytes) const;
  // Does the stream's work up to that position.
  void Advance(Stream& stream, uint64_t position);
  // The same, for a call that holds the host up.
  void Wait(const Event& event);
  void WaitForAll();
  // Work advances a little for every few questions, so that a loop of them ends.
  Result Poll(const Event& event);

  // Counts a call, and gives the result that MOCK_CUDA_FAIL_CALL asks for, or zero.
  int Inject(std::string_view name);

  const int version;
  const size_t memory_bytes;
  const bool logs;
  const bool launches_block;
  std::deque<Context> contexts;
  std::list<Stream> streams;
  std::map<const char*, Allocation, std::less<>> allocations;
  bool has_wide_warps = false;  // In the code that FindEmulated has found.
  Result fault = kSuccess;      // Of a kernel. Every later call returns it.

  std::recursive_mutex mutex;
  std::map<std::string, int64_t, std::less<>> counts;
  std::map<std::string, int, std::less<>> failures;
  int64_t calls = 0;
};

Machine& TheMachine();

inline Event EndOf(Stream& stream) {
  return {stream.context, &stream, stream.done + stream.work.size()};
}

// The number in the environment variable, or `otherwise`.
int64_t Setting(const char* name, int64_t otherwise);

// Ends the program for a call that a real driver might answer with a hang or a wrong value.
[[noreturn]] void Misuse(const char* what);

// The kernel of that name in the program's code for `emu`, or null.
const HetcDeviceKernel* FindEmulated(const char* symbol);

}  // namespace hetc::mock_cuda

#endif  // HETC_TESTS_MOCK_CUDA_MACHINE_H_
