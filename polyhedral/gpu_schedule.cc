#include "polyhedral/gpu_schedule.h"

#include <algorithm>
#include <utility>

#include "llvm/ADT/STLExtras.h"
#include "polly/ScopInfo.h"
#include "polyhedral/strides.h"

namespace hetc::polyhedral {
namespace {

constexpr int64_t kSquareBlock = 16;
constexpr int64_t kRowBlock = 32;
constexpr int64_t kStageSteps = 32;
constexpr int64_t kMostLanes = 1024;

class Arranger {
 public:
  Arranger(const Model& model, llvm::ArrayRef<int64_t> tile_sizes,
           llvm::ArrayRef<int64_t> block_sizes)
      : model_(model), tile_sizes_(tile_sizes), block_sizes_(block_sizes) {}

  void Arrange(Band& band, const Functions& outer) const {
    if (band.HasParallelMember()) {
      ArrangeKernel(band, outer);
    } else if (band.HasParallelism()) {
      for (Band& child : band.children) Arrange(child, band.Values(outer));
      JoinSequentialKernels(band);
    } else {
      band.is_kernel = true;
    }
  }

 private:
  void ArrangeKernel(Band& band, const Functions& outer) const {
    band.is_kernel = true;
    const size_t parallel = band.PutParallelFirst();
    if (parallel > 1) {
      const Strides strides(model_, band, outer);
      size_t lane = parallel - 1;
      for (size_t member = lane; member-- > 0;) {
        if (strides.Count(Stride::kFar, member) < strides.Count(Stride::kFar, lane)) lane = member;
      }
      std::swap(band.members[lane], band.members[parallel - 1]);
    }
    if (band.IsInnermost() && parallel < band.members.size()) ChooseStaged(band, outer, parallel);
    if (!band.staged.empty()) {
      Tile(band, parallel);
      return;
    }
    for (size_t member = 0; member < parallel; ++member) band.members[member].role = Role::kGrid;
    for (const int64_t size : block_sizes_) band.lanes = Lanes(band, size);
  }

  // Reads that move with the first sequential member, and that the block's threads either share or
  // would make a row apart from each other.
  void ChooseStaged(Band& band, const Functions& outer, size_t parallel) const {
    const Strides strides(model_, band, outer);
    const size_t lane = parallel - 1;
    bool pays = false;
    bool by_row = false;
    bool by_lane = false;
    for (const auto [i, access] : llvm::enumerate(strides.Accesses())) {
      const bool is_read_only =
          access->variable->writes.intersect_domain(band.instances).is_empty().is_true();
      if (!is_read_only || strides.Of(i, parallel) == Stride::kNone) continue;
      const bool is_shared = strides.Of(i, lane) == Stride::kNone ||
                             (parallel > 1 && strides.Of(i, lane - 1) == Stride::kNone);
      const bool is_transposed =
          strides.Of(i, lane) == Stride::kFar && strides.Of(i, parallel) == Stride::kUnit;
      if (is_shared || is_transposed) band.staged.push_back(access);
      // A value that a whole row of threads reads at once comes from the cache as fast.
      pays |= is_transposed || (is_shared && parallel > 1);
      by_row |= parallel > 1 && strides.Of(i, lane) == Stride::kNone;
      by_lane |= parallel > 1 && strides.Of(i, lane) != Stride::kNone && is_shared;
    }
    // The mapping tiles contractions, for registers too, unless the user has chosen the sizes.
    if (!pays || (by_row && by_lane && tile_sizes_.empty() && block_sizes_.empty()))
      band.staged.clear();
  }

  static int64_t Lanes(const Band& band, int64_t factor) {
    return std::min(std::max<int64_t>(band.lanes, 1) * std::min(factor, kMostLanes), kMostLanes);
  }

  // The last one or two parallel members are cut into blocks, and the next member into stages.
  void Tile(Band& band, size_t parallel) const {
    const std::vector<Member> points = std::exchange(band.members, {});
    const size_t blocked = std::min<size_t>(parallel, 2);
    std::vector<Member> threads;
    for (size_t i = 0; i < parallel; ++i) {
      if (i + blocked < parallel) {
        band.members.push_back({points[i].value, true, Role::kGrid});
        continue;
      }
      int64_t size = blocked == 2 ? kSquareBlock : kRowBlock;
      if (!block_sizes_.empty())
        size = block_sizes_[std::min(threads.size(), block_sizes_.size() - 1)];
      band.members.push_back({Quotient(points[i].value, size), true, Role::kGrid});
      threads.push_back({Remainder(points[i].value, size), true, Role::kThread});
      band.lanes = Lanes(band, size);
    }
    const int64_t steps =
        tile_sizes_.empty() ? kStageSteps : tile_sizes_[std::min(parallel, tile_sizes_.size() - 1)];
    band.members.push_back({Quotient(points[parallel].value, steps), false, Role::kStage});
    llvm::append_range(band.members, threads);
    llvm::append_range(band.members, llvm::drop_begin(points, parallel));
  }

  const Model& model_;
  llvm::ArrayRef<int64_t> tile_sizes_;
  llvm::ArrayRef<int64_t> block_sizes_;
};

}  // namespace

Band ArrangeForGpu(const Model& model, const std::vector<Nest>& nests,
                   llvm::ArrayRef<int64_t> tile_sizes, llvm::ArrayRef<int64_t> block_sizes) {
  Band region = {model.Scop().getDomains()};
  for (const Nest& nest : nests) {
    const bool is_better = nest.parallel && nest.parallel->HasParallelism();
    region.children.push_back(is_better ? *nest.parallel : nest.original);
  }
  Fuse(model, region);
  Arranger(model, tile_sizes, block_sizes).Arrange(region, {});
  return region;
}

}  // namespace hetc::polyhedral
