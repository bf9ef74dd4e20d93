#include "runtime/device_choice.h"

#include <pthread.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "runtime/checks/watch.h"
#include "runtime/cpu/running_kernel.h"
#include "runtime/device_types.h"
#include "runtime/error.h"
#include "runtime/events.h"
#include "runtime/fork.h"
#include "runtime/immortal.h"
#include "runtime/program.h"
#include "runtime/ranks.h"

namespace hetc::runtime {
namespace {

constexpr int64_t kInitialQueue = 0;

struct Devices {
  struct OfType {
    std::once_flag once;
    std::vector<Context*> contexts;
    std::string why_none;
  } of_type[kDeviceTypeSlots];
  Mutex mutex;
  std::vector<Context*> known;
};

struct ThreadChoice {
  Context* device = nullptr;
  int numbers_plus_one[kDeviceTypeSlots] = {};  // Zero stands for the default number.
  int64_t default_async = kInitialQueue;
  bool has_queued = false;
};

constinit thread_local ThreadChoice choice;
std::atomic<int32_t> default_type;
std::atomic<bool> exiting;

struct DrainAtEnd {
  ~DrainAtEnd() { DrainDevices(); }
};

void FinishAtExit() {
  DrainDevices();
  // Nothing would wait for the work that later destructors queue.
  exiting = true;
  if (!Failing()) Notify(acc_ev_runtime_shutdown, {});
}

bool ProgramHasCodeFor(int32_t type) {
  if (type == kHetcDeviceHost) return true;
  return type == kHetcDeviceMulticore ? BuiltForMulticore() : !ArchsFor(type).empty();
}

Devices::OfType& Probe(int32_t type) {
  Devices& devices = Immortal<Devices>();
  Devices::OfType& found = devices.of_type[SlotOf(type)];
  std::call_once(found.once, [&] {
    const auto find_devices = DeviceTypes()[SlotOf(type)].find_devices;
    if (find_devices == nullptr) {
      found.why_none = "this runtime has no back end for it";
      return;
    }
    for (auto& device : find_devices(found.why_none)) {
      const int number = static_cast<int>(found.contexts.size());
      found.contexts.push_back(new Context(type, number, std::move(device)));
    }
    const std::lock_guard lock(devices.mutex);
    if (devices.known.empty() && !found.contexts.empty()) std::atexit(FinishAtExit);
    devices.known.insert(devices.known.end(), found.contexts.begin(), found.contexts.end());
  });
  return found;
}

std::span<Context* const> DevicesOfKind(int32_t type) {
  if (type <= 0 || !ProgramHasCodeFor(type)) return {};
  return Probe(type).contexts;
}

// The MPI ranks of a node take the devices that can run the program in turn.
Context* FirstOfSuitability(int32_t type, int least) {
  std::vector<Context*> runnable;
  const size_t rank = RankOnNode().number;
  for (Context* context : DevicesOfKind(type)) {
    Device& device = context->device();
    if (device.info().shares_memory || HasImageFor(type, device, least))
      runnable.push_back(context);
    if (runnable.size() > rank) break;
  }
  return runnable.empty() ? nullptr : runnable[rank % runnable.size()];
}

Context* FirstRunnable(int32_t type) {
  Context* good = FirstOfSuitability(type, DeviceTypes()[SlotOf(type)].good_suitability);
  return good != nullptr ? good : FirstOfSuitability(type, 1);
}

std::string WhyNotRunnable(int32_t type) {
  if (!ProgramHasCodeFor(type)) return "the program was not built for it (see --offload-arch)";
  const Devices::OfType& found = Probe(type);
  if (found.contexts.empty()) return found.why_none;
  return Format("'%s' cannot run code for %s", found.contexts[0]->device().info().name.c_str(),
                ArchsFor(type).c_str());
}

// The best device other than the host, or zero.
int32_t BestAccelerator() {
  for (const DeviceType& known : DeviceTypes()) {
    const int least = BuiltForMulticore() ? known.good_suitability : 1;
    if (known.is_gpu && FirstOfSuitability(known.type, least)) return known.type;
  }
  if (BuiltForMulticore()) return HasCode() ? kHetcDeviceMulticore : 0;
  return ProgramHasCodeFor(kHetcDeviceEmu) ? kHetcDeviceEmu : 0;
}

int32_t TypeFromEnvironment(const HetcSite* site) {
  const char* text = std::getenv("ACC_DEVICE_TYPE");
  std::string name = text != nullptr ? text : "";
  name.erase(name.find_last_not_of(" \t\r") + 1);
  name.erase(0, name.find_first_not_of(" \t"));
  if (name.empty()) return kHetcDeviceDefault;
  const char* bare = name.c_str() + (strncasecmp(name.c_str(), "acc_device_", 11) == 0 ? 11 : 0);
  std::string names;
  for (const DeviceType& known : DeviceTypes().subspan(kHetcDeviceDefault)) {
    if (strcasecmp(bare, known.name) == 0) return known.type;
    if (known.find_devices != nullptr) names += Format(names.empty() ? "%s" : ", %s", known.name);
  }
  Fail(site, acc_error_device_type_unavailable,
       "ACC_DEVICE_TYPE=%s names no type of device; the types are %s", name.c_str(), names.c_str());
}

[[noreturn]] void FailWithoutDevice(const HetcSite* site, const char* asker, int32_t type) {
  const std::string why =
      type == kHetcDeviceNotHost ? "the program has code for none here" : WhyNotRunnable(type);
  Fail(site, acc_error_device_type_unavailable,
       "%s device type %s, but no such device is available: %s; ACC_DEVICE_TYPE=host runs it on "
       "one CPU thread",
       asker, DeviceTypeName(type), why.c_str());
}

void WarnOfIdleGpus() {
  static std::atomic<bool> warned;
  for (const DeviceType& back_end : DeviceTypes()) {
    if (back_end.driver_node == nullptr || access(back_end.driver_node, F_OK) != 0) continue;
    // GPUs may be hidden from the process on purpose.
    if (ProgramHasCodeFor(back_end.type) && DevicesOfKind(back_end.type).empty()) continue;
    if (warned.exchange(true)) return;
    Warn(Format("this machine's %s GPU is not used: %s; ACC_DEVICE_TYPE=multicore silences this",
                DeviceTypeName(back_end.type), WhyNotRunnable(back_end.type).c_str()));
  }
}

int32_t ChooseDefaultType(const HetcSite* site) {
  const int32_t asked = TypeFromEnvironment(site);
  if (asked != kHetcDeviceDefault) {
    const int32_t type = asked == kHetcDeviceNotHost ? BestAccelerator() : asked;
    if (FirstRunnable(type) == nullptr) FailWithoutDevice(site, "ACC_DEVICE_TYPE asks for", asked);
    return type;
  }
  const int32_t type = BestAccelerator();
  if (type == kHetcDeviceMulticore) WarnOfIdleGpus();
  if (type != 0) return type;
  for (const DeviceType& known : DeviceTypes()) {
    if (!known.is_gpu || !ProgramHasCodeFor(known.type)) continue;
    FailWithoutDevice(site, "this program was built for", known.type);
  }
  return kHetcDeviceHost;
}

int32_t DefaultType(const HetcSite* site) {
  int32_t type = default_type;
  if (type != 0) return type;
  StartEvents();
  type = ChooseDefaultType(site);
  // A library with kernels may yet be loaded.
  if (HasCode() && default_type.exchange(type) == 0 && type != kHetcDeviceEmu &&
      checks::WatchesClosely()) {
    Warn(
        Format("HETC_CHECK and HETC_TRANSACTIONS act only on emu, and the default device is %s; "
               "build with --offload-arch=emu, and set ACC_DEVICE_TYPE=emu",
               DeviceTypeName(type)));
  }
  return type;
}

// ACC_DEVICE_NUM holds for the type that ACC_DEVICE_TYPE names, or without it for any accelerator.
int DefaultNumber(const HetcSite* site, int32_t type) {
  const int32_t asked = TypeFromEnvironment(site);
  const bool any = asked == kHetcDeviceDefault || asked == kHetcDeviceNotHost;
  const int32_t best = any ? BestAccelerator() : asked;
  if (type == (best != 0 ? best : kHetcDeviceHost)) {
    if (const auto number = IntegerFromEnvironment("ACC_DEVICE_NUM", 0, INT32_MAX)) {
      const size_t count = DevicesOfKind(type).size();
      if (std::cmp_less(*number, count)) return static_cast<int>(*number);
      Fail(site, acc_error_device_unavailable,
           "ACC_DEVICE_NUM asks for device %" PRId64 ", but there are only %zu of type %s", *number,
           count, DeviceTypeName(type));
    }
  }
  const Context* first = FirstRunnable(type);
  return first != nullptr ? first->number() : 0;
}

// MPI programs pass a rank for a device's number, and count on it to wrap around.
Context& SharedByRanks(const HetcSite* site, std::span<Context* const> devices, int64_t number) {
  Context& shared = *devices[number % devices.size()];
  static std::atomic<bool> warned;
  if (!shared.device().info().shares_memory && !warned.exchange(true)) {
    Warn(Format("%s: there is no device %" PRId64 " of type %s, so this rank shares device %d",
                Describe(site).c_str(), number, DeviceTypeName(shared.type()), shared.number()));
  }
  return shared;
}

void MakeCurrent(const HetcSite* site, Context& context) {
  choice.device = &context;
  choice.numbers_plus_one[SlotOf(context.type())] = context.number() + 1;
  // Vendors' libraries follow the calling thread's device.
  if (context.started()) context.device().Start(site);
}

}  // namespace

int32_t ResolveType(const HetcSite* site, int64_t type) {
  if (type == kHetcCurrent) return CurrentDevice(site).type();
  if (type == kHetcDeviceDefault) return DefaultType(site);
  if (type == kHetcDeviceNotHost) {
    for (const int32_t taken : {choice.device ? choice.device->type() : 0, default_type.load()}) {
      if (taken != 0 && taken != kHetcDeviceHost) return taken;
    }
    const int32_t asked = TypeFromEnvironment(site);
    return asked > kHetcDeviceNotHost ? asked : BestAccelerator();
  }
  return DeviceTypes()[SlotOf(type)].type;
}

std::span<Context* const> DevicesOf(const HetcSite* site, int64_t type) {
  return DevicesOfKind(ResolveType(site, type));
}

Context& RequireDevice(const HetcSite* site, int64_t type, int64_t number) {
  if (type == kHetcCurrent && number < 0) return CurrentDevice(site);
  const int32_t kind = ResolveType(site, type);
  const auto devices = DevicesOfKind(kind);
  if (devices.empty()) {
    StartEvents();
    if (kind == 0 && type != kHetcDeviceNotHost) {
      Fail(site, acc_error_device_type_unavailable, "%" PRId64 " is not a type of device", type);
    }
    Fail(site, acc_error_device_type_unavailable, "no device of type %s is available: %s",
         DeviceTypeName(kind != 0 ? kind : kHetcDeviceNotHost), WhyNotRunnable(kind).c_str());
  }
  if (number < 0) number = CurrentNumber(site, kind);
  if (std::cmp_greater_equal(number, devices.size())) {
    if (RankOnNode().count > 1) return SharedByRanks(site, devices, number);
    StartEvents();
    Fail(site, acc_error_device_unavailable,
         "there is no device %" PRId64 " of type %s: there are only %zu", number,
         DeviceTypeName(kind), devices.size());
  }
  return *devices[number];
}

std::vector<Context*> KnownDevices() {
  Devices& devices = Immortal<Devices>();
  const std::lock_guard lock(devices.mutex);
  return devices.known;
}

bool TypeIsAskedFor(const HetcSite* site) {
  return TypeFromEnvironment(site) != kHetcDeviceDefault;
}

bool HasGpuCode() {
  return std::ranges::any_of(DeviceTypes(), [](const DeviceType& known) {
    return known.is_gpu && ProgramHasCodeFor(known.type);
  });
}

Context* ChosenDevice() { return choice.device; }

Context& HostDevice() {
  static Context* const host = Probe(kHetcDeviceHost).contexts[0];
  return *host;
}

Context& CurrentDevice(const HetcSite* site) {
  if (choice.device != nullptr) [[likely]] {
    return *choice.device;
  }
  Context& context = RequireDevice(site, kHetcDeviceDefault, kHetcCurrent);
  if (HasCode()) MakeCurrent(site, context);
  return context;
}

int CurrentNumber(const HetcSite* site, int64_t type) {
  const int32_t kind = ResolveType(site, type);
  const int chosen = choice.numbers_plus_one[SlotOf(kind)];
  return chosen > 0 ? chosen - 1 : DefaultNumber(site, kind);
}

void SetDeviceType(const HetcSite* site, int64_t type) {
  MakeCurrent(site, RequireDevice(site, type, kHetcCurrent));
}

void SetDeviceNumber(const HetcSite* site, int64_t type, int64_t number) {
  if (type == 0) {
    SetDeviceNumber(site, kHetcCurrent, number);
    for (const DeviceType& known : DeviceTypes()) {
      if (!known.is_gpu && known.type != kHetcDeviceEmu) continue;
      choice.numbers_plus_one[SlotOf(known.type)] = number < 0 ? 0 : static_cast<int>(number) + 1;
    }
    return;
  }
  if (number < 0) {
    const int32_t kind = ResolveType(site, type);
    choice.numbers_plus_one[SlotOf(kind)] = 0;
    if (kind != 0) type = kind;
  }
  MakeCurrent(site, RequireDevice(site, type, number));
}

int64_t ResolveAsync(const HetcSite* site, int64_t async) {
  if (async >= 0 || async == kHetcAsyncSync) return async;
  if (async == kHetcAsyncNoValue) return choice.default_async;
  if (async == acc_async_default) return kInitialQueue;
  Fail(site, acc_error_invalid_async,
       "%" PRId64 " names no queue: it is negative, and not acc_async_noval or acc_async_sync",
       async);
}

void SetDefaultAsync(const HetcSite* site, int64_t async) {
  choice.default_async = ResolveAsync(site, async);
}

HetcQueue& QueueOf(const HetcSite* site, Context& context, int64_t async) {
  QueueSet& queues = context.Start(site).queues();
  if (async == kHetcAsyncSync) return queues.synchronous();
  async = ResolveAsync(site, async);
  // Registered as late as this, it runs before the destructors of the statics that exist by now,
  // and before a vendor's library shuts down.
  [[maybe_unused]] static const int registered =
      std::atexit(DrainDevices) + pthread_atfork(DrainDevices, nullptr, nullptr);
  // Statics that are made later are destroyed sooner, but not before the main thread's variables.
  if (!std::exchange(choice.has_queued, true) && gettid() == getpid()) {
    [[maybe_unused]] thread_local const DrainAtEnd drain;
  }
  if (!exiting) return queues.Get(site, async);
  // Another thread may have been in the middle of a directive.
  DrainDevices();
  return queues.synchronous();
}

void DrainDevices() {
  if (Failing() || running_kernel.device_type != 0) return;
  for (Context* context : KnownDevices()) {
    if (!context->IsParents()) context->queues().Drain(nullptr);
  }
}

bool Exiting() { return exiting; }

}  // namespace hetc::runtime
