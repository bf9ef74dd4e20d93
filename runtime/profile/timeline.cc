#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <cmath>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/error.h"
#include "runtime/profile/sink.h"

namespace hetc::runtime::profile {
namespace {

using Kind = Activity::Kind;

// In the order of Kind.
constexpr const char* kKindNames[] = {"launch", "upload", "download", "chained", "directive"};

// The length of the UTF-8 sequence that starts the text, or zero if that is none.
size_t SequenceLength(std::string_view text) {
  const auto byte = [&](size_t i) {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U;
  };
  const unsigned lead = byte(0);
  if (lead < 0xc2 || lead > 0xf4) return lead < 0x80 ? 1 : 0;
  const size_t length = 2 + static_cast<size_t>(lead >= 0xe0) + static_cast<size_t>(lead >= 0xf0);
  for (size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
  }
  // Overlong forms, surrogates, and what lies beyond Unicode.
  const unsigned pair = lead << 8 | byte(1);
  const bool is_barred = (lead == 0xe0 && pair < 0xe0a0) || (lead == 0xed && pair >= 0xeda0) ||
                         (lead == 0xf0 && pair < 0xf090) || pair >= 0xf490;
  return is_barred ? 0 : length;
}

// As a JSON string. A byte that is not UTF-8 is taken for Latin-1.
std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const size_t length = SequenceLength(text);
    const auto first = static_cast<unsigned char>(text[0]);
    if (length == 0 || first < ' ') {
      quoted += Format("\\u%04x", first);
    } else {
      if (first == '"' || first == '\\') quoted += '\\';
      quoted += text.substr(0, length);
    }
    text.remove_prefix(length > 0 ? length : 1);
  }
  return quoted + '"';
}

// With a point, whatever the program's locale is.
std::string Microseconds(int64_t nanoseconds) {
  return Format("%" PRId64 ".%03" PRId64, nanoseconds / 1000, nanoseconds % 1000);
}

// As "run.json" becomes "run.3.json".
std::string Numbered(std::string path, const std::string& number) {
  const size_t dot = path.rfind('.');
  const bool has_suffix = dot != std::string::npos && dot > path.rfind('/') + 1;
  return path.insert(has_suffix ? dot : path.size(), "." + number);
}

class Timeline final : public Sink {
 public:
  Timeline(std::string path, const Writer& writer) : path_(std::move(path)), writer_(writer) {
    if (writer.rank) path_ = Numbered(path_, "rank" + std::to_string(*writer.rank));
    if (!writer.is_forked) Open();
  }

  void Add(const Activity& activity) override {
    constexpr size_t kMostBuffered = 1 << 16;
    if (!is_opened_) Open();
    const char* kind = kKindNames[static_cast<int>(activity.kind)];
    const bool is_kernel = activity.kind == Kind::kLaunch || activity.kind == Kind::kChained;
    std::string name = is_kernel ? "" : activity.detail + " ";
    std::string detail = ",\"sizes\":" + Quoted(activity.detail);
    if (activity.kind != Kind::kLaunch) detail.clear();
    if (!is_kernel && activity.kind != Kind::kDirective) {
      name = kind + (" " + name);
      detail =
          Format(",\"variable\":%s,\"bytes\":%zu", Quoted(activity.detail).c_str(), activity.bytes);
    }
    const int track = TrackOf(activity);
    const int64_t start = std::llround(1e9 * activity.start);
    const int64_t end = std::llround(1e9 * (activity.start + activity.seconds));
    buffer_ += Format(
        R"(,{"name":%s,"cat":"%s","ph":"X","ts":%s,"dur":%s,"pid":%d,"tid":%d,"args":{"line":%s%s}})"
        "\n",
        Quoted(name + activity.place).c_str(), kind, Microseconds(start).c_str(),
        Microseconds(end - start).c_str(), process_, track, Quoted(activity.place).c_str(),
        detail.c_str());
    if (buffer_.size() > kMostBuffered) Flush();
  }

  void Finish() override {
    buffer_ += "]}\n";
    Flush();
    if (file_ >= 0) close(std::exchange(file_, -1));
  }

 private:
  void Open() {
    constexpr int kFlags = O_WRONLY | O_CREAT | O_CLOEXEC;
    is_opened_ = true;
    if (!writer_.is_forked) file_ = open(path_.c_str(), kFlags, 0666);
    // Another program may be writing it, such as the one that started this one.
    if (writer_.is_forked ||
        (file_ >= 0 && flock(file_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) {
      if (file_ >= 0) close(file_);
      path_ = Numbered(path_, std::to_string(process_));
      file_ = open(path_.c_str(), kFlags, 0666);
    }
    // A pipe or a terminal cannot be cut short.
    if (file_ < 0 || (ftruncate(file_, 0) != 0 && errno != EINVAL)) GiveUp();
    std::string name = program_invocation_short_name;
    if (writer_.rank) name += " rank " + std::to_string(*writer_.rank);
    buffer_ = "{\"traceEvents\":[\n" + Label("process_name", 0, name);
  }

  std::string Label(const char* what, int track, const std::string& name) const {
    return Format(R"({"name":"%s","ph":"M","pid":%d,"tid":%d,"args":{"name":%s}})"
                  "\n",
                  what, process_, track, Quoted(name).c_str());
  }

  // What is on one track never overlaps.
  int TrackOf(const Activity& activity) {
    std::string name = Format("host thread %d", activity.thread);
    if (activity.kind != Activity::Kind::kDirective) {
      name = activity.async >= 0
                 ? Format("%s async(%" PRId64 ")", activity.device.c_str(), activity.async)
                 : activity.device + " for " + name;
    }
    const auto [track, is_new] = tracks_.try_emplace(name, tracks_.size() + 1);
    if (is_new) buffer_ += "," + Label("thread_name", track->second, name);
    return track->second;
  }

  void Flush() {
    for (std::string_view rest = buffer_; !rest.empty() && file_ >= 0;) {
      const ssize_t written = write(file_, rest.data(), rest.size());
      if (written >= 0) {
        rest.remove_prefix(written);
      } else if (errno != EINTR) {
        GiveUp();
      }
    }
    buffer_.clear();
  }

  void GiveUp() {
    Warn(Format("HETC_PROFILE: cannot write '%s': %s", path_.c_str(), std::strerror(errno)));
    if (file_ >= 0) close(std::exchange(file_, -1));
  }

  std::string path_;
  Writer writer_;
  int process_ = getpid();
  bool is_opened_ = false;
  int file_ = -1;
  std::string buffer_;
  std::map<std::string, int> tracks_;
};

}  // namespace

std::unique_ptr<Sink> NewTimeline(const std::string& path, const Writer& writer) {
  return std::make_unique<Timeline>(path, writer);
}

}  // namespace hetc::runtime::profile
