#include "runtime/compare/compare.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/compare/footprint.h"
#include "runtime/compare/host_run.h"
#include "runtime/compare/judge.h"
#include "runtime/context.h"
#include "runtime/cpu/chain.h"
#include "runtime/cpu/per_thread.h"
#include "runtime/cpu/running_kernel.h"
#include "runtime/error.h"
#include "runtime/events.h"
#include "runtime/immortal.h"
#include "runtime/launch.h"
#include "runtime/queue.h"

namespace hetc::runtime::compare {
namespace {

// So many of a region's first runs are repeated with the gangs in reverse, which shows a dependence
// between them even if the device happens to keep their order.
constexpr size_t kReversedRuns = 4;

struct Region {
  size_t runs = 0;
  bool is_settled = false;  // It has been reported, or cannot be compared.
};

struct State {
  std::recursive_mutex mutex;  // One region at a time.
  std::optional<double> tolerance;
  std::map<std::string, Region> regions;
  // Devices that share memory keep no table, so this one has the sections that directives name.
  PresentTable named;
  pid_t process_with_errors = 0;
};

// What the thread's next region was given.
struct Prelude {
  HetcSite site = {};
  std::span<HetcOperand> operands;
  std::vector<Address> snapshots;
};

Prelude& ThreadsPrelude() { return PerThread<Prelude>::Get(); }

bool SharesMemory(const HetcQueue& queue) { return queue.context->device().info().shares_memory; }

bool IsCompared(const HetcQueue& queue) {
  // Plain loops have queues of their own on a GPU, and no CPU code to match their kernels.
  return queue.device_type != kHetcDeviceHost && queue.async > kFirstOwnQueue;
}

bool HasSize(const Part& part) {
  return !part.section.empty() && !part.Has(kHetcLookUp | kHetcPointerOnly);
}

void Name(PresentTable& table, const Part& part) {
  const Address begin = part.section.begin();
  const Address end = part.section.end();
  Mapping* mapping = table.FindContaining(begin, end);
  if (mapping == nullptr) {
    // `present(p)` gives no size.
    if (part.Has(kHetcPresent) && end - begin == 1) return;
    while (Mapping* older = table.FindOverlap(begin, end)) table.Erase(*older);
    mapping = &table.Insert(
        {begin, end, begin, nullptr, part.operand->name != nullptr ? part.operand->name : ""});
    mapping->variable = Variable(part);
  }
  table.AddBase(*mapping, part.base);
  ++mapping->structured_count;
}

// One run of a region.
class Comparison {
 public:
  Comparison(const HetcSite* site, HetcQueue& queue, const HetcSizes& asked, PresentTable& table,
             const Prelude& prelude, Region& region)
      : site_(site),
        queue_(queue),
        asked_(asked),
        region_(region),
        footprint_(site, queue, table, prelude.operands, prelude.snapshots) {}

  void Run(const std::function<void(HetcQueue&)>& launch) {
    const HostRun forward(launch);
    std::optional<HostRun> backward;
    if (++region_.runs <= kReversedRuns) backward.emplace(launch);
    current = this;
    launch(queue_);
    current = nullptr;
    footprint_.Finish();
    if ((traits_ & kHetcDependsOnOrder) != 0)
      return GiveUp("its atomic operations may go in any order");
    if (footprint_.pieces().empty())
      return Trace("not compared: no clause gives the size of its data");
    Check(forward, /*is_reversed=*/false);
    if (!region_.is_settled && backward && has_gangs_) Check(*backward, /*is_reversed=*/true);
    if (!region_.is_settled) Trace("agrees");
  }

  void AddStage(const HetcKernel& stage, const void* arguments) {
    traits_ |= stage.traits;
    footprint_.Add(stage, arguments);
  }

