// Device memory in size classes, kept for reuse because vendors' allocators are slow and stall the
// device. Released memory is reused only after the work queued before its release.

#ifndef HETC_RUNTIME_MEMORY_POOL_H_
#define HETC_RUNTIME_MEMORY_POOL_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory_resource>
#include <mutex>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "runtime/abi.h"
#include "runtime/device.h"
#include "runtime/fork.h"
#include "runtime/queue.h"

namespace hetc::runtime {

class MemoryPool {
 public:
  MemoryPool(Device& device, QueueSet& queues, AtFork at_fork)
      : device_(device), queues_(queues), mutex_(at_fork) {}

  // Null if the device has no room.
  void* TryAllocate(const HetcSite* site, size_t bytes);
  // Fails if the device has no room for `what`.
  void* Allocate(const HetcSite* site, size_t bytes, const char* what);
  // The size of the block; zero if `memory` is not the start of one in use.
  size_t Release(void* memory);
  // For memory that only the work of one queue uses. That work runs in order, so the queue may have
  // the block again at once, with no word from the device.
  void* AllocateOn(const HetcQueue& queue, const HetcSite* site, size_t bytes, const char* what);
  void ReleaseOn(const HetcQueue& queue, const HetcSite* site, void* memory);
  // Whether the range lies in one block in use.
  bool Owns(const void* memory, size_t bytes);
  // The block in use that holds the address; empty if there is none.
  std::span<char> BlockAt(void* memory);
  // Counts what the pool keeps as free.
  size_t FreeBytes();
  // Waits for released memory and gives all that is unused back to the device.
  void Trim(const HetcSite* site);

 private:
  struct Retired {
    void* memory;
    size_t bytes;
    Markers users;
  };

  bool IsCutFromSlab(size_t bytes) const;
  size_t Retire(void* memory);
  void* Take(const HetcSite* site, size_t bytes);
  void Keep(void* memory, size_t bytes);
  void Reclaim(const HetcSite* site, size_t most_retired_bytes);
  void FreeUnused(const HetcSite* site);
  void FreeSpares();
  void FreeSpareSlabs(size_t bytes, std::vector<void*>& blocks);

  Device& device_;
  QueueSet& queues_;
  Mutex mutex_;
  std::pmr::unsynchronized_pool_resource nodes_;  // So that reusing a block allocates nothing.
  std::pmr::map<uintptr_t, size_t> used_{&nodes_};
  std::deque<Retired> retired_;
  std::map<size_t, std::vector<void*>> spare_;
  std::map<std::pair<const HetcQueue*, size_t>, std::vector<void*>> held_;  // They count as used.
  std::set<void*> slabs_;
  size_t held_bytes_ = 0;
  size_t retired_bytes_ = 0;
  size_t spare_bytes_ = 0;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_MEMORY_POOL_H_
