#include "runtime/events.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/compare/compare.h"
#include "runtime/error.h"
#include "runtime/fork.h"
#include "runtime/immortal.h"
#include "runtime/profile/profile.h"

#pragma weak acc_register_library

namespace hetc::runtime {
namespace {

constexpr int kOpenAccVersion = 202211;

// What the timeline shows of the host.
constexpr std::pair<acc_event_t, const char*> kTimedDirectives[] = {
    {acc_ev_device_init_start, "start device"}, {acc_ev_enter_data_start, "enter data"},
    {acc_ev_exit_data_start, "exit data"},      {acc_ev_update_start, "update"},
    {acc_ev_compute_construct_start, "region"}, {acc_ev_wait_start, "wait"},
};

struct Subscription {
  acc_callback callback;
  int count = 1;
  bool enabled = true;
};

struct Tools {
  Mutex mutex;
  std::array<std::vector<Subscription>, acc_ev_last> subscriptions;
  std::bitset<acc_ev_last> muted;  // Bit acc_ev_none stands for every event.
};

std::atomic<bool> tracing;
thread_local bool thread_muted;

bool IsStart(acc_event_t kind) {
  if (kind >= acc_ev_enter_data_start && kind <= acc_ev_wait_end) return kind % 2 == 0;
  return kind == acc_ev_device_init_start || kind == acc_ev_device_shutdown_start;
}

void Subscribe(acc_event_t kind, acc_callback callback, acc_register_t how, bool on) {
  if (static_cast<unsigned>(kind) >= acc_ev_last) return;
  if (how == acc_toggle_per_thread) {
    if (kind == acc_ev_none && callback == nullptr) thread_muted = !on;
    return;
  }
  Tools& tools = Immortal<Tools>();
  const std::lock_guard lock(tools.mutex);
  if (callback == nullptr) {
    if (how == acc_toggle) tools.muted[kind] = !on;
    return;
  }
  std::vector<Subscription>& list = tools.subscriptions[kind];
  const auto found = std::ranges::find(list, callback, &Subscription::callback);
  if (found == list.end()) {
    if (how != acc_reg || !on) return;
    list.push_back({callback});
    events_watched = true;
  } else if (how == acc_toggle) {
    found->enabled = on;
  } else {
    found->count += on ? 1 : -1;
    if (found->count == 0) list.erase(found);
  }
}

void CallTools(const Origin& origin, acc_event_info& info, bool reversed) {
  const acc_event_t kind = info.event_type;
  std::vector<Subscription> list;
  {
    Tools& tools = Immortal<Tools>();
    const std::lock_guard lock(tools.mutex);
    if (thread_muted || tools.muted[acc_ev_none] || tools.muted[kind]) return;
    list = tools.subscriptions[kind];
  }
  if (list.empty()) return;
  if (reversed) std::ranges::reverse(list);

  const auto type = static_cast<acc_device_t>(origin.device_type);
  acc_prof_info where = {kind,     sizeof where, kOpenAccVersion, type, origin.device_number,
                         gettid(), origin.async, origin.async};
  if (origin.site != nullptr && origin.site->line > 0) {
    where.src_file = origin.site->file;
    where.line_no = where.end_line_no = static_cast<int>(origin.site->line);
  }
  acc_api_info api = {type == acc_device_nvidia ? acc_device_api_cuda : acc_device_api_none,
                      offsetof(acc_api_info, device_handle), type};
  for (const Subscription& subscription : list) {
    if (subscription.enabled) subscription.callback(&where, &info, &api);
  }
}

void Trace(const char* action, const Origin& origin, const std::string& detail) {
  const std::string queue = origin.async < 0 ? "" : Format(" async=%" PRId64, origin.async);
  std::fprintf(stderr, "hetc: %s %s:%d %s %s%s\n", action, DeviceTypeName(origin.device_type),
               origin.device_number, Describe(origin.site).c_str(), detail.c_str(), queue.c_str());
}

void LoadTool(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "acc_register_library") : nullptr;
  if (entry == nullptr) Fail(nullptr, acc_error_system, "ACC_PROFLIB: %s", dlerror());
  reinterpret_cast<decltype(&acc_register_library)>(entry)(
      acc_callback_register, acc_callback_unregister, acc_callback_lookup);
}

}  // namespace

void StartEvents() {
  // Recursive, because a tool may call the API while it registers.
  struct Once {
    RecursiveMutex mutex;
    bool done = false;
  };
  Once& once = Immortal<Once>();
  const std::lock_guard lock(once.mutex);
  if (once.done) return;
  once.done = true;

  const char* trace = std::getenv("HETC_TRACE");
  if (trace != nullptr && *trace != '\0' && std::strcmp(trace, "0") != 0) {
    tracing = true;
    events_watched = true;
  }
  profile::Start();
  compare::Start();
  if (acc_register_library != nullptr) {
    acc_register_library(acc_callback_register, acc_callback_unregister, acc_callback_lookup);
  }
  for (const char* paths = secure_getenv("ACC_PROFLIB"); paths != nullptr && *paths != '\0';) {
    const size_t length = std::strcspn(paths, ";");
    if (length > 0) LoadTool(std::string(paths, length));
    paths += length + (paths[length] == ';' ? 1 : 0);
  }
}