  // The host gets as many gangs, since a region may count them.
  void AddLaunch(const Launch& launch) {
    const HetcKernel& kernel = *launch.kernel;
    has_gangs_ |= std::ranges::max(launch.sizes.gangs) > 1;
    if (asked_.gangs[0] != 0 || (kernel.traits & kHetcHasGangLoops) == 0 ||
        kernel.single_gang != 0 || std::ranges::count(gangs_, &kernel, &GangCount::kernel) > 0) {
      return;
    }
    gangs_.push_back({&kernel, launch.sizes.gangs[0]});
  }

  static inline constinit thread_local Comparison* current = nullptr;

 private:
  void Check(const HostRun& run, bool is_reversed) {
    const std::optional<HostResults> host = run.Run(footprint_, gangs_, {is_reversed});
    if (!host) {
      Say("warning",
          "this region is not compared: it did not finish on the host, which has only the device "
          "memory that hetc allocated");
      return GiveUp("it did not finish on the host");
    }
    const bool is_meant = host->asked_for_device || (traits_ & kHetcCallsBoundRoutine) != 0;
    Standard standard = {Immortal<State>().tolerance, {}, is_meant};
    std::optional<Difference> difference = FindDifference(footprint_, *host, standard);
    if (difference && !standard.tolerance) {
      std::vector<HostResults> perturbed;
      for (const int rounding : {FE_DOWNWARD, FE_UPWARD}) {
        if (auto results = run.Run(footprint_, gangs_, {is_reversed, rounding})) {
          perturbed.push_back(std::move(*results));
        }
      }
      standard.perturbed = perturbed;
      difference = FindDifference(footprint_, *host, standard);
    }
    if (difference) Report(*difference, is_reversed, is_meant);
  }

  void Report(const Difference& difference, bool is_reversed, bool is_meant) {
    std::string text =
        Format("%s differs: it is %s on %s:%d and %s on the host%s, in run %zu of this region",
               difference.element.c_str(), difference.on_device.c_str(),
               DeviceTypeName(queue_.device_type), queue_.device_number, difference.on_host.c_str(),
               is_reversed ? " with the gangs in reverse order" : "", region_.runs);
    if (difference.count > 1) text += Format("; %zu of its values differ", difference.count);
    if (is_meant) text += "; 'acc_on_device' or 'bind' may be the reason";
    Say(is_meant ? "warning" : "error", text);
    if (!is_meant) Immortal<State>().process_with_errors = getpid();
    region_.is_settled = true;
  }

  void Say(const char* severity, const std::string& text) const {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s: %s (HETC_COMPARE)\n", Describe(site_).c_str(), severity,
                 text.c_str());
  }

  void GiveUp(const std::string& reason) {
    Trace("not compared: " + reason);
    region_.is_settled = true;
  }

  void Trace(const std::string& outcome) const {
    TraceComparison(queue_.OriginAt(site_, acc_construct_parallel), outcome);
  }

  const HetcSite* site_;
  HetcQueue& queue_;
  const HetcSizes& asked_;
  Region& region_;
  Footprint footprint_;
  std::vector<GangCount> gangs_;
  bool has_gangs_ = false;
  int64_t traits_ = 0;
};

void RunRegion(const HetcSite* site, HetcQueue& queue, const HetcSizes& asked,
               const std::function<void(HetcQueue&)>& launch) {
  if (!IsCompared(queue)) return launch(queue);
  Prelude prelude = std::exchange(ThreadsPrelude(), {});
  // A region with no clause enters no data.
  if (Describe(&prelude.site) != Describe(site)) prelude.operands = {};
  State& state = Immortal<State>();
  const std::lock_guard lock(state.mutex);
  Region& region = state.regions[Describe(site)];
  if (region.is_settled) return launch(queue);
  TakeLeaveToChain();
  hetc_chain_finish();
  queue.context->queues().Drain(site);
  queue.context->data().WithTable([&](PresentTable& table) {
    Comparison(site, queue, asked, SharesMemory(queue) ? state.named : table, prelude, region)
        .Run(launch);
  });
}

std::optional<double> ToleranceFromEnvironment() {
  const char* text = std::getenv("HETC_COMPARE_TOLERANCE");
  if (text == nullptr || *text == '\0') return std::nullopt;
  double tolerance = -1;
  const char* end = std::from_chars(text, text + std::strlen(text), tolerance).ptr;
  if (tolerance >= 0 && end[std::strspn(end, " \t\r")] == '\0') return tolerance;
  Fail(nullptr, acc_error_invalid_argument,
       "HETC_COMPARE_TOLERANCE=%s is not a number from 0 up, such as 1e-6", text);
}

// The C library goes on with the other handlers, and ends with the newer status.
void FailAtExit(int status, void* /*unused*/) {
  if (status == 0 && Immortal<State>().process_with_errors == getpid()) std::exit(1);
}

}  // namespace

