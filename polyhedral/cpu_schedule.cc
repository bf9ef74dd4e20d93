#include "polyhedral/cpu_schedule.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "llvm/ADT/STLExtras.h"
#include "polly/ScopInfo.h"
#include "polyhedral/quota.h"
#include "polyhedral/strides.h"

namespace hetc::polyhedral {
namespace {

constexpr uint64_t kChoosingQuota = 1'000'000;
// A tile of the operand that is streamed stays in the second-level cache.
constexpr int64_t kInnerTile = 256;
constexpr int64_t kOuterTile = 64;
constexpr int64_t kWavefrontTile = 32;
constexpr int64_t kTableTile[] = {32, 256};
constexpr size_t kMostJammedMembers = 2;
constexpr size_t kMostAccessesToJam = 16;

// A far access costs a cache line, and an order that must be kept costs the vector lanes.
int CostAsInnermost(const Band& band, const Strides& strides, size_t member) {
  return 3 * strides.Count(Stride::kFar, member) + (band.members[member].parallel ? 0 : 2);
}

size_t BestInnermost(const Band& band, const Strides& strides) {
  size_t best = band.members.size() - 1;
  for (size_t member = best; member-- > 0;) {
    if (CostAsInnermost(band, strides, member) < CostAsInnermost(band, strides, best))
      best = member;
  }
  return best;
}

// The bands with members around one statement, outermost first.
std::vector<const Band*> PathTo(const Band& root, const isl::set& statement) {
  std::vector<const Band*> path;
  for (const Band* band = &root; band != nullptr;) {
    if (!band->members.empty()) path.push_back(band);
    const auto holder = std::ranges::find_if(band->children, [&](const Band& child) {
      return child.instances.intersect(statement).is_empty().is_false();
    });
    band = holder != band->children.end() ? &*holder : nullptr;
  }
  return path;
}

int FarAccesses(const Model& model, const std::vector<const Band*>& path,
                const isl::set& statement) {
  if (path.empty()) return 0;
  Functions outer;
  for (const Band* band : llvm::drop_end(path)) outer = band->Values(outer);
  const Band innermost = {statement, path.back()->members};
  const Strides strides(model, innermost, outer);
  return strides.Count(Stride::kFar, BestInnermost(innermost, strides));
}

// Parallelism under a sequential loop is not worth walking through memory in a worse order.
bool KeepsLocality(const Model& model, const Nest& nest, const Band& schedule) {
  const Quota quota(model.Scop().getIslCtx(), kChoosingQuota);
  const bool keeps =
      llvm::all_of(Model::Deepest(schedule.instances), [&](const isl::set& statement) {
        const std::vector<const Band*> path = PathTo(schedule, statement);
        return path.empty() || path.front()->HasParallelMember() ||
               FarAccesses(model, path, statement) <=
                   FarAccesses(model, PathTo(nest.original, statement), statement);
      });
  return keeps && !quota.Exceeded();
}

// A recurrence along both rows and columns, as in dynamic programming.
bool IsTable(const Band& band) {
  return band.members.size() == 2 && band.IsInnermost() && !band.HasParallelism();
}

// Other bands of two members gain little, and their skewed tiles cost isl much.
bool SuitsWavefront(const Band& band) { return band.members.size() >= 3; }

bool BecomesWavefront(const Band& band, const Functions& outer) {
  return SuitsWavefront(band) || (outer.empty() && IsTable(band));
}

// Whether its parallel loops have sequential ones inside. Iterations in lockstep then share
// operands, and keep their sums in registers.
bool SuitsLockstep(const Model& model, const Band& band, const Functions& outer) {
  const size_t parallel = llvm::count_if(band.members, std::mem_fn(&Member::parallel));
  if (parallel == 0 || !band.IsInnermost()) return parallel > 0;
  if (parallel > 1 || parallel == band.members.size()) return parallel < band.members.size();
  // Tiles that jam the sequential loops do better with several of them, and with a recurrence.
  if (band.members.size() > 2) return false;
  const Strides strides(model, band, outer);
  const size_t sequential = band.members.front().parallel ? 1 : 0;
  return llvm::none_of(llvm::enumerate(strides.Accesses()), [&](const auto& access) {
    return access.value()->writes && !access.value()->variable->is_scalar &&
           strides.Of(access.index(), sequential) != Stride::kNone;
  });
}

// Whether the range of the second depends on the first.
bool Bounds(const isl::union_set& instances, const Member& first, const Member& second) {
  const isl::set points = ValuesOf(instances, {first.value, second.value});
  return points.eliminate(isl::dim::set, 0, 1)
      .intersect(points.eliminate(isl::dim::set, 1, 1))
      .is_subset(points)
      .is_false();
}

// How many accesses stand still along the first `parallel` members.
int SharedAccesses(const Model& model, const Band& band, size_t parallel, const Functions& outer) {
  int count = 0;
  for (const isl::set& statement : Model::Deepest(band.instances)) {
    Band flat = {statement};
    for (const Band* around : PathTo(band, statement))
      llvm::append_range(flat.members, around->members);
    const Strides strides(model, flat, outer);
    for (size_t member = 0; member < parallel; ++member)
      count += strides.Count(Stride::kNone, member);
  }
  return count;
}

// A loop that starts at an outer counter counts from zero in the model, so its subscripts seem to
// move with that counter. Adding the counter back lets iterations share operands.
void Unskew(const Model& model, Band& root, Band& band, size_t parallel, const Functions& outer) {
  for (size_t target = 0; target < band.members.size(); ++target) {
    for (size_t source = 0; source < parallel; ++source) {
      if ((&band == &root && source == target) ||
          !Bounds(band.instances, root.members[source], band.members[target]))
        continue;
      const int before = SharedAccesses(model, root, parallel, outer);
      const isl::union_pw_aff plain = band.members[target].value;
      band.members[target].value = plain.add(root.members[source].value);
      if (SharedAccesses(model, root, parallel, outer) <= before)
        band.members[target].value = plain;
    }
  }
  for (Band& child : band.children) Unskew(model, root, child, parallel, outer);
}

// Whether the nest as written keeps scalars in registers that the other order would make arrays.
bool IsBetterAsWritten(const Model& model, const Nest& nest) {
  const Quota quota(model.Scop().getIslCtx(), kChoosingQuota);
  auto is_expanded = [&](const Variable& variable) {
    return variable.is_scalar &&
           variable.Accesses().intersect_domain(nest.original.instances).is_empty().is_false() &&
           ContractedIn(*nest.parallel, variable) == nullptr;
  };
  const bool is_better = SuitsLockstep(model, nest.original, {}) &&
                         (!nest.parallel || llvm::any_of(model.Variables(), is_expanded));
  return is_better && !quota.Exceeded();
}

Band Choose(const Model& model, const Nest& nest, bool has_lockstep) {
  if (has_lockstep && IsBetterAsWritten(model, nest)) return nest.original;
  if (nest.parallel && nest.parallel->HasParallelism() &&
      KeepsLocality(model, nest, *nest.parallel)) {
    return *nest.parallel;
  }
  const std::vector<isl::set> deepest = Model::Deepest(nest.original.instances);
  if (!deepest.empty() && RankOf(deepest.front()) >= 3) {
    const std::optional<Band> deep = ScheduleForTiling(model, nest);
    if (deep && (SuitsWavefront(*deep) || llvm::any_of(deep->children, SuitsWavefront)))
      return *deep;
  }
  return nest.original;
}

class Arranger {
 public:
  Arranger(const Model& model, const CpuOptions& options)
      : model_(model), tile_sizes_(options.tile_sizes), has_lockstep_(options.has_lockstep) {}

