// The OpenACC routines that map, move and allocate data.

#include "runtime/api/data_routines.h"

#include "runtime/checks/regions.h"
#include "runtime/context.h"
#include "runtime/data/section.h"
#include "runtime/device_choice.h"
#include "runtime/error.h"
#include "runtime/events.h"
#include "runtime/include/openacc.h"
#include "runtime/queue.h"

namespace hetc::runtime {
namespace {

void* Apply(const DataRoutine& routine, HetcOperand operand, int async) {
  operand.flags = routine.flags | kHetcDynamic;
  routine.directive(&routine.site, hetc_queue(&routine.site, 1, async), &operand, 1);
  return operand.device;
}

void RequireRange(const HetcSite& site, const void* memory, size_t bytes) {
  if (memory == nullptr) Fail(&site, acc_error_invalid_null_pointer, "an address is null");
  if (bytes > INT64_MAX || AddressOf(memory) + bytes < bytes) {
    Fail(&site, acc_error_invalid_argument, "%zu bytes are too many to be in memory", bytes);
  }
}

void RequireDeviceMemory(const HetcSite& site, Context& context, const void* memory, size_t bytes) {
  if (!context.device().info().checks_addresses || context.pool().Owns(memory, bytes)) return;
  Fail(&site, acc_error_invalid_argument, "the %zu bytes at %p are not memory of device %s:%d",
       bytes, memory, DeviceTypeName(context.type()), context.number());
}

HetcQueue& CurrentQueue(const HetcSite& site, int async = acc_async_sync) {
  return *hetc_queue(&site, 1, async);
}

Origin OriginOf(const HetcSite& site, const HetcQueue& queue) {
  return queue.OriginAt(&site, acc_construct_runtime_api);
}

void Memcpy(const HetcSite& site, const Transfer& transfer, int async) {
  HetcQueue& queue = CurrentQueue(site, async);
  if (transfer.bytes == 0) return;
  RequireRange(site, transfer.to, transfer.bytes);
  RequireRange(site, transfer.from, transfer.bytes);
  if (transfer.direction != Direction::kToHost) {
    RequireDeviceMemory(site, *queue.context, transfer.to, transfer.bytes);
  }
  if (transfer.direction != Direction::kToDevice) {
    RequireDeviceMemory(site, *queue.context, transfer.from, transfer.bytes);
  }
  if (transfer.to == transfer.from) return;
  if (transfer.direction == Direction::kOnDevice) {
    queue.stream->Copy(&site, transfer);
  } else {
    const bool up = transfer.direction == Direction::kToDevice;
    const EventScope event(up ? acc_ev_enqueue_upload_start : acc_ev_enqueue_download_start,
                           OriginOf(site, queue),
                           DataEvent{nullptr, up ? transfer.from : transfer.to,
                                     up ? transfer.to : transfer.from, transfer.bytes});
    queue.stream->Copy(&site, transfer);
  }
  queue.Settle(&site);
}

void* RequirePresent(const HetcSite& site, Context& context, const void* host, size_t bytes) {
  RequireRange(site, host, bytes);
  if (void* device = context.Start(&site).data().DeviceAddress(host, bytes)) return device;
  Fail(&site, acc_error_not_present, "the %zu bytes at %p are not present on device %s:%d", bytes,
       host, DeviceTypeName(context.type()), context.number());
}

}  // namespace

void* DataRoutine::OnSection(const void* host, std::span<const HetcDimension> dimensions,
                             int async) const {
  return Apply(*this,
               {.base = const_cast<void*>(host),
                .dimensions = dimensions.data(),
                .rank = static_cast<int32_t>(dimensions.size())},
               async);
}

void* DataRoutine::OnBytes(const void* host, size_t bytes, int async) const {
  if (host != nullptr) RequireRange(site, host, bytes);
  const HetcDimension all = {0, static_cast<int64_t>(bytes), 1, 0};
  return OnSection(host, {&all, 1}, async);
}

void DataRoutine::OnHolder(void* holder, size_t holder_bytes, int async) const {
  RequireRange(site, holder, holder_bytes);
  Apply(*this, {.holder = holder, .holder_bytes = static_cast<int64_t>(holder_bytes)}, async);
}

}  // namespace hetc::runtime

namespace rt = hetc::runtime;

void* acc_copyin(const void* data_arg, size_t bytes) {
  return rt::kCopyin.OnBytes(data_arg, bytes, acc_async_sync);
}
void* acc_pcopyin(const void* data_arg, size_t bytes) { return acc_copyin(data_arg, bytes); }
void* acc_present_or_copyin(const void* data_arg, size_t bytes) {
  return acc_copyin(data_arg, bytes);
}
void acc_copyin_async(const void* data_arg, size_t bytes, int async_arg) {
  rt::kCopyin.OnBytes(data_arg, bytes, async_arg);
}

