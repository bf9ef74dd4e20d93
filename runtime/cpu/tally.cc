// Each thread's table of atomic updates that are put off (HetcTallies in runtime/abi.h). It grows
// while updates push each other out. If that goes on, it shrinks to a few entries, and only hides
// the time that each update waits for memory.

#include <cstdint>
#include <vector>

#include "runtime/abi.h"
#include "runtime/cpu/per_thread.h"

namespace {

constexpr uint64_t kFirstSize = 1 << 13;
constexpr uint64_t kGrowth = 8;
constexpr uint64_t kLargestSize = 1 << 19;
constexpr uint64_t kSmallestSize = 16;

class Table {
 public:
  using Applier = void (*)(void* target, const void* value);

  const HetcTallies* Open() {
    // One that did its job stays, since the next loop is likely the same.
    if (size() < kFirstSize) Resize(kFirstSize);
    return &view_;
  }

  HetcTally* Start(uint64_t place, uint64_t key, Applier apply) {
    if (evictions_ > size() && size() > kSmallestSize) {
      Finish();
      Resize(size() < kLargestSize ? size() * kGrowth : kSmallestSize);
    }
    if (size() == kSmallestSize) __builtin_prefetch(TargetOf(key));
    HetcTally& entry = entries_[place & view_.mask];
    if (entry.key != 0) {
      Apply(entry);
      ++evictions_;
    } else {
      used_.push_back(place & view_.mask);
    }
    entry.key = key;
    appliers_[key >> kHetcTallyKindShift] = apply;
    return &entry;
  }

  void Finish() {
    // In the order of the addresses, a full table is applied much faster.
    if (used_.size() > size() / 8) {
      for (uint64_t place = 0; place < size(); ++place) Empty(entries_[place]);
    } else {
      for (const uint32_t place : used_) Empty(entries_[place]);
    }
    used_.clear();
    evictions_ = 0;
  }

 private:
  static void* TargetOf(uint64_t key) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<void*>(key & ((uint64_t{1} << kHetcTallyKindShift) - 1));
  }

  uint64_t size() const { return view_.mask + 1; }

  void Resize(uint64_t size) {
    if (entries_.size() < size) entries_.resize(size);
    view_ = {entries_.data(), size - 1};
  }

  void Apply(const HetcTally& entry) const {
    appliers_[entry.key >> kHetcTallyKindShift](TargetOf(entry.key), &entry.value);
  }

  void Empty(HetcTally& entry) const {
    if (entry.key != 0) Apply(entry);
    entry.key = 0;
  }

  HetcTallies view_ = {};
  std::vector<HetcTally> entries_;
  std::vector<uint32_t> used_;
  uint64_t evictions_ = 0;
  Applier appliers_[256] = {};  // By the kind of update.
};

using OwnTable = hetc::runtime::PerThread<Table>;

}  // namespace

const HetcTallies* hetc_cpu_tally() { return OwnTable::Get().Open(); }

HetcTally* hetc_cpu_tally_start(uint64_t place, uint64_t key, Table::Applier apply) {
  return OwnTable::Find()->Start(place, key, apply);
}

void hetc_cpu_tally_finish() { OwnTable::Find()->Finish(); }
