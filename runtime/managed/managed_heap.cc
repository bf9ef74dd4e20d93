#include "runtime/managed/managed_heap.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/context.h"
#include "runtime/cpu/running_kernel.h"
#include "runtime/data/section.h"
#include "runtime/device_choice.h"
#include "runtime/error.h"
#include "runtime/fork.h"
#include "runtime/program.h"

namespace hetc::runtime {
namespace {

constexpr size_t kSlabAlignment = 256;
constexpr size_t kSlabBytes = size_t{2} << 20;
constexpr size_t kLargestSmallBlock = kSlabBytes / 8;
constexpr size_t kMostSpareBytes = size_t{512} << 20;  // Of large blocks.

size_t BlockBytes(size_t bytes) {
  if (bytes <= kLargestSmallBlock) return std::bit_ceil(bytes);
  const size_t step = std::min(std::bit_floor(bytes) / 4, kSlabBytes);
  return (bytes + step - 1) / step * step;
}

// The heap's own records are ordinary memory, and allocating and freeing them leads back here.
constinit thread_local bool is_in_heap = false;

class Visit {
 public:
  Visit() { is_in_heap = true; }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { is_in_heap = false; }
};

// Slabs from the device, each cut into blocks of one size. It writes nothing into them, which would
// pull their pages back from the device. It calls the device without its lock, because a driver
// waits for threads of its own, and they call `free`.
class Heap {
 public:
  explicit Heap(Context& context) : context_(context), budget_(context.device().FreeBytes()) {}

  int32_t device_type() const { return context_.type(); }
  int64_t bytes_in_use() const { return static_cast<int64_t>(bytes_in_use_.load()); }

  // Takes no lock, and rules out most ordinary memory.
  bool MayHold(Address address) const { return address >= lowest_ && address < highest_; }

  void* Allocate(size_t bytes, size_t alignment) {
    if (bytes > budget_ || alignment > budget_ || context_.IsParents()) return nullptr;
    const size_t padding = alignment > kSlabAlignment ? alignment - kSlabAlignment : 0;
    const size_t size = BlockBytes(std::max(bytes, alignment) + padding);
    Address block = TakeSpare(size);
    if (block == 0) block = TakeFromNewSlab(size);
    if (block == 0) return nullptr;
    bytes_in_use_ += size;
    return PointerTo((block + alignment - 1) & ~(alignment - 1));
  }

  bool Release(Address address) {
    std::unique_lock lock(mutex_);
    const Block block = Find(address);
    if (block.bytes == 0) return false;
    bytes_in_use_ -= block.bytes;
    const size_t large_bytes = LargeBytes(block.bytes);
    if (spare_bytes_ + large_bytes <= kMostSpareBytes || context_.IsParents()) {
      spare_bytes_ += large_bytes;
      spares_[block.bytes].push_back(block);
      return true;
    }
    slabs_.erase(block.begin);
    lock.unlock();
    context_.device().FreeManaged(PointerTo(block.begin), block.bytes);
    held_bytes_ -= block.bytes;
    return true;
  }

  size_t BytesAt(Address address) {
    const std::lock_guard lock(mutex_);
    const Block block = Find(address);
    return block.bytes == 0 ? 0 : block.begin + block.bytes - address;
  }

 private:
  struct Block {
    Address begin = 0;
    size_t bytes = 0;
  };
  struct Slab {
    size_t bytes;
    size_t block_bytes;
  };

  // A large block is a slab by itself.
  static size_t LargeBytes(size_t size) { return size > kLargestSmallBlock ? size : 0; }

  Block Find(Address address) const {
    auto slab = slabs_.upper_bound(address);
    if (slab == slabs_.begin()) return {};
    --slab;
    const size_t offset = address - slab->first;
    if (offset >= slab->second.bytes) return {};
    return {address - offset % slab->second.block_bytes, slab->second.block_bytes};
  }

  Address TakeSpare(size_t size) {
    const std::lock_guard lock(mutex_);
    const auto spares = spares_.find(size);
    if (spares == spares_.end() || spares->second.empty()) return 0;
    const Address block = spares->second.back().begin;
    spares->second.pop_back();
    spare_bytes_ -= LargeBytes(size);
    return block;
  }

  Address TakeFromNewSlab(size_t size) {
    const size_t bytes = size > kLargestSmallBlock ? size : kSlabBytes;
    Device& device = context_.device();
    // A device does not count the pages that have not moved to it yet.
    const bool fits = (held_bytes_ += bytes) <= budget_ && bytes <= device.FreeBytes();
    const Address begin = fits ? AddressOf(device.AllocateManaged(bytes)) : 0;
    if (begin == 0) {
      held_bytes_ -= bytes;
      return 0;
    }
    const std::lock_guard lock(mutex_);
    slabs_[begin] = {bytes, size};
    lowest_ = std::min<Address>(lowest_, begin);
    highest_ = std::max<Address>(highest_, begin + bytes);
    std::vector<Block>& spares = spares_[size];
    for (size_t offset = bytes - size; offset > 0; offset -= size) {
      spares.push_back({begin + offset, size});
    }
    return begin;
  }

  Context& context_;
  const size_t budget_;
  std::atomic<size_t> held_bytes_ = 0;
  std::atomic<size_t> bytes_in_use_ = 0;
  std::atomic<Address> lowest_ = UINTPTR_MAX;
  std::atomic<Address> highest_ = 0;
  Mutex mutex_;
  std::map<Address, Slab> slabs_;
  std::map<size_t, std::vector<Block>> spares_;
  size_t spare_bytes_ = 0;
};

constinit std::atomic<Heap*> heap = nullptr;

constinit bool is_shared = false;

Heap* HeapThatMayHold(const void* memory) {
  Heap* started = heap;
  return started != nullptr && started->MayHold(AddressOf(memory)) && !is_in_heap ? started
                                                                                  : nullptr;
}

}  // namespace

void StartManagedHeap(bool sees_every_free) {
  if (!HasCode()) return;
  Context& context = CurrentDevice(nullptr);
  if (context.device().info().shares_memory) return;
  if (!sees_every_free) {
    return Warn("-fmanaged-memory has no effect, because this program has a 'free' of its own");
  }
  heap = new Heap(context.Start(nullptr));
}

void* AllocateManaged(size_t bytes, size_t alignment) {
  Heap* started = heap;
  if (started == nullptr || is_in_heap || running_kernel.device_type != 0) return nullptr;
  const Visit visit;
  return started->Allocate(bytes, std::max(alignment, alignof(std::max_align_t)));
}

bool ReleaseManaged(void* memory) {
  Heap* owner = HeapThatMayHold(memory);
  if (owner == nullptr) return false;
  const Visit visit;
  return owner->Release(AddressOf(memory));
}

size_t ManagedBytesAt(const void* memory) {
  Heap* owner = HeapThatMayHold(memory);
  return owner != nullptr ? owner->BytesAt(AddressOf(memory)) : 0;
}

bool IsManaged(int32_t device_type, const void* memory, size_t bytes) {
  return ManagedBytesAt(memory) >= std::max<size_t>(bytes, 1) &&
         heap.load()->device_type() == device_type;
}

void ShareManagedHeap() { is_shared = true; }

bool IsSharedInPlace(const void* memory) { return is_shared && ManagedBytesAt(memory) != 0; }

int64_t ManagedBytesInUse() {
  const Heap* started = heap;
  return started != nullptr ? started->bytes_in_use() : 0;
}

}  // namespace hetc::runtime
