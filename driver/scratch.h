// A private temporary folder. While it exists, the signals that end a process are held back, so
// that it is removed first.

#ifndef HETC_DRIVER_SCRATCH_H_
#define HETC_DRIVER_SCRATCH_H_

#include <csignal>
#include <string>

#include "absl/status/status.h"
#include "llvm/ADT/ArrayRef.h"

namespace hetc::driver {

class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  // An error if the folder could not be made; some commands can do without.
  const absl::Status& status() const { return status_; }
  const std::string& folder() const { return folder_; }

  // Sleeps until a child ends, a held signal comes, or one of `files` that is not negative can be
  // read. Returns the held signal, which ends this process once the folder is gone; or zero.
  int Wait(llvm::ArrayRef<int> files) const;

  // For a child process.
  void ReleaseSignals() const;

 private:
  sigset_t held_;
  sigset_t previous_;
  int signals_ = -1;  // Readable while one of them is pending.
  std::string folder_;
  absl::Status status_;
};

// Where temporary files go.
std::string TemporaryFolder();

}  // namespace hetc::driver

#endif  // HETC_DRIVER_SCRATCH_H_
