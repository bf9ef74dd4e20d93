#include "runtime/data/directive.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <string>
#include <utility>

#include "runtime/checks/regions.h"
#include "runtime/error.h"
#include "runtime/managed/managed_heap.h"

namespace hetc::runtime {
namespace {

constexpr uint32_t kNeverMaps = kHetcPresent | kHetcIfPresent | kHetcLookUp | kHetcPointerOnly;

std::string DescribeRange(const char* name, const Variable& variable, Address begin, Address end) {
  const std::string subject = name != nullptr && *name != '\0' ? Format("'%s'", name) : "the data";
  if (begin == end) return Format("%s (at %p)", subject.c_str(), PointerTo(begin));
  std::string section = variable.Section();
  section = section.empty() || section == name ? "" : section + ", ";
  return Format("%s (%s%zu bytes at %p)", subject.c_str(), section.c_str(), end - begin,
                PointerTo(begin));
}

// Those in the range that `is_wanted`; or nothing.
template <typename Filter>
std::string DescribeMappings(PresentTable& table, Address begin, Address end, Filter is_wanted) {
  constexpr size_t kMostListed = 8;
  std::string text;
  size_t count = 0;
  for (const Mapping* mapping = table.FindOverlap(begin, end); mapping != nullptr;
       mapping = table.FindOverlap(mapping->end, end)) {
    if (is_wanted(*mapping) && ++count <= kMostListed) {
      text += (count > 1 ? "; and " : "") + runtime::Describe(*mapping);
    }
  }
  return count > kMostListed ? text + Format("; and %zu more", count - kMostListed) : text;
}

std::string Describe(const Part& part) {
  return DescribeRange(part.operand->name, Variable(part), part.section.begin(),
                       part.section.end());
}

DataEvent EventFor(const Mapping& mapping) {
  return {mapping.name.empty() ? nullptr : mapping.name.c_str(), PointerTo(mapping.begin),
          PointerTo(mapping.device), mapping.end - mapping.begin};
}

bool Counts(const Part& part) { return !part.section.empty() && !part.Has(kHetcLookUp); }

bool Unused(const Mapping& mapping) {
  return mapping.structured_count == 0 && mapping.dynamic_count == 0 &&
         mapping.allocation != nullptr;
}

// The first attachment that ends after `address`.
auto AttachmentFrom(const Mapping& mapping, Address address) {
  auto attachment = mapping.attachments.upper_bound(address);
  if (attachment == mapping.attachments.begin()) return attachment;
  const auto before = std::prev(attachment);
  return before->first + before->second.contents.size() > address ? before : attachment;
}

}  // namespace

std::string Describe(const Mapping& mapping) {
  return DescribeRange(mapping.name.c_str(), mapping.variable, mapping.begin, mapping.end) +
         ", mapped by " + Describe(&mapping.site);
}

Directive::Directive(const Origin& origin, HetcQueue& queue, PresentTable& table, MemoryPool& pool,
                     std::span<HetcOperand> operands)
    : origin_(origin),
      queue_(queue),
      table_(table),
      pool_(pool),
      parts_(SplitIntoParts(origin.site, operands)) {}

void Directive::Enter() {
  const std::vector<Mapping*> made = MapAbsentParts();
  const std::vector<bool> repeats = FindRepeats();
  std::vector<Mapping*> mappings(parts_.size());
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    Mapping* mapping = mappings[i] = made[i] != nullptr ? made[i] : Find(part);
    if (part.outermost) {
      part.operand->device = PointerTo(mapping ? mapping->Translate(part.base) : part.base);
    }
    if (mapping != nullptr && origin_.device_type == kHetcDeviceEmu) {
      checks::AllRegions().AddBase(mapping->device, mapping->Translate(part.base),
                                   part.operand->name);
    }
    if (mapping == nullptr) {
      const bool is_pointer = part.Has(kHetcLookUp) && part.operand->rank <= 1 && part.base != 0;
      const bool required = part.Has(kHetcPresent) && !part.Has(kHetcIfPresent);
      if (required && (is_pointer || !part.section.empty())) FailAbsent(part);
    } else if (Counts(part) && mapping != &in_place_) {
      if (!part.Has(kHetcImplicit)) table_.AddBase(*mapping, part.base);
      if (!repeats[i])
        ++(part.Has(kHetcDynamic) ? mapping->dynamic_count : mapping->structured_count);
      if (made[i] != nullptr && part.Has(kHetcZero)) {
        queue_.stream->Zero(origin_.site, PointerTo(mapping->Translate(part.section.begin())),
                            part.section.end() - part.section.begin());
      }
    }
  }
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    if (mappings[i] != nullptr && part.Has(kHetcToDevice) &&
        (made[i] != nullptr || part.Has(kHetcAlways))) {
      Move(part, *mappings[i], Direction::kToDevice);
    }
  }
  for (size_t i = 0; i < parts_.size(); ++i) Attach(parts_[i], mappings[i]);
  if (!queue_.IsSettledLater()) queue_.Settle(origin_.site);
}

