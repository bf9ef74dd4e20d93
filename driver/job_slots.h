// Says how many jobs may run at once: one on each core, and under GNU make's jobserver only as many
// as it lends tokens for. The first job runs on the token that make spent on this process.

#ifndef HETC_DRIVER_JOB_SLOTS_H_
#define HETC_DRIVER_JOB_SLOTS_H_

#include <cstddef>
#include <string>

namespace hetc::driver {

class JobSlots {
 public:
  // `make_flags` is the variable MAKEFLAGS. If it names a jobserver that make has not let this
  // process reach, jobs run one at a time.
  JobSlots(size_t most, const std::string& make_flags);
  ~JobSlots();
  JobSlots(const JobSlots&) = delete;
  JobSlots& operator=(const JobSlots&) = delete;

  // Takes or gives back tokens for `wanted` jobs, without waiting. Returns how many may run.
  size_t Resize(size_t wanted);

  // If the last Resize lacked a token, a file that is readable when there may be one; or -1.
  int awaited_file() const { return lacks_token_ ? jobserver_ : -1; }

 private:
  size_t most_;
  int jobserver_ = -1;
  std::string tokens_;
  bool lacks_token_ = false;
};

}  // namespace hetc::driver

#endif  // HETC_DRIVER_JOB_SLOTS_H_
