#include "runtime/launch_shape.h"

#include <algorithm>
#include <cstdint>

namespace hetc::runtime {
namespace {

constexpr int64_t kDefaultThreads = 128;
constexpr int64_t kHuge = int64_t{1} << 60;

int64_t DivideUp(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

int64_t Times(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kHuge : std::min(product, kHuge);
}

// `threads` rounded up to whole warps, as far as `most` allows.
int64_t WholeWarps(int64_t threads, int64_t most, int64_t warp) {
  return std::max<int64_t>(1, std::min(DivideUp(threads, warp), most / warp)) * warp;
}

// As the device has measured it for this kernel, or zero.
int64_t Occupancy(const LoadedKernel& kernel, int64_t threads, int64_t warp) {
  const auto warps = static_cast<size_t>(DivideUp(threads, warp));
  return warps <= kernel.resident_gangs.size() ? kernel.resident_gangs[warps - 1] : 0;
}

int64_t ResidentGangs(const LoadedKernel& kernel, int64_t threads, const GridLimits& limits) {
  const int64_t measured = Occupancy(kernel, threads, limits.warp_size);
  return measured > 0 ? measured
                      : std::min(limits.resident_gangs, limits.resident_threads / threads);
}

// Larger gangs are fewer to start and to combine, and need less shared memory for each thread. They
// serve where they do not lower the occupancy, and the gang loop has work for all their threads.
int64_t DefaultThreads(const LoadedKernel& kernel, int64_t iterations, int64_t warp) {
  const HetcDeviceKernel& code = *kernel.code;
  const uint32_t outermost = (code.levels & kHetcWorker) != 0 ? kHetcWorker : kHetcVector;
  if ((code.gang_loop_levels & outermost) == 0) return kDefaultThreads;
  const int64_t threads_of_iteration =
      (code.levels & ~code.gang_loop_levels & kHetcVector) != 0 ? warp : 1;
  const int64_t most =
      std::min<int64_t>((code.flags & kHetcCombinesGangs) != 0 ? 512 : 256, kernel.max_threads);
  int64_t best = kDefaultThreads;
  for (int64_t threads = 2 * best; threads <= most; threads *= 2) {
    const int64_t resident = threads * Occupancy(kernel, threads, warp);
    if (resident > 0 && resident >= best * Occupancy(kernel, best, warp) &&
        iterations >= resident / threads_of_iteration) {
      best = threads;
    }
  }
  return best;
}

int64_t ChooseLanes(const LoadedKernel& kernel, int64_t asked, int64_t threads, int64_t warp) {
  if ((kernel.code->levels & kHetcVector) == 0) return 1;
  if ((kernel.code->flags & kHetcWarpPerWorker) != 0) return warp;
  return WholeWarps(asked > 0 ? asked : threads, kernel.max_threads, warp);
}

int64_t ChooseWorkers(const LoadedKernel& kernel, int64_t asked, int64_t threads, int64_t lanes,
                      int64_t warp) {
  if ((kernel.code->levels & kHetcWorker) == 0) return 1;
  const int64_t wanted = asked > 0 ? asked : DivideUp(threads, lanes);
  if (lanes > 1) return std::max<int64_t>(1, std::min(wanted, kernel.max_threads / lanes));
  if (wanted == 1 || kernel.max_threads < warp) return 1;
  return WholeWarps(wanted, kernel.max_threads, warp);
}

int64_t DefaultGangs(const LoadedKernel& kernel, const HetcSizes& sizes, int64_t iterations,
                     int64_t scratch_per_gang, const GridLimits& limits) {
  const HetcDeviceKernel& code = *kernel.code;
  if ((code.levels & kHetcGang) == 0) return 1;
  int64_t gangs = limits.default_gangs;
  if (iterations >= 0) {
    const int64_t sharers = ((code.gang_loop_levels & kHetcWorker) != 0 ? sizes.workers : 1) *
                            ((code.gang_loop_levels & kHetcVector) != 0 ? sizes.lanes : 1);
    gangs = std::min(gangs, DivideUp(iterations, sharers));
  }
  if (iterations < 0 || scratch_per_gang > 0 || (code.flags & kHetcCombinesGangs) != 0) {
    gangs = std::min(gangs, ResidentGangs(kernel, sizes.workers * sizes.lanes, limits));
  }
  if (scratch_per_gang > 0) gangs = std::min(gangs, limits.scratch_bytes / scratch_per_gang);
  return std::max<int64_t>(gangs, 1);
}

}  // namespace

LaunchShape ChooseShape(const LoadedKernel& kernel, const HetcSizes& asked, const HetcNeeds& needs,
                        const GridLimits& limits) {
  HetcSizes sizes = {{1, 1, 1}};
  int64_t threads = kDefaultThreads;
  if ((kernel.code->flags & kHetcWholeGangs) != 0) {
    threads = kernel.code->max_threads;
  } else if (asked.gangs[0] <= 0 && asked.workers <= 0) {
    threads = DefaultThreads(kernel, needs.gang_iterations, limits.warp_size);
  }
  sizes.lanes = ChooseLanes(kernel, asked.lanes, threads, limits.warp_size);
  sizes.workers = ChooseWorkers(kernel, asked.workers, threads, sizes.lanes, limits.warp_size);
  int64_t scratch = Times(1, needs.scratch_per_worker) + Times(sizes.lanes, needs.scratch_per_lane);
  scratch = Times(1, needs.scratch_per_gang) + Times(sizes.workers, scratch);

  if (kernel.code->kernel->single_gang == 0) {
    for (int i = 0; i < 3; ++i) {
      sizes.gangs[i] = std::clamp<int64_t>(asked.gangs[i], 1, limits.gangs[i]);
    }
    if (asked.gangs[0] <= 0) {
      sizes.gangs[0] = DefaultGangs(kernel, sizes, needs.gang_iterations, scratch, limits);
    }
  }
  for (const int64_t gangs : sizes.gangs) scratch = Times(scratch, gangs);
  return {sizes, static_cast<size_t>(std::max<int64_t>(scratch, 0))};
}

}  // namespace hetc::runtime
