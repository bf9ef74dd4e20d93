// Counts what a GPU's memory system would see of a launch. The lanes of a warp run in turn here, so
// a request is put together from the n-th time that each makes one access in one step.

#ifndef HETC_RUNTIME_CHECKS_TRANSACTIONS_H_
#define HETC_RUNTIME_CHECKS_TRANSACTIONS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "runtime/checks/check_abi.h"
#include "runtime/data/section.h"

namespace hetc::runtime::checks {

// Blocks run one after another. A thread is known by its rank in the block.
class Transactions {
 public:
  Transactions(uint32_t block_threads, uint32_t warp_size)
      : warp_size_(warp_size),
        threads_(block_threads),
        warps_((block_threads + warp_size - 1) / warp_size) {}

  void Count(uint32_t rank, uint64_t step, const HetcAccess& access, Address address, size_t bytes);
  void EndThread(uint32_t rank);
  // To stderr: the kernel's totals, and then those of each line and variable.
  void Print(const HetcSite& kernel) const;

 private:
  struct Totals {
    void operator+=(const Totals& other);

    uint64_t requests = 0;
    uint64_t sectors = 0;
    uint64_t least = 0;
  };
  struct Thread {
    uint64_t step = 0;
    std::vector<std::pair<const HetcAccess*, uint64_t>> times;  // In that step.
  };
  using Ranges = std::vector<std::pair<Address, Address>>;
  struct Warp {
    // By step, access and time.
    std::map<std::tuple<uint64_t, const HetcAccess*, uint64_t>, Ranges> requests;
    uint32_t ended_lanes = 0;
  };

  static Totals Measure(Ranges& ranges);

  uint32_t warp_size_;
  std::vector<Thread> threads_;
  std::vector<Warp> warps_;
  std::map<const HetcAccess*, Totals> totals_;
};

}  // namespace hetc::runtime::checks

#endif  // HETC_RUNTIME_CHECKS_TRANSACTIONS_H_