void Directive::Exit() {
  const std::vector<bool> repeats = FindRepeats();
  std::vector<Mapping*> mappings(parts_.size());
  std::vector<Mapping*> ended;
  bool named_data_ends = false;
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    Mapping* mapping = mappings[i] = FindToLeave(part);
    if (mapping == nullptr || repeats[i]) continue;
    int64_t& count = part.Has(kHetcDynamic) ? mapping->dynamic_count : mapping->structured_count;
    if (count == 0) continue;
    count = part.Has(kHetcDynamic) && part.Has(kHetcFinalize) ? 0 : count - 1;
    mapping->NoteExit(part.flags);
    if (Unused(*mapping)) ended.push_back(mapping);
    named_data_ends |= Unused(*mapping) && !part.Has(kHetcImplicit);
  }
  if (named_data_ends) queue_.AwaitOthers(origin_.site);
  if (std::ranges::any_of(ended, &Mapping::was_left_unsettled))
    queue_.AwaitSynchronous(origin_.site);
  // An implicit `attach` is of a pointer that the region assigns.
  std::vector<std::pair<Address, Address>> assigned;
  for (const Part& part : parts_) {
    const bool returns = part.Has(kHetcPointerOnly) && part.Has(kHetcImplicit);
    const Mapping* parent = returns ? FindHolder(part) : nullptr;
    if (parent != nullptr) assigned.emplace_back(part.holder, FetchPointer(part, *parent));
  }
  for (const Part& part : parts_) Detach(part);
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    if (mappings[i] != nullptr && mappings[i]->IsCopiedBackBy(part.flags) &&
        (Unused(*mappings[i]) || part.Has(kHetcAlways))) {
      Move(part, *mappings[i], Direction::kToHost);
    }
  }
  queue_.Settle(origin_.site);
  if (!assigned.empty()) queue_.stream->Synchronize(origin_.site);
  for (const auto& [holder, value] : assigned) std::memcpy(PointerTo(holder), &value, sizeof value);
  for (Mapping* mapping : ended) Unmap(*mapping);
}

void Directive::Update() {
  for (const Part& part : parts_) {
    if (part.section.empty() || part.holds_pointers) continue;
    if (const Mapping* mapping = Find(part)) {
      if (part.Has(kHetcToHost)) Move(part, *mapping, Direction::kToHost);
      if (part.Has(kHetcToDevice)) Move(part, *mapping, Direction::kToDevice);
    } else if (!part.Has(kHetcIfPresent)) {
      FailAbsent(part);
    }
  }
  queue_.Settle(origin_.site);
}

// ---- Finding ------------------------------------------------------------------------------------

// Null if none of the part is present. Fails if too little of it is.
Mapping* Directive::Find(const Part& part) {
  if (part.base == 0) return nullptr;
  if (IsSharedInPlace(PointerTo(part.section.empty() ? part.base : part.section.begin()))) {
    return &in_place_;
  }
  if (part.section.empty()) return table_.FindForPointer(part.base);
  const Address end = part.section.end();
  Mapping* mapping = table_.FindOverlap(part.section.begin(), end);
  // Only a clause that the user wrote makes a copy of managed memory.
  if (mapping == nullptr && part.Has(kHetcImplicit | kNeverMaps) &&
      IsManaged(origin_.device_type, PointerTo(part.section.begin()), end - part.section.begin())) {
    return &in_place_;
  }
  if (mapping == nullptr || mapping->Contains(part.section.begin(), end)) return mapping;
  if (!part.Has(kHetcImplicit | kHetcLookUp)) FailPartlyPresent(part);
  return table_.FindOverlap(mapping->end, end) == nullptr ? mapping : &ChoosePiece(part, *mapping);
}

