#include "runtime/profile/profile.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "runtime/cpu/running_kernel.h"
#include "runtime/error.h"
#include "runtime/ranks.h"

namespace hetc::runtime::profile {
namespace {

// Asking a device whether work is done takes time, so that is left until there is this much.
constexpr size_t kMostPending = 256;

// The work of one stream that may not be done yet.
struct Backlog {
  struct Entry {
    Activity activity;
    std::shared_ptr<Timestamp> start;
    std::shared_ptr<Timestamp> end;
  };

  std::deque<Entry> entries;
  std::shared_ptr<Timestamp> last;  // Reached at `last_time`, by the host's clock.
  double last_time = 0;
};

class Profile {
 public:
  Profile(std::string path, const Writer& writer)
      : path_(std::move(path)),
        writer_(writer),
        sink_(path_.empty() ? NewTable(writer) : NewTimeline(path_, writer)) {}

  // Its locks may be held, and its devices cannot be asked.
  Profile* ForChild() const { return new Profile(path_, {writer_.rank, /*is_forked=*/true}); }

  // Null if the host has to time the work.
  std::shared_ptr<Timestamp> Stamp(Stream& stream) {
    std::shared_ptr<Timestamp> stamp = is_ending_ ? nullptr : stream.Stamp();
    if (stamp == nullptr) return nullptr;
    {
      const std::lock_guard lock(mutex_);
      if (backlogs_.contains(&stream)) return stamp;
    }
    // The first one sets the device's clock by the host's.
    stamp->Wait(nullptr);
    const std::lock_guard lock(mutex_);
    backlogs_.try_emplace(&stream, Backlog{{}, std::move(stamp), Now()});
    // Registered as late as this, it runs before a vendor's library shuts down.
    std::atexit([] { current->AwaitAll(); });
    return stream.Stamp();
  }

  void Add(const Activity& activity) {
    const std::lock_guard lock(mutex_);
    if (sink_ != nullptr) sink_->Add(activity);
  }

  void Add(const Stream& stream, Backlog::Entry entry) {
    const std::lock_guard lock(mutex_);
    Backlog& backlog = backlogs_[&stream];
    backlog.entries.push_back(std::move(entry));
    if (backlog.entries.size() % kMostPending == 0) TakeFinished(backlog);
  }

  void AwaitAll() {
    is_ending_ = true;
    if (running_kernel.device_type != 0) return;
    std::unique_lock lock(mutex_);
    for (auto& [stream, backlog] : backlogs_) {
      while (!backlog.entries.empty()) {
        const std::shared_ptr<Timestamp> end = backlog.entries.front().end;
        // A kernel may time a region of its own meanwhile.
        lock.unlock();
        end->Wait(nullptr);
        lock.lock();
        TakeFinished(backlog);
      }
    }
  }

  void Finish() {
    const std::lock_guard lock(mutex_);
    if (sink_ != nullptr) std::exchange(sink_, nullptr)->Finish();
  }

  static inline Profile* current = nullptr;

 private:
  void TakeFinished(Backlog& backlog) {
    for (; !backlog.entries.empty() && backlog.entries.front().end->Reached();
         backlog.entries.pop_front()) {
      auto& [activity, start, end] = backlog.entries.front();
      // A device's clock may be coarse over long times, and no work starts before it is asked for.
      activity.start = std::max(
          activity.start, backlog.last_time + std::max(start->SecondsAfter(*backlog.last), 0.0));
      activity.seconds = std::max(end->SecondsAfter(*start), 0.0);
      backlog.last = end;
      backlog.last_time = activity.start + activity.seconds;
      Add(activity);
    }
  }

  const std::string path_;  // Empty for the table.
  const Writer writer_;
  std::atomic<bool> is_ending_ = false;
  std::recursive_mutex mutex_;  // An error may end the profile while it asks a device.
  std::unique_ptr<Sink> sink_;
  std::map<const Stream*, Backlog> backlogs_;
};

// Launches that were put off run inside a later one, whose time starts after them.
constinit thread_local double chain_end = 0;

void Place(Activity& activity, const Origin& origin) {
  activity.place = Describe(origin.site);
  activity.device = Format("%s:%d", DeviceTypeName(origin.device_type), origin.device_number);
  activity.async = origin.async;
  activity.thread = gettid();
}

}  // namespace

void Start() {
  const char* value = secure_getenv("HETC_PROFILE");
  std::string path = value != nullptr ? value : "";
  path.erase(path.find_last_not_of(" \t\r") + 1);
  if (path.empty() || path == "0") return;
  if (path == "1") {
    path.clear();
  } else if (!path.starts_with('/')) {
    // The program may change its folder before it forks.
    const std::unique_ptr<char, void (*)(void*)> folder(get_current_dir_name(), std::free);
    if (folder != nullptr) path = folder.get() + ("/" + path);
  }
  Profile::current = new Profile(path, {RankInJob()});
  pthread_atfork(nullptr, nullptr, [] { Profile::current = Profile::current->ForChild(); });
  std::atexit(Finish);
  is_on = events_watched = true;
}

void Finish() {
  if (IsOn()) Profile::current->Finish();
}

Timer::Timer(const Origin& origin, Activity activity)
    : stream_(activity.kind != Activity::Kind::kDirective ? origin.stream : nullptr),
      activity_(std::move(activity)) {
  Place(activity_, origin);
  const double asked = Now();
  if (stream_ != nullptr) start_ = Profile::current->Stamp(*stream_);
  if (stream_ != nullptr && start_ == nullptr) stream_->Synchronize(origin.site);
  activity_.start = start_ != nullptr ? asked : Now();
}

Timer::~Timer() {
  if (start_ != nullptr) {
    Profile::current->Add(*stream_, {std::move(activity_), std::move(start_), stream_->Stamp()});
    return;
  }
  if (stream_ != nullptr) {
    stream_->Synchronize(nullptr);
    activity_.start = std::max(activity_.start, chain_end);
  }
  activity_.seconds = Now() - activity_.start;
  Profile::current->Add(activity_);
}

void AddChained(const HetcSite* site, double start, double seconds) {
  Activity activity = {.kind = Activity::Kind::kChained, .start = start, .seconds = seconds};
  Place(activity, {.site = site, .device_type = kHetcDeviceMulticore});
  chain_end = start + seconds;
  Profile::current->Add(activity);
}

}  // namespace hetc::runtime::profile
