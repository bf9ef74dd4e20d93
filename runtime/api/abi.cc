// The entry points that compiled directives call.

#include "runtime/abi.h"

#include <algorithm>
#include <span>
#include <utility>

#include "runtime/checks/regions.h"
#include "runtime/compare/compare.h"
#include "runtime/context.h"
#include "runtime/cpu/chain.h"
#include "runtime/cpu/running_kernel.h"
#include "runtime/device_choice.h"
#include "runtime/error.h"
#include "runtime/events.h"
#include "runtime/launch.h"
#include "runtime/library.h"
#include "runtime/program.h"
#include "runtime/queue.h"

namespace rt = hetc::runtime;

namespace {

std::span<HetcOperand> Span(HetcOperand* operands, int64_t count) {
  return {operands, static_cast<size_t>(count)};
}

rt::DataEnvironment& DataOf(const HetcSite* site, HetcQueue& queue) {
  // A data region may have begun before a fork.
  queue.context->RequireOwn(site);
  // Plain loops may have been put off on the CPU, though directives go to a GPU.
  if (!queue.context->device().info().shares_memory) rt::FinishCpuChain();
  queue.FollowChain();
  return queue.context->data();
}

bool InKernel() { return rt::running_kernel.device_type != 0; }

// False if the process is ending: nothing is unloaded then, and other threads may still use it all.
bool DrainForUnloading() {
  rt::DrainDevices();
  return !rt::Failing() && !InKernel() && !rt::Exiting();
}

rt::Markers MarkQueues(const HetcSite* site, rt::Context& context,
                       std::span<const int64_t> asyncs) {
  context.RequireOwn(site);
  if (asyncs.empty()) return context.queues().MarkAll();
  rt::Markers markers;
  for (const int64_t async : asyncs) {
    if (auto marker = context.queues().Mark(rt::ResolveAsync(site, async))) {
      markers.push_back(std::move(marker));
    }
  }
  return markers;
}

}  // namespace

HetcQueue* hetc_queue(const HetcSite* site, int32_t offload, int64_t async) {
  // A region that a kernel reaches through a routine runs where it is.
  if (offload == 0 || InKernel()) return &rt::QueueOf(site, rt::HostDevice(), kHetcAsyncSync);
  return &rt::QueueOf(site, rt::CurrentDevice(site), async);
}

int32_t hetc_device_type(const HetcSite* site) {
  return InKernel() ? rt::running_kernel.device_type : rt::CurrentDevice(site).type();
}

void hetc_wait(const HetcSite* site, HetcQueue* queue, int64_t device_number, const int64_t* asyncs,
               int64_t count) {
  if (InKernel()) return;
  // A region that falls back to the host still waits for the device, if there is one at work.
  const bool on_host = queue->device_type == kHetcDeviceHost;
  if (on_host && rt::KnownDevices().size() == 1) return;
  rt::Context& context = on_host || device_number >= 0
                             ? rt::RequireDevice(site, kHetcCurrent, device_number)
                             : *queue->context;
  const rt::EventScope event(acc_ev_wait_start, queue->OriginAt(site, acc_construct_wait));
  for (auto& marker : MarkQueues(site, context, {asyncs, static_cast<size_t>(count)})) {
    if (queue->async == kHetcAsyncSync) {
      marker->Wait(site);
    } else {
      queue->stream->After(site, std::move(marker));
    }
  }
}

void hetc_init(const HetcSite* site, int32_t enabled, int64_t device_type, int64_t device_number) {
  if (enabled == 0) return;
  if (device_number >= 0) {
    rt::SetDeviceNumber(site, device_type, device_number);
  } else {
    rt::SetDeviceType(site, device_type);
  }
  // The others start when they are used: under MPI each belongs to another rank.
  rt::CurrentDevice(site).Start(site);
}

void hetc_shutdown(const HetcSite* site, int32_t enabled, int64_t device_type,
                   int64_t device_number) {
  if (enabled == 0) return;
  // A type that has no devices has nothing to shut down.
  const auto devices = rt::DevicesOf(site, device_type);
  if (device_number >= 0 && !devices.empty()) {
    return rt::RequireDevice(site, device_type, device_number).ShutDown(site);
  }
  for (rt::Context* context : devices) context->ShutDown(site);
}

void hetc_set_device(const HetcSite* site, int32_t enabled, int64_t device_type, int32_t has_number,
                     int64_t device_number) {
  if (enabled == 0) return;
  if (has_number != 0) return rt::SetDeviceNumber(site, device_type, device_number);
  rt::SetDeviceType(site, device_type);
}

