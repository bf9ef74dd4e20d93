// Follows the threads of a launch through its parallel loops, and tells whether two moments are in
// different iterations of one of them. Which threads run the iterations does not matter to that.

#ifndef HETC_RUNTIME_CHECKS_ITERATIONS_H_
#define HETC_RUNTIME_CHECKS_ITERATIONS_H_

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "runtime/checks/shadow.h"
#include "runtime/emu/grid_abi.h"

namespace hetc::runtime::checks {

// Blocks run one after another. Each call is for the thread at `place`.
class Iterations {
 public:
  // The moments of earlier launches come before all others.
  void StartLaunch(const HetcSite* kernel);
  void StartThread(const HetcEmuPlace& place);

  void BeginLoop(const HetcEmuPlace& place, const HetcSite* site, uint32_t levels,
                 uint32_t gang_dimension);
  void NextIteration(const HetcEmuPlace& place);
  void EndLoop(const HetcEmuPlace& place);
  void PassBarrier(const HetcEmuPlace& place, bool of_block);

  Moment Now(const HetcEmuPlace& place) const { return threads_[place.rank].loops.back().moment; }
  // For memory that iterations may use in turn: the time between two barriers counts as a loop,
  // with an iteration for each thread of the block.
  Moment NowBetweenBarriers(const HetcEmuPlace& place);
  // The same for the lanes that a GPU runs in step, until they begin, repeat or end a loop.
  uint64_t Step(const HetcEmuPlace& place) const;

  // The site of the loop that runs both moments side by side, or null if one follows the other.
  const HetcSite* LoopApart(Moment earlier, Moment now) const;

 private:
  struct Execution {
    const HetcSite* site;
    Moment parent;
    uint32_t depth;
  };
  struct OpenLoop {
    Moment moment;
    uint64_t team = 0;  // Stands for the threads that share its iterations.
    uint64_t path = 0;  // Stands for the loops and iterations around it.
    uint32_t iterations = 0;
    uint32_t inner_loops = 0;  // That this iteration has begun.
  };
  struct Thread {
    std::vector<OpenLoop> loops;  // The first is the kernel.
    uint32_t block_barriers = 0;
    uint32_t warp_barriers = 0;
    uint32_t between_barriers = 0;  // Zero until it is asked for.
  };
  // The parent's execution and iteration, and how many loops it has begun before.
  using Key = std::tuple<uint32_t, uint32_t, uint32_t>;

  const Execution& ExecutionOf(Moment moment) const {
    return executions_[moment.execution - first_];
  }
  uint32_t Intern(std::map<Key, uint32_t>& known, const Key& key, const HetcSite* site,
                  Moment parent);

  uint32_t first_ = 1;  // The number of the kernel's own execution.
  std::vector<Execution> executions_;
  std::map<Key, uint32_t> outermost_;
  std::map<Key, uint32_t> of_block_;
  std::vector<Thread> threads_;
};

}  // namespace hetc::runtime::checks

#endif  // HETC_RUNTIME_CHECKS_ITERATIONS_H_