// A kernel has one address for a variable, so of several mapped pieces only one can serve.
Mapping& Directive::ChoosePiece(const Part& part, Mapping& lowest) {
  const Address end = part.section.end();
  const auto is_piece = [&](const Mapping* m) {
    return m != nullptr && m->begin < end && m->end > part.section.begin();
  };
  Mapping* named = nullptr;
  const Mapping* rival = nullptr;
  for (const Part& other : parts_) {
    if (other.Has(kHetcImplicit | kHetcLookUp)) continue;
    Mapping* mapping = table_.FindOverlap(other.section.begin(), other.section.end());
    if (!is_piece(mapping) || mapping == named) continue;
    if (named != nullptr) rival = named;
    named = mapping;
  }
  // Of sections of one array, the newest is the likeliest to be meant.
  if (named == nullptr) named = table_.FindByBase(part.base);
  if (rival == nullptr && is_piece(named)) return *named;
  if (!part.Has(kHetcImplicit)) return lowest;
  Fail(origin_.site, acc_error_partly_present,
       "%s is on the device in separate pieces: %s, and %s; map the whole of it first",
       Describe(part).c_str(), Describe(rival != nullptr ? *rival : lowest).c_str(),
       Describe(rival != nullptr ? *named : *table_.FindOverlap(lowest.end, end)).c_str());
}

// The mapping whose count the part lowers, if any.
Mapping* Directive::FindToLeave(const Part& part) {
  if (!Counts(part)) return nullptr;
  if (part.Has(kHetcDynamic)) return Find(part);
  // What was absent on entry was not counted, whatever has been mapped since.
  const Address entered = AddressOf(part.operand->device);
  if (part.Has(kHetcIfPresent) && entered == AddressOf(part.operand->base)) return nullptr;
  const Address end = part.section.end();
  for (Mapping* mapping = table_.FindOverlap(part.section.begin(), end);
       mapping != nullptr && part.outermost; mapping = table_.FindOverlap(mapping->end, end)) {
    if (mapping->Translate(part.base) == entered) return mapping;
  }
  return Find(part);
}

void Directive::FailAbsent(const Part& part) const {
  const Variable variable(part);
  auto describe = [&](auto is_related) {
    return DescribeMappings(table_, 0, UINTPTR_MAX, [&](const Mapping& mapping) {
      return (variable.*is_related)(mapping.variable);
    });
  };
  std::string hint = describe(&Variable::HasBaseOf);
  if (!hint.empty()) {
    hint = "; another part of it is: " + hint;
  } else if (hint = describe(&Variable::HasNameOf); !hint.empty()) {
    hint = "; other memory of that name is: " + hint;
  }
  Fail(origin_.site, acc_error_not_present, "%s is not present on device %s:%d%s",
       Describe(part).c_str(), DeviceTypeName(origin_.device_type), origin_.device_number,
       hint.c_str());
}

void Directive::FailPartlyPresent(const Part& part) const {
  const std::string others = DescribeMappings(table_, part.section.begin(), part.section.end(),
                                              [](const Mapping&) { return true; });
  Fail(origin_.site, acc_error_partly_present,
       "%s is only partly present on the device: it overlaps %s", Describe(part).c_str(),
       others.c_str());
}

// The same data in two clauses changes the dynamic count once.
std::vector<bool> Directive::FindRepeats() const {
  std::vector<bool> repeats(parts_.size());
  std::set<std::pair<Address, Address>> seen;
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    if (!part.Has(kHetcDynamic) || !Counts(part)) continue;
    repeats[i] = !seen.emplace(part.section.begin(), part.section.end()).second;
  }
  return repeats;
}

