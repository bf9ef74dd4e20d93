// Runs the jobs of an action graph, as many at once as job_slots.h allows. This program's own jobs
// run in forked copies of it, which need not load LLVM again and cannot take the driver down.

#ifndef HETC_DRIVER_SCHEDULER_H_
#define HETC_DRIVER_SCHEDULER_H_

#include <string>

#include "driver/action_graph.h"
#include "driver/command_line.h"
#include "driver/scratch.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace hetc::driver {

// Does what this program does for a whole argv, and returns the exit status.
using JobRunner = llvm::function_ref<int(llvm::ArrayRef<std::string>)>;

// While SIGXFSZ is held, a write beyond `ulimit -f` fails as on a full disk and is no crash. Tools
// inherit that. To ignore the signal would not do, since LLVM sets a handler for it.
void HoldFileSizeSignal(bool is_held);

// A job that fails loses its outputs and stops those that depend on it. The jobs' messages come in
// the graph's order, each once. Returns the exit status.
int RunGraph(const ActionGraph& graph, const CommandLine& options, const Scratch& scratch,
             JobRunner run_job);

// Runs one of this program's jobs in this process, which saves the time of a fork, with the same
// care for its outputs. It exits with the job's status; or if that crashes, starts this program
// anew with the argv `after_crash`.
[[noreturn]] void RunInProcess(const Command& command, const CommandLine& options,
                               JobRunner run_job, const Words& after_crash);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_SCHEDULER_H_
