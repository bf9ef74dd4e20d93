#include "driver/scheduler.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "driver/crash_report.h"
#include "driver/diagnostics.h"
#include "driver/job_files.h"
#include "driver/job_slots.h"
#include "driver/message_filter.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/Threading.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::Failure;

// A shell's exit status for a program that a signal ended is this plus the signal's number.
constexpr int kSignalStatus = 128;

// Devices, such as /dev/null, and read-only files are not the job's own.
void RemoveOutputs(const Command& command) {
  for (const std::string& path : command.outputs) {
    if (path != "-" && llvm::sys::fs::is_regular_file(path) && llvm::sys::fs::can_write(path)) {
      std::ignore = llvm::sys::fs::remove(path);
    }
  }
}

// For a.o, Clang and Flang first write a-0123abcd.o.tmp, and lld a.o.tmp0123abc.
bool IsDraftOf(llvm::StringRef output, llvm::StringRef name) {
  auto fits = [&](const llvm::Twine& start, size_t digits, const llvm::Twine& end) {
    llvm::StringRef rest = name;
    return rest.consume_front(start.str()) && rest.consume_back(end.str()) &&
           rest.size() == digits && llvm::all_of(rest, llvm::isHexDigit);
  };
  return fits(llvm::sys::path::stem(output) + "-", 8,
              llvm::sys::path::extension(output) + ".tmp") ||
         fits(llvm::sys::path::filename(output) + ".tmp", 7, "");
}

// SIGKILL leaves a job no time to remove them itself.
void RemoveDrafts(const Command& command) {
  for (const std::string& output : command.outputs) {
    const llvm::StringRef folder = llvm::sys::path::parent_path(output);
    std::error_code error;
    for (llvm::sys::fs::directory_iterator file(folder.empty() ? "." : folder, error), end;
         !error && file != end; file.increment(error)) {
      if (IsDraftOf(output, llvm::sys::path::filename(file->path()))) {
        std::ignore = llvm::sys::fs::remove(file->path());
      }
    }
  }
}

// What a job writes to stderr, held back. It comes through a pipe, since a file could not tell of
// a full disk.
class Log {
 public:
  Log() = default;
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log() { Close(); }

  // Returns the end for the job to write to, which the caller closes; or -1.
  int Open() {
    std::array<int, 2> ends = {};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return -1;
    file_ = ends[0];
    fcntl(file_, F_SETFL, O_NONBLOCK);
    return ends[1];
  }

  int file() const { return file_; }

  // Takes what has come, without waiting.
  void Read() {
    std::array<char, 4096> buffer = {};
    ssize_t size = 0;
    while (file_ >= 0 && (size = read(file_, buffer.data(), buffer.size())) > 0) {
      text_.append(buffer.data(), size);
    }
    if (size == 0) Close();
  }

  // Once the job has ended.
  std::string Finish() {
    Read();
    Close();
    return std::exchange(text_, "");
  }

 private:
  void Close() {
    if (file_ >= 0) close(std::exchange(file_, -1));
  }

  int file_ = -1;
  std::string text_;
};

// Returns only if it fails.
absl::Status Execute(const Command& command, const std::string& response_file) {
  Words words = command.words;
  if (command.runs == Command::Runs::kTool) {
    HETC_ASSIGN_OR_RETURN(fitted, FitCommand(words, response_file));
    words = fitted;
  }
  std::vector<const char*> argv = ToArgv(words);
  argv.push_back(nullptr);
  execvp(argv.front(), const_cast<char* const*>(argv.data()));
  return Failure("cannot run '" + words.front() + "': " + std::strerror(errno));
}

bool IsCrash(int status) {
  if (WIFEXITED(status)) return WEXITSTATUS(status) == EX_SOFTWARE;
  return !llvm::is_contained({SIGHUP, SIGINT, SIGPIPE, SIGTERM}, WTERMSIG(status));
}

std::string NameOf(const Command& command) {
  return command.runs == Command::Runs::kJob
             ? "the job '" + command.words[1] + "'"
             : "'" + llvm::sys::path::filename(command.words[0]).str() + "'";
}

// For -v. libtool and autoconf take a link's libraries and objects from the bare words of any line
// with a bare -L, and must see neither temporary files nor the copy of the link that a job has.
void PrintRunning(const Command& command, const std::string& scratch, llvm::raw_ostream& out) {
  PrintCommand(command, out, [&](llvm::StringRef word) {
    return (scratch.empty() || !word.contains(scratch)) &&
           (command.runs != Command::Runs::kJob || !word.starts_with("-L"));
  });
}

// It runs in a signal handler. The executable comes before the argv.
void ExecuteAfterCrash(void* argv) {
  char* const* words = static_cast<char* const*>(argv);
  execv(words[0], words + 1);
}

