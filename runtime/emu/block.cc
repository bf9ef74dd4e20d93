#include "runtime/emu/block.h"

#include <sched.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/checks/watch.h"
#include "runtime/cpu/running_kernel.h"
#include "runtime/emu/bad_addresses.h"
#include "runtime/emu/fiber.h"
#include "runtime/emu/warp.h"
#include "runtime/error.h"
#include "runtime/fork.h"
#include "runtime/immortal.h"

namespace hetc::runtime {
namespace {

struct Thread {
  int lane() const { return static_cast<int>(place.rank & (warp_size - 1)); }

  HetcEmuPlace place;
  Warp* warp;
  uint32_t warp_size;
  uint64_t last_polled;
  uint32_t polls;
  std::unique_ptr<Fiber> fiber;
};

class Block;
thread_local Block* running_block;
thread_local Thread* running_thread;

class Block {
 public:
  void Run(const Grid& grid, int64_t begin, int64_t end) {
    Prepare(grid);
    next_ = begin;
    end_ = end;
    if (uses_fibers_) {
      while (StartNextBlock()) RunAsFibers();
    } else {
      // On a stack of their own, so that a fault can leave them.
      threads_[0].fiber->Reset([] { running_block->RunAsCalls(); });
      running_thread = threads_.data();
      running_thread->fiber->Resume();
    }
    running_thread = nullptr;
  }

  // Called by a thread that has told its warp what it waits for.
  void Wait() {
    if (!uses_fibers_) return WaitAlone();
    Fiber& fiber = *running_thread->fiber;
    ready_lanes_ != 0 ? fiber.HandOver(TakeNextLane()) : fiber.Suspend();
  }

  uint32_t CountAtBarrier(bool predicate) {
    arriving_count_ += predicate;
    Wait();
    return passed_count_;
  }

  [[noreturn]] void Abandon(HetcEmuFault fault) {
    Record(fault);
    running_thread->fiber->Suspend();
    __builtin_unreachable();
  }

  bool survives_faults() const { return grid_->fault != nullptr; }

 private:
  struct alignas(128) Line {
    char bytes[128];
  };
  static size_t LinesFor(size_t bytes) { return (bytes + sizeof(Line) - 1) / sizeof(Line); }

  void Prepare(const Grid& grid) {
    // After shared memory, so that a kernel that asks for too little spares the host's heap.
    constexpr size_t kMarginBytes = size_t{48} << 10;
    grid_ = &grid;
    abandoned_ = false;
    size_ = size_t{grid.threads[0]} * grid.threads[1] * grid.threads[2];
    uses_fibers_ = (grid.kernel->flags & kHetcEmuThreadsWait) != 0;
    const size_t static_lines = LinesFor(grid.kernel->shared_extent);
    shared_bytes_ = static_lines * sizeof(Line) + grid.dynamic_shared_bytes;
    const size_t lines = LinesFor(kHetcEmuReservedSharedBytes + shared_bytes_ + kMarginBytes);
    if (lines_.size() < lines) lines_.resize(lines);
    shared_ = &lines_[LinesFor(kHetcEmuReservedSharedBytes)];

    HetcEmuPlace place = {.xy = {.shared = shared_},
                          .thread_count_z = static_cast<int32_t>(grid.threads[2]),
                          .dynamic_shared_bytes = grid.dynamic_shared_bytes,
                          .dynamic_shared = &shared_[static_lines],
                          .grid_workspace = grid.workspace};
    std::copy_n(grid.threads, 2, place.xy.thread_count);
    std::copy_n(grid.blocks, 3, place.xy.block_count);
    const size_t stacks = uses_fibers_ ? size_ : 1;
    while (threads_.size() < stacks) {
      threads_.push_back({.fiber = std::make_unique<Fiber>(threads_.size())});
    }
    for (size_t i = 0; i < stacks; ++i, Advance(place)) {
      place.stack_begin = threads_[i].fiber->begin();
      place.stack_end = threads_[i].fiber->end();
      threads_[i].place = place;
      threads_[i].warp = &warps_[i / grid.WarpSize()];
      threads_[i].warp_size = grid.WarpSize();
    }
  }

  static void Advance(HetcEmuPlace& place) {
    ++place.rank;
    for (int i = 0; i < 2; ++i) {
      if (++place.xy.thread_id[i] < place.xy.thread_count[i]) return;
      place.xy.thread_id[i] = 0;
    }
    ++place.thread_id_z;
  }

