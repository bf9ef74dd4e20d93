#include "driver/scratch.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>
#include <tuple>
#include <vector>

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "plugins/status.h"

namespace hetc::driver {

Scratch::Scratch() {
  sigemptyset(&held_);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
  }
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, children leave no exit status.
  sigaddset(&held_, SIGCHLD);
  sigprocmask(SIG_BLOCK, &held_, &previous_);
  signals_ = signalfd(-1, &held_, SFD_CLOEXEC | SFD_NONBLOCK);

  const std::string parent = TemporaryFolder();
  std::string path = parent + "/hetc-XXXXXX";
  if (mkdtemp(path.data()) != nullptr) {
    folder_ = path;
  } else {
    status_ = plugins::Failure("cannot make a temporary folder in '" + parent +
                               "': " + std::strerror(errno));
  }
}

Scratch::~Scratch() {
  if (status_.ok()) std::ignore = llvm::sys::fs::remove_directories(folder_);
  close(signals_);
  ReleaseSignals();
}

int Scratch::Wait(llvm::ArrayRef<int> files) const {
  std::vector<pollfd> polled = {{signals_, POLLIN}};
  for (const int file : files) polled.push_back({file, POLLIN});
  poll(polled.data(), polled.size(), /*timeout=*/-1);
  signalfd_siginfo taken = {};
  if (read(signals_, &taken, sizeof taken) <= 0 || taken.ssi_signo == SIGCHLD) return 0;
  const int signal = static_cast<int>(taken.ssi_signo);
  std::raise(signal);
  return signal;
}

void Scratch::ReleaseSignals() const { sigprocmask(SIG_SETMASK, &previous_, nullptr); }

std::string TemporaryFolder() {
  llvm::SmallString<128> folder;
  llvm::sys::path::system_temp_directory(/*ErasedOnReboot=*/true, folder);
  return folder.empty() ? "/tmp" : folder.str().str();
}

}  // namespace hetc::driver