size_t MostJobs(const CommandLine& options) {
  return options.most_jobs != 0 ? options.most_jobs
                                : llvm::hardware_concurrency().compute_thread_count();
}

class Scheduler {
 public:
  Scheduler(const ActionGraph& graph, const CommandLine& options, const Scratch& scratch,
            JobRunner run_job)
      : graph_(graph),
        actions_(graph.actions()),
        options_(options),
        scratch_(scratch),
        run_job_(run_job),
        slots_(MostJobs(options), llvm::sys::Process::GetEnv("MAKEFLAGS").value_or("")),
        progress_(actions_.size()) {}

  int Run() {
    for (StartReadyJobs(); !children_.empty(); StartReadyJobs()) {
      std::vector<int> files = {slots_.awaited_file()};
      for (const auto& [child, id] : children_) files.push_back(progress_[id].log.file());
      if (const int signal = scratch_.Wait(files)) return Stop(signal);
      for (const auto& [child, id] : children_) progress_[id].log.Read();
      int status = 0;
      for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) Finish(child, status);
    }
    FindReady();
    PrintMessages();
    llvm::errs() << crash_notes_.value_or("");
    return exit_status_;
  }

 private:
  enum class State : uint8_t { kWaiting, kRunning, kDone, kFailed };

  struct Progress {
    State state = State::kWaiting;
    size_t commands_done = 0;
    Log log;               // Of the running command.
    std::string messages;  // Not yet printed.
  };

  const Command& CommandOf(ActionId id) const {
    return actions_[id].commands[progress_[id].commands_done];
  }

  // Settles the waiting actions that have nothing to run, and returns those that can start.
  std::vector<ActionId> FindReady() {
    std::vector<ActionId> ready;
    for (ActionId id = 0; id < actions_.size(); ++id) {
      Progress& progress = progress_[id];
      if (progress.state != State::kWaiting) continue;
      const auto awaited = llvm::concat<const ActionId>(actions_[id].inputs, actions_[id].after);
      auto is = [&](State state) {
        return [this, state](ActionId other) { return progress_[other].state == state; };
      };
      if (llvm::any_of(awaited, is(State::kFailed))) progress.state = State::kFailed;
      if (!llvm::all_of(awaited, is(State::kDone))) continue;
      if (progress.commands_done == actions_[id].commands.size()) {
        progress.state = State::kDone;
      } else {
        ready.push_back(id);
      }
    }
    return ready;
  }

  void StartReadyJobs() {
    const std::vector<ActionId> ready = FindReady();
    PrintMessages();
    const size_t slots = slots_.Resize(children_.size() + ready.size());
    for (const ActionId id : ready) {
      if (children_.size() < slots) Start(id);
    }
  }

  void PrintMessages() {
    for (; printed_ < actions_.size(); ++printed_) {
      Progress& progress = progress_[printed_];
      llvm::errs() << filter_.WithoutRepeats(std::exchange(progress.messages, ""));
      if (progress.state == State::kWaiting || progress.state == State::kRunning) break;
    }
  }

  // The last job speaks as it runs, unless it could repeat another; a linker then has its colours.
  bool SpeaksAtOnce(ActionId id) const {
    const Command::Runs runs = CommandOf(id).runs;
    if (runs == Command::Runs::kProgram) return true;
    return runs == Command::Runs::kTool && id == printed_ && actions_[id].arch.empty();
  }

  void Start(ActionId id) {
    Progress& progress = progress_[id];
    if (options_.after_crash) {
      Fail(id, W_EXITCODE(EX_SOFTWARE, 0));
      return;
    }
    const int log = SpeaksAtOnce(id) ? -1 : progress.log.Open();
    if (options_.verbose) {
      llvm::raw_string_ostream later(progress.messages);
      llvm::raw_ostream& now = llvm::errs();
      PrintRunning(CommandOf(id), scratch_.folder(), log < 0 ? now : later);
    }
    const pid_t child = Fork(CommandOf(id), id, log);
    if (child > 0) {
      progress.state = State::kRunning;
      children_[child] = id;
    } else {
      progress.state = State::kFailed;
      exit_status_ = Report(Failure(llvm::Twine("cannot start a job: ") + std::strerror(errno)));
    }
  }

  // `log`, unless it is negative, becomes the child's stderr and is closed here.
  pid_t Fork(const Command& command, ActionId id, int log) const {
    llvm::outs().flush();
    const pid_t child = fork();
    if (child == 0 && log >= 0) dup2(log, STDERR_FILENO);
    if (log >= 0) close(log);
    if (child != 0) return child;
    scratch_.ReleaseSignals();
    if (command.runs == Command::Runs::kProgram) {
      HoldFileSizeSignal(false);
    } else {
      // Neither the job nor its own temporary files outlast this process.
      prctl(PR_SET_PDEATHSIG, SIGTERM);
      if (scratch_.status().ok()) setenv("TMPDIR", scratch_.folder().c_str(), /*replace=*/1);
    }
    const std::string response_file = scratch_.folder() + "/job-" + std::to_string(id) + ".rsp";
    std::exit(command.runs == Command::Runs::kJob ? run_job_(command.words)
                                                  : Report(Execute(command, response_file)));
  }

  void Finish(pid_t child, int status) {
    const auto entry = children_.extract(child);
    if (entry.empty()) return;
    Progress& progress = progress_[entry.mapped()];
    progress.messages += progress.log.Finish();
    if (status == 0) {
      ++progress.commands_done;
      progress.state = State::kWaiting;
    } else {
      Fail(entry.mapped(), status);
    }
  }

  // A job that exits by itself has said why.
  void Fail(ActionId id, int status) {
    const Command& command = CommandOf(id);
    Progress& progress = progress_[id];
    progress.state = State::kFailed;
    RemoveOutputs(command);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) RemoveDrafts(command);
    exit_status_ = WIFEXITED(status) ? WEXITSTATUS(status) : kSignalStatus + WTERMSIG(status);
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE) {
      const char* signal = strsignal(WTERMSIG(status));
      progress.messages +=
          FormatError(Failure(NameOf(command) + " was ended by a signal: " + signal)) + "\n";
    }
    if (options_.after_crash) {
      progress.messages += FormatError(Failure(NameOf(command) + " crashed")) + "\n";
    }
    if (command.runs != Command::Runs::kProgram && IsCrash(status) && !crash_notes_) {
      crash_notes_ = ReportCrash({graph_, id, command});
    }
  }

  std::string ReportCrash(const Crash& crash) const {
    auto run = [&](const Command& command) {
      int status = -1;
      const pid_t child = Fork(command, crash.action, open("/dev/null", O_WRONLY));
      return child > 0 && waitpid(child, &status, 0) == child && status == 0;
    };
    const absl::StatusOr<Words> files = WriteCrashReport(crash, options_, scratch_, run);
    if (!files.ok()) return FormatError(files.status()) + "\n";
    std::string notes;
    for (const std::string& file : *files) {
      notes += &file == &files->back() ? "hetc: note: this script repeats the failure: "
                                       : "hetc: note: the preprocessed source is: ";
      notes += file + "\n";
    }
    return notes;
  }

  // SIGTERM lets a job remove its unfinished files, even if it ignores the signal that came.
  int Stop(int signal) {
    for (const auto& [child, id] : children_) {
      kill(child, CommandOf(id).runs == Command::Runs::kProgram ? signal : SIGTERM);
    }
    for (const auto& [child, id] : children_) {
      waitpid(child, nullptr, 0);
      RemoveOutputs(CommandOf(id));
    }
    return kSignalStatus + signal;
  }

  const ActionGraph& graph_;
  const llvm::ArrayRef<Action> actions_;
  const CommandLine& options_;
  const Scratch& scratch_;
  const JobRunner run_job_;
  JobSlots slots_;
  std::vector<Progress> progress_;
  std::map<pid_t, ActionId> children_;
  MessageFilter filter_;
  ActionId printed_ = 0;  // The actions before it have ended, and their messages are printed.
  std::optional<std::string> crash_notes_;  // Of the first crash.
  int exit_status_ = 0;
};

}  // namespace