void hetc_set_default_async(const HetcSite* site, int32_t enabled, int64_t async) {
  if (enabled != 0) rt::SetDefaultAsync(site, async);
}

void hetc_data_enter(const HetcSite* site, HetcQueue* queue, HetcOperand* operands, int64_t count) {
  DataOf(site, *queue).Enter(site, *queue, Span(operands, count));
  if (rt::compare::IsOn()) rt::compare::NoteEnter(site, *queue, Span(operands, count));
}

void hetc_data_exit(const HetcSite* site, HetcQueue* queue, HetcOperand* operands, int64_t count) {
  if (rt::compare::IsOn()) rt::compare::NoteExit(site, *queue, Span(operands, count));
  DataOf(site, *queue).Exit(site, *queue, Span(operands, count));
}

void hetc_data_update(const HetcSite* site, HetcQueue* queue, HetcOperand* operands,
                      int64_t count) {
  DataOf(site, *queue).Update(site, *queue, Span(operands, count));
}

void hetc_data_declare(const HetcSite* site, HetcOperand* operands, int64_t count) {
  rt::DeclareData(site, Span(operands, count));
  for (rt::Context* context : rt::KnownDevices()) context->MapDeclaredData();
}

const void* hetc_snapshot(const HetcSite* site, HetcQueue* queue, const void* host, int64_t bytes) {
  const void* snapshot = rt::TakeSnapshot(site, *queue, host, std::max<int64_t>(bytes, 0));
  if (rt::compare::IsOn()) rt::compare::NoteSnapshot(*queue, snapshot);
  return snapshot;
}

const void* hetc_current_value(const HetcSite* site, HetcQueue* queue, const void* host,
                               int64_t bytes) {
  const void* device = DataOf(site, *queue).DeviceAddress(host, bytes);
  if (device != nullptr && device != host) {
    thread_local std::byte value[kHetcLargestScalar];
    rt::Fetch(site, *queue, value, device, bytes);
    return value;
  }
  if (queue->async != kHetcAsyncSync && queue->stream->MayWrite(host)) {
    queue->stream->Synchronize(site);
  }
  return host;
}

void hetc_launch(HetcQueue* queue, const HetcKernel* kernel, const void* arguments,
                 const HetcSizes* sizes) {
  static constexpr HetcSizes kNoWish = {};
  const HetcSizes& asked = sizes != nullptr ? *sizes : kNoWish;
  if (rt::compare::IsOn()) return rt::compare::LaunchRegion(*queue, *kernel, arguments, asked);
  rt::LaunchRegion(*queue, *kernel, arguments, asked);
}

void hetc_launch_control(const HetcSite* site, HetcQueue* queue, HetcControl control,
                         const void* arguments, const HetcSizes* sizes) {
  if (rt::compare::IsOn()) return rt::compare::RunControl(site, *queue, control, arguments, *sizes);
  rt::RunControl(site, *queue, control, arguments, *sizes);
}

void hetc_launch_stage(HetcQueue* queue, const HetcKernel* stage, const void* arguments,
                       const HetcSizes* sizes) {
  if (rt::compare::IsOn()) rt::compare::NoteStages(*stage, arguments);
  rt::LaunchStage(*queue, *stage, arguments, *sizes);
}

void hetc_fetch(const HetcSite* site, HetcQueue* queue, void* host, const void* snapshot,
                int64_t bytes) {
  rt::Fetch(site, *queue, host, snapshot, bytes);
}

void hetc_register_object(int32_t abi_version, int32_t multicore) {
  rt::AddObject(abi_version, multicore != 0);
}

void hetc_register_image(const HetcImage* image) { rt::AddImage(*image); }

void hetc_unregister_image(const HetcImage* image) {
  if (!DrainForUnloading()) return;
  rt::RemoveImage(*image);
  for (rt::Context* context : rt::KnownDevices()) {
    if (!context->IsParents()) context->device().Forget(*image);
  }
}

void hetc_unregister_objects(const void* address) {
  const auto library = rt::Library::At(address);
  if (!DrainForUnloading() || !library) return;
  rt::ForgetDeclaredData(*library);
  for (rt::Context* context : rt::KnownDevices()) context->Outlive(*library);
  rt::checks::AllRegions().Outlive(*library);
  if (rt::compare::IsOn()) rt::compare::Outlive(*library);
}