void* acc_create(const void* data_arg, size_t bytes) {
  return rt::kCreate.OnBytes(data_arg, bytes, acc_async_sync);
}
void* acc_pcreate(const void* data_arg, size_t bytes) { return acc_create(data_arg, bytes); }
void* acc_present_or_create(const void* data_arg, size_t bytes) {
  return acc_create(data_arg, bytes);
}
void acc_create_async(const void* data_arg, size_t bytes, int async_arg) {
  rt::kCreate.OnBytes(data_arg, bytes, async_arg);
}

void acc_copyout(void* data_arg, size_t bytes) {
  rt::kCopyout.OnBytes(data_arg, bytes, acc_async_sync);
}
void acc_copyout_async(void* data_arg, size_t bytes, int async_arg) {
  rt::kCopyout.OnBytes(data_arg, bytes, async_arg);
}

void acc_copyout_finalize(void* data_arg, size_t bytes) {
  rt::kCopyoutFinalize.OnBytes(data_arg, bytes, acc_async_sync);
}
void acc_copyout_finalize_async(void* data_arg, size_t bytes, int async_arg) {
  rt::kCopyoutFinalize.OnBytes(data_arg, bytes, async_arg);
}

void acc_delete(const void* data_arg, size_t bytes) {
  rt::kDelete.OnBytes(data_arg, bytes, acc_async_sync);
}
void acc_delete_async(const void* data_arg, size_t bytes, int async_arg) {
  rt::kDelete.OnBytes(data_arg, bytes, async_arg);
}

void acc_delete_finalize(const void* data_arg, size_t bytes) {
  rt::kDeleteFinalize.OnBytes(data_arg, bytes, acc_async_sync);
}
void acc_delete_finalize_async(const void* data_arg, size_t bytes, int async_arg) {
  rt::kDeleteFinalize.OnBytes(data_arg, bytes, async_arg);
}

void acc_update_device(const void* data_arg, size_t bytes) {
  rt::kUpdateDevice.OnBytes(data_arg, bytes, acc_async_sync);
}
void acc_update_device_async(const void* data_arg, size_t bytes, int async_arg) {
  rt::kUpdateDevice.OnBytes(data_arg, bytes, async_arg);
}

void acc_update_self(void* data_arg, size_t bytes) {
  rt::kUpdateSelf.OnBytes(data_arg, bytes, acc_async_sync);
}
void acc_update_self_async(void* data_arg, size_t bytes, int async_arg) {
  rt::kUpdateSelf.OnBytes(data_arg, bytes, async_arg);
}

void acc_attach(void* ptr_addr) { acc_attach_async(ptr_addr, acc_async_sync); }
void acc_attach_async(void* ptr_addr, int async_arg) {
  rt::kAttach.OnHolder(ptr_addr, sizeof(void*), async_arg);
}

void acc_detach(void* ptr_addr) { acc_detach_async(ptr_addr, acc_async_sync); }
void acc_detach_async(void* ptr_addr, int async_arg) {
  rt::kDetach.OnHolder(ptr_addr, sizeof(void*), async_arg);
}

void acc_detach_finalize(void* ptr_addr) { acc_detach_finalize_async(ptr_addr, acc_async_sync); }
void acc_detach_finalize_async(void* ptr_addr, int async_arg) {
  rt::kDetachFinalize.OnHolder(ptr_addr, sizeof(void*), async_arg);
}

void acc_memcpy_to_device(void* data_dev_dest, const void* data_host_src, size_t bytes) {
  rt::Memcpy({__func__}, {rt::Direction::kToDevice, data_dev_dest, data_host_src, bytes},
             acc_async_sync);
}
void acc_memcpy_to_device_async(void* data_dev_dest, const void* data_host_src, size_t bytes,
                                int async_arg) {
  rt::Memcpy({__func__}, {rt::Direction::kToDevice, data_dev_dest, data_host_src, bytes},
             async_arg);
}

void acc_memcpy_from_device(void* data_host_dest, const void* data_dev_src, size_t bytes) {
  rt::Memcpy({__func__}, {rt::Direction::kToHost, data_host_dest, data_dev_src, bytes},
             acc_async_sync);
}
void acc_memcpy_from_device_async(void* data_host_dest, const void* data_dev_src, size_t bytes,
                                  int async_arg) {
  rt::Memcpy({__func__}, {rt::Direction::kToHost, data_host_dest, data_dev_src, bytes}, async_arg);
}

