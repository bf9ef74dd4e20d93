#include "runtime/emu_api/allocations.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "runtime/checks/check_abi.h"
#include "runtime/emu/grid_abi.h"
#include "runtime/immortal.h"

namespace hetc::runtime::emu_api {
namespace {

struct Allocation {
  size_t bytes;
  Memory kind;
};

struct Known {
  std::mutex mutex;
  std::map<uintptr_t, Allocation> by_address;
};

}  // namespace

Memory Classify(const void* memory, size_t bytes) {
  const auto address = reinterpret_cast<uintptr_t>(memory);
  Known& known = Immortal<Known>();
  const std::lock_guard lock(known.mutex);
  if (auto found = known.by_address.upper_bound(address); found != known.by_address.begin()) {
    const auto& [start, allocation] = *--found;
    const size_t offset = address - start;
    if (offset < allocation.bytes) {
      return bytes <= allocation.bytes - offset ? allocation.kind : Memory::kOverrun;
    }
    // The pool rounds sizes up.
    if (hetc_emu_owns(reinterpret_cast<void*>(start), offset + 1)) return Memory::kOverrun;
  }
  if (hetc_emu_owns(memory, bytes)) return Memory::kDevice;
  return hetc_emu_owns(memory, 1) ? Memory::kOverrun : Memory::kPageable;
}

bool Remember(const void* memory, size_t bytes, Memory kind) {
  const auto address = reinterpret_cast<uintptr_t>(memory);
  Known& known = Immortal<Known>();
  const std::lock_guard lock(known.mutex);
  if (auto before = known.by_address.lower_bound(address + bytes);
      before != known.by_address.begin()) {
    --before;
    if (before->first + before->second.bytes > address) return false;
  }
  hetc_emu_expose(memory, bytes);
  return known.by_address.try_emplace(address, Allocation{bytes, kind}).second;
}

bool Forget(const void* memory, std::initializer_list<Memory> kinds) {
  Known& known = Immortal<Known>();
  const std::lock_guard lock(known.mutex);
  const auto found = known.by_address.find(reinterpret_cast<uintptr_t>(memory));
  if (found == known.by_address.end() || std::ranges::count(kinds, found->second.kind) == 0) {
    return false;
  }
  hetc_emu_withdraw(memory);
  known.by_address.erase(found);
  return true;
}

Error Allocate(void** memory, size_t bytes, Memory kind) {
  if (memory == nullptr) return kInvalidValue;
  *memory = nullptr;
  if (bytes == 0) return kSuccess;
  *memory = hetc_emu_allocate(bytes);
  if (*memory == nullptr) return kOutOfMemory;
  // Such memory is fresh pages on a real machine.
  if (kind != Memory::kDevice) std::memset(*memory, 0, bytes);
  // OpenACC may have freed what was here, and a program may have freed what it had registered.
  Forget(*memory, {Memory::kDevice, Memory::kManaged, Memory::kRegistered});
  Remember(*memory, bytes, kind);
  return kSuccess;
}

void FreeAllocations() {
  Known& known = Immortal<Known>();
  const std::lock_guard lock(known.mutex);
  std::erase_if(known.by_address, [](const auto& entry) {
    const Memory kind = entry.second.kind;
    if (kind == Memory::kVariable || kind == Memory::kManagedVariable) return false;
    hetc_emu_withdraw(reinterpret_cast<void*>(entry.first));
    if (kind != Memory::kRegistered) hetc_emu_release(reinterpret_cast<void*>(entry.first));
    return true;
  });
}

}  // namespace hetc::runtime::emu_api