void HoldFileSizeSignal(bool is_held) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGXFSZ);
  sigprocmask(is_held ? SIG_BLOCK : SIG_UNBLOCK, &signals, nullptr);
}

int RunGraph(const ActionGraph& graph, const CommandLine& options, const Scratch& scratch,
             JobRunner run_job) {
  return Scheduler(graph, options, scratch, run_job).Run();
}

void RunInProcess(const Command& command, const CommandLine& options, JobRunner run_job,
                  const Words& after_crash) {
  if (options.verbose) PrintRunning(command, "", llvm::errs());
  for (const std::string& path : command.outputs) {
    if (path != "-") llvm::sys::RemoveFileOnSignal(path);
  }
  std::atexit(llvm::sys::RunInterruptHandlers);  // A front end may call exit() on an error.
  std::vector<const char*> argv = ToArgv(after_crash);
  argv.insert(argv.begin(), command.words.front().c_str());
  argv.push_back(nullptr);
  llvm::sys::PrintStackTraceOnErrorSignal(command.words.front());
  llvm::sys::AddSignalHandler(ExecuteAfterCrash, static_cast<void*>(argv.data()));
  const int status = run_job(command.words);
  for (const std::string& path : command.outputs) llvm::sys::DontRemoveFileOnSignal(path);
  if (status != 0) RemoveOutputs(command);
  std::exit(status);  // The handler's argv lives as long as the process.
}

}  // namespace hetc::driver
