#include "runtime/checks/regions.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "runtime/checks/check_abi.h"
#include "runtime/immortal.h"

namespace hetc::runtime::checks {

bool Region::HasBase(Address base) const {
  return base - begin < bytes() || std::ranges::find(outside_bases, base) != outside_bases.end();
}

Shadow& Region::shadow() {
  if (made_shadow == nullptr) {
    made_shadow = std::make_unique<Shadow>(begin, bytes(),
                                           kind == Kind::kMapping || kind == Kind::kAllocated);
  }
  return *made_shadow;
}

void Regions::Add(Region region) {
  const std::lock_guard lock(mutex_);
  const Address end = region.end;
  Erase(region.begin, end);
  if (region.bytes() != 0) by_end_.emplace(end, std::move(region));
}

void Regions::Remove(Address begin, size_t bytes) {
  const std::lock_guard lock(mutex_);
  Erase(begin, begin + bytes);
}

void Regions::AddBase(Address inside, Address base, const char* name) {
  const std::lock_guard lock(mutex_);
  Region* region = At(inside);
  if (region == nullptr) return;
  if (!region->HasBase(base)) region->outside_bases.push_back(base);
  // The API's routines map data without a name.
  if (region->kind == Region::Kind::kMapping && region->name.empty() && name != nullptr) {
    region->name = name;
  }
}

void Regions::Mirror(Address device, Address host, size_t bytes) {
  const std::lock_guard lock(mutex_);
  Region* region = At(device);
  if (region == nullptr || region->begin != device || region->kind == Region::Kind::kMapping)
    return;
  region->host = host;
  region->mirrored_bytes = std::min(bytes, region->bytes());
  if (region->made_shadow != nullptr) region->made_shadow->ForgetHost();
}

void Regions::Outlive(const Library& library) {
  const std::lock_guard lock(mutex_);
  for (auto& [end, region] : by_end_) library.Keep(region.site.file);
}

Region* Regions::Find(Address address) {
  const std::shared_lock lock(mutex_);
  return At(address);
}

Region* Regions::FindThrough(Address base, Address address, size_t bytes) {
  const std::shared_lock lock(mutex_);
  Region* region = At(address);
  if (region == nullptr || !region->Holds(address, bytes)) return nullptr;
  if (region->kind != Region::Kind::kMapping || region->HasBase(base)) return region;
  const Region* meant = At(base);
  const bool has_strayed =
      meant != nullptr && meant->kind == Region::Kind::kMapping && meant->begin == base;
  return has_strayed ? nullptr : region;
}

const Region* Regions::FindIf(const std::function<bool(const Region&)>& wanted) {
  const std::shared_lock lock(mutex_);
  for (const auto& [end, region] : by_end_) {
    if (wanted(region)) return &region;
  }
  return nullptr;
}

Region* Regions::At(Address address) {
  const auto found = by_end_.upper_bound(address);
  return found != by_end_.end() && found->second.begin <= address ? &found->second : nullptr;
}

void Regions::Erase(Address begin, Address end) {
  auto region = by_end_.upper_bound(begin);
  while (region != by_end_.end() && region->second.begin < end) region = by_end_.erase(region);
}

Regions& AllRegions() { return Immortal<Regions>(); }

}  // namespace hetc::runtime::checks

using hetc::runtime::AddressOf;
using hetc::runtime::checks::AllRegions;
using hetc::runtime::checks::Region;

void* hetc_emu_malloc(size_t bytes) {
  void* memory = std::malloc(bytes);
  if (memory != nullptr) AllRegions().Add({AddressOf(memory), AddressOf(memory) + bytes});
  return memory;
}

void hetc_emu_free(void* memory) {
  if (memory != nullptr) hetc_emu_withdraw(memory);
  std::free(memory);
}

void hetc_emu_expose(const void* memory, size_t bytes) {
  AllRegions().Add({AddressOf(memory), AddressOf(memory) + bytes, Region::Kind::kForeign});
}

void hetc_emu_withdraw(const void* memory) { AllRegions().Remove(AddressOf(memory), 1); }
