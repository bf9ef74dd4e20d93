// Tells whoever watches (HETC_TRACE, HETC_PROFILE, HETC_COMPARE, and tools on the callback
// interface) what the runtime does. While nobody watches, an event costs one load.

#ifndef HETC_RUNTIME_EVENTS_H_
#define HETC_RUNTIME_EVENTS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "runtime/abi.h"
#include "runtime/device.h"
#include "runtime/include/acc_callback.h"

namespace hetc::runtime {

// Where an event comes from and goes to.
struct Origin {
  const HetcSite* site = nullptr;
  acc_construct_t construct = acc_construct_runtime_api;
  int32_t device_type = 0;
  int device_number = 0;
  int64_t async = kHetcAsyncSync;
  Stream* stream = nullptr;
};

struct DataEvent {
  const char* name;
  const void* host;
  const void* device;
  size_t bytes;
  bool implicit = false;
};

inline std::atomic<bool> events_watched;

// Reads those variables and loads the tools, once.
void StartEvents();

// That so many launches, which were put off, run together.
void TraceChain(const HetcSite* site, size_t launches);

void TraceComparison(const Origin& origin, const std::string& outcome);

void NotifyError(const HetcSite* site, acc_error_t code, const char* message);

// One event; or, if `kind` is a start, that event now and its end when the scope closes.
class EventScope {
 public:
  template <typename... Detail>
  EventScope(acc_event_t kind, const Origin& origin, const Detail&... detail) {
    if (events_watched.load(std::memory_order_relaxed)) [[unlikely]] {
      Begin(kind, origin, detail...);
    }
  }
  EventScope(const EventScope&) = delete;
  EventScope& operator=(const EventScope&) = delete;
  ~EventScope() {
    if (open_ != nullptr) [[unlikely]] {
      End();
    }
  }

 private:
  struct Record;

  void Begin(acc_event_t kind, const Origin& origin);
  void Begin(acc_event_t kind, const Origin& origin, const DataEvent& data);
  void Begin(acc_event_t kind, const Origin& origin, const Launch& launch);
  void Open(acc_event_t kind, size_t valid_bytes);
  void End();

  Record* open_ = nullptr;
};

template <typename... Detail>
void Notify(acc_event_t kind, const Origin& origin, const Detail&... detail) {
  const EventScope event(kind, origin, detail...);
}

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_EVENTS_H_
