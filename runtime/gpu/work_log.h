// Counts the work that a GPU's stream has been given and is known to have finished. A driver
// reports a kernel's fault in whichever call comes later, so the log also keeps the kernels to
// suspect.

#ifndef HETC_RUNTIME_GPU_WORK_LOG_H_
#define HETC_RUNTIME_GPU_WORK_LOG_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/abi.h"
#include "runtime/device.h"

namespace hetc::runtime {

class WorkLog {
 public:
  // Logs are never destroyed, so a marker may outlive its stream.
  static WorkLog& New();

  // Call it after the driver has taken the work. `kernel` is null unless that is a launch.
  void Add(const HetcSite* kernel = nullptr) {
    recent_[submitted_++ % recent_.size()].store(kernel, std::memory_order_relaxed);
  }
  uint64_t submitted() const { return submitted_; }
  // The first `count` pieces of work are done.
  void Finish(uint64_t count);
  bool AllFinished() const { return finished_ == submitted_; }

  // The recent kernels that may be unfinished, oldest first.
  std::vector<const HetcSite*> Suspects() const;

 private:
  std::atomic<uint64_t> submitted_ = 0;
  std::atomic<uint64_t> finished_ = 0;
  std::array<std::atomic<const HetcSite*>, 1024> recent_ = {};
};

// Whether the vendor's variable of that name asks that each launch be waited for.
bool LaunchesBlock(const char* variable);

// For the message of one that fails.
[[gnu::cold]] std::string DescribeLaunch(const Launch& launch);

// A call has found that the driver has shut down, as it does while the process ends. That is no
// error, but if the call was for a directive, this says once that its work is lost.
void NoteDriverShutdown(const HetcSite* site);

// Fails at the kernel that caused `fault`, which showed in a call at `noticed`. If there are
// several that may have, it names them, and `advice` on how to tell which.
[[noreturn]] void FailInKernel(const HetcSite* noticed, const std::string& fault,
                               const char* advice);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_GPU_WORK_LOG_H_
