// Replaces `free`, `realloc` and `malloc_usable_size` for the whole process, since any library may
// be handed a managed block. Ordinary blocks go on to the allocator that would have got them.

#include <dlfcn.h>
#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "runtime/abi.h"
#include "runtime/managed/managed_heap.h"

namespace rt = hetc::runtime;

namespace {

// The definition that this file hides. Null while `dlsym` is at work, since that may call `free`.
template <typename Function>
Function* Hidden(const char* name) {
  static constinit std::atomic<Function*> found = nullptr;
  static constinit thread_local bool is_searching = false;
  if (found == nullptr && !is_searching) {
    is_searching = true;
    found = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
    is_searching = false;
  }
  return found;
}

}  // namespace

extern "C" {

void hetc_release_block(void* memory) noexcept {
  if (memory == nullptr || rt::ReleaseManaged(memory)) return;
  if (auto* release = Hidden<void(void*)>("free")) release(memory);
}

void* hetc_resize_block(void* memory, size_t bytes) noexcept {
  const size_t old_bytes = rt::ManagedBytesAt(memory);
  if (old_bytes == 0) {
    auto* resize = Hidden<void*(void*, size_t)>("realloc");
    return resize != nullptr ? resize(memory, bytes) : nullptr;
  }
  void* moved = nullptr;
  if (bytes > 0) {
    if (bytes <= old_bytes && bytes >= old_bytes / 2) return memory;
    moved = hetc_managed_malloc(bytes);
    if (moved == nullptr) return nullptr;
    std::memcpy(moved, memory, std::min(old_bytes, bytes));
  }
  rt::ReleaseManaged(memory);
  return moved;
}

size_t hetc_measure_block(void* memory) noexcept {
  if (const size_t bytes = rt::ManagedBytesAt(memory)) return bytes;
  auto* measure = Hidden<size_t(void*)>("malloc_usable_size");
  return measure != nullptr ? measure(memory) : 0;
}

// They are weak, so that a sanitizer's or the program's own allocator wins.
#pragma GCC visibility push(default)
[[gnu::weak, gnu::alias("hetc_release_block")]] void free(void* memory) noexcept;
[[gnu::weak, gnu::alias("hetc_resize_block")]] void* realloc(void* memory, size_t bytes) noexcept;
[[gnu::weak, gnu::alias("hetc_measure_block")]] size_t malloc_usable_size(void* memory) noexcept;
#pragma GCC visibility pop

// Files built with -fmanaged-memory=shared define it.
[[gnu::weak, gnu::visibility("default")]] extern char hetc_managed_memory_is_shared;

}  // extern "C"

// After the images have been registered, and before the program's static objects are made, so that
// those are destroyed before a vendor's driver shuts down.
[[gnu::constructor(101)]] static void StartHeap() {
  if (&hetc_managed_memory_is_shared != nullptr) rt::ShareManagedHeap();
  rt::StartManagedHeap(dlsym(RTLD_DEFAULT, "free") == reinterpret_cast<void*>(hetc_release_block) &&
                       dlsym(RTLD_DEFAULT, "realloc") ==
                           reinterpret_cast<void*>(hetc_resize_block));
}