void Start() {
  if (IntegerFromEnvironment("HETC_COMPARE", 0, 1).value_or(0) == 0) return;
  Immortal<State>().tolerance = ToleranceFromEnvironment();
  on_exit(FailAtExit, nullptr);
  is_on = events_watched = true;
}

void Outlive(const Library& library) {
  State& state = Immortal<State>();
  const std::lock_guard lock(state.mutex);
  state.named.Outlive(library, [](const Mapping& /*unused*/) {});
}

void NoteEnter(const HetcSite* site, const HetcQueue& queue, std::span<HetcOperand> operands) {
  if (!IsCompared(queue)) return;
  ThreadsPrelude() = {*site, operands};
  if (!SharesMemory(queue)) return;
  State& state = Immortal<State>();
  const std::lock_guard lock(state.mutex);
  for (const Part& part : SplitIntoParts(site, operands)) {
    if (HasSize(part)) Name(state.named, part);
  }
}

void NoteExit(const HetcSite* site, const HetcQueue& queue, std::span<HetcOperand> operands) {
  if (!IsCompared(queue)) return;
  ThreadsPrelude() = {};
  if (!SharesMemory(queue)) return;
  State& state = Immortal<State>();
  const std::lock_guard lock(state.mutex);
  for (const Part& part : SplitIntoParts(site, operands)) {
    Mapping* mapping = state.named.FindContaining(part.section.begin(), part.section.end());
    if (!HasSize(part) || mapping == nullptr) continue;
    if (--mapping->structured_count == 0 || part.Has(kHetcFinalize)) state.named.Erase(*mapping);
  }
}

void NoteSnapshot(const HetcQueue& queue, const void* memory) {
  if (IsCompared(queue)) ThreadsPrelude().snapshots.push_back(AddressOf(memory));
}

void LaunchRegion(HetcQueue& queue, const HetcKernel& kernel, const void* arguments,
                  const HetcSizes& asked) {
  RunRegion(&kernel.site, queue, asked, [&](HetcQueue& where) {
    NoteStages(kernel, arguments);
    runtime::LaunchRegion(where, kernel, arguments, asked);
  });
}

void RunControl(const HetcSite* site, HetcQueue& queue, HetcControl control, const void* arguments,
                const HetcSizes& asked) {
  RunRegion(site, queue, asked,
            [&](HetcQueue& where) { runtime::RunControl(site, where, control, arguments, asked); });
}

void NoteStages(const HetcKernel& first, const void* arguments) {
  if (Comparison::current == nullptr || running_kernel.device_type != 0) return;
  for (const HetcKernel* stage = &first; stage != nullptr; stage = stage->next_stage) {
    Comparison::current->AddStage(*stage, arguments);
  }
}

void NoteLaunch(const Launch& launch) {
  if (launch.kernel == nullptr) return;  // It is CUDA's or HIP's.
  if (Comparison::current == nullptr || running_kernel.device_type != 0) return;
  Comparison::current->AddLaunch(launch);
}

}  // namespace hetc::runtime::compare
