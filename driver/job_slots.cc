// LLVM's JobserverClient does not serve here: it has no file to wait on, takes every token to count
// them, and makes the pipe non-blocking for all its users.

#include "driver/job_slots.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <vector>

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/FileSystem.h"

namespace hetc::driver {
namespace {

// Those before `--`, after which come make's variables. A backslash escapes a space.
std::vector<std::string> OptionsOf(const std::string& make_flags) {
  std::vector<std::string> words(1);
  for (size_t i = 0; i < make_flags.size(); ++i) {
    if (make_flags[i] == ' ') {
      words.emplace_back();
      continue;
    }
    if (make_flags[i] == '\\' && i + 1 < make_flags.size()) ++i;
    words.back() += make_flags[i];
  }
  words.erase(std::ranges::find(words, "--"), words.end());
  return words;
}

// `address` is "fifo:PATH", or the two ends of a pipe as "R,W". Where make has closed those, their
// numbers may stand for other files. Opening the pipe anew keeps O_NONBLOCK to this process.
int OpenJobserver(llvm::StringRef address) {
  std::string path;
  if (address.consume_front("fifo:")) {
    path = address.str();
  } else {
    const auto [reader, writer] = address.split(',');
    path = ("/proc/self/fd/" + reader).str();
    if (!llvm::sys::fs::equivalent(path, "/proc/self/fd/" + writer)) return -1;
  }
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || !S_ISFIFO(status.st_mode)) return -1;
  return open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

}  // namespace

JobSlots::JobSlots(size_t most, const std::string& make_flags) : most_(most) {
  std::string address;
  for (llvm::StringRef option : OptionsOf(make_flags)) {
    if (option == "-j1") most_ = 1;
    if (option.consume_front("--jobserver-auth=") || option.consume_front("--jobserver-fds=")) {
      address = option.str();
    }
  }
  if (address.empty()) return;
  jobserver_ = OpenJobserver(address);
  if (jobserver_ < 0) most_ = 1;
}

JobSlots::~JobSlots() {
  Resize(0);
  if (jobserver_ >= 0) close(jobserver_);
}

size_t JobSlots::Resize(size_t wanted) {
  wanted = std::clamp<size_t>(wanted, 1, most_);
  if (jobserver_ < 0) return wanted;
  while (tokens_.size() >= wanted && write(jobserver_, &tokens_.back(), 1) == 1) tokens_.pop_back();
  for (char token = 0; tokens_.size() + 1 < wanted && read(jobserver_, &token, 1) == 1;) {
    tokens_ += token;
  }
  lacks_token_ = tokens_.size() + 1 < wanted;
  return tokens_.size() + 1;
}

}  // namespace hetc::driver
