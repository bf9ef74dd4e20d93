// A device's activity queues: one synchronous, and any number of numbered ones made on first use.

#ifndef HETC_RUNTIME_QUEUE_H_
#define HETC_RUNTIME_QUEUE_H_

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/abi.h"
#include "runtime/device.h"
#include "runtime/events.h"
#include "runtime/fork.h"

namespace hetc::runtime {
class Context;
}  // namespace hetc::runtime

struct HetcQueue {
  hetc::runtime::Origin OriginAt(const HetcSite* site, acc_construct_t construct) const {
    return {site, construct, device_type, device_number, async, stream.get()};
  }
  // Ends a directive: a synchronous queue finishes its work.
  void Settle(const HetcSite* site) const {
    if (async == kHetcAsyncSync || reads_upload_in_place) stream->Synchronize(site);
  }
  // A compute construct that copies results back waits once, after that copy, instead of after each
  // of its three steps. Its `operands` stand for it, from its data's entry to their exit.
  void SettleOnlyAtExitOf(const HetcOperand* operands) const;
  bool IsSettledLater() const;
  void NoteExitOf(const HetcOperand* operands) const;
  // Ends a launch that is part of a chain (abi.h): a synchronous queue goes on beside the host, and
  // is settled before anything could tell.
  void SettleWithChain(const HetcSite* site) const;
  // Before a directive uses this queue.
  void FollowChain() const;
  // Before data leaves the device: a synchronous queue waits for the numbered ones, which may still
  // be using that data.
  void AwaitOthers(const HetcSite* site) const;
  // Likewise, a numbered queue waits for what another thread has left on the synchronous one.
  void AwaitSynchronous(const HetcSite* site) const;

  hetc::runtime::Context* context;
  int32_t device_type;
  int device_number;
  int64_t async;
  std::unique_ptr<hetc::runtime::Stream> stream;
  // With shared memory, from an `update device` until the next wait. A program may change the
  // source of an upload at once, so this queue's regions must not fall behind the host.
  std::atomic<bool> reads_upload_in_place = false;
};

namespace hetc::runtime {

// Finishes the calling thread's launches that SettleWithChain left running; or does so only if they
// may reach that address.
void SettleChain();
void SettleChainFor(const void* host);

inline constexpr int64_t kFirstOwnQueue = -16;

using Markers = std::vector<std::shared_ptr<Marker>>;

class QueueSet {
 public:
  QueueSet(Context* context, int32_t device_type, int device_number, Device& device, AtFork at_fork)
      : device_(device),
        synchronous_{context, device_type, device_number, kHetcAsyncSync},
        mutex_(at_fork) {}

  // Call once the device has started, before any queue takes work.
  void Start(const HetcSite* site);

  HetcQueue& synchronous() { return synchronous_; }
  // Programs name the queues from 0 up; the runtime's own are those from kFirstOwnQueue down.
  HetcQueue& Get(const HetcSite* site, int64_t async);

  // The end of the present work of one numbered queue, or of each; idle queues have none.
  std::shared_ptr<Marker> Mark(int64_t async);
  Markers MarkAll();
  // As MarkAll, but it does not count as a wait of the program's (`reads_upload_in_place`).
  Markers MarkUnnoticed();
  void Drain(const HetcSite* site);

 private:
  Markers MarkEach(std::shared_ptr<Marker> (*mark)(HetcQueue& queue));

  Device& device_;
  HetcQueue synchronous_;
  Mutex mutex_;
  std::map<int64_t, HetcQueue> numbered_;
  std::atomic<bool> has_numbered_ = false;  // Spares synchronous programs the lock.
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_QUEUE_H_
