#include "runtime/data/present_operands.h"

#include <algorithm>
#include <array>

#include "runtime/data/section.h"

namespace hetc::runtime {
namespace {

constexpr size_t kMostOperands = 64;
// What asks for nothing if the data is present.
constexpr uint32_t kPlainFlags = kHetcToDevice | kHetcToHost | kHetcZero | kHetcPresent |
                                 kHetcIfPresent | kHetcLookUp | kHetcImplicit;

bool Counts(const HetcOperand& operand) { return (operand.flags & kHetcLookUp) == 0; }

// The one that holds all of it, unless it has pointers to attach.
Mapping* MappingOf(PresentTable& table, const HetcOperand& operand) {
  const std::span dimensions(operand.dimensions, static_cast<size_t>(operand.rank));
  const Address base = AddressOf(operand.base);
  const Address holder = AddressOf(operand.holder);
  if ((operand.flags & ~kPlainFlags) != 0 || base == 0 ||
      std::ranges::any_of(dimensions, &HetcDimension::indirect) ||
      (holder != 0 && Counts(operand) && table.FindOverlap(holder, holder + 1) != nullptr)) {
    return nullptr;
  }
  const Section section(base, dimensions);
  if (section.empty()) return Counts(operand) ? nullptr : table.FindForPointer(base);
  return section.valid() ? table.FindContaining(section.begin(), section.end()) : nullptr;
}

}  // namespace

bool EnterIfPresent(PresentTable& table, std::span<HetcOperand> operands) {
  if (operands.size() > kMostOperands) return false;
  std::array<Mapping*, kMostOperands> mappings;
  for (size_t i = 0; i < operands.size(); ++i) {
    mappings[i] = MappingOf(table, operands[i]);
    if (mappings[i] == nullptr) return false;
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    HetcOperand& operand = operands[i];
    operand.device = PointerTo(mappings[i]->Translate(AddressOf(operand.base)));
    if (!Counts(operand)) continue;
    ++mappings[i]->structured_count;
    if ((operand.flags & kHetcImplicit) == 0) table.AddBase(*mappings[i], AddressOf(operand.base));
  }
  return true;
}

bool ExitIfStaying(PresentTable& table, std::span<const HetcOperand> operands,
                   bool is_synchronous) {
  if (operands.size() > kMostOperands) return false;
  std::array<Mapping*, kMostOperands> lowered;
  size_t count = 0;
  const bool all_stay = std::ranges::all_of(operands, [&](const HetcOperand& operand) {
    if (!Counts(operand)) return (operand.flags & ~kPlainFlags) == 0;
    Mapping* mapping = MappingOf(table, operand);
    if (mapping == nullptr || mapping->structured_count <= (mapping->dynamic_count > 0 ? 0 : 1) ||
        mapping->Translate(AddressOf(operand.base)) != AddressOf(operand.device)) {
      return false;
    }
    --mapping->structured_count;
    mapping->was_left_unsettled |= is_synchronous;
    mapping->NoteExit(operand.flags);
    lowered[count++] = mapping;
    return true;
  });
  if (!all_stay) {
    for (Mapping* mapping : std::span(lowered).first(count)) ++mapping->structured_count;
  }
  return all_stay;
}

}  // namespace hetc::runtime