  void Arrange(Band& band, const Functions& outer) const {
    if (band.HasParallelMember()) {
      band.is_kernel = true;
      ArrangeKernel(band, outer);
    } else if (BecomesWavefront(band, outer)) {
      MakeWavefront(band);
    } else if (band.HasParallelism() || llvm::any_of(band.children, [&](const Band& child) {
                 return BecomesWavefront(child, band.Values(outer));
               })) {
      for (Band& child : band.children) Arrange(child, band.Values(outer));
      JoinSequentialKernels(band);
    } else {
      band.is_kernel = true;
    }
  }

 private:
  int64_t TileSize(size_t member, int64_t usual) const {
    return tile_sizes_.empty() ? usual : tile_sizes_[std::min(member, tile_sizes_.size() - 1)];
  }

  void ArrangeKernel(Band& band, const Functions& outer) const {
    if (has_lockstep_ && tile_sizes_.empty() && SuitsLockstep(model_, band, outer)) {
      const size_t parallel = band.PutParallelFirst();
      Unskew(model_, band, band, parallel, outer);
      for (size_t i = 0; i < parallel; ++i) band.members[i].role = Role::kGrid;
      return;
    }
    if (band.IsInnermost() && band.members.size() > 1) {
      const Strides strides(model_, band, outer);
      const size_t inner = BestInnermost(band, strides);
      const std::vector<size_t> jammed = ChooseJammed(band, strides, inner);
      const bool is_only_parallel =
          band.members[inner].parallel &&
          llvm::count_if(band.members, std::mem_fn(&Member::parallel)) == 1;
      if (!jammed.empty() || is_only_parallel || strides.Count(Stride::kFar, inner) > 0 ||
          !tile_sizes_.empty()) {
        Tile(band, inner, jammed);
        return;
      }
      std::rotate(&band.members[inner], &band.members[inner] + 1, &band.members.back() + 1);
    }
    band.PutParallelFirst();
    band.members.front().role = Role::kGrid;
  }

