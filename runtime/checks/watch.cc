#include "runtime/checks/watch.h"

#include <array>
#include <mutex>
#include <optional>
#include <utility>

#include "runtime/checks/check_abi.h"
#include "runtime/checks/checker.h"
#include "runtime/checks/iterations.h"
#include "runtime/checks/regions.h"
#include "runtime/checks/reports.h"
#include "runtime/checks/transactions.h"
#include "runtime/error.h"
#include "runtime/fork.h"
#include "runtime/immortal.h"

namespace hetc::runtime::checks {
namespace {

struct Range {
  bool Holds(Address address, size_t count) const {
    return address - begin < bytes && count <= bytes - (address - begin);
  }

  Address begin = 0;
  size_t bytes = 0;
};

struct Watch {
  const Checks checks = Checks::FromEnvironment();
  const bool counts = IntegerFromEnvironment("HETC_TRANSACTIONS", 0, 1) == 1;
  RecursiveMutex mutex;  // An error's callbacks may use the device.
  Iterations iterations;
  Checker checker{checks, iterations};
  // Of the present launch.
  void (*run)(const void* parameter) = nullptr;
  std::optional<Transactions> transactions;
  Region shared;
};

// What one thread of the host is running.
struct Running {
  const Grid* grid;
  // For each access, by its address, the last range in which it needed no other check.
  std::array<Range, 256> good = {};

  Range& GoodFor(const HetcAccess* access) {
    return good[AddressOf(access) / sizeof(void*) % good.size()];
  }
};

thread_local Running* running;
thread_local Watch* watch;  // Null unless it watches closely.

const HetcEmuPlace& Place() { return *reinterpret_cast<const HetcEmuPlace*>(hetc_emu_thread()); }

// Memory that is the thread's own or is only read; or an empty range.
Range FindOwnRange(const HetcEmuPlace& place, Address address, size_t bytes) {
  const Address stack = AddressOf(place.stack_begin);
  for (const Range range :
       {Range{stack, AddressOf(place.stack_end) - stack},
        Range{AddressOf(running->grid->parameter), running->grid->parameter_bytes}}) {
    if (range.Holds(address, bytes)) return range;
  }
  return {};
}

Range FindConstant(const HetcAccess& access, Address address, size_t bytes) {
  for (const HetcConstant* constant = access.constants; constant->address != nullptr; ++constant) {
    const Range range = {AddressOf(constant->address), constant->bytes};
    if (range.Holds(address, bytes)) return range;
  }
  return {};
}

const HetcAccess* Observe(const Fault& at, const HetcEmuPlace& place, Region& region,
                          const HetcAccess* unwritten) {
  Iterations& iterations = watch->iterations;
  if (watch->transactions && &region != &watch->shared) {
    watch->transactions->Count(place.rank, iterations.Step(place), *at.access, at.address,
                               at.bytes);
  }
  if (!watch->checks.Any()) return nullptr;
  const Moment now = region.kind == Region::Kind::kPrivate ? iterations.NowBetweenBarriers(place)
                                                           : iterations.Now(place);
  return watch->checker.Check(at, region, now, unwritten);
}

[[gnu::noinline]] const HetcAccess* CheckAccess(const HetcAccess* access, Address address,
                                                size_t bytes, Address base,
                                                const HetcAccess* unwritten) {
  if (bytes == 0) return nullptr;
  const HetcEmuPlace& place = Place();
  const HetcEmuKernel& kernel = *running->grid->kernel;
  const Fault at = {&kernel.site, access, address, bytes};
  Range& good = running->GoodFor(access);
  if (const Range shared = {AddressOf(place.xy.shared), kernel.shared_extent};
      shared.Holds(address, bytes)) {
    if (watch != nullptr) return Observe(at, place, watch->shared, unwritten);
    good = shared;
  } else if (const Range own = FindOwnRange(place, address, bytes); own.bytes != 0) {
    good = own;
  } else if (Region* region = AllRegions().FindThrough(base, address, bytes)) {
    if (watch != nullptr) return Observe(at, place, *region, unwritten);
    good = {region->begin, region->bytes()};
  } else {
    good = FindConstant(*access, address, bytes);
    if (good.bytes == 0) ReportBadAddress(at, base);
  }
  return nullptr;
}

void RunWatchedThread(const void* parameter) {
  const HetcEmuPlace& place = Place();
  if (const Address shared = AddressOf(place.xy.shared); watch->shared.begin != shared) {
    watch->shared = {shared, shared + running->grid->kernel->shared_extent};
  }
  watch->iterations.StartThread(place);
  watch->run(parameter);
  watch->checker.FinishStore();
  if (watch->transactions) watch->transactions->EndThread(place.rank);
}

class WatchedStream final : public Stream {
 public:
  explicit WatchedStream(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}

