#include "driver/driver.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "driver/command_line.h"
#include "driver/diagnostics.h"
#include "driver/information.h"
#include "driver/installation.h"
#include "driver/jobs.h"
#include "driver/plan.h"
#include "driver/read_command.h"
#include "driver/scheduler.h"
#include "driver/scratch.h"
#include "llvm/Support/Signals.h"
#include "plugins/registry.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

struct Job {
  llvm::StringLiteral name;
  absl::StatusOr<int> (*run)(const CommandLine&, const plugins::Registry&);
};

constexpr std::array kJobs = {
    Job{kCompileJob, RunCompileJob},       Job{kGatherJob, RunGatherJob},
    Job{kDeviceLinkJob, RunDeviceLinkJob}, Job{kImageLinkJob, RunImageLinkJob},
    Job{kRegisterJob, RunRegisterJob},     Job{kPackageJob, RunPackageJob},
    Job{kBundleJob, RunBundleJob},         Job{kDependenciesJob, RunDependenciesJob},
    Job{kSaveInputJob, RunSaveInputJob},   Job{kPluginJob, RunPluginJob},
};

class Driver {
 public:
  Driver(const char* program_name, llvm::ArrayRef<plugins::Entry> entries)
      : installation_(FindInstallation(program_name)), entries_(entries) {
    ReturnToCallersFolder(installation_);
  }

  // `words` starts with the program's name.
  int Run(llvm::ArrayRef<std::string> words) const {
    const absl::StatusOr<int> exit_status = Dispatch(words);
    return exit_status.ok() ? *exit_status : Report(exit_status.status());
  }

 private:
  absl::StatusOr<int> Dispatch(llvm::ArrayRef<std::string> words) const {
    plugins::Registry registry;
    HETC_ASSIGN_OR_RETURN(command, ReadCommand(words, entries_, installation_, registry));
    if (!command.job.empty()) return RunJob(command, registry);

    if (command.print_cmake_toolchain) {
      llvm::outs() << installation_.resources << "/toolchain.cmake\n";
      return 0;
    }
    if (command.version) PrintVersion(llvm::outs());
    if (command.help) PrintHelp(registry, llvm::outs());
    if (command.list_plugins) PrintPlugins(registry, llvm::outs());
    if (command.list_devices) {
      HETC_RETURN_IF_ERROR(PrintDevices(registry, installation_.resources, llvm::outs()));
      return 0;
    }
    if (command.version || command.help || command.list_plugins) return 0;
    if (command.verbose) {
      PrintVersion(llvm::errs());
      if (command.arguments.size() == command.WithRole(Argument::Role::kOption).size()) return 0;
    }
    Words after_crash = {words.front(), kAfterCrashOption.str()};
    llvm::append_range(after_crash, words.drop_front());
    return Build(command, registry, after_crash);
  }

  absl::StatusOr<int> RunJob(const CommandLine& command, const plugins::Registry& registry) const {
    llvm::sys::PrintStackTraceOnErrorSignal(installation_.executable);
    for (const Job& job : kJobs) {
      if (job.name == command.job) return job.run(command, registry);
    }
    return plugins::Failure("unknown job '" + command.job + "'");
  }

  absl::StatusOr<int> Build(const CommandLine& command, const plugins::Registry& registry,
                            const Words& after_crash) const {
    std::optional<Scratch> scratch(std::in_place);
    HETC_ASSIGN_OR_RETURN(graph, Plan(command, registry, installation_, *scratch));
    const std::vector<const Command*> commands = graph.Commands();
    if (command.print_phases) {
      graph.PrintPhases(llvm::errs());
      return 0;
    }
    if (command.print_graph) {
      graph.PrintDot(llvm::outs());
      return 0;
    }
    if (command.print_jobs) {
      for (const Command* job : commands) PrintCommand(*job, llvm::errs());
      return 0;
    }
    auto run_job = [this](llvm::ArrayRef<std::string> words) { return Run(words); };
    // Remarks pass through a temporary file, which belongs in the private folder.
    if (commands.size() == 1 && commands.front()->runs == Command::Runs::kJob &&
        !command.after_crash && !command.remarks) {
      scratch.reset();
      RunInProcess(*commands.front(), command, run_job, after_crash);
    }
    return RunGraph(graph, command, *scratch, run_job);
  }

  const Installation installation_;
  const llvm::ArrayRef<plugins::Entry> entries_;
};

}  // namespace

int Main(int argc, char** argv, llvm::ArrayRef<plugins::Entry> plugins) {
  HoldFileSizeSignal(true);
  return Driver(argv[0], plugins).Run(Words(argv, argv + argc));
}

}  // namespace hetc::driver
