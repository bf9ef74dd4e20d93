#include "runtime/compare/judge.h"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <vector>

#include "runtime/error.h"
#include "runtime/immortal.h"

namespace hetc::runtime::compare {
namespace {

using Bytes = std::vector<char>;
using Real = long double;  // It holds every integer of 64 bits.

// A number in a piece.
struct Spot {
  size_t offset;
  const Member* member;
  const View* view;  // Null if its type is a guess.
};

// What rounding does to one member of a variable.
struct Noise {
  Real spread = 0;
  Real largest = 0;
  size_t moved = 0;
};

struct Guesses {
  Member real = {'f', 64};
  Member integer = {'i', 32};
};

bool IsReal(const Member& member) { return member.kind == 'f' || member.kind == 'z'; }

template <typename T>
T Load(const Bytes& bytes, size_t offset) {
  T value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

// Nothing for the types that the runtime cannot compute with.
std::optional<Real> ValueAt(const Bytes& bytes, const Spot& spot) {
  const Member& member = *spot.member;
  if (spot.offset >= bytes.size() || member.bytes() > bytes.size() - spot.offset)
    return std::nullopt;
  if (IsReal(member)) {
    if (member.bits == 32) return Load<float>(bytes, spot.offset);
    if (member.bits == 64) return Load<double>(bytes, spot.offset);
    if (member.bits == 80) return Load<long double>(bytes, spot.offset);
    return std::nullopt;
  }
  if (member.bits > 64) return std::nullopt;
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[spot.offset], member.bytes());
  const size_t unused = 64 - member.bits;
  if (member.kind == 'u') return static_cast<Real>(bits);
  return static_cast<Real>(static_cast<int64_t>(bits << unused) >> unused);
}

Spot Guess(const Piece& piece, size_t offset, const Bytes& a, const Bytes& b) {
  const Guesses& guesses = Immortal<Guesses>();
  const Spot real = {offset - (piece.device + offset) % sizeof(double), &guesses.real};
  auto is_likely = [&](const Bytes& bytes) {
    const std::optional<Real> value = ValueAt(bytes, real);
    return value && (*value == 0 || std::fabs(*value) > 1e-200L);
  };
  if (is_likely(a) && is_likely(b)) return real;
  return {offset - (piece.device + offset) % sizeof(int32_t), &guesses.integer};
}

// Nothing for padding and pointers.
std::optional<Spot> SpotAt(const Piece& piece, size_t offset, const Bytes& a, const Bytes& b) {
  for (const View& view : piece.views) {
    if (offset < view.begin || offset >= view.end) continue;
    const auto scalar = view.variable.ScalarAt(view.type, view.host + offset);
    if (!scalar) return std::nullopt;
    return Spot{scalar->address - view.host, scalar->member, &view};
  }
  return Guess(piece, offset, a, b);
}

template <typename Visit>
void ForEachDifference(const Piece& piece, const Bytes& a, const Bytes& b, Visit visit) {
  if (a == b) return;
  for (size_t offset = 0; offset < piece.bytes; ++offset) {
    if (a[offset] == b[offset]) continue;
    const std::optional<Spot> spot = SpotAt(piece, offset, a, b);
    if (!spot) continue;
    const std::optional<Real> first = ValueAt(a, *spot);
    const std::optional<Real> second = ValueAt(b, *spot);
    if (!first || !second) continue;
    offset = spot->offset + spot->member->bytes() - 1;
    if (*first != *second && !(std::isnan(*first) && std::isnan(*second)))
      visit(*spot, *first, *second);
  }
}

bool IsWithin(const Member& member, Real device, Real host, const Standard& standard,
              const Noise& noise) {
  if (!IsReal(member) || !std::isfinite(device) || !std::isfinite(host)) return false;
  const Real distance = std::fabs(device - host);
  const Real size = std::max(std::fabs(device), std::fabs(host));
  if (standard.tolerance) return distance <= *standard.tolerance * size;
  const bool is_single = member.bits == 32;
  // A GPU may flush the smallest numbers to zero, and its math functions are not the host's.
  const Real least = (is_single ? FLT_MIN : DBL_MIN) +
                     16 * (is_single ? FLT_EPSILON : DBL_EPSILON) * noise.largest;
  return distance <= (is_single ? 1e-5L : 1e-9L) * size + 2 * noise.spread + least;
}

std::string Text(const Member& member, Real value) {
  char text[64];
  char* end = text + sizeof text;
  if (!IsReal(member)) return {text, std::to_chars(text, end, value, std::chars_format::fixed).ptr};
  if (member.bits == 32) return {text, std::to_chars(text, end, static_cast<float>(value)).ptr};
  if (member.bits == 64) return {text, std::to_chars(text, end, static_cast<double>(value)).ptr};
  return {text, std::to_chars(text, end, value).ptr};
}

std::string NameOf(const Piece& piece, const Spot& spot) {
  if (const View* view = spot.view) {
    return "'" + view->variable.NameOf(view->type, {view->host + spot.offset, spot.member}) + "'";
  }
  return Format("byte %zu of %s, read as %s,", spot.offset,
                (piece.name.empty() ? Format("the memory at %p", PointerTo(piece.device))
                                    : "'" + piece.name + "'")
                    .c_str(),
                IsReal(*spot.member) ? "a double" : "an int");
}

std::map<const Member*, Noise> MeasureNoise(const Piece& piece, size_t index, const Bytes& host,
                                            const Standard& standard) {
  std::map<const Member*, Noise> noises;
  for (const HostResults& other : standard.perturbed) {
    ForEachDifference(piece, other.pieces[index], host,
                      [&](const Spot& spot, Real moved, Real own) {
                        Noise& noise = noises[spot.member];
                        ++noise.moved;
                        if (!std::isfinite(moved) || !std::isfinite(own)) return;
                        noise.spread = std::max(noise.spread, std::fabs(moved - own));
                        noise.largest = std::max(noise.largest, std::fabs(own));
                      });
  }
  return noises;
}

std::optional<Difference> Judge(const Footprint& footprint, size_t index, const Bytes& host,
                                const Standard& standard) {
  const Piece& piece = footprint.pieces()[index];
  std::map<const Member*, Noise> noises = MeasureNoise(piece, index, host, standard);
  struct Excess {
    Spot spot;
    Real device;
    Real host;
    size_t count = 0;
  };
  std::map<const Member*, Excess> excesses;
  ForEachDifference(piece, piece.after, host, [&](const Spot& spot, Real device, Real own) {
    const Member& member = *spot.member;
    if (IsWithin(member, device, own, standard, noises[&member])) return;
    if (standard.skips_lone_integers && !IsReal(member) && piece.bytes == member.bytes()) return;
    // Shared memory that the region does not change may be changed by the program's other threads.
    if (footprint.shares_memory() && ValueAt(piece.before, spot) == own) return;
    ++excesses.try_emplace(&member, spot, device, own).first->second.count;
  });
  const Excess* first = nullptr;
  for (const auto& [member, excess] : excesses) {
    // An integer that rounding moves is a count or a choice, and tips over at other places too.
    if (!IsReal(*member) && excess.count <= 4 * noises[member].moved) continue;
    if (first == nullptr || excess.spot.offset < first->spot.offset) first = &excess;
  }
  if (first == nullptr) return std::nullopt;
  const Member& member = *first->spot.member;
  return Difference{NameOf(piece, first->spot), Text(member, first->device),
                    Text(member, first->host), first->count};
}

}  // namespace

std::optional<Difference> FindDifference(const Footprint& footprint, const HostResults& host,
                                         const Standard& standard) {
  for (size_t i = 0; i < host.pieces.size(); ++i) {
    if (!footprint.pieces()[i].is_result) continue;
    if (auto difference = Judge(footprint, i, host.pieces[i], standard)) return difference;
  }
  return std::nullopt;
}

}  // namespace hetc::runtime::compare
