#include "runtime/gpu/pinned_buffers.h"

#include <algorithm>

namespace hetc::runtime {

void* PinnedBuffers::Borrow(const HetcSite* site, size_t most) {
  std::unique_lock lock(mutex_);
  auto chosen = std::ranges::find_if(
      returned_, [](const Returned& each) { return each.user == nullptr || each.user->Reached(); });
  if (chosen == returned_.end()) {
    void* added = returned_.size() < most ? pin_(kBytes) : nullptr;
    if (added != nullptr || returned_.empty()) return added;
    chosen = returned_.begin();
  }
  const Returned taken = std::move(*chosen);
  returned_.erase(chosen);
  lock.unlock();
  if (taken.user != nullptr) taken.user->Wait(site);
  return taken.buffer;
}

void PinnedBuffers::Return(void* buffer, std::shared_ptr<Marker> user) {
  const std::lock_guard lock(mutex_);
  returned_.push_back({buffer, std::move(user)});
}

}  // namespace hetc::runtime
