#include "runtime/launch.h"

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <iterator>
#include <memory_resource>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "runtime/context.h"
#include "runtime/cpu/chain.h"
#include "runtime/cpu/per_thread.h"
#include "runtime/cpu/team.h"
#include "runtime/error.h"
#include "runtime/events.h"
#include "runtime/launch_shape.h"
#include "runtime/program.h"
#include "runtime/queue.h"

namespace hetc::runtime {
namespace {

struct Snapshot {
  HetcQueue* queue;
  void* memory;
  Snapshot* next;
};

// Those that wait for this thread's next launch.
thread_local Snapshot* pending_snapshots;

std::pmr::polymorphic_allocator<> SnapshotRecords() {
  return &PerThread<std::pmr::unsynchronized_pool_resource>::Get();
}

Snapshot* ClaimSnapshots(const HetcQueue& queue) {
  Snapshot* claimed = nullptr;
  for (Snapshot** link = &pending_snapshots; *link != nullptr;) {
    Snapshot* snapshot = *link;
    if (snapshot->queue == &queue) {
      *link = std::exchange(snapshot->next, claimed);
      claimed = snapshot;
    } else {
      link = &snapshot->next;
    }
  }
  return claimed;
}

void ReleaseSnapshots(const HetcSite* site, Snapshot* list) {
  while (list != nullptr) {
    Snapshot* snapshot = std::exchange(list, list->next);
    snapshot->queue->context->pool().ReleaseOn(*snapshot->queue, site, snapshot->memory);
    SnapshotRecords().delete_object(snapshot);
  }
}

void CheckSizes(const HetcSite* site, const HetcSizes& asked) {
  const int64_t least =
      std::min({asked.gangs[0], asked.gangs[1], asked.gangs[2], asked.workers, asked.lanes});
  if (least >= 0) return;
  Fail(site, acc_error_invalid_argument,
       "the number of gangs, workers or vector lanes is %" PRId64 ", but must be positive", least);
}

// `chained_work` is that of a launch that may join the chain.
void Enqueue(HetcQueue& queue, const Launch& launch, std::optional<int64_t> chained_work = {}) {
  const EventScope event(acc_ev_enqueue_launch_start,
                         queue.OriginAt(&launch.kernel->site, acc_construct_parallel), launch);
  if (chained_work && JoinChain(*launch.kernel, launch.parameter, *chained_work)) return;
  FinishCpuChain();
  queue.stream->Run(launch);
}

void LaunchCpuStage(HetcQueue& queue, const HetcKernel& kernel, const void* arguments,
                    const HetcSizes& asked, bool may_chain) {
  // A thread is not worth waking for fewer operations.
  constexpr int64_t kLeastWorkOfGang = 500;
  std::optional<int64_t> work;
  // Keeps the product of the three within 63 bits.
  constexpr int64_t kMostGangs[3] = {INT32_MAX, UINT16_MAX, UINT16_MAX};
  Launch launch = {
      &kernel, nullptr, {{1, 1, 1}, 1, 1}, arguments, static_cast<size_t>(kernel.argument_bytes)};
  if (kernel.single_gang == 0) {
    for (int i = 0; i < 3; ++i) {
      launch.sizes.gangs[i] = std::clamp<int64_t>(asked.gangs[i], 1, kMostGangs[i]);
    }
    if (asked.gangs[0] == 0 && (kernel.traits & kHetcHasGangLoops) != 0 &&
        queue.device_type == kHetcDeviceMulticore) {
      // What it reads may not be ready before an asynchronous kernel's turn.
      if ((kernel.traits & kHetcIsDescribed) != 0 && kernel.work != nullptr &&
          queue.async == kHetcAsyncSync)
        work = kernel.work(arguments);
      launch.sizes.gangs[0] =
          work ? std::clamp<int64_t>(*work / kLeastWorkOfGang, 1, TeamSize()) : TeamSize();
    }
  }
  const bool is_plain = asked.gangs[1] <= 1 && asked.gangs[2] <= 1;
  Enqueue(queue, launch, may_chain && is_plain && BuiltForMulticore() ? work : std::nullopt);
}

// Keeps a kernel's globals on the device for as long as it lives.
class MappedGlobals {
 public:
  MappedGlobals(HetcQueue& queue, const HetcDeviceKernel& code)
      : queue_(queue), site_(&code.kernel->site), dimensions_(code.global_count) {
    for (int64_t i = 0; i < code.global_count; ++i) {
      const HetcGlobal& global = code.globals[i];
      dimensions_[i] = {0, global.bytes, 1, 0};
      const uint32_t flags = kHetcImplicit | kHetcToDevice | (global.written ? kHetcToHost : 0U);
      operands_.push_back({global.name, global.host, nullptr, 0, &dimensions_[i], 1, flags});
    }
    if (!operands_.empty()) queue_.context->data().Enter(site_, queue_, operands_);
  }
  MappedGlobals(const MappedGlobals&) = delete;
  MappedGlobals& operator=(const MappedGlobals&) = delete;
  ~MappedGlobals() {
    if (!operands_.empty()) queue_.context->data().Exit(site_, queue_, operands_);
  }

