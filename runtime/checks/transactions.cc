#include "runtime/checks/transactions.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <string>

#include "runtime/error.h"

namespace hetc::runtime::checks {
namespace {

constexpr size_t kSectorBytes = 32;

const char* KindOf(const HetcAccess& access) {
  if ((access.flags & kHetcAccessWrites) == 0) return "load";
  return (access.flags & kHetcAccessReads) == 0 ? "store" : "atomic";
}

}  // namespace

void Transactions::Totals::operator+=(const Totals& other) {
  requests += other.requests;
  sectors += other.sectors;
  least += other.least;
}

void Transactions::Count(uint32_t rank, uint64_t step, const HetcAccess& access, Address address,
                         size_t bytes) {
  Thread& thread = threads_[rank];
  if (std::exchange(thread.step, step) != step) thread.times.clear();
  auto time = std::ranges::find_if(thread.times, [&](const auto& t) { return t.first == &access; });
  if (time == thread.times.end()) time = thread.times.insert(time, {&access, 0});
  for (const Address end = address + bytes; address < end; address += access.request_bytes) {
    Ranges& ranges = warps_[rank / warp_size_].requests[{step, &access, time->second++}];
    if (ranges.empty() || address < ranges.back().first || address > ranges.back().second) {
      ranges.emplace_back(address, address);
    }
    ranges.back().second =
        std::max(ranges.back().second, std::min(end, address + access.request_bytes));
  }
}

Transactions::Totals Transactions::Measure(Ranges& ranges) {
  std::ranges::sort(ranges);
  Totals totals = {.requests = 1};
  size_t bytes = 0;
  Address covered = 0;
  for (const auto& [begin, end] : ranges) {
    if (end <= covered) continue;
    bytes += end - std::max(begin, covered);
    const Address counted_sectors = (covered + kSectorBytes - 1) / kSectorBytes;
    totals.sectors +=
        (end + kSectorBytes - 1) / kSectorBytes - std::max(begin / kSectorBytes, counted_sectors);
    covered = end;
  }
  totals.least = (bytes + kSectorBytes - 1) / kSectorBytes;
  return totals;
}

void Transactions::EndThread(uint32_t rank) {
  threads_[rank].times.clear();
  Warp& warp = warps_[rank / warp_size_];
  const size_t lanes = std::min<size_t>(warp_size_, threads_.size() - (rank - rank % warp_size_));
  if (++warp.ended_lanes < lanes) return;
  for (auto& [key, ranges] : warp.requests) totals_[std::get<1>(key)] += Measure(ranges);
  warp = {};
}

void Transactions::Print(const HetcSite& kernel) const {
  Totals all;
  std::map<std::tuple<std::string, int64_t, std::string>, Totals> by_line;
  for (const auto& [access, totals] : totals_) {
    const HetcSite& site = access->site.file != nullptr ? access->site : kernel;
    const char* name = access->name != nullptr ? access->name : "?";
    by_line[{site.file, site.line, Format("%s %s", KindOf(*access), name)}] += totals;
    all += totals;
  }
  auto line = [](const std::string& subject, const Totals& totals) {
    return Format("hetc: %s requests=%" PRIu64 " sectors=%" PRIu64 " least=%" PRIu64 "\n",
                  subject.c_str(), totals.requests, totals.sectors, totals.least);
  };
  std::string text = line("transactions " + Describe(&kernel), all);
  for (const auto& [key, totals] : by_line) {
    const auto& [file, number, what] = key;
    text += line(Format("  %s:%" PRId64 " %s", file.c_str(), number, what.c_str()), totals);
  }
  std::fputs(text.c_str(), stderr);
}

}  // namespace hetc::runtime::checks
