// The OpenACC routines that choose devices and wait for queues.

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "runtime/abi.h"
#include "runtime/context.h"
#include "runtime/cpu/running_kernel.h"
#include "runtime/device_choice.h"
#include "runtime/include/openacc.h"

namespace rt = hetc::runtime;

namespace {

// Null if there is no such device. With acc_device_current the number does not count.
rt::Context* FindDevice(const HetcSite& site, int number, acc_device_t type) {
  if (type == acc_device_current) return &rt::CurrentDevice(&site);
  const auto devices = rt::DevicesOf(&site, type);
  return number >= 0 && std::cmp_less(number, devices.size()) ? devices[number] : nullptr;
}

rt::QueueSet& QueuesOf(const HetcSite& site, int number) {
  rt::Context& context = rt::RequireDevice(&site, kHetcCurrent, number);
  context.RequireOwn(&site);
  return context.queues();
}

bool Idle(const HetcSite& site, int wait_arg, int number) {
  const auto marker = QueuesOf(site, number).Mark(rt::ResolveAsync(&site, wait_arg));
  return marker == nullptr || marker->Reached();
}

// Null on the runtime's other devices. A plugin's back end may stand for either vendor.
void* NativeStream(const HetcSite& site, int async_arg, HetcDeviceType vendor) {
  const HetcQueue& queue = *hetc_queue(&site, 1, async_arg);
  const bool is_foreign = queue.device_type != vendor && queue.device_type <= kHetcDeviceEmu;
  return is_foreign ? nullptr : queue.stream->Native();
}

bool AllIdle(const HetcSite& site, int number) {
  return std::ranges::all_of(QueuesOf(site, number).MarkAll(), &rt::Marker::Reached);
}

void Wait(const HetcSite& site, int64_t wait_arg, int async_arg, int number) {
  hetc_wait(&site, hetc_queue(&site, 1, async_arg), number, &wait_arg, 1);
}

void WaitAll(const HetcSite& site, int async_arg, int number) {
  hetc_wait(&site, hetc_queue(&site, 1, async_arg), number, nullptr, 0);
}

int WaitAny(const HetcSite& site, int count, const int* wait_arg, int number) {
  for (int round = 0;; ++round) {
    bool any = false;
    for (int i = 0; i < count; ++i) {
      if (wait_arg[i] == acc_async_sync) continue;
      if (Idle(site, wait_arg[i], number)) return i;
      any = true;
    }
    if (!any) return -1;
    round < 100 ? sched_yield() : usleep(50);
  }
}

}  // namespace

int acc_get_num_devices(acc_device_t dev_type) {
  const HetcSite site = {__func__};
  return static_cast<int>(rt::DevicesOf(&site, dev_type).size());
}

void acc_set_device_type(acc_device_t dev_type) {
  const HetcSite site = {__func__};
  rt::SetDeviceType(&site, dev_type);
}

acc_device_t acc_get_device_type() {
  const HetcSite site = {__func__};
  return static_cast<acc_device_t>(hetc_device_type(&site));
}

void acc_set_device_num(int dev_num, acc_device_t dev_type) {
  const HetcSite site = {__func__};
  rt::SetDeviceNumber(&site, dev_type, dev_num);
}

int acc_get_device_num(acc_device_t dev_type) {
  const HetcSite site = {__func__};
  return rt::DevicesOf(&site, dev_type).empty() ? -1 : rt::CurrentNumber(&site, dev_type);
}

size_t acc_get_property(int dev_num, acc_device_t dev_type, acc_device_property_t property) {
  const HetcSite site = {__func__};
  rt::Context* context = FindDevice(site, dev_num, dev_type);
  if (context == nullptr) return 0;
  switch (property) {
    case acc_property_memory:
      return context->device().info().memory_bytes;
    case acc_property_free_memory:
      return context->Start(&site).pool().FreeBytes();
    case acc_property_shared_memory_support:
      return context->device().info().shares_memory ? 1 : 0;
    default:
      return 0;
  }
}

