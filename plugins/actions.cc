#include "plugins/actions.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include "plugins/status.h"

namespace hetc::plugins {
namespace {

[[noreturn]] void BecomeProgram(llvm::ArrayRef<std::string> words, const std::string& log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (!log.empty()) {
    const int file = creat(log.c_str(), S_IRUSR | S_IWUSR);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
  }
  std::vector<const char*> argv;
  for (const std::string& word : words) argv.push_back(word.c_str());
  argv.push_back(nullptr);
  execvp(argv.front(), const_cast<char* const*>(argv.data()));
  llvm::errs() << "hetc: error: cannot run '" + words.front() + "': " + std::strerror(errno) + "\n";
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

bool Invocation::Flag(llvm::StringRef yes, llvm::StringRef no, bool otherwise) const {
  const llvm::StringRef last = LastOf({yes, no});
  return last.empty() ? otherwise : last == yes;
}

std::optional<std::string> Invocation::Value(llvm::StringRef name) const {
  const Words values = Values(name);
  if (values.empty()) return std::nullopt;
  return values.back();
}

std::string LlvmTool(llvm::StringRef name) { return (HETC_LLVM_PREFIX "/bin/" + name).str(); }

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) return Failure("cannot read '" + path + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

absl::Status WriteFile(const std::string& path, llvm::StringRef bytes) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  if (!error) {
    out << bytes;
    out.close();
    error = out.error();
    out.clear_error();
  }
  if (error) return Failure("cannot write '" + path + "': " + error.message());
  return absl::OkStatus();
}

bool RunProgram(llvm::ArrayRef<std::string> words, const std::string& log) {
  const pid_t child = fork();
  if (child == 0) BecomeProgram(words, log);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) return false;
  if (!WIFSIGNALED(status)) return status == 0;
  llvm::errs() << "hetc: error: '" << llvm::sys::path::filename(words.front())
               << "' was ended by a signal: " << strsignal(WTERMSIG(status)) << '\n';
  std::exit(EX_SOFTWARE);
}

}  // namespace hetc::plugins
