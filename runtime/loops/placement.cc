// Chooses where each execution of a region of plain loops runs.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "runtime/abi.h"
#include "runtime/context.h"
#include "runtime/cpu/running_kernel.h"
#include "runtime/cpu/team.h"
#include "runtime/device_choice.h"
#include "runtime/loops/cost_model.h"
#include "runtime/managed/managed_heap.h"
#include "runtime/program.h"
#include "runtime/queue.h"

// Null in a program without OpenMP.
extern "C" [[gnu::weak, gnu::visibility("default")]] int omp_in_parallel();

namespace hetc::runtime {
namespace {

// Threads beyond this many share queues, so that a program that keeps starting threads does not
// keep making streams.
constexpr uint32_t kThreadQueues = 32;

bool IsGpu(Context& context) { return !context.device().info().shares_memory; }

Context& CpuTeam(const HetcSite* site) {
  if (!BuiltForMulticore()) return HostDevice();
  static Context* const team = &RequireDevice(site, kHetcDeviceMulticore, 0);
  return *team;
}

// A GPU is started once the time that it would have saved so far pays for that.
bool PaysForStart(double seconds_saved) {
  static constinit std::atomic<double> forgone = 0;
  return forgone.load(std::memory_order_relaxed) >= kGpuStartSeconds ||
         (forgone += seconds_saved) >= kGpuStartSeconds;
}

bool HasRoom(const HetcSite* site, Context& gpu, int64_t bytes) {
  // Asking the driver is slow.
  return std::cmp_less(bytes, gpu.device().info().memory_bytes / 64) ||
         std::cmp_less(bytes, gpu.Start(site).pool().FreeBytes());
}

Context& ChooseByModel(const HetcSite* site, RegionCost cost) {
  Context* chosen = ChosenDevice();
  if (chosen != nullptr && !IsGpu(*chosen)) return *chosen;
  const bool has_gpu_code = cost.bytes >= 0;
  // Managed memory stays where it was last used, and would have been counted once for each way.
  cost.bytes = std::max<int64_t>(std::max<int64_t>(cost.bytes, 0) - 2 * ManagedBytesInUse(), 0);
  const double saved = SecondsSavedOnGpu(cost, TeamSize());
  if (saved <= 0) return CpuTeam(site);
  if (!has_gpu_code) {
    // A program with no GPU code at all says once that it leaves a GPU idle.
    return chosen == nullptr && PaysForStart(saved) && !HasGpuCode() ? CurrentDevice(site)
                                                                     : CpuTeam(site);
  }
  if ((chosen == nullptr || !chosen->started()) && !PaysForStart(saved)) return CpuTeam(site);
  Context& best = CurrentDevice(site);
  return IsGpu(best) && (best.IsParents() || !HasRoom(site, best, cost.bytes)) ? CpuTeam(site)
                                                                               : best;
}

Context& Choose(const HetcSite* site, const RegionCost& cost) {
  static const bool is_asked_for = TypeIsAskedFor(site);
  const bool follows_model = !is_asked_for && BuiltForMulticore();
  if ((follows_model && cost.work < kHetcLeastParallelWork) || running_kernel.device_type != 0 ||
      (omp_in_parallel != nullptr && omp_in_parallel() != 0)) {
    return HostDevice();
  }
  if (follows_model) return ChooseByModel(site, cost);
  Context& current = CurrentDevice(site);
  return IsGpu(current) && cost.bytes < 0 ? CpuTeam(site) : current;
}

int64_t OwnQueueNumber() {
  static constinit std::atomic<uint32_t> threads = 0;
  static constinit thread_local int64_t number = 0;
  if (number == 0) number = kFirstOwnQueue - threads++ % kThreadQueues;
  return number;
}

}  // namespace
}  // namespace hetc::runtime

HetcQueue* hetc_loops_queue(const HetcSite* site, int64_t work, int64_t bytes, int64_t launches,
                            int32_t* on_gpu) {
  namespace rt = hetc::runtime;
  rt::Context& context = rt::Choose(site, {work, bytes, launches}).Start(site);
  *on_gpu = rt::IsGpu(context) ? 1 : 0;
  if (*on_gpu == 0) return &context.queues().synchronous();
  return &context.queues().Get(site, rt::OwnQueueNumber());
}
