#include "runtime/data/variable.h"

#include <algorithm>
#include <cinttypes>
#include <cstdlib>
#include <cstring>
#include <span>

#include "runtime/error.h"

namespace hetc::runtime {
namespace {

// Reads the number after the character at `text`.
size_t TakeNumber(const char*& text) {
  char* end = nullptr;
  const size_t number = std::strtoull(text + 1, &end, 10);
  text = end;
  return number;
}

// Without its last subscript, if it ends in one.
std::string WithoutSubscript(const std::string& name, char open, char close) {
  if (!name.ends_with(close)) return name;
  int depth = 0;
  for (size_t at = name.size(); at-- > 0;) {
    depth += static_cast<int>(name[at] == close) - static_cast<int>(name[at] == open);
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

// The subscripts come innermost first.
std::string Subscripted(std::string name, bool is_fortran,
                        std::span<const std::string> subscripts) {
  if (subscripts.empty()) return name;
  for (size_t i = 0; i < subscripts.size(); ++i) {
    name += is_fortran ? (i == 0 ? "(" : ",") + subscripts[i]
                       : "[" + subscripts[subscripts.size() - 1 - i] + "]";
  }
  return is_fortran ? name + ")" : name;
}

}  // namespace

ElementType::ElementType(const char* text) : language(*text), item_bytes(TakeNumber(text)) {
  for (; *text == '['; ++text) extents.push_back(TakeNumber(text));
  while (*text == ' ') {
    Member& member = members.emplace_back(*++text);
    for (size_t* number : {&member.bits, &member.offset, &member.count}) *number = TakeNumber(text);
    member.path.assign(text, std::strcspn(text, " "));
    text += member.path.size();
  }
}

Variable::Variable(const Part& part)
    : name_(part.operand->name), base_(part.base), rank_(part.operand->rank) {
  if (!part.Has(kHetcTyped) || part.holds_pointers) return;
  type_ = name_ + std::strlen(name_) + 1;
  const std::span all(part.operand->dimensions, rank_);
  dimensions_.assign(all.begin(),
                     std::ranges::find_if(all, [](const auto& d) { return d.indirect != 0; }));
  if (dimensions_.size() + 1 == rank_) {
    row_ = static_cast<int64_t>(part.holder - AddressOf(part.operand->base)) / all.back().stride;
  }
}

std::string Variable::Stem() const {
  std::string stem = name_;
  if (*type_ == 'f') return rank_ > 1 ? WithoutSubscript(stem, '(', ')') : stem;
  for (size_t d = 1; d < rank_ && *type_ == 'c'; ++d) stem = WithoutSubscript(stem, '[', ']');
  if (row_) return Format("%s[%" PRId64 "]", stem.c_str(), *row_);
  if (dimensions_.size() < rank_) stem += "[...]";
  return stem.starts_with('*') ? "(" + stem + ")" : stem;
}

std::string Variable::Section() const {
  if (type_ == nullptr || *type_ == 'p' || dimensions_.size() < 2) return "";
  std::vector<std::string> bounds;
  for (const HetcDimension& d : std::span(dimensions_).subspan(1)) {
    if (d.origin == kHetcNoOrigin) return "";
    const int64_t first = d.origin + d.first;
    bounds.push_back(
        Format("%" PRId64 ":%" PRId64, first, *type_ == 'f' ? first + d.count - 1 : d.count));
  }
  return Subscripted(Stem(), *type_ == 'f', bounds);
}

size_t Variable::Locate(const ElementType& type, Address address,
                        std::vector<int64_t>* subscripts) const {
  auto rest = static_cast<int64_t>(address - base_);
  if (type.language == 'p') {
    auto bytes = static_cast<int64_t>(type.item_bytes);
    for (const size_t extent : type.extents)
      bytes *= std::max<int64_t>(static_cast<int64_t>(extent), 1);
    const int64_t within = (rest % bytes + bytes) % bytes;
    if (subscripts != nullptr) subscripts->push_back((rest - within) / bytes);
    return within;
  }
  const std::span dimensions = std::span(dimensions_).subspan(1);
  auto lowest = [](const HetcDimension& d) { return d.first + (d.stride < 0 ? d.count - 1 : 0); };
  for (const HetcDimension& d : dimensions) rest -= lowest(d) * d.stride;
  for (size_t i = dimensions.size(); i-- > 0;) {
    const HetcDimension& d = dimensions[i];
    const int64_t steps = d.stride != 0 ? rest / std::abs(d.stride) : 0;
    rest -= steps * std::abs(d.stride);
    if (subscripts == nullptr) continue;
    const int64_t origin = d.origin != kHetcNoOrigin ? d.origin : 1;
    subscripts->insert(subscripts->begin(), origin + lowest(d) + (d.stride < 0 ? -steps : steps));
  }
  return rest;
}

std::optional<Variable::Scalar> Variable::ScalarAt(const ElementType& type, Address address) const {
  if (type.item_bytes == 0) return std::nullopt;
  size_t offset = Locate(type, address, nullptr);
  if (!type.extents.empty()) offset %= type.item_bytes;
  for (const Member& member : type.members) {
    const size_t within = offset - member.offset;
    if (within >= member.count * member.bytes() * (member.kind == 'z' ? 2 : 1)) continue;
    return Scalar{address - within % member.bytes(), &member};
  }
  return std::nullopt;
}

std::string Variable::NameOf(const ElementType& type, const Scalar& scalar) const {
  const bool is_fortran = type.language == 'f';
  std::vector<int64_t> outer;
  const size_t offset = Locate(type, scalar.address, &outer);
  std::vector<std::string> subscripts;
  size_t item = offset / type.item_bytes;
  for (size_t d = type.extents.size(); d-- > 0;) {
    // With an extent that is not known, one subscript counts all that is left.
    const bool is_last = d == 0 || type.extents[d] == 0;
    subscripts.push_back(std::to_string(is_last ? item : item % type.extents[d]));
    if (is_last) break;
    item /= type.extents[d];
  }
  for (const int64_t subscript : outer) subscripts.push_back(std::to_string(subscript));
  // The subscripts of a section with steps count its own elements.
  const bool has_steps = std::ranges::count(dimensions_, kHetcNoOrigin, &HetcDimension::origin) > 0;
  std::string name = Subscripted(has_steps ? name_ : Stem(), is_fortran, subscripts);

  const Member& member = *scalar.member;
  const size_t part = (offset % type.item_bytes - member.offset) / member.bytes();
  const size_t parts = member.kind == 'z' ? 2 : 1;
  name += member.path;
  if (member.count > 1) {
    const std::string index = std::to_string(part / parts + (is_fortran ? 1 : 0));
    name = Subscripted(name, is_fortran, {&index, 1});
  }
  if (parts == 2) name += std::string(is_fortran ? "%" : ".") + (part % 2 == 0 ? "re" : "im");
  return name;
}

}  // namespace hetc::runtime
