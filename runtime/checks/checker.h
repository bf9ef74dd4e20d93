// What HETC_CHECK=1 looks for in each access that has a good address: values that nothing wrote,
// stale copies, and iterations that conflict. One thread at a time may call.

#ifndef HETC_RUNTIME_CHECKS_CHECKER_H_
#define HETC_RUNTIME_CHECKS_CHECKER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "runtime/checks/iterations.h"
#include "runtime/checks/regions.h"
#include "runtime/checks/reports.h"
#include "runtime/device.h"

namespace hetc::runtime::checks {

// What HETC_CHECK asks for.
struct Checks {
  // Fails if the variable has no valid value.
  static Checks FromEnvironment();
  bool Any() const { return unwritten || stale || conflicts; }

  bool unwritten = false;
  bool stale = false;
  bool conflicts = false;
};

class Checker {
 public:
  Checker(Checks checks, const Iterations& iterations) : checks_(checks), iterations_(iterations) {}

  // As hetc_emu_access and hetc_emu_compute.
  const HetcAccess* Check(const Fault& at, Region& region, Moment now, const HetcAccess* unwritten);
  [[noreturn]] void FailUnwritten(const HetcAccess* read) { ReportUnwritten(unwritten_[read]); }
  // Call when the last store that was checked has been made.
  void FinishStore();

  // After the work is done.
  void NoteWrite(Address device, size_t bytes);
  void NoteCopy(Direction direction, Address to, Address from, size_t bytes);

  // The host may have given up memory since the last launch or transfer.
  void ForgetHostMemory() { ++launch_; }

 private:
  // Iterations that store one value do no harm, which only shows after the second store.
  struct SecondStore {
    Fault fault;
    const HetcAccess* other;
    const HetcSite* loop;
    std::string before;
  };

  const char* HostCopy(Region& region, Address address, size_t bytes) const;
  const HetcAccess* CheckValue(const Fault& at, Region& region);
  void CheckOrder(const Fault& at, Touches& touches, Moment now);

  const Checks checks_;
  const Iterations& iterations_;
  uint64_t launch_ = 1;
  std::optional<SecondStore> second_store_;
  std::map<const HetcAccess*, Fault> unwritten_;  // The last that each access has read.
};

}  // namespace hetc::runtime::checks

#endif  // HETC_RUNTIME_CHECKS_CHECKER_H_
