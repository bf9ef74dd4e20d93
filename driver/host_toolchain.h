// Asks Clang's driver library, in its clang or its flang mode, for the commands of one step: one
// source's compile, or one link. So each of their flags means here what it means there.

#ifndef HETC_DRIVER_HOST_TOOLCHAIN_H_
#define HETC_DRIVER_HOST_TOOLCHAIN_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "driver/action_graph.h"
#include "driver/command_line.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringSet.h"
#include "plugins/actions.h"

namespace clang::driver {
class Compilation;
}

namespace hetc::driver {

struct HostPhase {
  std::string name;  // Clang's, such as "input", "compiler", "backend" or "linker".
  std::string type;
  std::vector<Command> commands;  // The first of `outputs` is the phase's result.
};

struct HostStep {
  bool is_flang = false;
  bool offloads = false;  // It is one pass of a kind's, whose options turn Clang's offloading on.
  std::vector<const Argument*> arguments;  // The user's, whose use is tracked.
  Words words;                             // Theirs, and any others.

  void Add(const Argument& argument);
};

// The commands that run a front end, without the tools that Clang's driver would run after them.
struct FrontEndPass {
  std::vector<Command> host;  // They make the host's IR, for the others to read.
  std::vector<Command> commands;
};

class HostToolchain {
 public:
  explicit HostToolchain(const CommandLine& command) : command_(command) {}

  // The phases from the step's first input on. There are none if a flag only asks for information,
  // which is then printed. A warning is printed once, however many steps give it.
  absl::StatusOr<std::vector<HostPhase>> Plan(const HostStep& step);

  absl::StatusOr<FrontEndPass> PlanFrontEnd(const HostStep& step);

  // Reports the options that no step so far had a use for.
  absl::Status CheckUnusedOptions();
  void MarkUsed(llvm::StringRef text) { used_.insert(text); }
  absl::Status ReportUnused(const std::string& text);

  // The host's.
  std::string triple() const;

 private:
  using Reader = llvm::function_ref<absl::Status(const clang::driver::Compilation&)>;
  absl::Status Ask(const HostStep& step, Reader read);

  const CommandLine& command_;
  llvm::StringSet<> warnings_;
  llvm::StringSet<> used_;
  std::string triple_;  // Of the last step for the host.
};

// Those of the options `flags` that Flang knows, without warning options.
Words FlagsForFlang(const Words& flags);

using plugins::LlvmTool;

}  // namespace hetc::driver

#endif  // HETC_DRIVER_HOST_TOOLCHAIN_H_
