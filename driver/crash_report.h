// Keeps what is needed to repeat a job that crashed: its preprocessed source or its temporary
// inputs, and a shell script, in a new folder.

#ifndef HETC_DRIVER_CRASH_REPORT_H_
#define HETC_DRIVER_CRASH_REPORT_H_

#include <string>

#include "absl/status/statusor.h"
#include "driver/action_graph.h"
#include "driver/command_line.h"
#include "driver/scratch.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace hetc::driver {

struct Crash {
  const ActionGraph& graph;
  ActionId action;
  const Command& command;  // One of the action's.
};

// Runs a command to its end without a word, and says whether it succeeded.
using QuietRunner = llvm::function_ref<bool(const Command&)>;

// Returns the paths of the sources and then of the script; none if the options turn reports off.
absl::StatusOr<Words> WriteCrashReport(const Crash& crash, const CommandLine& options,
                                       const Scratch& scratch, QuietRunner run);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_CRASH_REPORT_H_