void TraceChain(const HetcSite* site, size_t launches) {
  if (tracing)
    Trace("chain", {.site = site, .device_type = kHetcDeviceMulticore},
          Format("kernels=%zu", launches));
}

void TraceComparison(const Origin& origin, const std::string& outcome) {
  if (tracing) Trace("compare", origin, outcome);
}

void NotifyError(const HetcSite* site, acc_error_t code, const char* message) {
  acc_event_info info = {.error_event = {acc_ev_error, sizeof(acc_error_event_info),
                                         acc_construct_runtime_api, 0, nullptr, code, message, 0}};
  CallTools({site}, info, false);
  profile::Finish();
}

// Both events of a pair share one record, so that a tool's `tool_info` reaches the second.
struct EventScope::Record {
  Origin origin;
  acc_event_info info;
  size_t gangs[3];
  std::string kernel_name;
  std::optional<profile::Timer> timer;
};

void EventScope::Begin(acc_event_t kind, const Origin& origin) {
  open_ = new Record{origin, {.other_event = {}}};
  Open(kind, sizeof(acc_other_event_info));
  for (const auto& [timed, name] : kTimedDirectives) {
    if (kind != timed || !profile::IsOn()) continue;
    open_->timer.emplace(origin, profile::Activity{profile::Activity::Kind::kDirective, name});
  }
}

void EventScope::Begin(acc_event_t kind, const Origin& origin, const DataEvent& data) {
  const bool upload = kind == acc_ev_enqueue_upload_start;
  const bool moves = upload || kind == acc_ev_enqueue_download_start;
  if (tracing && moves) {
    Trace(upload ? "upload" : "download", origin,
          Format("%s bytes=%zu", data.name != nullptr ? data.name : "-", data.bytes));
  }
  open_ = new Record{origin,
                     {.data_event = {.implicit = data.implicit ? 1 : 0,
                                     .var_name = data.name,
                                     .bytes = data.bytes,
                                     .host_ptr = data.host,
                                     .device_ptr = data.device}}};
  Open(kind, sizeof(acc_data_event_info));
  if (!moves || !profile::IsOn()) return;
  using Kind = profile::Activity::Kind;
  open_->timer.emplace(
      origin, profile::Activity{upload ? Kind::kUpload : Kind::kDownload,
                                data.name != nullptr ? data.name : "", data.host, data.bytes,
                                origin.construct == acc_construct_update ||
                                    origin.construct == acc_construct_runtime_api});
}

void EventScope::Begin(acc_event_t kind, const Origin& origin, const Launch& launch) {
  const HetcSizes& sizes = launch.sizes;
  open_ = new Record{origin};
  size_t* gangs = open_->gangs;
  std::ranges::copy(sizes.gangs, gangs);
  open_->kernel_name = Describe(origin.site);
  const std::string shape = Format("gangs=%zu,%zu,%zu workers=%" PRId64 " lanes=%" PRId64, gangs[0],
                                   gangs[1], gangs[2], sizes.workers, sizes.lanes);
  if (tracing) Trace("launch", origin, shape);
  if (compare::IsOn()) compare::NoteLaunch(launch);
  open_->info.launch_event = {.kernel_name = open_->kernel_name.c_str(),
                              .num_gangs = gangs[0] * gangs[1] * gangs[2],
                              .num_workers = static_cast<size_t>(sizes.workers),
                              .vector_length = static_cast<size_t>(sizes.lanes),
                              .num_gangs_per_dim = gangs};
  Open(kind, sizeof(acc_launch_event_info));
  if (profile::IsOn())
    open_->timer.emplace(origin, profile::Activity{profile::Activity::Kind::kLaunch, shape});
}

void EventScope::Open(acc_event_t kind, size_t valid_bytes) {
  const Origin& origin = open_->origin;
  const bool from_api = origin.site != nullptr && origin.site->line == 0;
  acc_other_event_info& head = open_->info.other_event;
  head.event_type = kind;
  head.valid_bytes = static_cast<int>(valid_bytes);
  head.parent_construct = from_api ? acc_construct_runtime_api : origin.construct;
  CallTools(origin, open_->info, false);
}

void EventScope::End() {
  open_->timer.reset();
  acc_event_t& kind = open_->info.event_type;
  if (IsStart(kind)) {
    kind = static_cast<acc_event_t>(kind + 1);
    CallTools(open_->origin, open_->info, true);
  }
  delete open_;
}

}  // namespace hetc::runtime

extern "C" {

void acc_callback_register(acc_event_t event_type, acc_callback cb, acc_register_t info) {
  hetc::runtime::Subscribe(event_type, cb, info, true);
}
void acc_callback_unregister(acc_event_t event_type, acc_callback cb, acc_register_t info) {
  hetc::runtime::Subscribe(event_type, cb, info, false);
}
// The specification defines no query routines.
acc_query_fn acc_callback_lookup(const char* name) { return nullptr; }

[[gnu::alias("acc_callback_register")]] void acc_prof_register(acc_event_t event_type,
                                                               acc_callback cb,
                                                               acc_register_t info);
[[gnu::alias("acc_callback_unregister")]] void acc_prof_unregister(acc_event_t event_type,
                                                                   acc_callback cb,
                                                                   acc_register_t info);
[[gnu::alias("acc_callback_lookup")]] acc_query_fn acc_prof_lookup(const char* name);

}  // extern "C"
