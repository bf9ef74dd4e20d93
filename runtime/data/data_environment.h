// The data of one device, as directives and API routines see it, for any number of host threads.
// On a device that shares the host's memory everything is present, at its own address.

#ifndef HETC_RUNTIME_DATA_DATA_ENVIRONMENT_H_
#define HETC_RUNTIME_DATA_DATA_ENVIRONMENT_H_

#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/abi.h"
#include "runtime/data/present_table.h"
#include "runtime/events.h"
#include "runtime/fork.h"
#include "runtime/library.h"
#include "runtime/memory_pool.h"
#include "runtime/queue.h"

namespace hetc::runtime {

class DataEnvironment {
 public:
  DataEnvironment(bool shared, MemoryPool& pool, AtFork at_fork)
      : shared_(shared), pool_(pool), mutex_(at_fork) {}

  void Enter(const HetcSite* site, HetcQueue& queue, std::span<HetcOperand> operands);
  void Exit(const HetcSite* site, HetcQueue& queue, std::span<HetcOperand> operands);
  void Update(const HetcSite* site, HetcQueue& queue, std::span<HetcOperand> operands);

  // Null unless all the bytes are present.
  void* DeviceAddress(const void* host, size_t bytes);
  void* HostAddress(const void* device);
  // The present objects of `bytes` whose first member is `pointer` on the host. It reads all
  // present data whose elements are that large.
  std::vector<void*> FindHolders(const void* pointer, size_t bytes);
  // Whether a data clause allocated the memory at `device`.
  bool IsAllocated(const void* device);

  // Maps device memory that the user owns, and undoes that.
  void Adopt(const Origin& origin, void* host, void* device, size_t bytes);
  void Disown(const Origin& origin, void* host);

  // No other thread changes the table meanwhile.
  template <typename Action>
  void WithTable(Action action) {
    const std::lock_guard lock(mutex_);
    action(table_);
  }

  // Ends every mapping, and copies nothing.
  void Clear();
  // Likewise for those of the library's variables; the others keep copies of its names.
  void Outlive(const Library& library);

 private:
  void AwaitArrivals(const HetcSite* site, const HetcQueue& queue);

  const bool shared_;
  MemoryPool& pool_;
  RecursiveMutex mutex_;  // Callbacks may ask what is present.
  PresentTable table_;
  // A synchronous region may have left its uploads unfinished (HetcQueue::SettleOnlyAtExitOf).
  bool may_be_arriving_ = false;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_DATA_DATA_ENVIRONMENT_H_
