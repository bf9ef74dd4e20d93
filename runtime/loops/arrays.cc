// The device's copies of the arrays of a region of plain loops. They live as long as the region,
// and the present table never hears of them.

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/abi.h"
#include "runtime/context.h"
#include "runtime/device_choice.h"
#include "runtime/events.h"
#include "runtime/loops/guarded_abi.h"
#include "runtime/managed/managed_heap.h"
#include "runtime/queue.h"

namespace hetc::runtime {
namespace {

// A copy is as aligned as its original, up to the alignment of the pool's blocks.
size_t OffsetInBlock(const void* address) { return reinterpret_cast<uintptr_t>(address) % 256; }

enum class Source : uint8_t { kOneObject, kAnyMemory };

// The host may use its side as soon as this returns.
void Move(const HetcSite* site, HetcQueue& queue, const char* name, const Transfer& transfer,
          Source source = Source::kOneObject) {
  const bool up = transfer.direction == Direction::kToDevice;
  const EventScope event(up ? acc_ev_enqueue_upload_start : acc_ev_enqueue_download_start,
                         queue.OriginAt(site, acc_construct_parallel),
                         DataEvent{name, up ? transfer.from : transfer.to,
                                   up ? transfer.to : transfer.from, transfer.bytes, true});
  // A driver refuses a source that lies partly in memory of its own.
  if (source == Source::kAnyMemory) {
    queue.stream->Send(site, transfer.to, transfer.from, transfer.bytes);
  } else {
    queue.stream->Copy(site, transfer);
  }
  queue.stream->Synchronize(site);
}

constexpr size_t kPageBytes = 4096;

size_t RestOfPage(const char* address) {
  return kPageBytes - reinterpret_cast<uintptr_t>(address) % kPageBytes;
}

// Up to the first page that a load would fault on.
size_t ReadableBytes(char* memory, size_t bytes) {
  constexpr size_t kPagesAtOnce = 256;
  std::array<iovec, kPagesAtOnce> pages;
  std::array<char, kPagesAtOnce> probes;
  for (size_t at = 0; at < bytes;) {
    size_t count = 0;
    for (; count < kPagesAtOnce && at < bytes; at += RestOfPage(memory + at)) {
      pages[count++] = {memory + at, 1};
    }
    const iovec sink = {probes.data(), count};
    const ssize_t read = process_vm_readv(getpid(), &sink, 1, pages.data(), count, 0);
    // No other error says anything of the pages.
    if (read < 0 ? errno == EFAULT : static_cast<size_t>(read) < count) {
      return static_cast<char*>(pages[std::max<ssize_t>(read, 0)].iov_base) - memory;
    }
  }
  return bytes;
}

// Calls `visit(offset, bytes)` for each run of readable pages.
template <typename Visit>
void ForEachReadable(char* memory, size_t bytes, Visit visit) {
  const int error = errno;
  for (size_t at = 0; at < bytes;) {
    const size_t rest = bytes - at;
    // In a hole, asking of many pages at once would only waste time.
    const size_t run = ReadableBytes(memory + at, 1) != 0 ? ReadableBytes(memory + at, rest) : 0;
    if (run != 0) visit(at, run);
    at += run != 0 ? run : RestOfPage(memory + at);
  }
  errno = error;
}

[[gnu::always_inline]] inline void StoreChanges(char* to, const char* now, const char* before,
                                                size_t bytes, size_t element) {
  for (size_t at = 0; at < bytes; at += element) {
    if (std::memcmp(now + at, before + at, element) != 0) std::memcpy(to + at, now + at, element);
  }
}

}  // namespace
}  // namespace hetc::runtime

namespace rt = hetc::runtime;

void* hetc_array_begin(const HetcSite* site, HetcQueue* queue, const char* name, void* host,
                       int64_t bytes, int32_t upload) {
  const size_t size = std::max<int64_t>(bytes, 0);
  if (host != nullptr && (queue->context->device().info().shares_memory ||
                          rt::IsManaged(queue->device_type, host, size))) {
    return host;
  }
  const size_t offset = rt::OffsetInBlock(host);
  void* block = queue->context->pool().Allocate(site, offset + size,
                                                name != nullptr ? name : "a temporary array");
  void* device = static_cast<char*>(block) + offset;
  if (host != nullptr && upload != 0 && size > 0) {
    rt::Move(site, *queue, name, {rt::Direction::kToDevice, device, host, size});
  }
  return device;
}

void hetc_array_download(const HetcSite* site, HetcQueue* queue, const char* name, void* host,
                         const void* device, int64_t bytes) {
  if (host == device || bytes <= 0) return queue->stream->Synchronize(site);
  rt::Move(site, *queue, name, {rt::Direction::kToHost, host, device, static_cast<size_t>(bytes)});
}

void* hetc_array_begin_guarded(const HetcSite* site, HetcQueue* queue, const char* name, void* host,
                               int64_t bytes, void* original) {
  auto* device = static_cast<char*>(hetc_array_begin(site, queue, name, host, bytes, 0));
  if (device == host || bytes <= 0) return device;
  auto* from = static_cast<char*>(host);
  auto* kept = static_cast<char*>(original);
  rt::ForEachReadable(from, bytes, [&](size_t at, size_t run) {
    if (kept != nullptr) {
      std::memcpy(kept + at, from + at, run);
    } else {
      rt::Move(site, *queue, name, {rt::Direction::kToDevice, device + at, from + at, run},
               rt::Source::kAnyMemory);
    }
  });
  if (kept != nullptr) {
    rt::Move(site, *queue, name,
             {rt::Direction::kToDevice, device, kept, static_cast<size_t>(bytes)});
  }
  return device;
}

void hetc_array_download_changes(const HetcSite* site, HetcQueue* queue, const char* name,
                                 void* host, const void* device, int64_t bytes,
                                 const void* original, int64_t element_bytes) {
  if (host == device || bytes <= 0) return queue->stream->Synchronize(site);
  auto& pool = rt::HostDevice().Start(site).pool();
  auto* landing = static_cast<char*>(pool.Allocate(site, bytes, name));
  hetc_array_download(site, queue, name, landing, device, bytes);
  auto* to = static_cast<char*>(host);
  const auto* before = static_cast<const char*>(original);
  // With a constant size, an element takes one comparison and one move.
  if (element_bytes == 8) {
    rt::StoreChanges(to, landing, before, bytes, 8);
  } else if (element_bytes == 4) {
    rt::StoreChanges(to, landing, before, bytes, 4);
  } else {
    rt::StoreChanges(to, landing, before, bytes, element_bytes);
  }
  pool.Release(landing);
}

void hetc_array_end(const HetcSite* site, HetcQueue* queue, void* host, void* device) {
  queue->stream->Synchronize(site);
  if (host == device) return;
  queue->context->pool().Release(static_cast<char*>(device) - rt::OffsetInBlock(device));
}
