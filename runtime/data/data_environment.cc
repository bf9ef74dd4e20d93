#include "runtime/data/data_environment.h"

#include <algorithm>
#include <utility>

#include "runtime/checks/regions.h"
#include "runtime/context.h"
#include "runtime/data/directive.h"
#include "runtime/data/present_operands.h"
#include "runtime/data/section.h"
#include "runtime/error.h"
#include "runtime/managed/managed_heap.h"

namespace hetc::runtime {
namespace {

acc_construct_t ConstructOf(std::span<const HetcOperand> operands, acc_construct_t if_dynamic) {
  return !operands.empty() && (operands[0].flags & kHetcDynamic) != 0 ? if_dynamic
                                                                      : acc_construct_data;
}

// A device that checks programs sees every clause.
bool TakesShortcuts(const HetcQueue& queue) {
  return !queue.context->device().info().checks_addresses;
}

// Only compute constructs have implicit clauses.
bool IsResultOfRegion(const HetcOperand& operand) {
  constexpr uint32_t kReturns = kHetcImplicit | kHetcToHost;
  return (operand.flags & (kReturns | kHetcDynamic)) == kReturns;
}

}  // namespace

// Another thread finds such data present, and may use it on a queue that does not follow them.
void DataEnvironment::AwaitArrivals(const HetcSite* site, const HetcQueue& queue) {
  if (queue.async != kHetcAsyncSync && std::exchange(may_be_arriving_, false)) {
    queue.context->queues().synchronous().Settle(site);
  }
}

void DataEnvironment::Enter(const HetcSite* site, HetcQueue& queue,
                            std::span<HetcOperand> operands) {
  const Origin origin = queue.OriginAt(site, ConstructOf(operands, acc_construct_enter_data));
  const EventScope event(acc_ev_enter_data_start, origin);
  if (shared_) {
    for (HetcOperand& operand : operands) operand.device = operand.base;
    return;
  }
  const std::lock_guard lock(mutex_);
  AwaitArrivals(site, queue);
  if (TakesShortcuts(queue) && EnterIfPresent(table_, operands)) return;
  if (std::ranges::any_of(operands, IsResultOfRegion)) queue.SettleOnlyAtExitOf(operands.data());
  may_be_arriving_ |= queue.IsSettledLater();
  Directive(origin, queue, table_, pool_, operands).Enter();
}

void DataEnvironment::Exit(const HetcSite* site, HetcQueue& queue,
                           std::span<HetcOperand> operands) {
  const Origin origin = queue.OriginAt(site, ConstructOf(operands, acc_construct_exit_data));
  const EventScope event(acc_ev_exit_data_start, origin);
  if (shared_) {
    // With separate memory, the host could read or free such data next.
    const auto may_remove = [](const HetcOperand& operand) {
      constexpr uint32_t kKeeps = kHetcPresent | kHetcLookUp | kHetcPointerOnly | kHetcImplicit;
      const bool is_no_create = (operand.flags & (kHetcIfPresent | kHetcDynamic)) == kHetcIfPresent;
      return (operand.flags & kKeeps) == 0 && !is_no_create;
    };
    if (std::ranges::any_of(operands, may_remove)) queue.AwaitOthers(site);
    return;
  }
  const bool must_settle = queue.IsSettledLater();
  queue.NoteExitOf(operands.data());
  const std::lock_guard lock(mutex_);
  if (!must_settle && TakesShortcuts(queue) &&
      ExitIfStaying(table_, operands, queue.async == kHetcAsyncSync)) {
    return;
  }
  Directive(origin, queue, table_, pool_, operands).Exit();
}

void DataEnvironment::Update(const HetcSite* site, HetcQueue& queue,
                             std::span<HetcOperand> operands) {
  const Origin origin = queue.OriginAt(site, acc_construct_update);
  const EventScope event(acc_ev_update_start, origin);
  if (shared_) {
    const auto uploads = [](const HetcOperand& operand) {
      return (operand.flags & kHetcToDevice) != 0;
    };
    if (queue.async != kHetcAsyncSync && std::ranges::any_of(operands, uploads)) {
      queue.reads_upload_in_place = true;
    }
    return;
  }
  const std::lock_guard lock(mutex_);
  AwaitArrivals(site, queue);
  Directive(origin, queue, table_, pool_, operands).Update();
}

void* DataEnvironment::DeviceAddress(const void* host, size_t bytes) {
  if (shared_ || IsSharedInPlace(host)) return const_cast<void*>(host);
  const Address begin = AddressOf(host);
  const std::lock_guard lock(mutex_);
  const Mapping* mapping = table_.FindContaining(begin, begin + std::max<size_t>(bytes, 1));
  return mapping != nullptr ? PointerTo(mapping->Translate(begin)) : nullptr;
}

void* DataEnvironment::HostAddress(const void* device) {
  if (shared_ || IsSharedInPlace(device)) return const_cast<void*>(device);
  const std::lock_guard lock(mutex_);
  const Mapping* mapping = table_.FindByDevice(AddressOf(device));
  if (mapping == nullptr) return nullptr;
  return PointerTo(mapping->begin + (AddressOf(device) - mapping->device));
}

std::vector<void*> DataEnvironment::FindHolders(const void* pointer, size_t bytes) {
  std::vector<void*> holders;
  const std::lock_guard lock(mutex_);
  for (const Mapping* mapping = table_.FindOverlap(0, UINTPTR_MAX); mapping != nullptr;
       mapping = table_.FindOverlap(mapping->end, UINTPTR_MAX)) {
    if (mapping->element_bytes < bytes || mapping->begin % alignof(void*) != 0) continue;
    for (Address at = mapping->begin; at + bytes <= mapping->end; at += alignof(void*)) {
      if (LoadPointer(at) == AddressOf(pointer)) holders.push_back(PointerTo(at));
    }
  }
  return holders;
}

bool DataEnvironment::IsAllocated(const void* device) {
  const std::lock_guard lock(mutex_);
  const Mapping* mapping = table_.FindByDevice(AddressOf(device));
  return mapping != nullptr && mapping->allocation != nullptr;
}

void DataEnvironment::Adopt(const Origin& origin, void* host, void* device, size_t bytes) {
  if (shared_ || IsSharedInPlace(host)) return;
  const Address begin = AddressOf(host);
  const std::lock_guard lock(mutex_);
  if (const Mapping* other = table_.FindOverlap(begin, begin + bytes)) {
    Fail(origin.site, acc_error_present, "the %zu bytes at %p overlap %s", bytes, host,
         Describe(*other).c_str());
  }
  table_.Insert(
      {.begin = begin, .end = begin + bytes, .device = AddressOf(device), .site = *origin.site});
  checks::AllRegions().Mirror(AddressOf(device), begin, bytes);
  Notify(acc_ev_create, origin, DataEvent{nullptr, host, device, bytes});
}

void DataEnvironment::Disown(const Origin& origin, void* host) {
  if (shared_ || IsSharedInPlace(host)) return;
  const Address begin = AddressOf(host);
  const std::lock_guard lock(mutex_);
  Mapping* mapping = table_.FindOverlap(begin, begin + 1);
  if (mapping == nullptr || mapping->begin != begin || mapping->allocation != nullptr) {
    Fail(origin.site, acc_error_invalid_argument, "%p was not mapped by acc_map_data", host);
  }
  if (mapping->structured_count > 0) {
    Fail(origin.site, acc_error_invalid_argument, "a data region still uses %s",
         Describe(*mapping).c_str());
  }
  Notify(acc_ev_delete, origin,
         DataEvent{nullptr, host, PointerTo(mapping->device), mapping->end - begin});
  checks::AllRegions().Mirror(mapping->device, 0, 0);
  table_.Erase(*mapping);
}

void DataEnvironment::Outlive(const Library& library) {
  const std::lock_guard lock(mutex_);
  table_.Outlive(library, [&](const Mapping& ended) { pool_.Release(ended.allocation); });
}

void DataEnvironment::Clear() {
  const std::lock_guard lock(mutex_);
  while (Mapping* mapping = table_.FindOverlap(0, UINTPTR_MAX)) {
    pool_.Release(mapping->allocation);
    table_.Erase(*mapping);
  }
}

}  // namespace hetc::runtime
