#include "runtime/cpu/chain_schedule.h"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

namespace hetc::runtime {
namespace {

// Row r does `to[r * to_step] = 3 * to[r * to_step] + from[r * from_step] + from[r * from_step +
// reach]`.
struct Step {
  uint64_t* to;
  const uint64_t* from;
  int64_t to_step;
  int64_t from_step;
  int64_t reach;
  int64_t rows;
};

void RunStep(const void* arguments, const HetcGang* gang) {
  const auto& step = *static_cast<const Step*>(arguments);
  for (int64_t row = gang->first_row; row < std::min(gang->end_row, step.rows); ++row) {
    const uint64_t* from = step.from + row * step.from_step;
    step.to[row * step.to_step] = 3 * step.to[row * step.to_step] + from[0] + from[step.reach];
  }
}

constexpr HetcKernel kKernel = {.site = {"test", 1}, .run_gang = RunStep};
constexpr int64_t kLength = 200'000;
using Arrays = std::array<std::vector<uint64_t>, 3>;

// Most are stencils over nearly all of two arrays; the others go backwards, stand still or are
// short.
Step RandomStep(std::mt19937 random, Arrays& arrays) {
  auto below = [&](int64_t end) { return static_cast<int64_t>(random() % end); };
  const int64_t written = below(3);
  Step step = {arrays[written].data() + below(9),
               arrays[(written + 1 + below(2)) % 3].data() + below(9),
               1,
               1,
               below(9),
               kLength - 20};
  switch (below(12)) {
    case 0:
      step.from += step.rows - 1;
      step.from_step = -1;
      break;
    case 1:
      step.from_step = 0;
      break;
    case 2:
      step.rows = 1 + below(50);
      step.to += below(kLength - 100);
      break;
    case 3:
      step.rows /= 2;
      step.to_step = 2;
      break;
    default:
      break;
  }
  return step;
}

Link LinkOf(const Step& step) {
  Link link = {.kernel = &kKernel,
               .arguments = std::vector<int64_t>(sizeof step / sizeof(int64_t)),
               .rows = step.rows};
  std::memcpy(link.arguments.data(), &step, sizeof step);
  HetcSpan spans[] = {
      {reinterpret_cast<int64_t>(step.to), 8, 8 * step.to_step, 1},
      {reinterpret_cast<int64_t>(step.from), 8 * (step.reach + 1), 8 * step.from_step, 0}};
  link.SetSpans(spans);
  return link;
}

TEST(ChainScheduleTest, HasTheEffectOfTheLaunchesInOrder) {
  ChainSchedule schedule;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    Arrays chained;
    for (std::vector<uint64_t>& array : chained) {
      for (int64_t i = 0; i < kLength; ++i) array.push_back(random());
    }
    Arrays in_order = chained;
    std::vector<Link> links;
    for (size_t count = 1 + random() % kMostLinks; links.size() < count;) {
      // Some repeat, as in a time loop.
      const std::mt19937 choice(seed % 2 == 0 ? random() : seed + links.size() % 3);
      links.push_back(LinkOf(RandomStep(choice, chained)));
      const Step step = RandomStep(choice, in_order);
      const HetcGang all = {};
      RunStep(&step, &all);
    }
    schedule.Run(links, 1 + seed % 7);
    ASSERT_TRUE(chained == in_order) << "seed " << seed;
  }
}

}  // namespace
}  // namespace hetc::runtime
