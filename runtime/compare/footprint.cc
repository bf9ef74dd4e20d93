#include "runtime/compare/footprint.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <optional>
#include <utility>

#include "runtime/context.h"
#include "runtime/cpu/machine.h"
#include "runtime/managed/managed_heap.h"
#include "runtime/program.h"
#include "runtime/queue.h"

namespace hetc::runtime::compare {
namespace {

bool MayHoldPointers(const Piece& piece) {
  return std::ranges::none_of(piece.views, [&](const View& view) {
    const std::vector<Member>& members = view.type.members;
    return view.begin == 0 && view.end == piece.bytes && members.size() == 1 &&
           members[0].path.empty() && (members[0].kind == 'f' || members[0].bits == 32);
  });
}

bool HaveSameItems(const ElementType& a, const ElementType& b) {
  return a.item_bytes == b.item_bytes &&
         std::ranges::equal(a.members, b.members, {}, &Member::kind, &Member::kind);
}

}  // namespace

Footprint::Footprint(const HetcSite* site, HetcQueue& queue, PresentTable& table,
                     std::span<HetcOperand> operands, std::span<const Address> snapshots)
    : site_(site),
      queue_(queue),
      table_(table),
      shares_memory_(queue.context->device().info().shares_memory),
      parts_(SplitIntoParts(site, operands)),
      snapshots_(snapshots) {
  for (const Part& part : parts_) {
    const Address begin = part.section.begin();
    const Mapping* mapping = table_.FindOverlap(begin, part.section.end());
    if (mapping == nullptr && part.base != 0) mapping = table_.FindByBase(part.base);
    mapping != nullptr ? AddMapping(*mapping) : AddTarget(begin);
  }
}

void Footprint::Add(const HetcKernel& kernel, const void* arguments) {
  AddTargetsIn({static_cast<const char*>(arguments), static_cast<size_t>(kernel.argument_bytes)});
  if (!shares_memory_) {
    const HetcDeviceKernel& code =
        *FindKernel(kernel, queue_.device_type, queue_.context->device()).code;
    for (int64_t i = 0; i < code.global_count; ++i) AddGlobal(code.globals[i]);
  }
  FollowPointers();
  if (shares_memory_) AddSpans(kernel, arguments);
}

void Footprint::Finish() {
  queue_.stream->Synchronize(site_);
  for (Piece& piece : pieces_) {
    if (piece.is_result) Read(piece, piece.after);
  }
}

// CPU code finds a global at its own address, so its device copy has to stand there.
void Footprint::AddGlobal(const HetcGlobal& global) {
  const Address host = AddressOf(global.host);
  const Mapping* mapping = table_.FindOverlap(host, host + global.bytes);
  if (mapping == nullptr) {
    if (global.written == 0) return;
    return AddRange({host, static_cast<size_t>(global.bytes), host, host, global.name, true, true});
  }
  AddMapping(*mapping);
  for (Piece& piece : pieces_) {
    if (mapping->Contains(piece.host, piece.host + piece.bytes)) piece.in_host_run = piece.host;
  }
}

// With shared memory a pointer needs no clause, but a kernel may know what it writes.
void Footprint::AddSpans(const HetcKernel& kernel, const void* arguments) {
  if ((kernel.traits & kHetcIsDescribed) == 0 || kernel.spans == nullptr) return;
  HetcSpan spans[kHetcMostSpans];
  int64_t inputs[kHetcMostInputs];
  const int64_t rows = kernel.spans(arguments, spans, inputs);
  for (const HetcSpan& span : std::span(spans, rows > 0 ? kernel.span_count : 0)) {
    if (span.writes == 0 || span.bytes <= 0) continue;
    const int64_t reach = (rows - 1) * span.stride;
    const Address begin = span.start + std::min<int64_t>(reach, 0);
    AddRange({begin, static_cast<size_t>(std::abs(reach) + span.bytes), begin, begin});
  }
}

void Footprint::AddMapping(const Mapping& mapping) {
  const size_t known = pieces_.size();
  AddRange(
      {mapping.device, mapping.end - mapping.begin, mapping.begin, mapping.device, mapping.name});
  if (pieces_.size() == known) return;
  // An attached pointer may lie outside the section that it is for.
  for (const auto& [holder, attachment] : mapping.attachments) {
    if (const Mapping* target = table_.FindByBase(LoadPointer(holder))) AddMapping(*target);
  }
}

// Any word that could be a pointer is taken for one.
void Footprint::AddTarget(Address pointer) {
  if (shares_memory_) {
    if (const Mapping* mapping = table_.FindByBase(pointer)) AddMapping(*mapping);
  }
  if (const Mapping* mapping = table_.FindByDevice(pointer)) return AddMapping(*mapping);
  std::span<char> block = queue_.context->pool().BlockAt(PointerTo(pointer));
  if (block.empty()) {
    block = {static_cast<char*>(PointerTo(pointer)), ManagedBytesAt(PointerTo(pointer))};
  }
  if (block.empty()) return;
  const Address begin = AddressOf(block.data());
  AddRange({begin, block.size(), begin, begin, "", std::ranges::count(snapshots_, begin) == 0});
}

void Footprint::AddRange(const Piece& model) {
  const Address end = model.device + model.bytes;
  for (Address at = model.device; at < end;) {
    const auto next = by_end_.upper_bound(at);
    const Address taken = next != by_end_.end() ? std::min(next->second->device, end) : end;
    // With shared memory nothing checks a clause: it may name more than there is, or what is freed.
    if (at < taken && (!shares_memory_ || IsInMemory(PointerTo(at), taken - at))) {
      Piece& piece = pieces_.emplace_back(model);
      for (Address* address : {&piece.device, &piece.host, &piece.in_host_run}) {
        *address += at - model.device;
      }
      piece.bytes = taken - at;
      by_end_[taken] = &piece;
      AddViews(piece);
      Read(piece, piece.before);
    }
    at = taken < end ? next->first : end;
  }
}

void Footprint::AddTargetsIn(std::span<const char> memory) {
  constexpr Address kLowestPointer = 1 << 16;
  constexpr Address kHighestPointer = Address{1} << 57;
  for (size_t at = 0; at + sizeof(Address) <= memory.size(); at += sizeof(Address)) {
    const Address word = LoadPointer(AddressOf(&memory[at]));
    if (word >= kLowestPointer && word < kHighestPointer) AddTarget(word);
  }
}

void Footprint::FollowPointers() {
  for (; followed_ < pieces_.size(); ++followed_) {
    const Piece& piece = pieces_[followed_];
    const size_t skipped = std::min(-piece.device % sizeof(Address), piece.bytes);
    if (MayHoldPointers(piece)) AddTargetsIn(std::span(piece.before).subspan(skipped));
  }
}

// The region's own names come first; then those of the directive that mapped the data.
void Footprint::AddViews(Piece& piece) const {
  const Mapping* mapping = table_.FindOverlap(piece.host, piece.host + piece.bytes);
  std::optional<View> mapped;
  if (mapping != nullptr && mapping->variable.type() != nullptr) {
    mapped = {0, piece.bytes, piece.host, mapping->variable, ElementType(mapping->variable.type())};
  }
  // A span need not start where its pointer points.
  Address nearest = 0;
  for (const Part& part : parts_) {
    if (shares_memory_ && mapping == nullptr && part.Has(kHetcLookUp) && part.base <= piece.host) {
      nearest = std::max(nearest, part.base);
    }
  }
  for (const Part& part : parts_) {
    const size_t begin =
        nearest != 0 && part.base == nearest ? 0 : part.section.begin() - piece.host;
    if (begin >= piece.bytes || part.Has(kHetcPointerOnly)) continue;
    const Variable variable(part);
    if (variable.type() == nullptr) continue;
    View view = {begin, 0, piece.host, variable, ElementType(variable.type())};
    view.end = std::min(part.section.end() - piece.host, piece.bytes);
    // A pointer, or an array of assumed size, says nothing of how far its type holds.
    const bool is_open =
        view.type.language == 'p' || part.Has(kHetcLookUp | kHetcImplicit | kHetcPresent);
    const bool is_array = part.operand->rank > 1;
    if (is_open && is_array &&
        (!mapped || mapped->type.item_bytes == 1 || HaveSameItems(view.type, mapped->type))) {
      view.end = piece.bytes;
    } else if (view.type.language == 'p') {
      continue;
    }
    piece.views.push_back(std::move(view));
  }
  // Of several pointers into one array, the nearest names an element.
  std::ranges::sort(piece.views, std::greater(), &View::begin);
  if (mapped) piece.views.push_back(std::move(*mapped));
}

void Footprint::Read(const Piece& piece, std::vector<char>& contents) const {
  contents.resize(piece.bytes);
  if (shares_memory_ || piece.is_copied) {
    std::memcpy(contents.data(), PointerTo(piece.device), piece.bytes);
    return;
  }
  queue_.stream->Copy(site_,
                      {Direction::kToHost, contents.data(), PointerTo(piece.device), piece.bytes});
  queue_.stream->Synchronize(site_);
}

}  // namespace hetc::runtime::compare