  void Copy(const HetcSite* site, const Transfer& transfer) override {
    stream_->Copy(site, transfer);
    Tell([&](Checker& checker) {
      for (size_t row = 0; row < transfer.rows; ++row) {
        checker.NoteCopy(transfer.direction, AddressOf(transfer.to) + row * transfer.pitch,
                         AddressOf(transfer.from) + row * transfer.pitch, transfer.bytes);
      }
    });
  }
  void Send(const HetcSite* site, void* device, const void* host, size_t bytes) override {
    stream_->Send(site, device, host, bytes);
    Tell([&](Checker& checker) { checker.NoteWrite(AddressOf(device), bytes); });
  }
  void Zero(const HetcSite* site, void* device, size_t bytes) override {
    stream_->Zero(site, device, bytes);
    Tell([&](Checker& checker) { checker.NoteWrite(AddressOf(device), bytes); });
  }
  void Run(const Launch& launch) override { stream_->Run(launch); }
  std::shared_ptr<Marker> Mark() override { return nullptr; }
  void After(const HetcSite* site, std::shared_ptr<Marker> marker) override { marker->Wait(site); }
  void Synchronize(const HetcSite* site) override {}

 private:
  template <typename Tells>
  static void Tell(Tells tells) {
    Watch& all = Immortal<Watch>();
    if (!all.checks.Any()) return;
    const std::lock_guard lock(all.mutex);
    all.checker.ForgetHostMemory();
    tells(all.checker);
  }

  std::unique_ptr<Stream> stream_;
};

}  // namespace

bool WatchesClosely() { return Immortal<Watch>().checks.Any() || Immortal<Watch>().counts; }

void RunCheckedBlocks(const Grid& grid, int64_t begin, int64_t end) {
  Running blocks = {&grid};
  running = &blocks;
  RunBlocks(grid, begin, end);
  running = nullptr;
}

void RunWatchedGrid(const Grid& grid) {
  Watch& all = Immortal<Watch>();
  const std::lock_guard lock(all.mutex);
  HetcEmuKernel kernel = *grid.kernel;
  Grid watched = grid;
  watched.kernel = &kernel;
  all.run = std::exchange(kernel.run, RunWatchedThread);
  all.shared = {};
  all.iterations.StartLaunch(&kernel.site);
  all.checker.ForgetHostMemory();
  if (all.counts) all.transactions.emplace(grid.threads[0] * grid.threads[1], grid.WarpSize());
  watch = &all;
  RunCheckedBlocks(watched, 0, grid.BlockCount());
  watch = nullptr;
  if (all.transactions) all.transactions->Print(kernel.site);
}

std::unique_ptr<Stream> WatchStream(std::unique_ptr<Stream> stream) {
  return std::make_unique<WatchedStream>(std::move(stream));
}

void PassBarrier(bool of_block) {
  if (watch != nullptr) watch->iterations.PassBarrier(Place(), of_block);
}

}  // namespace hetc::runtime::checks

namespace checks = hetc::runtime::checks;
using checks::running;
using checks::watch;
using hetc::runtime::AddressOf;

const HetcAccess* hetc_emu_access(const HetcAccess* access, const void* address, uint64_t bytes,
                                  const void* base, const HetcAccess* unwritten) {
  if (running->GoodFor(access).Holds(AddressOf(address), bytes)) [[likely]] {
    return nullptr;
  }
  return checks::CheckAccess(access, AddressOf(address), bytes, AddressOf(base), unwritten);
}

void hetc_emu_compute(const HetcAccess* unwritten) {
  if (unwritten != nullptr) watch->checker.FailUnwritten(unwritten);
}

void hetc_emu_begin_loop(const HetcSite* site, uint32_t levels, uint32_t gang_dimension) {
  if (watch != nullptr) watch->iterations.BeginLoop(checks::Place(), site, levels, gang_dimension);
}

void hetc_emu_next_iteration() {
  if (watch != nullptr) watch->iterations.NextIteration(checks::Place());
}

int32_t hetc_emu_keeps_loops() { return watch != nullptr && watch->checks.Any() ? 1 : 0; }

void hetc_emu_end_loop() {
  if (watch != nullptr) watch->iterations.EndLoop(checks::Place());
}

void hetc_emu_carry_scalar(const HetcSite* loop, const HetcAccess* read, const HetcAccess* write,
                           int64_t iterations) {
  if (watch == nullptr || !watch->checks.conflicts || iterations < 2) return;
  checks::ReportCarriedScalar({&running->grid->kernel->site, read}, *write, loop);
}