  bool StartNextBlock() {
    if (next_ == end_ || HasFaulted()) return false;
    const uint32_t* count = grid_->blocks;
    block_id_[0] = static_cast<int32_t>(next_ % count[0]);
    block_id_[1] = static_cast<int32_t>(next_ / count[0] % count[1]);
    block_id_[2] = static_cast<int32_t>(next_ / count[0] / count[1]);
    ++next_;
    std::memset(static_cast<void*>(shared_), kGarbageByte, shared_bytes_);
    return true;
  }

  Fiber& TakeNextLane() {
    running_thread = &lanes_[std::countr_zero(ready_lanes_)];
    ready_lanes_ &= ready_lanes_ - 1;
    return *running_thread->fiber;
  }

  [[gnu::noinline]] void WaitAlone() {
    if (size_ > 1) FailInBlock("a kernel that is not marked as synchronizing met a barrier");
    warps_[0].Settle();
  }

  void RunAsCalls() {
    HetcEmuPlace& place = running_thread->place;
    const HetcEmuKernel& kernel = *grid_->kernel;
    const size_t calls = (kernel.flags & kHetcEmuRunsBlock) != 0 ? 1 : size_;
    warps_[0].Start(1);
    while (StartNextBlock()) {
      std::ranges::copy(block_id_, place.xy.block_id);
      place.rank = place.thread_id_z = place.xy.thread_id[0] = place.xy.thread_id[1] = 0;
      for (size_t i = 0; i < calls; ++i, Advance(place)) kernel.run(grid_->parameter);
    }
    running_thread->fiber->Suspend();
  }

  static void FiberMain() {
    const Grid& grid = *running_block->grid_;
    grid.kernel->run(grid.parameter);
    hetc_emu_exit();
  }

  void RunAsFibers() {
    for (size_t i = 0; i < size_; ++i) {
      std::ranges::copy(block_id_, threads_[i].place.xy.block_id);
      threads_[i].last_polled = threads_[i].polls = 0;
      threads_[i].fiber->Reset(FiberMain);
    }
    const size_t width = grid_->WarpSize();
    const size_t warp_count = (size_ + width - 1) / width;
    for (size_t i = 0; i < warp_count; ++i) {
      warps_[i].Start(kAllLanes >> (kHetcEmuWideWarpSize - std::min(width, size_ - i * width)));
    }
    arriving_count_ = 0;
    for (bool live = true; live && !HasFaulted();) {
      bool spinning = false;
      for (size_t i = 0; i < warp_count && !abandoned_; ++i) spinning |= RunWarp(i);
      if (spinning) {
        // The block that it waits for may need this core.
        if (++spins_ % 64 == 0) sched_yield();
        continue;
      }
      passed_count_ = std::exchange(arriving_count_, 0);
      live = false;
      for (size_t i = 0; i < warp_count; ++i) {
        warps_[i].PassBlockBarrier();
        live |= warps_[i].live() != 0;
      }
    }
  }

  // Until each lane has ended or is at the block's barrier; or until one spins, and then says so.
  bool RunWarp(size_t index) {
    Warp& warp = warps_[index];
    lanes_ = &threads_[index * grid_->WarpSize()];
    while (true) {
      ready_lanes_ = warp.TakeReady();
      if (ready_lanes_ != 0) TakeNextLane().Resume();
      if (abandoned_) return false;
      const Warp::Progress progress = warp.Settle();
      if (progress == Warp::Progress::kDeadlock) Record(kHetcEmuDeadlock);
      if (progress != Warp::Progress::kReady) return progress == Warp::Progress::kSpinning;
    }
  }

  bool HasFaulted() const {
    return survives_faults() && grid_->fault->load(std::memory_order_relaxed) != kHetcEmuNoFault;
  }

  void Record(HetcEmuFault fault) {
    if (!survives_faults()) {
      FailInBlock(fault == kHetcEmuDeadlock
                      ? "divergent barrier: the lanes of one warp wait for different things"
                      : "the kernel trapped");
    }
    HetcEmuFault none = kHetcEmuNoFault;
    grid_->fault->compare_exchange_strong(none, fault);
    abandoned_ = true;
  }

  [[noreturn]] void FailInBlock(const char* what) const {
    const HetcEmuKernel& kernel = *grid_->kernel;
    Fail(&kernel.site, acc_error_execution, "%s, in gang %d,%d,%d of kernel %s on emu", what,
         block_id_[0], block_id_[1], block_id_[2], kernel.symbol != nullptr ? kernel.symbol : "?");
  }