  const std::vector<HetcOperand>& operands() const { return operands_; }

 private:
  HetcQueue& queue_;
  const HetcSite* site_;
  std::vector<HetcDimension> dimensions_;
  std::vector<HetcOperand> operands_;
};

void LaunchGpuStage(HetcQueue& queue, const HetcKernel& kernel, const void* arguments,
                    const HetcSizes& asked) {
  FinishCpuChain();
  Context& context = *queue.context;
  const LoadedKernel& loaded = FindKernel(kernel, context.type(), context.device());
  HetcNeeds needs = {-1, 0, 0, 0};
  if (loaded.code->needs != nullptr) loaded.code->needs(arguments, &needs);
  const LaunchShape shape = ChooseShape(loaded, asked, needs, context.device().info().grid);
  void* scratch = nullptr;
  if (shape.scratch_bytes > 0) {
    scratch = context.pool().AllocateOn(queue, &kernel.site, shape.scratch_bytes,
                                        "the region's private data");
  }
  const MappedGlobals globals(queue, *loaded.code);

  const size_t argument_words = static_cast<size_t>(kernel.argument_bytes) / sizeof(void*);
  const size_t words = argument_words + 1 + globals.operands().size();
  void* few[64];
  std::vector<void*> many(words > std::size(few) ? words : 0);
  const std::span<void*> parameter(many.empty() ? few : many.data(), words);
  if (argument_words > 0) {
    std::memcpy(static_cast<void*>(parameter.data()), arguments, kernel.argument_bytes);
  }
  parameter[argument_words] = scratch;
  std::ranges::transform(globals.operands(), parameter.data() + argument_words + 1,
                         &HetcOperand::device);
  Enqueue(queue, {&kernel, &loaded, shape.sizes, static_cast<void*>(parameter.data()),
                  parameter.size() * sizeof(void*)});
  if (scratch != nullptr) context.pool().ReleaseOn(queue, &kernel.site, scratch);
}

void LaunchOne(HetcQueue& queue, const HetcKernel& stage, const void* arguments,
               const HetcSizes& asked, bool may_chain) {
  if (!queue.context->device().info().shares_memory)
    return LaunchGpuStage(queue, stage, arguments, asked);
  LaunchCpuStage(queue, stage, arguments, asked, may_chain);
}

template <typename Launches>
void RunConstruct(const HetcSite* site, HetcQueue& queue, const HetcSizes& asked,
                  Launches launches) {
  CheckSizes(site, asked);
  const EventScope event(acc_ev_compute_construct_start,
                         queue.OriginAt(site, acc_construct_parallel));
  Snapshot* snapshots = ClaimSnapshots(queue);
  queue.FollowChain();
  const bool is_on_cpu = queue.context->device().info().shares_memory;
  const bool may_chain = TakeLeaveToChain() && (snapshots == nullptr || !is_on_cpu);
  launches(may_chain);
  if (!may_chain) FinishCpuChain();
  if (may_chain && !is_on_cpu) {
    queue.SettleWithChain(site);
  } else if (!queue.IsSettledLater()) {
    queue.Settle(site);
  }
  ReleaseSnapshots(site, snapshots);
}

}  // namespace

const void* TakeSnapshot(const HetcSite* site, HetcQueue& queue, const void* host, size_t bytes) {
  if (host == nullptr || bytes == 0) return host;
  void* memory = queue.context->pool().AllocateOn(queue, site, bytes, "a firstprivate value");
  pending_snapshots = SnapshotRecords().new_object<Snapshot>(&queue, memory, pending_snapshots);
  if (!queue.context->device().info().shares_memory) {
    const EventScope event(acc_ev_enqueue_upload_start,
                           queue.OriginAt(site, acc_construct_parallel),
                           DataEvent{"(firstprivate)", host, memory, bytes, true});
    queue.stream->Send(site, memory, host, bytes);
  } else {
    std::memcpy(memory, host, bytes);
  }
  return memory;
}

void LaunchRegion(HetcQueue& queue, const HetcKernel& kernel, const void* arguments,
                  const HetcSizes& asked) {
  RunConstruct(&kernel.site, queue, asked, [&](bool may_chain) {
    for (const HetcKernel* stage = &kernel; stage != nullptr; stage = stage->next_stage) {
      LaunchOne(queue, *stage, arguments, asked, may_chain);
    }
  });
}

void RunControl(const HetcSite* site, HetcQueue& queue, HetcControl control, const void* arguments,
                const HetcSizes& asked) {
  RunConstruct(site, queue, asked, [&](bool) { control(arguments, &queue, &asked); });
}

void LaunchStage(HetcQueue& queue, const HetcKernel& stage, const void* arguments,
                 const HetcSizes& asked) {
  LaunchOne(queue, stage, arguments, asked, TakeLeaveToChain());
}

void Fetch(const HetcSite* site, HetcQueue& queue, void* host, const void* snapshot, size_t bytes) {
  queue.stream->Copy(site, {Direction::kToHost, host, snapshot, bytes});
  queue.stream->Synchronize(site);
}

}  // namespace hetc::runtime