// ---- Mapping ------------------------------------------------------------------------------------

// For each part, the mapping that is made for it here, or null. Parts that overlap share one; so do
// a region's sections of one array, since its kernels have one address for that array.
std::vector<Mapping*> Directive::MapAbsentParts() {
  std::vector<const Part*> absent;
  for (const Part& part : parts_) {
    if (!part.section.empty() && !part.Has(kNeverMaps) && Find(part) == nullptr) {
      absent.push_back(&part);
    }
  }
  std::ranges::sort(absent, [](const Part* a, const Part* b) {
    return std::pair(a->section.begin(), b->section.end()) <
           std::pair(b->section.begin(), a->section.end());
  });
  std::vector<Mapping*> made(parts_.size());
  for (size_t first = 0, last = 0; first < absent.size(); first = last) {
    Address end = absent[first]->section.end();
    for (last = first + 1; last < absent.size(); ++last) {
      const Part& next = *absent[last];
      const bool same_array = next.base == absent[last - 1]->base && !next.Has(kHetcDynamic) &&
                              table_.FindOverlap(end, next.section.begin()) == nullptr;
      if (next.section.begin() >= end && !same_array) break;
      end = std::max(end, next.section.end());
    }
    Mapping& mapping = Map(*absent[first], end);
    for (size_t i = first; i < last; ++i) {
      made[absent[i] - parts_.data()] = &mapping;
      table_.AddBase(mapping, absent[i]->base);
    }
  }
  return made;
}

Mapping& Directive::Map(const Part& first, Address end) {
  const Address begin = first.section.begin();
  // Item zero starts a cache line, but keeps the alignment that the compiler may know it to have.
  const size_t padding = (begin - first.base + first.base % 16) % 256;
  const char* name = first.operand->name != nullptr ? first.operand->name : "";
  const size_t bytes = std::max(end - begin, end - begin + padding);
  void* allocation = pool_.TryAllocate(origin_.site, bytes);
  if (allocation == nullptr)
    allocation = pool_.Allocate(origin_.site, bytes, Describe(first).c_str());
  Mapping& mapping = table_.Insert({begin, end, AddressOf(allocation) + padding, allocation, name,
                                    origin_.site != nullptr ? *origin_.site : HetcSite{}});
  mapping.variable = Variable(first);
  mapping.element_bytes = first.operand->dimensions[0].count;
  if (origin_.device_type == kHetcDeviceEmu) {
    checks::AllRegions().Add({mapping.device, mapping.Translate(end),
                              checks::Region::Kind::kMapping, mapping.name, mapping.site, begin,
                              end - begin});
  }
  DataEvent event = EventFor(mapping);
  event.implicit = first.Has(kHetcImplicit);
  Notify(acc_ev_alloc, origin_, event);
  Notify(acc_ev_create, origin_, event);
  return mapping;
}

void Directive::Unmap(Mapping& mapping) {
  Notify(acc_ev_delete, origin_, EventFor(mapping));
  Notify(acc_ev_free, origin_, EventFor(mapping));
  pool_.Release(mapping.allocation);
  table_.Erase(mapping);
}

// ---- Moving -------------------------------------------------------------------------------------

// Moves the bytes of the part that are in the mapping, except attached pointers.
void Directive::Move(const Part& part, const Mapping& mapping, Direction direction) {
  if (part.section.empty() || &mapping == &in_place_) return;
  DataEvent data = {part.operand->name, PointerTo(part.section.begin()),
                    PointerTo(mapping.Translate(part.section.begin())), part.section.bytes(),
                    part.Has(kHetcImplicit)};
  data.bytes = std::min(data.bytes, mapping.end - mapping.begin);
  const EventScope event(direction == Direction::kToDevice ? acc_ev_enqueue_upload_start
                                                           : acc_ev_enqueue_download_start,
                         origin_, data);
  part.section.ForEachRows([&](const Rows& rows) {
    const auto attachment = AttachmentFrom(mapping, rows.begin);
    if (mapping.Contains(rows.begin, rows.end()) &&
        (attachment == mapping.attachments.end() || attachment->first >= rows.end())) {
      return MoveRows(rows, mapping, direction);
    }
    for (size_t i = 0; i < rows.count; ++i) {
      const Address begin = rows.begin + i * rows.pitch;
      MoveRun(std::max(begin, mapping.begin), std::min(begin + rows.bytes, mapping.end), mapping,
              direction);
    }
  });
}

