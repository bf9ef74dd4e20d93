#include "runtime/checks/reports.h"

#include <cstdint>
#include <string>

#include "runtime/emu/block.h"
#include "runtime/error.h"

namespace hetc::runtime::checks {
namespace {

const HetcSite* SiteOf(const HetcAccess& access, const Fault& fault) {
  return access.site.file != nullptr ? &access.site : fault.kernel;
}

const char* VerbOf(const HetcAccess& access) {
  return (access.flags & kHetcAccessWrites) != 0 ? "writes" : "reads";
}

std::string Note(const HetcSite* site, const std::string& text) {
  return Format("\n%s: note: %s", Describe(site).c_str(), text.c_str());
}

std::string NameOf(const Region& region) {
  if (!region.name.empty()) return "'" + region.name + "'";
  return region.kind == Region::Kind::kMapping ? "its mapping" : "its allocation";
}

// The variable as the kernel names it, or else as its data clause does.
std::string NameOf(const Fault& fault, const Region* region) {
  if (fault.access->name != nullptr) return Format("'%s'", fault.access->name);
  return region != nullptr && !region->name.empty() ? NameOf(*region) : "an array";
}

std::string PlaceIn(const Region& region, const Fault& fault) {
  return Format("%zu bytes at offset %td of %s, which has %zu bytes", fault.bytes,
                static_cast<ptrdiff_t>(fault.address - region.begin), NameOf(region).c_str(),
                region.bytes());
}

// The variable, and the place in it if that means something to the user.
std::string Subject(const Fault& fault, const Region* region) {
  const bool has_place = region != nullptr && (region->kind == Region::Kind::kMapping ||
                                               region->kind == Region::Kind::kAllocated);
  return NameOf(fault, region) + (has_place ? " (" + PlaceIn(*region, fault) + ")" : "");
}

std::string OriginNote(const Region* region, const char* advice = "") {
  if (region == nullptr || region->site.file == nullptr) return "";
  const char* verb = region->kind == Region::Kind::kMapping ? "mapped" : "made";
  return Note(&region->site, Format("%s is %s here%s", NameOf(*region).c_str(), verb, advice));
}

[[noreturn]] void Report(const Fault& fault, const std::string& text) {
  Fail(SiteOf(*fault.access, fault), acc_error_execution, "%s%s", text.c_str(),
       Note(fault.kernel, "the kernel starts here").c_str());
}

[[noreturn]] void ReportOutside(const Fault& fault, const Region& region) {
  Report(fault, Format("the kernel %s %s %s its %s: %s", VerbOf(*fault.access),
                       NameOf(fault, &region).c_str(),
                       fault.address < region.begin ? "before the start of" : "past the end of",
                       region.kind == Region::Kind::kMapping ? "mapped section" : "allocation",
                       PlaceIn(region, fault).c_str()) +
                    OriginNote(&region));
}

// Where the region has that pointer, or zero.
Address HolderOf(const Region& region, Address pointer) {
  if (region.kind != Region::Kind::kMapping || pointer == 0) return 0;
  for (Address at = region.begin + -region.begin % sizeof pointer; region.Holds(at, sizeof pointer);
       at += sizeof pointer) {
    if (LoadPointer(at) == pointer) return at;
  }
  return 0;
}

[[noreturn]] void ReportUnattached(const Fault& fault, const std::string& state,
                                   const Region* parent, Address pointer) {
  const bool is_member = (fault.access->flags & kHetcAccessHasMember) != 0;
  std::string text =
      Format("the kernel %s through an unattached pointer%s %s, which %s", VerbOf(*fault.access),
             is_member ? " member," : " in", NameOf(fault, parent).c_str(), state.c_str());
  text += "; map its target after its parent, or attach it";
  if (parent != nullptr) {
    const size_t offset = HolderOf(*parent, pointer) - parent->begin;
    text += OriginNote(parent, Format(", with that pointer at offset %zu", offset).c_str());
  }
  Report(fault, text);
}

[[noreturn]] void ReportHostMemory(const Fault& fault) {
  const Region* copy = AllRegions().FindIf(
      [&](const Region& region) { return fault.address - region.host < region.mirrored_bytes; });
  const std::string subject =
      fault.access->name != nullptr || copy != nullptr ? NameOf(fault, copy) + " in " : "";
  Report(fault, Format("the kernel %s %shost memory, at %p; it needs a data clause, or a device "
                       "address if it is in 'deviceptr'",
                       VerbOf(*fault.access), subject.c_str(), PointerTo(fault.address)));
}

}  // namespace

void ReportBadAddress(const Fault& fault, Address base) {
  constexpr Address kGarbagePointer = kGarbageByte * (UINTPTR_MAX / UINT8_MAX);
  constexpr size_t kNearBytes = 256;
  Regions& regions = AllRegions();
  if (const Region* meant = regions.FindIf([&](const Region& r) { return r.HasBase(base); })) {
    ReportOutside(fault, *meant);
  }
  if (base == kGarbagePointer) ReportUnattached(fault, "was never set on the device", nullptr, 0);
  const bool is_member = (fault.access->flags & kHetcAccessHasMember) != 0;
  if (base == 0) {
    if (is_member) ReportUnattached(fault, "is null on the device", nullptr, 0);
    Report(fault, Format("the kernel %s %s through a null pointer", VerbOf(*fault.access),
                         NameOf(fault, nullptr).c_str()));
  }
  const Region* near = regions.FindIf([&](const Region& region) {
    return (region.kind == Region::Kind::kMapping || region.kind == Region::Kind::kAllocated) &&
           fault.address - (region.begin - kNearBytes) < region.bytes() + 2 * kNearBytes;
  });
  if (near != nullptr) ReportOutside(fault, *near);
  const Region* parent = regions.FindIf([&](const Region& r) { return HolderOf(r, base) != 0; });
  if (parent == nullptr && !is_member) ReportHostMemory(fault);
  ReportUnattached(fault, Format("points to host memory (%p)", PointerTo(base)), parent, base);
}

void ReportUnwritten(const Fault& fault) {
  const Region* region = AllRegions().Find(fault.address);
  Report(fault, "the kernel computes with uninitialised memory: nothing wrote a value to " +
                    Subject(fault, region) + OriginNote(region));
}

void ReportStale(const Fault& fault) {
  const Region* region = AllRegions().Find(fault.address);
  Report(fault, "the kernel reads a stale copy of " + Subject(fault, region) +
                    ": the host has changed it, and no 'update device' followed" +
                    OriginNote(region));
}

void ReportConflict(const Fault& fault, const HetcAccess& other, const HetcSite* loop) {
  const Region* region = AllRegions().Find(fault.address);
  const bool is_private = region == nullptr || region->kind == Region::Kind::kPrivate;
  Report(fault,
         Format("iterations of a parallel loop conflict: one %s %s, and another %s it",
                VerbOf(*fault.access), Subject(fault, region).c_str(), VerbOf(other)) +
             Note(SiteOf(other, fault), Format("the other iteration %s it here", VerbOf(other))) +
             Note(loop, is_private ? "the threads of a gang share it; this loop needs 'private', "
                                     "'reduction', 'atomic' or 'seq'"
                                   : "this loop needs 'reduction', 'private', 'atomic' or 'seq'"));
}

void ReportCarriedScalar(const Fault& fault, const HetcAccess& write, const HetcSite* loop) {
  Report(fault, "iterations of a parallel loop conflict: one reads " + NameOf(fault, nullptr) +
                    ", and another writes it" +
                    Note(SiteOf(write, fault), "the other iteration writes it here") +
                    Note(loop,
                         "this loop needs 'reduction' or 'seq'; without a clause, a scalar is "
                         "firstprivate or the gang's own"));
}

}  // namespace hetc::runtime::checks
