#include "runtime/data/present_table.h"

#include <iterator>
#include <utility>

namespace hetc::runtime {

Mapping& PresentTable::Insert(Mapping mapping) {
  const Address end = mapping.end;
  Mapping& inserted = by_end_.emplace(end, std::move(mapping)).first->second;
  inserted.device_entry = by_device_.emplace(inserted.device, &inserted);
  return inserted;
}

void PresentTable::Erase(Mapping& mapping) {
  for (const auto& [base, entry] : mapping.base_entries) by_outside_base_.erase(entry);
  by_device_.erase(mapping.device_entry);
  by_end_.erase(by_end_.find(mapping.end));
}

void PresentTable::Outlive(const Library& library,
                           const std::function<void(const Mapping&)>& before_erasing) {
  for (auto next = by_end_.begin(); next != by_end_.end();) {
    Mapping& mapping = (next++)->second;
    if (library.Holds(PointerTo(mapping.begin))) {
      before_erasing(mapping);
      Erase(mapping);
    } else {
      library.Keep(mapping.site.file);
      mapping.variable.Outlive(library);
    }
  }
}

void PresentTable::AddBase(Mapping& mapping, Address base) {
  if (base >= mapping.begin && base < mapping.end) return;
  const auto [entry, is_new] = mapping.base_entries.try_emplace(base);
  if (is_new) entry->second = by_outside_base_.emplace(base, &mapping);
}

Mapping* PresentTable::FindByBase(Address base) {
  const auto [first, last] = by_outside_base_.equal_range(base);
  return first != last ? std::prev(last)->second : nullptr;
}

Mapping* PresentTable::FindOverlap(Address begin, Address end) {
  const auto found = by_end_.upper_bound(begin);
  return begin < end && found != by_end_.end() && found->second.begin < end ? &found->second
                                                                            : nullptr;
}

Mapping* PresentTable::FindContaining(Address begin, Address end) {
  Mapping* mapping = FindOverlap(begin, end);
  return mapping != nullptr && mapping->Contains(begin, end) ? mapping : nullptr;
}

Mapping* PresentTable::FindForPointer(Address pointer) {
  Mapping* holder = FindOverlap(pointer, pointer + 1);
  if (holder != nullptr && holder->begin == pointer) return holder;
  // A shifted base may land in a neighbour by chance.
  if (Mapping* named = FindByBase(pointer)) return named;
  if (holder != nullptr) return holder;
  const auto ending = by_end_.find(pointer);
  return ending != by_end_.end() ? &ending->second : nullptr;
}

Mapping* PresentTable::FindByDevice(Address device) {
  const auto after = by_device_.upper_bound(device);
  if (after == by_device_.begin()) return nullptr;
  Mapping* mapping = std::prev(after)->second;
  return device - mapping->device < mapping->end - mapping->begin ? mapping : nullptr;
}

}  // namespace hetc::runtime