void Directive::MoveRun(Address begin, Address end, const Mapping& mapping, Direction direction) {
  for (auto attachment = AttachmentFrom(mapping, begin);
       attachment != mapping.attachments.end() && attachment->first < end; ++attachment) {
    if (begin < attachment->first) MoveRows({begin, attachment->first - begin}, mapping, direction);
    begin = std::max(begin, attachment->first + attachment->second.contents.size());
  }
  if (begin < end) MoveRows({begin, end - begin}, mapping, direction);
}

void Directive::MoveRows(const Rows& rows, const Mapping& mapping, Direction direction) {
  void* to = PointerTo(mapping.Translate(rows.begin));
  void* from = PointerTo(rows.begin);
  if (direction == Direction::kToHost) std::swap(to, from);
  queue_.stream->Copy(origin_.site, {direction, to, from, rows.bytes, rows.count, rows.pitch});
}

// ---- Attaching ----------------------------------------------------------------------------------

Mapping* Directive::FindHolder(const Part& part) {
  if (part.holder == 0 || part.Has(kHetcLookUp)) return nullptr;
  return table_.FindContaining(part.holder, part.holder + part.holder_bytes);
}

void Directive::Attach(const Part& part, const Mapping* target) {
  Mapping* parent = FindHolder(part);
  if (parent == nullptr) return;
  Address pointer = LoadPointer(part.holder);
  // Kernels read the bounds of an array with no elements too.
  const bool empty_array =
      part.holder_bytes > sizeof(void*) && part.section.empty() && !part.Has(kHetcPointerOnly);
  if (target == nullptr && pointer != 0 && !empty_array) return;
  if (target != nullptr && pointer != 0) pointer = target->Translate(pointer);

  std::string contents(static_cast<const char*>(PointerTo(part.holder)), part.holder_bytes);
  std::memcpy(contents.data(), &pointer, sizeof pointer);
  Attachment& attachment = parent->attachments[part.holder];
  const bool same_target =
      attachment.contents.compare(0, sizeof pointer, contents, 0, sizeof pointer) == 0;
  attachment.count = same_target ? attachment.count + 1 : 1;
  if (attachment.contents == contents) return;
  queue_.stream->Send(origin_.site, PointerTo(parent->Translate(part.holder)), contents.data(),
                      contents.size());
  attachment.contents = std::move(contents);
}

void Directive::Detach(const Part& part) {
  Mapping* parent = FindHolder(part);
  // A parent that ends here keeps its attachments, which shield the host's pointers from its copy.
  if (parent == nullptr || Unused(*parent)) return;
  const auto attachment = parent->attachments.find(part.holder);
  if (attachment == parent->attachments.end()) return;
  if (--attachment->second.count > 0 && !part.Has(kHetcFinalize)) return;
  queue_.stream->Send(origin_.site, PointerTo(parent->Translate(part.holder)),
                      PointerTo(part.holder), attachment->second.contents.size());
  parent->attachments.erase(attachment);
}

// The host's address for what the device's copy of the part's holder points to.
Address Directive::FetchPointer(const Part& part, const Mapping& parent) {
  Address pointer = 0;
  queue_.stream->Copy(origin_.site,
                      {Direction::kToHost, &pointer, PointerTo(parent.Translate(part.holder)),
                       sizeof pointer, 1, 0});
  queue_.stream->Synchronize(origin_.site);
  // It may lie before a section, or just past one.
  for (const Part& other : parts_) {
    if (AddressOf(other.operand->device) == pointer) return AddressOf(other.operand->base);
  }
  const Mapping* target = table_.FindByDevice(pointer);
  if (target == nullptr) target = table_.FindByDevice(pointer - 1);
  return target != nullptr ? target->begin + (pointer - target->device) : pointer;
}

}  // namespace hetc::runtime
