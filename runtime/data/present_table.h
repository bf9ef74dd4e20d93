// Which ranges of host memory have a copy on one device, and where. Mappings never overlap.
// The table only keeps the books: it moves no data and takes no lock.

#ifndef HETC_RUNTIME_DATA_PRESENT_TABLE_H_
#define HETC_RUNTIME_DATA_PRESENT_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "runtime/abi.h"
#include "runtime/data/section.h"
#include "runtime/data/variable.h"
#include "runtime/library.h"

namespace hetc::runtime {

// A pointer or descriptor whose device copy holds a device address.
struct Attachment {
  int64_t count;
  std::string contents;  // As last sent.
};

struct Mapping;
using MappingIndex = std::multimap<Address, Mapping*>;

struct Mapping {
  Address Translate(Address host) const { return device + (host - begin); }
  bool Contains(Address from, Address to) const { return begin <= from && to <= end; }

  // An implicit `copyin` stands for a `copy` whose region seems only to read. It does copy back
  // what a routine, or another thread's region, has written meanwhile under an implicit clause.
  void NoteExit(uint32_t flags) {
    holds_implicit_result |= (flags & kHetcImplicit) != 0 && (flags & kHetcToHost) != 0;
  }
  bool IsCopiedBackBy(uint32_t flags) const {
    return (flags & kHetcToHost) != 0 ||
           (holds_implicit_result && (flags & kHetcImplicit) != 0 && (flags & kHetcToDevice) != 0);
  }

  Address begin;
  Address end;
  Address device;
  void* allocation = nullptr;  // Null if the memory is the user's, from acc_map_data.
  std::string name;
  HetcSite site = {};
  size_t element_bytes = SIZE_MAX;
  int64_t structured_count = 0;
  int64_t dynamic_count = 0;
  // A synchronous construct has left it, and may not have waited for its kernels.
  bool was_left_unsettled = false;
  bool holds_implicit_result = false;
  std::map<Address, Attachment> attachments;
  // The table's. Any number of mappings may have one key in an index.
  MappingIndex::iterator device_entry;
  std::map<Address, MappingIndex::iterator> base_entries;
  Variable variable;  // That of the clause which starts it.
};

class PresentTable {
 public:
  // `mapping` is not empty and overlaps no other. The result stays valid until it is erased.
  Mapping& Insert(Mapping mapping);
  void Erase(Mapping& mapping);
  // Erases the mappings of the library's variables. The others keep copies of its names.
  void Outlive(const Library& library, const std::function<void(const Mapping&)>& before_erasing);
  // Notes that a section of `mapping` was named through a pointer with this value.
  void AddBase(Mapping& mapping, Address base);

  // The mapping last named through `base`, which lies outside it.
  Mapping* FindByBase(Address base);
  // The lowest mapping that has a byte in the range.
  Mapping* FindOverlap(Address begin, Address end);
  Mapping* FindContaining(Address begin, Address end);
  // The mapping that a pointer is meant for: it was named through that pointer, or holds its
  // target, or ends just there.
  Mapping* FindForPointer(Address pointer);
  Mapping* FindByDevice(Address device);

 private:
  std::map<Address, Mapping> by_end_;
  MappingIndex by_device_;
  MappingIndex by_outside_base_;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_DATA_PRESENT_TABLE_H_
