#include "runtime/checks/checker.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "runtime/cpu/machine.h"
#include "runtime/error.h"

namespace hetc::runtime::checks {
namespace {

bool Has(const HetcAccess* access, HetcAccessFlags flag) { return (access->flags & flag) != 0; }

}  // namespace

Checks Checks::FromEnvironment() {
  static constexpr std::pair<std::string_view, Checks> kWords[] = {
      {"0", {}},
      {"1", {true, true, true}},
      {"unwritten", {.unwritten = true}},
      {"stale", {.stale = true}},
      {"conflicts", {.conflicts = true}}};
  const char* text = std::getenv("HETC_CHECK");
  Checks checks;
  for (std::string_view rest = text != nullptr ? text : ""; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find_first_of(", \t\r"));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    if (word.empty()) continue;
    const auto* known =
        std::ranges::find_if(kWords, [&](const auto& w) { return w.first == word; });
    if (known == std::end(kWords)) {
      Fail(nullptr, acc_error_invalid_argument,
           "HETC_CHECK=%s is not 0, 1, or a list of 'unwritten', 'stale' and 'conflicts'", text);
    }
    checks.unwritten |= known->second.unwritten;
    checks.stale |= known->second.stale;
    checks.conflicts |= known->second.conflicts;
  }
  return checks;
}

// Null if there is none. A program may free data that is still on the device.
const char* Checker::HostCopy(Region& region, Address address, size_t bytes) const {
  const size_t offset = address - region.begin;
  if (!checks_.stale || offset + bytes > region.mirrored_bytes) return nullptr;
  Shadow& shadow = region.shadow();
  if (std::exchange(shadow.launch, launch_) != launch_) {
    shadow.has_host = IsInMemory(PointerTo(region.host), region.mirrored_bytes);
  }
  return shadow.has_host ? static_cast<const char*>(PointerTo(region.host + offset)) : nullptr;
}

const HetcAccess* Checker::Check(const Fault& at, Region& region, Moment now,
                                 const HetcAccess* unwritten) {
  FinishStore();
  Shadow& shadow = region.shadow();
  const HetcAccess* result = Has(at.access, kHetcAccessReads) ? CheckValue(at, region) : nullptr;
  if (checks_.conflicts) {
    for (Touches& touches : shadow.TouchesOf(at.address, at.bytes)) CheckOrder(at, touches, now);
  }
  if (unwritten != nullptr) {
    shadow.NoteUnwritten(at.address, at.bytes);
  } else if (Has(at.access, kHetcAccessWrites)) {
    shadow.NoteWritten(at.address, at.bytes, HostCopy(region, at.address, at.bytes));
  }
  return result;
}

const HetcAccess* Checker::CheckValue(const Fault& at, Region& region) {
  const Shadow& shadow = region.shadow();
  const char* host = HostCopy(region, at.address, at.bytes);
  if (host != nullptr && shadow.IsStale(at.address, at.bytes, host)) ReportStale(at);
  if (!checks_.unwritten) return nullptr;
  if (!Has(at.access, kHetcAccessComputes)) {
    if (!shadow.IsUnwritten(at.address, at.bytes)) return nullptr;
    unwritten_[at.access] = at;
    return at.access;
  }
  const size_t bytes = at.access->element_bytes;
  for (Address element = at.address; element + bytes <= at.address + at.bytes; element += bytes) {
    if (shadow.IsUnwritten(element, bytes)) ReportUnwritten({at.kernel, at.access, element, bytes});
  }
  return nullptr;
}

// Of two touches that are apart, the older is kept, because more moments are apart from it.
void Checker::CheckOrder(const Fault& at, Touches& touches, Moment now) {
  auto excused = [&](const Touch& touch) {
    return Has(at.access, kHetcAccessIsAtomic) && Has(touch.access, kHetcAccessIsAtomic);
  };
  const HetcSite* after_write = iterations_.LoopApart(touches.write.moment, now);
  const HetcSite* after_read = iterations_.LoopApart(touches.read.moment, now);
  const bool meets_write = after_write != nullptr && !excused(touches.write);
  if (meets_write && Has(at.access, kHetcAccessReads)) {
    ReportConflict(at, *touches.write.access, after_write);
  }
  if (!Has(at.access, kHetcAccessWrites)) {
    if (after_read == nullptr || Has(touches.read.access, kHetcAccessIsAtomic)) {
      touches.read = {at.access, now};
    }
    return;
  }
  if (after_read != nullptr && !excused(touches.read)) {
    ReportConflict(at, *touches.read.access, after_read);
  }
  if (after_write == nullptr) touches.write = {at.access, now};
  if (meets_write && !second_store_) {
    second_store_ = {at, touches.write.access, after_write,
                     std::string(static_cast<const char*>(PointerTo(at.address)), at.bytes)};
  }
}

void Checker::FinishStore() {
  if (!second_store_) return;
  const auto& [fault, other, loop, before] = *second_store_;
  if (std::memcmp(PointerTo(fault.address), before.data(), before.size()) != 0) {
    ReportConflict(fault, *other, loop);
  }
  second_store_.reset();
}

void Checker::NoteWrite(Address device, size_t bytes) {
  Region* region = AllRegions().Find(device);
  if (region == nullptr) return;
  bytes = std::min(bytes, region->end - device);
  region->shadow().NoteWritten(device, bytes, HostCopy(*region, device, bytes));
}

void Checker::NoteCopy(Direction direction, Address to, Address from, size_t bytes) {
  Region* source = direction != Direction::kToDevice ? AllRegions().Find(from) : nullptr;
  if (source != nullptr && !source->Holds(from, bytes)) source = nullptr;
  const bool is_unwritten = source != nullptr && source->shadow().IsUnwritten(from, bytes);
  if (direction == Direction::kToHost) {
    if (source != nullptr && AddressOf(HostCopy(*source, from, bytes)) == to) {
      source->shadow().NoteDownload(from, bytes);
    }
  } else if (!is_unwritten) {
    NoteWrite(to, bytes);
  } else if (Region* target = AllRegions().Find(to); target && target->Holds(to, bytes)) {
    target->shadow().NoteUnwritten(to, bytes);
  }
}

}  // namespace hetc::runtime::checks
