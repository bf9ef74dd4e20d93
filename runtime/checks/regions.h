// The memory that kernels on `emu` may touch, to the byte, and what each part of it stands for.
// An allocation stays a region until it has a new owner, since queued kernels may still use it.

#ifndef HETC_RUNTIME_CHECKS_REGIONS_H_
#define HETC_RUNTIME_CHECKS_REGIONS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <vector>

#include "runtime/abi.h"
#include "runtime/checks/shadow.h"
#include "runtime/data/section.h"
#include "runtime/fork.h"
#include "runtime/library.h"

namespace hetc::runtime::checks {

struct Region {
  enum class Kind : uint8_t {
    kPrivate,    // Scratch, shared and heap memory, which iterations use one after another.
    kMapping,    // Of a data clause.
    kAllocated,  // By acc_malloc.
    kForeign,    // Managed, or CUDA's.
  };

  size_t bytes() const { return end - begin; }
  bool Holds(Address address, size_t count) const {
    return address - begin < bytes() && count <= end - address;
  }
  bool HasBase(Address base) const;
  // Makes it on first use.
  Shadow& shadow();

  Address begin = 0;
  Address end = 0;
  Kind kind = Kind::kPrivate;
  std::string name;
  HetcSite site = {};
  // The first `mirrored_bytes` are a copy of those at `host`.
  Address host = 0;
  size_t mirrored_bytes = 0;
  std::vector<Address> outside_bases;
  std::unique_ptr<Shadow> made_shadow;
};

// Any thread may call. A region's address stays valid for as long as its memory may be used.
class Regions {
 public:
  // Replaces those that it overlaps.
  void Add(Region region);
  void Remove(Address begin, size_t bytes);
  // Notes that kernels reach the region at `inside` through the pointer `base`, by this name.
  void AddBase(Address inside, Address base, const char* name);
  // With no bytes, it ends the mirror.
  void Mirror(Address device, Address host, size_t bytes);

  // Copies the places in the source that are the library's.
  void Outlive(const Library& library);

  Region* Find(Address address);
  // The region that holds all the bytes, unless `base` plainly belongs to another.
  Region* FindThrough(Address base, Address address, size_t bytes);
  // The lowest one that `wanted` accepts.
  const Region* FindIf(const std::function<bool(const Region&)>& wanted);

 private:
  Region* At(Address address);
  void Erase(Address begin, Address end);

  ForkSafe<std::shared_timed_mutex> mutex_;
  std::map<Address, Region> by_end_;
};

// Those of all emulated devices.
Regions& AllRegions();

}  // namespace hetc::runtime::checks

#endif  // HETC_RUNTIME_CHECKS_REGIONS_H_
