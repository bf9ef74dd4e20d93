#include "runtime/cpu/chain.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/cpu/chain_schedule.h"
#include "runtime/cpu/machine.h"
#include "runtime/cpu/per_thread.h"
#include "runtime/cpu/team.h"
#include "runtime/profile/profile.h"
#include "runtime/queue.h"

namespace hetc::runtime {
namespace {

// With less, a launch cannot be too large for the caches, and is not asked.
constexpr int64_t kLeastWork = 20'000;

// Such rows are columns in memory, and a few at a time would use little of each page.
bool IsInterleaved(const HetcSpan& span) {
  return span.stride > 0 && span.bytes > std::max<int64_t>(32 * span.stride, 4096);
}

struct Chain {
  Link links[kMostLinks];
  ChainSchedule schedule;
};

// The links run in turns of a few rows, so the profile shares the time out by their work.
void Run(ChainSchedule& schedule, std::span<const Link> links) {
  if (!profile::IsOn()) return schedule.Run(links, TeamSize());
  double start = profile::Now();
  schedule.Run(links, TeamSize());
  const double seconds = profile::Now() - start;
  double work = 0;
  for (const Link& link : links) work += static_cast<double>(link.work);
  for (const Link& link : links) {
    const double share = seconds * static_cast<double>(link.work) / work;
    profile::AddChained(&link.kernel->site, start, share);
    start += share;
  }
}

constinit thread_local size_t link_count = 0;
constinit thread_local bool has_leave = false;

}  // namespace

bool TakeLeaveToChain() { return std::exchange(has_leave, false); }

bool JoinChain(const HetcKernel& kernel, const void* arguments, int64_t work) {
  if (kernel.spans == nullptr || (link_count == 0 && work < kLeastWork)) return false;
  if (link_count == kMostLinks) hetc_chain_finish();
  HetcSpan spans[kHetcMostSpans];
  std::array<int64_t, kHetcMostInputs> inputs = {};
  // This may finish the chain.
  const int64_t rows = kernel.spans(arguments, spans, inputs.data());
  if (rows <= 0) return false;
  Link& link = PerThread<Chain>::Get().links[link_count];
  link.rows = rows;
  link.SetSpans({spans, static_cast<size_t>(kernel.span_count)});
  if (std::ranges::any_of(link.spans, IsInterleaved)) return false;
  // Gangs could share out more than the rows.
  const int64_t threads = TeamSize();
  const int64_t bytes = rows * link.BytesPerRow();
  if ((link_count == 0 && bytes <= threads * OwnCacheBytes()) ||
      (bytes > OwnCacheBytes() && rows < 8 * threads))
    return false;
  link.kernel = &kernel;
  link.inputs = inputs;
  link.work = std::max<int64_t>(work, 1);
  link.arguments.resize(kernel.argument_bytes / sizeof(int64_t));
  std::memcpy(link.arguments.data(), arguments, kernel.argument_bytes);
  ++link_count;
  return true;
}

void FinishCpuChain() {
  if (link_count == 0) return;
  Chain& chain = PerThread<Chain>::Get();
  Run(chain.schedule, {chain.links, std::exchange(link_count, 0)});
}

}  // namespace hetc::runtime

namespace rt = hetc::runtime;

void hetc_chain_next() { rt::has_leave = true; }

void hetc_chain_touch(const void* address, int64_t bytes, int32_t writes) {
  rt::SettleChainFor(address);
  if (rt::link_count == 0) return;
  const auto first = reinterpret_cast<int64_t>(address);
  if (std::ranges::any_of(std::span(rt::PerThread<rt::Chain>::Get().links, rt::link_count),
                          [&](const rt::Link& link) {
                            return link.Touches({first, first + bytes}, writes != 0);
                          })) {
    hetc_chain_finish();
  }
}

void hetc_chain_finish() {
  rt::SettleChain();
  rt::FinishCpuChain();
}