  // Around a vector loop, jamming lets a register serve several iterations. Around a sequential
  // one, it gives the processor several chains of operations to work on.
  static std::vector<size_t> ChooseJammed(const Band& band, const Strides& strides, size_t inner) {
    std::vector<size_t> jammed;
    if (strides.Accesses().size() > kMostAccessesToJam) return jammed;
    for (size_t member = band.members.size(); member-- > 0 && jammed.size() < kMostJammedMembers;) {
      const bool pays = band.members[inner].parallel ? strides.Count(Stride::kNone, member) > 0
                                                     : band.members[member].parallel;
      if (member != inner && pays) jammed.insert(jammed.begin(), member);
    }
    // The steps of one accumulator stay together.
    if (!jammed.empty() && !band.members[jammed.front()].parallel) std::ranges::reverse(jammed);
    return jammed;
  }

  // With two members each element of the matrix is read once, and long rows suit the prefetcher.
  static int64_t InnerTile(const std::vector<Member>& points, size_t inner) {
    if (points.size() > 2) return kInnerTile;
    return points[inner].parallel ? 2 * kInnerTile : 16 * kInnerTile;
  }

  void Tile(Band& band, size_t inner, const std::vector<size_t>& jammed) const {
    const std::vector<Member> points = std::exchange(band.members, {});
    band.note = "tiled ";
    for (const auto [i, point] : llvm::enumerate(points)) {
      const int64_t size = TileSize(i, i == inner ? InnerTile(points, inner) : kOuterTile);
      band.members.push_back({Quotient(point.value, size), point.parallel,
                              point.parallel ? Role::kGrid : Role::kLoop});
      band.note += (i > 0 ? "x" : "") + std::to_string(size);
    }
    band.PutParallelFirst();
    for (const auto [i, point] : llvm::enumerate(points)) {
      if (i != inner && !llvm::is_contained(jammed, i)) band.members.push_back(point);
    }
    for (const size_t i : jammed) {
      band.members.push_back({Quotient(points[i].value, kJamFactor), points[i].parallel});
    }
    band.members.push_back(points[inner]);
    for (const size_t i : jammed) {
      band.members.push_back({Remainder(points[i].value, kJamFactor), false, Role::kJammed});
    }
    if (!jammed.empty()) band.note += ", unrolled and jammed";
    band.is_tiled = true;
  }

  // Tiles on one diagonal of the first two members do not depend on one another.
  void MakeWavefront(Band& band) const {
    const bool is_table = IsTable(band);
    Band kernel = {.instances = band.instances,
                   .children = std::move(band.children),
                   .is_kernel = true,
                   .is_tiled = true,
                   .note = "a wavefront of tiles"};
    for (const auto [i, point] : llvm::enumerate(band.members)) {
      kernel.members.push_back(
          {Quotient(point.value, TileSize(i, is_table ? kTableTile[i] : kWavefrontTile))});
    }
    const Member diagonal = {kernel.members[0].value.add(kernel.members[1].value)};
    kernel.members.erase(kernel.members.begin());
    kernel.members.front().parallel = true;
    kernel.members.front().role = Role::kGrid;
    llvm::append_range(kernel.members, band.members);
    band.members = {diagonal};
    band.children = {std::move(kernel)};
  }

  const Model& model_;
  llvm::ArrayRef<int64_t> tile_sizes_;
  bool has_lockstep_;
};

}  // namespace

Band ChooseCpuSchedule(const Model& model, const std::vector<Nest>& nests,
                       const CpuOptions& options) {
  Band region = {model.Scop().getDomains()};
  for (const Nest& nest : nests)
    region.children.push_back(
        Choose(model, nest, options.has_lockstep && options.tile_sizes.empty()));
  return region;
}

void ArrangeForCpu(const Model& model, Band& region, const CpuOptions& options) {
  Fuse(model, region);
  Arranger(model, options).Arrange(region, {});
}

}  // namespace hetc::polyhedral
