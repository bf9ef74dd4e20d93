#include "runtime/emu_api/streams.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/immortal.h"

namespace hetc::runtime::emu_api {

struct Stream {
  uint32_t flags = 0;
  int32_t priority = 0;
};

struct Event {
  bool has_timing = true;
  std::optional<std::chrono::steady_clock::time_point> recorded;
};

namespace {

constexpr uint32_t kNonBlocking = 1;
constexpr uint32_t kDisableTiming = 2;
constexpr int32_t kGreatestPriority = -1;

// Handles are numbers that are never used twice, so a stale one stays invalid.
template <typename Object>
class Handles {
 public:
  Error Create(Object** handle, const Object& object) {
    const std::lock_guard lock(mutex_);
    next_ += alignof(Object);
    auto* made = reinterpret_cast<Object*>(next_);
    objects_[made] = object;
    return Answer(handle, made);
  }
  std::optional<Object> Find(const Object* handle) {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    return found != objects_.end() ? std::optional(found->second) : std::nullopt;
  }
  template <typename Change>
  Error Update(const Object* handle, Change change) {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    if (found == objects_.end()) return kInvalidHandle;
    change(found->second);
    return kSuccess;
  }
  Error Check(const Object* handle) { return Find(handle) ? kSuccess : kInvalidHandle; }
  Error Destroy(const Object* handle) {
    const std::lock_guard lock(mutex_);
    return objects_.erase(handle) != 0 ? kSuccess : kInvalidHandle;
  }
  void Clear() {
    const std::lock_guard lock(mutex_);
    objects_.clear();
  }

 private:
  std::mutex mutex_;
  uintptr_t next_ = 0x1000;
  std::map<const Object*, Object> objects_;
};

Handles<Stream>& Streams() { return Immortal<Handles<Stream>>(); }
Handles<Event>& Events() { return Immortal<Handles<Event>>(); }

}  // namespace

bool IsStream(const Stream* stream) {
  constexpr uintptr_t kStreamPerThread = 2;  // After the null stream and the legacy one.
  return reinterpret_cast<uintptr_t>(stream) <= kStreamPerThread || Streams().Find(stream);
}

void DestroyStreamsAndEvents() {
  Streams().Clear();
  Events().Clear();
}

HETC_API Error cudaStreamCreateWithPriority(Stream** stream, uint32_t flags, int32_t priority) {
  if (flags > kNonBlocking) return Report(kInvalidValue);
  return Then(Begin(), [&] {
    return Streams().Create(stream, {flags, std::clamp(priority, kGreatestPriority, 0)});
  });
}
HETC_API Error cudaStreamCreateWithFlags(Stream** stream, uint32_t flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}
HETC_API Error cudaStreamCreate(Stream** stream) { return cudaStreamCreateWithFlags(stream, 0); }
HETC_API Error cudaStreamDestroy(Stream* stream) { return Report(Streams().Destroy(stream)); }
HETC_API Error cudaStreamSynchronize(Stream* stream) { return Report(Synchronize(stream)); }
HETC_API Error cudaStreamQuery(Stream* stream) { return Report(Begin(stream)); }

HETC_API Error cudaStreamGetFlags(Stream* stream, uint32_t* flags) {
  return Then(Begin(stream),
              [&] { return Answer(flags, Streams().Find(stream).value_or(Stream()).flags); });
}
HETC_API Error cudaStreamGetPriority(Stream* stream, int32_t* priority) {
  return Then(Begin(stream),
              [&] { return Answer(priority, Streams().Find(stream).value_or(Stream()).priority); });
}
HETC_API Error cudaDeviceGetStreamPriorityRange(int32_t* least, int32_t* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = kGreatestPriority;
  return kSuccess;
}

HETC_API Error cudaStreamIsCapturing(Stream* stream, int32_t* status) {
  return Then(Begin(stream), [&] { return Answer(status, 0); });
}

HETC_API Error cudaStreamWaitEvent(Stream* stream, Event* event, uint32_t flags) {
  return Then(Begin(stream), [&] { return Events().Check(event); });
}

HETC_API Error cudaStreamAddCallback(Stream* stream, void (*callback)(Stream*, Error, void*),
                                     void* data, uint32_t flags) {
  if (callback == nullptr || flags != 0) return Report(kInvalidValue);
  if (!IsStream(stream)) return Report(kInvalidHandle);
  callback(stream, Synchronize(stream), data);
  return kSuccess;
}

HETC_API Error cudaLaunchHostFunc(Stream* stream, void (*function)(void*), void* data) {
  if (function == nullptr) return Report(kInvalidValue);
  const Error error = Report(Synchronize(stream));
  if (error == kSuccess) function(data);
  return error;
}

HETC_API Error cudaEventCreateWithFlags(Event** event, uint32_t flags) {
  return Then(Begin(), [&] { return Events().Create(event, {(flags & kDisableTiming) == 0}); });
}
HETC_API Error cudaEventCreate(Event** event) { return cudaEventCreateWithFlags(event, 0); }
HETC_API Error cudaEventDestroy(Event* event) { return Report(Events().Destroy(event)); }

HETC_API Error cudaEventRecord(Event* event, Stream* stream) {
  return Then(Begin(stream), [&] {
    return Events().Update(event,
                           [](Event& found) { found.recorded = std::chrono::steady_clock::now(); });
  });
}
HETC_API Error cudaEventRecordWithFlags(Event* event, Stream* stream, uint32_t flags) {
  return cudaEventRecord(event, stream);
}
HETC_API Error cudaEventQuery(Event* event) {
  return Then(Begin(), [&] { return Events().Check(event); });
}
HETC_API Error cudaEventSynchronize(Event* event) {
  return Then(Synchronize(), [&] { return Events().Check(event); });
}

HETC_API Error cudaEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  return Then(Begin(), [&] {
    const Event first = Events().Find(start).value_or(Event());
    const Event last = Events().Find(end).value_or(Event());
    if (!first.recorded || !last.recorded || !first.has_timing || !last.has_timing) {
      return kInvalidHandle;
    }
    const std::chrono::duration<float, std::milli> time = *last.recorded - *first.recorded;
    return Answer(milliseconds, time.count());
  });
}

HETC_HIP_TOO(StreamCreateWithPriority);
HETC_HIP_TOO(StreamCreateWithFlags);
HETC_HIP_TOO(StreamCreate);
HETC_HIP_TOO(StreamDestroy);
HETC_WITH_STREAM(StreamSynchronize, ptsz);
HETC_WITH_STREAM(StreamQuery, ptsz);
HETC_WITH_STREAM(StreamGetFlags, ptsz);
HETC_WITH_STREAM(StreamGetPriority, ptsz);
HETC_HIP_TOO(DeviceGetStreamPriorityRange);
HETC_WITH_STREAM(StreamIsCapturing, ptsz);
HETC_WITH_STREAM(StreamWaitEvent, ptsz);
HETC_ALIAS(cudaEventRecordWithFlags, cudaEventRecordWithFlags_ptsz);
HETC_WITH_STREAM(StreamAddCallback, ptsz);
HETC_WITH_STREAM(LaunchHostFunc, ptsz);
HETC_HIP_TOO(EventCreateWithFlags);
HETC_HIP_TOO(EventCreate);
HETC_HIP_TOO(EventDestroy);
HETC_WITH_STREAM(EventRecord, ptsz);
HETC_HIP_TOO(EventQuery);
HETC_HIP_TOO(EventSynchronize);
HETC_HIP_TOO(EventElapsedTime);

}  // namespace hetc::runtime::emu_api
