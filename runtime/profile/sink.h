// What the profile measures, and the two forms that it can take.

#ifndef HETC_RUNTIME_PROFILE_SINK_H_
#define HETC_RUNTIME_PROFILE_SINK_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace hetc::runtime::profile {

// In seconds. All processes of a machine have the same clock.
inline double Now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct Activity {
  enum class Kind : uint8_t {
    kLaunch,
    kUpload,
    kDownload,
    kChained,    // The time of a launch that was put off.
    kDirective,  // The host's time in a directive or routine.
  };

  Kind kind;
  std::string detail;  // The variable, the launch's sizes, or the directive.
  const void* host = nullptr;
  size_t bytes = 0;
  bool is_update = false;  // The program asks for this very transfer.

  std::string place;
  std::string device;
  int64_t async = 0;
  int thread = 0;
  double start = 0;
  double seconds = 0;
};

// Its caller holds a lock.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void Add(const Activity& activity) = 0;
  virtual void Finish() = 0;
};

// Which of several processes writes a profile.
struct Writer {
  std::optional<int64_t> rank;
  bool is_forked = false;
};

// Prints sums for each line to stderr, and points out repeated transfers.
std::unique_ptr<Sink> NewTable(const Writer& writer);
// Writes the Trace Event format, which Perfetto and chrome://tracing open.
std::unique_ptr<Sink> NewTimeline(const std::string& path, const Writer& writer);

}  // namespace hetc::runtime::profile

#endif  // HETC_RUNTIME_PROFILE_SINK_H_
