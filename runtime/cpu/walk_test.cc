#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "runtime/abi.h"

namespace {

// How far each iteration has got through its steps, after all gangs have walked.
std::vector<int64_t> StepsDone(HetcWalk walk) {
  std::vector<int64_t> done(walk.batches * walk.rows * walk.lanes, -1);
  for (walk.gang = 0; walk.gang < walk.gangs; ++walk.gang) {
    for (int32_t is_first = 1; hetc_cpu_next_block(&walk, is_first) != 0; is_first = 0) {
      for (int64_t row = walk.block_rows.first; row < walk.block_rows.end; ++row) {
        for (int64_t lane = walk.block_lanes.first; lane < walk.block_lanes.end; ++lane) {
          int64_t& own = done.at((walk.batch * walk.rows + row) * walk.lanes + lane);
          const bool is_next =
              walk.block_steps.first == 0 ? own == -1 : own == walk.block_steps.first;
          own = is_next ? walk.block_steps.end : INT64_MIN;
        }
      }
    }
  }
  return done;
}

TEST(WalkTest, GivesEachIterationEachStepOnceAndInOrder) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    auto among = [&](std::initializer_list<int64_t> values) {
      return values.begin()[random() % values.size()];
    };
    const HetcWalk walk = {.gangs = among({1, 2, 3, 64}),
                           .batches = among({0, 1, 1, 3}),
                           .rows = among({0, 1, 7, 100, 1700}),
                           .lanes = among({0, 1, 33, 300}),
                           .steps = among({0, 1, 385, 1000}),
                           .tile_rows = among({1, 6}),
                           .tile_lanes = among({1, 32}),
                           .panel_bytes = among({0, 256, 4096}),
                           .state_bytes = among({0, 256}),
                           .flags = among({0, 1, 2, 3})};
    ASSERT_TRUE(
        std::ranges::all_of(StepsDone(walk), [&](int64_t done) { return done == walk.steps; }))
        << "seed " << seed;
  }
}

}  // namespace
