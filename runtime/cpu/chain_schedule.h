// The order in which the rows of several launches run.
//
// Each thread starts at once on its own share of the rows, and takes them through all the launches
// as a wavefront, a few rows apart. It leaves out the rows that depend on another thread's, so its
// part narrows from launch to launch. Those rows then run launch by launch.
//
//   launch 3     xxxxxxxx......xxxxxxxx
//   launch 2     xxxxxxxxx....xxxxxxxxx
//   launch 1     xxxxxxxxxx..xxxxxxxxxx
//   launch 0     xxxxxxxxxxxxxxxxxxxxxx
//                 thread 0    thread 1

#ifndef HETC_RUNTIME_CPU_CHAIN_SCHEDULE_H_
#define HETC_RUNTIME_CPU_CHAIN_SCHEDULE_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/abi.h"

namespace hetc::runtime {

struct Link {
  const HetcKernel* kernel = nullptr;
  std::vector<int64_t> arguments;
  std::array<int64_t, kHetcMostInputs> inputs = {};
  int64_t rows = 0;
  int64_t work = 0;
  std::vector<HetcSpan> spans;  // No stride is negative.

  // Takes them as the kernel gives them, and joins those that overlap.
  void SetSpans(std::span<HetcSpan> given);
  bool Touches(const HetcRange& bytes, bool writes) const;
  // What one more row adds to the memory that it touches.
  int64_t BytesPerRow() const;
};

class ChainSchedule {
 public:
  // Runs the links, with the same effect as one after another.
  void Run(std::span<const Link> links, int64_t threads);

 private:
  // A span of a link, and one of an earlier link that it has to wait for.
  struct Conflict {
    size_t earlier;
    const HetcSpan* theirs;
    const HetcSpan* own;
  };

  void FindConflicts();
  void FindPart(int64_t thread);
  size_t CountWorthJoining();
  void RunPart(int64_t thread);
  void RunRest(size_t link, int64_t thread) const;
  std::span<const Conflict> ConflictsOf(size_t link) const;
  HetcRange& Part(size_t link, int64_t thread) { return parts_[thread * links_.size() + link]; }
  const HetcRange& Part(size_t link, int64_t thread) const {
    return parts_[thread * links_.size() + link];
  }

  std::span<const Link> links_;
  int64_t threads_ = 1;
  std::vector<Conflict> conflicts_;
  std::vector<size_t> first_conflicts_;  // Of each link, and after the last.
  std::vector<HetcRange> parts_;
};

inline constexpr size_t kMostLinks = 64;

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_CPU_CHAIN_SCHEDULE_H_
