#include "runtime/cpu/chain_schedule.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "runtime/cpu/machine.h"
#include "runtime/cpu/running_kernel.h"
#include "runtime/cpu/team.h"
#include "runtime/events.h"

namespace hetc::runtime {
namespace {

// What one link touches before the next has its turn.
constexpr int64_t kBytesPerTurn = 32 << 10;
// With fewer links than this in a core's own cache, it is better to have more in the shared one.
constexpr size_t kFewestLinks = 4;

int64_t Length(const HetcRange& range) { return range.end - range.first; }
bool Overlap(const HetcRange& a, const HetcRange& b) {
  return std::max(a.first, b.first) < std::min(a.end, b.end);
}
int64_t DivideDown(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

HetcRange BytesOf(const HetcSpan& span, const HetcRange& rows) {
  if (Length(rows) <= 0) return {0, 0};
  return {span.start + rows.first * span.stride,
          span.start + (rows.end - 1) * span.stride + span.bytes};
}

// Those of `rows` that touch the bytes.
HetcRange RowsTouching(const HetcSpan& span, const HetcRange& rows, const HetcRange& bytes) {
  if (!Overlap(BytesOf(span, rows), bytes)) return {rows.end, rows.end};
  if (span.stride == 0) return rows;
  return {std::max(rows.first, DivideDown(bytes.first - span.start - span.bytes, span.stride) + 1),
          std::min(rows.end, DivideDown(bytes.end - 1 - span.start, span.stride) + 1)};
}

// If so, whatever waits for the later one has waited for the earlier one too.
bool Repeats(const Link& earlier, const Link& later) {
  return earlier.rows == later.rows && earlier.spans.size() == later.spans.size() &&
         std::ranges::any_of(earlier.spans, &HetcSpan::writes) &&
         std::memcmp(earlier.spans.data(), later.spans.data(),
                     earlier.spans.size() * sizeof(HetcSpan)) == 0;
}

void RunRows(const Link& link, const HetcRange& rows) {
  if (Length(rows) <= 0) return;
  const HetcGang gang = {{0, 0, 0}, {1, 1, 1}, rows.first, rows.end, link.inputs.data()};
  const KernelScope scope(kHetcDeviceMulticore, &gang);
  link.kernel->run_gang(link.arguments.data(), &gang);
}

template <typename Body>
void OnEachThread(int64_t threads, const Body& body) {
  RunOnTeam(
      threads,
      [](const void* context, int64_t begin, int64_t end) {
        for (int64_t thread = begin; thread < end; ++thread)
          (*static_cast<const Body*>(context))(thread);
      },
      &body);
}

}  // namespace

void Link::SetSpans(std::span<HetcSpan> given) {
  for (HetcSpan& span : given) {
    if (span.stride < 0)
      span = {span.start + (rows - 1) * span.stride, span.bytes - (rows - 1) * span.stride, 0,
              span.writes};
  }
  std::ranges::sort(given, {}, [](const HetcSpan& span) {
    return std::tuple(span.writes, span.stride, span.start);
  });
  spans.clear();
  for (const HetcSpan& span : given) {
    if (span.bytes <= 0) continue;
    HetcSpan* last = spans.empty() ? nullptr : &spans.back();
    if (last != nullptr && last->writes == span.writes && last->stride == span.stride &&
        span.start <= last->start + last->bytes + span.stride) {
      last->bytes = std::max(last->bytes, span.start + span.bytes - last->start);
    } else {
      spans.push_back(span);
    }
  }
}

bool Link::Touches(const HetcRange& bytes, bool writes) const {
  return std::ranges::any_of(spans, [&](const HetcSpan& span) {
    return (writes || span.writes != 0) && Overlap(BytesOf(span, {0, rows}), bytes);
  });
}

int64_t Link::BytesPerRow() const {
  int64_t bytes = 0;
  for (const HetcSpan& span : spans)
    bytes += std::min(span.stride, std::max<int64_t>(span.bytes, 64));
  return bytes;
}

std::span<const ChainSchedule::Conflict> ChainSchedule::ConflictsOf(size_t link) const {
  return std::span(conflicts_)
      .subspan(first_conflicts_[link], first_conflicts_[link + 1] - first_conflicts_[link]);
}

void ChainSchedule::FindConflicts() {
  conflicts_.clear();
  first_conflicts_.assign(1, 0);
  bool is_repeated[kMostLinks] = {};
  for (size_t link = 0; link < links_.size(); ++link) {
    for (size_t earlier = 0; earlier < link; ++earlier) {
      if (is_repeated[earlier]) continue;
      for (const HetcSpan& theirs : links_[earlier].spans) {
        for (const HetcSpan& own : links_[link].spans) {
          if ((theirs.writes | own.writes) != 0 &&
              Overlap(BytesOf(theirs, {0, links_[earlier].rows}),
                      BytesOf(own, {0, links_[link].rows}))) {
            conflicts_.push_back({earlier, &theirs, &own});
          }
        }
      }
      is_repeated[earlier] = Repeats(links_[earlier], links_[link]);
    }
    first_conflicts_.push_back(conflicts_.size());
  }
}

void ChainSchedule::FindPart(int64_t thread) {
  for (size_t link = 0; link < links_.size(); ++link) {
    const int64_t rows = links_[link].rows;
    HetcRange part = {rows * thread / threads_, rows * (thread + 1) / threads_};
    for (const Conflict& conflict : ConflictsOf(link)) {
      const HetcRange& done = Part(conflict.earlier, thread);
      for (const HetcRange& other :
           {HetcRange{0, done.first}, HetcRange{done.end, links_[conflict.earlier].rows}}) {
        const HetcRange late = RowsTouching(*conflict.own, part, BytesOf(*conflict.theirs, other));
        if (Length(late) <= 0) continue;
        part = late.first - part.first >= part.end - late.end ? HetcRange{part.first, late.first}
                                                              : HetcRange{late.end, part.end};
      }
    }
    Part(link, thread) = part;
  }
}

// The wavefront has to fit into a cache, and the parts of large links must not get too narrow.
size_t ChainSchedule::CountWorthJoining() {
  const int64_t thread = threads_ / 2;
  FindPart(thread);
  int64_t window = 0;
  int64_t budget = OwnCacheBytes() * 3 / 4;
  for (size_t count = 0; count < links_.size(); ++count) {
    const Link& link = links_[count];
    int64_t lag = 0;
    for (const HetcSpan& span : link.spans) {
      if (span.stride > 0) lag = std::max(lag, (span.bytes - 1) / span.stride);
    }
    const bool is_large = link.rows * link.BytesPerRow() > OwnCacheBytes();
    if (is_large) window += link.BytesPerRow() * (count == 0 ? lag + 1 : (lag + 1) / 2);
    if (window > budget && count < kFewestLinks)
      budget = std::max(budget, SharedCacheBytes() / threads_ / 2);
    if (count > 0 && (window > budget ||
                      (is_large && Length(Part(count, thread)) < link.rows / threads_ * 2 / 3)))
      return count;
  }
  return links_.size();
}

void ChainSchedule::RunPart(int64_t thread) {
  FindPart(thread);
  HetcRange left[kMostLinks];
  int64_t turns = 1;
  for (size_t link = 0; link < links_.size(); ++link) {
    left[link] = Part(link, thread);
    if (links_.size() == 1) break;
    turns =
        std::max(turns, std::min(Length(left[link]),
                                 Length(left[link]) * links_[link].BytesPerRow() / kBytesPerTurn));
  }
  int64_t most_rows[kMostLinks];
  for (size_t link = 0; link < links_.size(); ++link)
    most_rows[link] = (Length(left[link]) + turns - 1) / turns;
  for (bool has_more = true; has_more;) {
    has_more = false;
    for (size_t link = 0; link < links_.size(); ++link) {
      // A link that has fallen behind catches up.
      HetcRange rows = {left[link].first,
                        std::min(left[link].end, left[link].first + most_rows[link] +
                                                     (ConflictsOf(link).empty() ? 0 : 1))};
      for (const Conflict& conflict : ConflictsOf(link)) {
        const HetcRange late =
            RowsTouching(*conflict.own, rows, BytesOf(*conflict.theirs, left[conflict.earlier]));
        if (Length(late) > 0) rows.end = late.first;
      }
      RunRows(links_[link], rows);
      left[link].first = rows.end;
      has_more |= Length(left[link]) > 0;
    }
  }
}

// An equal share of the rows between the threads' parts.
void ChainSchedule::RunRest(size_t link, int64_t thread) const {
  int64_t rest = links_[link].rows;
  for (int64_t other = 0; other < threads_; ++other) rest -= Length(Part(link, other));
  const HetcRange own = {rest * thread / threads_, rest * (thread + 1) / threads_};
  int64_t counted = 0;
  for (int64_t next = 0; next <= threads_; ++next) {
    const HetcRange gap = {next > 0 ? Part(link, next - 1).end : 0,
                           next < threads_ ? Part(link, next).first : links_[link].rows};
    RunRows(links_[link], {gap.first + std::max<int64_t>(own.first - counted, 0),
                           std::min(gap.end, gap.first + own.end - counted)});
    counted += Length(gap);
  }
}

void ChainSchedule::Run(std::span<const Link> links, int64_t threads) {
  threads_ = threads;
  for (; !links.empty(); links = links.subspan(links_.size())) {
    links_ = links;
    parts_.resize(links.size() * threads);
    FindConflicts();
    links_ = links.first(CountWorthJoining());
    TraceChain(&links.front().kernel->site, links_.size());
    OnEachThread(threads, [this](int64_t thread) { RunPart(thread); });
    for (size_t link = 1; link < links_.size(); ++link) {
      OnEachThread(threads, [&](int64_t thread) { RunRest(link, thread); });
    }
  }
}

}  // namespace hetc::runtime
