// A device's buffers of pinned host memory, which its streams borrow for their transfers.

#ifndef HETC_RUNTIME_GPU_PINNED_BUFFERS_H_
#define HETC_RUNTIME_GPU_PINNED_BUFFERS_H_

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "runtime/abi.h"
#include "runtime/device.h"

namespace hetc::runtime {

class PinnedBuffers {
 public:
  static constexpr size_t kBytes = size_t{4} << 20;

  // `pin` gives null if there is no room. Nothing is given back, since that would stall the device.
  explicit PinnedBuffers(std::function<void*(size_t)> pin) : pin_(std::move(pin)) {}

  // Memory for the caller to keep, or null.
  void* Pin(size_t bytes) const { return pin_(bytes); }

  // A buffer of kBytes, or null. It waits for one if `most` are in the hands of transfers.
  void* Borrow(const HetcSite* site, size_t most);
  // The buffer is free once `user`, if there is one, is reached.
  void Return(void* buffer, std::shared_ptr<Marker> user);

 private:
  struct Returned {
    void* buffer;
    std::shared_ptr<Marker> user;
  };

  std::function<void*(size_t)> pin_;
  std::mutex mutex_;
  std::deque<Returned> returned_;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_GPU_PINNED_BUFFERS_H_