  const Grid* grid_ = nullptr;
  int64_t next_ = 0;
  int64_t end_ = 0;
  int32_t block_id_[3] = {};
  size_t size_ = 0;
  size_t shared_bytes_ = 0;
  bool uses_fibers_ = false;
  bool abandoned_ = false;
  uint32_t arriving_count_ = 0;
  uint32_t passed_count_ = 0;
  uint32_t spins_ = 0;
  Thread* lanes_ = nullptr;  // Of the running warp.
  LaneMask ready_lanes_ = 0;
  std::vector<Thread> threads_;
  Warp warps_[kHetcEmuMaxThreads / kHetcEmuWarpSize];
  std::vector<Line> lines_;
  Line* shared_ = nullptr;
};

// Blocks are kept for their stacks.
class SpareBlocks {
 public:
  std::unique_ptr<Block> Take() {
    const std::lock_guard lock(mutex_);
    if (blocks_.empty()) return std::make_unique<Block>();
    std::unique_ptr<Block> block = std::move(blocks_.back());
    blocks_.pop_back();
    return block;
  }
  void Return(std::unique_ptr<Block> block) {
    const std::lock_guard lock(mutex_);
    blocks_.push_back(std::move(block));
  }

 private:
  Mutex mutex_;
  std::vector<std::unique_ptr<Block>> blocks_;
};

bool DivertToBadAddress(ucontext_t& context) {
  if (running_thread == nullptr || !running_block->survives_faults()) return false;
  running_thread->fiber->Divert(context, [] { running_block->Abandon(kHetcEmuBadAddress); });
  return true;
}

const HetcEmuOffers* MeetLanes(uint64_t value, LaneMask mask) {
  const Thread& thread = *running_thread;
  thread.warp->WaitForLanes(thread.lane(), value, mask);
  running_block->Wait();
  return &thread.warp->offers();
}

}  // namespace

void RunBlocks(const Grid& grid, int64_t begin, int64_t end) {
  const KernelScope scope(kHetcDeviceEmu, &kOnlyGang);
  if (grid.fault != nullptr) CatchBadAddresses(DivertToBadAddress);
  std::unique_ptr<Block> block = Immortal<SpareBlocks>().Take();
  running_block = block.get();
  block->Run(grid, begin, end);
  running_block = nullptr;
  Immortal<SpareBlocks>().Return(std::move(block));
}

}  // namespace hetc::runtime

using hetc::runtime::kAllLanes;
using hetc::runtime::MeetLanes;
using hetc::runtime::running_block;
using hetc::runtime::running_thread;
using hetc::runtime::Thread;

const HetcEmuThread* hetc_emu_thread() { return &running_thread->place.xy; }

void hetc_emu_block_barrier() {
  hetc::runtime::checks::PassBarrier(/*of_block=*/true);
  running_block->Wait();
}

uint32_t hetc_emu_count_block(bool predicate) { return running_block->CountAtBarrier(predicate); }

void hetc_emu_warp_barrier() {
  hetc::runtime::checks::PassBarrier(/*of_block=*/false);
  MeetLanes(0, kAllLanes);
}

const HetcEmuOffers* hetc_emu_meet_lanes(uint64_t value, uint32_t mask) {
  return MeetLanes(value, mask == UINT32_MAX ? kAllLanes : mask);
}

const HetcEmuOffers* hetc_emu_meet_active(uint64_t value, uint32_t position, bool in_step) {
  const Thread& thread = *running_thread;
  thread.warp->WaitForActive(thread.lane(), value, position, in_step);
  running_block->Wait();
  return &thread.warp->offers();
}

uint32_t hetc_emu_shuffle(uint32_t value, int32_t source) {
  const HetcEmuOffers& offers = *MeetLanes(value, kAllLanes);
  source &= static_cast<int32_t>(running_thread->warp_size) - 1;
  const bool has_met = (offers.lanes[running_thread->lane()] >> source & 1) != 0;
  return has_met ? offers.values[source] : hetc::runtime::kGarbageByte * 0x01010101U;
}

void hetc_emu_poll(uint64_t seen) {
  // A loop that reads several addresses never sees the same twice in a row.
  constexpr uint32_t kMostPolls = 4096;
  Thread& thread = *running_thread;
  if (std::exchange(thread.last_polled, seen) != seen && ++thread.polls < kMostPolls) return;
  thread.polls = 0;
  thread.warp->Spin(thread.lane());
  running_block->Wait();
}

void hetc_emu_exit() {
  running_thread->warp->End(running_thread->lane());
  running_block->Wait();
  __builtin_unreachable();
}

void hetc_emu_fault(HetcEmuFault fault) { running_block->Abandon(fault); }
void hetc_emu_trap() { running_block->Abandon(kHetcEmuTrapped); }
