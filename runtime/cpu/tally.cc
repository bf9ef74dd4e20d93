// Each thread's table of atomic updates that are put off (HetcTally in runtime/abi.h).

#include <cstdint>

#include "runtime/abi.h"
#include "runtime/cpu/per_thread.h"

namespace {

struct Table {
  alignas(64) HetcTally entries[kHetcTallyEntries];
  void (*appliers[256])(void* target, const void* value);  // By the kind of update.
  uint16_t used[kHetcTallyEntries];
  int64_t used_count;

  static void* TargetOf(uint64_t key) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<void*>(key & ((uint64_t{1} << kHetcTallyKindShift) - 1));
  }

  void Apply(const HetcTally& entry) const {
    appliers[entry.key >> kHetcTallyKindShift](TargetOf(entry.key), &entry.value);
  }
};

using OwnTable = hetc::runtime::PerThread<Table>;

}  // namespace

HetcTally* hetc_cpu_tally() { return OwnTable::Get().entries; }

void hetc_cpu_tally_start(HetcTally* entry, uint64_t key, void (*apply)(void*, const void*)) {
  Table* table = OwnTable::Find();
  // It is in the cache by the time that it is applied, so the atomic update need not wait for
  // memory.
  __builtin_prefetch(Table::TargetOf(key));
  if (entry->key != 0) {
    table->Apply(*entry);
  } else {
    table->used[table->used_count++] = static_cast<uint16_t>(entry - table->entries);
  }
  entry->key = key;
  table->appliers[key >> kHetcTallyKindShift] = apply;
}

void hetc_cpu_tally_finish() {
  Table* table = OwnTable::Find();
  for (; table->used_count > 0; --table->used_count) {
    HetcTally& entry = table->entries[table->used[table->used_count - 1]];
    table->Apply(entry);
    entry.key = 0;
  }
}
