// What the parts of the planner (plan_*.cc) share as they build one command's action graph.

#ifndef HETC_DRIVER_PLANNING_H_
#define HETC_DRIVER_PLANNING_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "driver/action_graph.h"
#include "driver/command_line.h"
#include "driver/host_toolchain.h"
#include "driver/installation.h"
#include "driver/invocation.h"
#include "driver/scratch.h"
#include "llvm/ADT/SetVector.h"
#include "plugins/registry.h"

namespace hetc::driver {

// In the order of first mention.
using NameSet = llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>;

struct Planning {
  // The start of the command line of one of this program's jobs (jobs.h).
  Command Job(llvm::StringRef name, llvm::ArrayRef<std::string> job_archs) const;
  // The same for one that takes the user's options too.
  Command JobWithOptions(llvm::StringRef name, llvm::ArrayRef<std::string> job_archs) const;
  // Where -save-temps keeps a file called `name`, if it is given.
  std::optional<std::string> SavedName(const std::string& name) const;
  // How the files of one part of the link start. With -save-temps it is named after the output.
  std::string LinkPrefix(const std::string& part) const;

  const CommandLine& command;
  const plugins::Registry& registry;
  const Installation& installation;
  const Scratch& scratch;
  const CommandInvocation& invocation;
  HostToolchain toolchain;
  Words requested_archs;              // Canonical.
  std::optional<std::string> output;  // That of -o, or a temporary one for --run.

  ActionGraph graph;
  NameSet kinds;       // Of the sources, and then of the whole link.
  NameSet archs;       // Of their kernels.
  NameSet used_archs;  // All that some kind builds for.
  // Of a kind with device passes.
  struct Devices {
    NameSet all;
    NameSet relocatable;
  };
  std::map<std::string, Devices> devices;
  bool links_devices_only = false;  // The result is that of the device link.
  struct Object {
    ActionId action;
    std::string path;
  };
  std::map<const Argument*, Object> objects;  // Of each source that is to be linked.
};

inline constexpr llvm::StringLiteral kHostOnly = "--offload-host-only";
inline constexpr llvm::StringLiteral kDeviceOnly = "--offload-device-only";
bool WantsHostOnly(const Planning& planning);
bool WantsDevicesOnly(const Planning& planning);

// For an intermediate file. Some tools take paths in lists, where commas and quotes have a meaning.
std::string NameForTools(std::string name);

// Whether the option is for hetc's own graph, and so for no step of Clang's driver.
bool ShapesGraph(const Argument& option);

// `chosen` are the archs of the source's kinds before this one, if they share its kernels.
absl::StatusOr<Words> ChooseArchs(Planning& planning, const plugins::OffloadKind& kind,
                                  const Words& chosen = {});
// The archs of one fat binary must be those of one target.
absl::Status CheckOneTarget(const Planning& planning, const plugins::OffloadKind& kind,
                            llvm::ArrayRef<std::string> archs);
// Reports those of --offload-arch that no kind has a use for.
absl::Status CheckUnusedArchs(Planning& planning);

absl::Status PlanCompiles(Planning& planning);
absl::Status PlanLink(Planning& planning);

// The links of what device passes have made, from the `images` that the action `gather` writes.
// Returns the host objects that register the results.
absl::StatusOr<std::vector<Planning::Object>> PlanImageLinks(Planning& planning, ActionId gather,
                                                             const std::string& images,
                                                             const Words& libraries);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_PLANNING_H_
