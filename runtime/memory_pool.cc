#include "runtime/memory_pool.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/error.h"

namespace hetc::runtime {
namespace {

// Four classes to each power of two, with steps between 256 bytes and 2 MiB.
size_t SizeClass(size_t bytes) {
  const size_t step = std::clamp<size_t>(std::bit_floor(bytes) / 4, 256, size_t{2} << 20);
  return (std::max<size_t>(bytes, 1) + step - 1) / step * step;
}

}  // namespace

void* MemoryPool::TryAllocate(const HetcSite* site, size_t bytes) {
  if (bytes > device_.info().memory_bytes) return nullptr;
  const size_t size = SizeClass(bytes);
  const std::lock_guard lock(mutex_);
  Reclaim(site, device_.info().pool_bytes);
  void* memory = Take(site, size);
  if (memory == nullptr) {
    FreeUnused(site);
    memory = Take(site, size);
    if (memory == nullptr) return nullptr;
  }
  used_[reinterpret_cast<uintptr_t>(memory)] = size;
  device_.Recycle(memory, size);
  return memory;
}

void* MemoryPool::Allocate(const HetcSite* site, size_t bytes, const char* what) {
  if (void* memory = TryAllocate(site, bytes)) return memory;
  Fail(site, acc_error_out_of_memory,
       "out of device memory: %s needs %zu bytes, and '%s' has %zu free", what, bytes,
       device_.info().name.c_str(), FreeBytes());
}

size_t MemoryPool::Release(void* memory) {
  const std::lock_guard lock(mutex_);
  return Retire(memory);
}

void* MemoryPool::AllocateOn(const HetcQueue& queue, const HetcSite* site, size_t bytes,
                             const char* what) {
  if (bytes <= device_.info().pool_bytes) {
    const std::lock_guard lock(mutex_);
    const auto held = held_.find({&queue, SizeClass(bytes)});
    if (held != held_.end() && !held->second.empty()) {
      void* memory = held->second.back();
      held->second.pop_back();
      held_bytes_ -= held->first.second;
      return memory;
    }
  }
  return Allocate(site, bytes, what);
}

void MemoryPool::ReleaseOn(const HetcQueue& queue, const HetcSite* site, void* memory) {
  // The host writes to such a device's blocks when it hands them out, and not in the queue's turn.
  const DeviceInfo& info = device_.info();
  if (!info.shares_memory && !info.checks_addresses) {
    const std::lock_guard lock(mutex_);
    const size_t bytes = used_.at(reinterpret_cast<uintptr_t>(memory));
    if (held_bytes_ + bytes <= info.pool_bytes / 2) {
      held_[{&queue, bytes}].push_back(memory);
      held_bytes_ += bytes;
      return;
    }
  }
  queue.Settle(site);
  Release(memory);
}

size_t MemoryPool::Retire(void* memory) {
  const auto block = used_.extract(reinterpret_cast<uintptr_t>(memory));
  if (block.empty()) return 0;
  const size_t bytes = block.mapped();
  Markers users = queues_.MarkUnnoticed();
  if (users.empty()) {
    Keep(memory, bytes);
  } else {
    retired_.push_back({memory, bytes, std::move(users)});
    retired_bytes_ += bytes;
  }
  return bytes;
}

bool MemoryPool::Owns(const void* memory, size_t bytes) {
  const auto address = reinterpret_cast<uintptr_t>(memory);
  const std::lock_guard lock(mutex_);
  auto block = used_.upper_bound(address);
  if (block == used_.begin()) return false;
  --block;
  return bytes <= block->second && address - block->first <= block->second - bytes;
}

std::span<char> MemoryPool::BlockAt(void* memory) {
  const auto address = reinterpret_cast<uintptr_t>(memory);
  const std::lock_guard lock(mutex_);
  auto block = used_.upper_bound(address);
  if (block == used_.begin()) return {};
  const size_t offset = address - (--block)->first;
  if (offset >= block->second) return {};
  return {static_cast<char*>(memory) - offset, block->second};
}

size_t MemoryPool::FreeBytes() {
  const std::lock_guard lock(mutex_);
  return device_.FreeBytes() + spare_bytes_ + retired_bytes_ + held_bytes_;
}

void MemoryPool::Trim(const HetcSite* site) {
  const std::lock_guard lock(mutex_);
  FreeUnused(site);
}

bool MemoryPool::IsCutFromSlab(size_t bytes) const {
  return bytes <= device_.info().slab_bytes / 16;
}

void* MemoryPool::Take(const HetcSite* site, size_t bytes) {
  std::vector<void*>& spares = spare_[bytes];
  if (spares.empty()) {
    if (!IsCutFromSlab(bytes)) return device_.Allocate(site, bytes);
    const size_t count = device_.info().slab_bytes / bytes;
    auto* slab = static_cast<char*>(device_.Allocate(site, count * bytes));
    if (slab == nullptr) return nullptr;
    slabs_.insert(slab);
    for (size_t i = count; i > 0; --i) spares.push_back(slab + (i - 1) * bytes);
    spare_bytes_ += count * bytes;
  }
  void* memory = spares.back();
  spares.pop_back();
  spare_bytes_ -= bytes;
  return memory;
}

void MemoryPool::Keep(void* memory, size_t bytes) {
  const size_t limit = device_.info().pool_bytes;
  if (!IsCutFromSlab(bytes)) {
    if (bytes > limit) return device_.Free(memory, bytes);
    // The newest block is the likeliest to be asked for again.
    if (spare_bytes_ + bytes > limit) FreeSpares();
  }
  spare_[bytes].push_back(memory);
  spare_bytes_ += bytes;
}

// Takes back what the queues are done with, and waits for them while too much is held up.
void MemoryPool::Reclaim(const HetcSite* site, size_t most_retired_bytes) {
  while (!retired_.empty()) {
    const Retired& oldest = retired_.front();
    for (const auto& user : oldest.users) {
      if (user->Reached()) continue;
      if (retired_bytes_ <= most_retired_bytes) return;
      user->Wait(site);
    }
    retired_bytes_ -= oldest.bytes;
    Keep(oldest.memory, oldest.bytes);
    retired_.pop_front();
  }
}

void MemoryPool::FreeUnused(const HetcSite* site) {
  for (const auto& [owner, blocks] : held_) {
    owner.first->Settle(site);
    for (void* memory : blocks) Retire(memory);
  }
  held_.clear();
  held_bytes_ = 0;
  Reclaim(site, 0);
  FreeSpares();
}

void MemoryPool::FreeSpares() {
  for (auto& [bytes, blocks] : spare_) {
    spare_bytes_ -= blocks.size() * bytes;
    if (IsCutFromSlab(bytes)) {
      FreeSpareSlabs(bytes, blocks);
      spare_bytes_ += blocks.size() * bytes;
    } else {
      for (void* memory : std::exchange(blocks, {})) device_.Free(memory, bytes);
    }
  }
}

// Those of which every block is among `blocks`.
void MemoryPool::FreeSpareSlabs(size_t bytes, std::vector<void*>& blocks) {
  const size_t count = device_.info().slab_bytes / bytes;
  std::ranges::sort(blocks);
  size_t kept = 0;
  for (size_t i = 0; i < blocks.size();) {
    if (i + count <= blocks.size() &&
        blocks[i + count - 1] == static_cast<char*>(blocks[i]) + (count - 1) * bytes &&
        slabs_.erase(blocks[i]) != 0) {
      device_.Free(blocks[i], count * bytes);
      i += count;
    } else {
      blocks[kept++] = blocks[i++];
    }
  }
  blocks.resize(kept);
}

}  // namespace hetc::runtime
