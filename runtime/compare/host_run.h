// Runs a region's CPU code on one thread of a copy of the process. There the device's data stands
// at the device's own addresses, so no pointer needs translating, and nothing that the region
// writes or prints is seen by the program.

#ifndef HETC_RUNTIME_COMPARE_HOST_RUN_H_
#define HETC_RUNTIME_COMPARE_HOST_RUN_H_

#include <sys/types.h>

#include <cfenv>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "runtime/abi.h"
#include "runtime/compare/footprint.h"

namespace hetc::runtime::compare {

struct GangCount {
  const HetcKernel* kernel;
  int64_t gangs;
};

struct HostResults {
  std::vector<std::vector<char>> pieces;  // Empty for one that is no result.
  bool asked_for_device = false;          // By acc_on_device.
};

class HostRun {
 public:
  struct Manner {
    bool is_reversed = false;  // The last gang runs first.
    std::optional<int> rounding;
  };

  // Copies the process as it is now. `launch` launches the region on the queue that it is given.
  explicit HostRun(const std::function<void(HetcQueue&)>& launch);
  HostRun(const HostRun&) = delete;
  HostRun& operator=(const HostRun&) = delete;
  ~HostRun();

  // Runs the region from the pieces' contents before it. Returns nothing if that crashes.
  std::optional<HostResults> Run(const Footprint& footprint, const std::vector<GangCount>& gangs,
                                 const Manner& manner) const;

 private:
  pid_t process_ = -1;
  int socket_ = -1;
};

}  // namespace hetc::runtime::compare

#endif  // HETC_RUNTIME_COMPARE_HOST_RUN_H_