void acc_memcpy_device(void* data_dev_dest, const void* data_dev_src, size_t bytes) {
  rt::Memcpy({__func__}, {rt::Direction::kOnDevice, data_dev_dest, data_dev_src, bytes},
             acc_async_sync);
}
void acc_memcpy_device_async(void* data_dev_dest, const void* data_dev_src, size_t bytes,
                             int async_arg) {
  rt::Memcpy({__func__}, {rt::Direction::kOnDevice, data_dev_dest, data_dev_src, bytes}, async_arg);
}

void acc_memcpy_d2d(void* data_arg_dest, const void* data_arg_src, size_t bytes, int dev_num_dest,
                    int dev_num_src) {
  acc_memcpy_d2d_async(data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src,
                       acc_async_sync);
}

void acc_memcpy_d2d_async(void* data_arg_dest, const void* data_arg_src, size_t bytes,
                          int dev_num_dest, int dev_num_src, int async_arg_src) {
  const HetcSite site = {"acc_memcpy_d2d"};
  rt::Context& target = rt::RequireDevice(&site, kHetcCurrent, dev_num_dest);
  rt::Context& source = rt::RequireDevice(&site, kHetcCurrent, dev_num_src);
  if (bytes == 0) return;
  void* to = rt::RequirePresent(site, target, data_arg_dest, bytes);
  const void* from = rt::RequirePresent(site, source, data_arg_src, bytes);
  const HetcQueue& queue = rt::QueueOf(&site, source, async_arg_src);
  if (to != from) queue.stream->Copy(&site, {rt::Direction::kOnDevice, to, from, bytes});
  queue.Settle(&site);
}

void* acc_malloc(size_t bytes) {
  const HetcSite site = {__func__};
  const HetcQueue& queue = rt::CurrentQueue(site);
  void* memory = bytes > 0 ? queue.context->pool().TryAllocate(&site, bytes) : nullptr;
  if (memory != nullptr) {
    if (queue.device_type == kHetcDeviceEmu) {
      const rt::Address begin = rt::AddressOf(memory);
      rt::checks::AllRegions().Add({begin, begin + bytes, rt::checks::Region::Kind::kAllocated});
    }
    rt::Notify(acc_ev_alloc, rt::OriginOf(site, queue),
               rt::DataEvent{nullptr, nullptr, memory, bytes});
  }
  return memory;
}

void acc_free(void* data_dev) {
  const HetcSite site = {__func__};
  if (data_dev == nullptr) return;
  const rt::Context* parents = nullptr;
  for (rt::Context* context : rt::KnownDevices()) {
    if (context->IsParents() && parents == nullptr) parents = context;
    if (context->IsParents() || !context->pool().Owns(data_dev, 1)) continue;

    if (context->data().IsAllocated(data_dev)) break;
    const size_t bytes = context->pool().Release(data_dev);
    if (bytes == 0) break;
    return rt::Notify(acc_ev_free, rt::OriginOf(site, context->queues().synchronous()),
                      rt::DataEvent{nullptr, nullptr, data_dev, bytes});
  }
  if (parents != nullptr) parents->RequireOwn(&site);
  rt::Fail(&site, acc_error_invalid_argument, "%p is not from acc_malloc, or is already free",
           data_dev);
}

void acc_map_data(void* data_arg, void* data_dev, size_t bytes) {
  const HetcSite site = {__func__};
  const HetcQueue& queue = rt::CurrentQueue(site);
  if (bytes == 0) return;
  rt::RequireRange(site, data_arg, bytes);
  rt::RequireRange(site, data_dev, bytes);
  rt::RequireDeviceMemory(site, *queue.context, data_dev, bytes);
  queue.context->data().Adopt(rt::OriginOf(site, queue), data_arg, data_dev, bytes);
}

void acc_unmap_data(void* data_arg) {
  const HetcSite site = {__func__};
  const HetcQueue& queue = rt::CurrentQueue(site);
  rt::RequireRange(site, data_arg, 0);
  queue.context->data().Disown(rt::OriginOf(site, queue), data_arg);
}

void* acc_deviceptr(const void* data_arg) {
  return rt::CurrentQueue({__func__}).context->data().DeviceAddress(data_arg, 0);
}

void* acc_hostptr(const void* data_dev) {
  return rt::CurrentQueue({__func__}).context->data().HostAddress(data_dev);
}

int acc_is_present(const void* data_arg, size_t bytes) {
  return rt::CurrentQueue({__func__}).context->data().DeviceAddress(data_arg, bytes) != nullptr;
}
