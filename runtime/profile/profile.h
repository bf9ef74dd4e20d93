// HETC_PROFILE: times each launch and transfer where it runs, for a table at exit or for a
// timeline (sink.h).

#ifndef HETC_RUNTIME_PROFILE_PROFILE_H_
#define HETC_RUNTIME_PROFILE_PROFILE_H_

#include <atomic>
#include <memory>

#include "runtime/device.h"
#include "runtime/events.h"
#include "runtime/profile/sink.h"

namespace hetc::runtime::profile {

inline constinit std::atomic<bool> is_on;

inline bool IsOn() { return is_on.load(std::memory_order_relaxed); }

// Reads the environment.
void Start();
// Writes what there is, without waiting for queued work. It happens at exit unasked.
void Finish();

// Times the work that is put on the origin's stream while it lives; or the host, for a directive.
class Timer {
 public:
  Timer(const Origin& origin, Activity activity);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

 private:
  Stream* stream_;
  Activity activity_;
  std::shared_ptr<Timestamp> start_;
};

// The time of a launch that was counted when it was put off.
void AddChained(const HetcSite* site, double start, double seconds);

}  // namespace hetc::runtime::profile

#endif  // HETC_RUNTIME_PROFILE_PROFILE_H_