const char* acc_get_property_string(int dev_num, acc_device_t dev_type,
                                    acc_device_property_t property) {
  rt::Context* context = FindDevice({__func__}, dev_num, dev_type);
  if (context == nullptr) return nullptr;
  switch (property) {
    case acc_property_name:
      return context->device().info().name.c_str();
    case acc_property_vendor:
      return context->device().info().vendor.c_str();
    case acc_property_driver:
      return context->device().info().driver.c_str();
    default:
      return nullptr;
  }
}

void acc_init(acc_device_t dev_type) {
  const HetcSite site = {__func__};
  hetc_init(&site, 1, dev_type, kHetcCurrent);
}

void acc_init_device(int dev_num, acc_device_t dev_type) {
  const HetcSite site = {__func__};
  hetc_init(&site, 1, dev_type, dev_num);
}

void acc_shutdown(acc_device_t dev_type) {
  const HetcSite site = {__func__};
  hetc_shutdown(&site, 1, dev_type, kHetcCurrent);
}

void acc_shutdown_device(int dev_num, acc_device_t dev_type) {
  const HetcSite site = {__func__};
  hetc_shutdown(&site, 1, dev_type, dev_num);
}

int acc_on_device(int dev_type) noexcept {
  rt::asked_for_device = true;
  const int32_t here = std::max<int32_t>(rt::running_kernel.device_type, kHetcDeviceHost);
  return dev_type == here || (dev_type == acc_device_not_host && here != kHetcDeviceHost);
}

int acc_async_test(int wait_arg) { return Idle({__func__}, wait_arg, kHetcCurrent); }
int acc_async_test_device(int wait_arg, int dev_num) { return Idle({__func__}, wait_arg, dev_num); }
int acc_async_test_all() { return AllIdle({__func__}, kHetcCurrent); }
int acc_async_test_all_device(int dev_num) { return AllIdle({__func__}, dev_num); }

void acc_wait(int wait_arg) { Wait({__func__}, wait_arg, acc_async_sync, kHetcCurrent); }
void acc_wait_device(int wait_arg, int dev_num) {
  Wait({__func__}, wait_arg, acc_async_sync, dev_num);
}
void acc_wait_async(int wait_arg, int async_arg) {
  Wait({__func__}, wait_arg, async_arg, kHetcCurrent);
}
void acc_wait_device_async(int wait_arg, int async_arg, int dev_num) {
  Wait({__func__}, wait_arg, async_arg, dev_num);
}
void acc_wait_all() { WaitAll({__func__}, acc_async_sync, kHetcCurrent); }
void acc_wait_all_device(int dev_num) { WaitAll({__func__}, acc_async_sync, dev_num); }
void acc_wait_all_async(int async_arg) { WaitAll({__func__}, async_arg, kHetcCurrent); }
void acc_wait_all_device_async(int async_arg, int dev_num) {
  WaitAll({__func__}, async_arg, dev_num);
}
void acc_async_wait(int wait_arg) { acc_wait(wait_arg); }
void acc_async_wait_all() { acc_wait_all(); }

int acc_wait_any(int count, int* wait_arg) {
  return WaitAny({__func__}, count, wait_arg, kHetcCurrent);
}
int acc_wait_any_device(int count, int* wait_arg, int dev_num) {
  return WaitAny({__func__}, count, wait_arg, dev_num);
}

int acc_get_default_async() {
  return static_cast<int>(rt::ResolveAsync(nullptr, kHetcAsyncNoValue));
}

void acc_set_default_async(int async_arg) {
  const HetcSite site = {__func__};
  rt::SetDefaultAsync(&site, async_arg);
}

void* acc_get_cuda_stream(int async_arg) {
  return NativeStream({__func__}, async_arg, kHetcDeviceNvidia);
}
void* acc_get_hip_stream(int async_arg) {
  return NativeStream({__func__}, async_arg, kHetcDeviceRadeon);
}
