#include "polyhedral/nests.h"

#include <algorithm>
#include <utility>

#include "polly/ScopInfo.h"
#include "polyhedral/quota.h"

namespace hetc::polyhedral {
namespace {

constexpr uint64_t kDependenceQuota = 2'000'000;
constexpr uint64_t kSchedulingQuota = 3'000'000;
// Keeps the scheduler from making one loop of two by multiplying with a bound.
constexpr int kLargestCoefficient = 20;
constexpr size_t kMostFusedStatements = 8;

bool Shares(const Variable& scalar, const Band& band) {
  return !scalar.Accesses().intersect_domain(band.instances).is_empty().is_true();
}

// Whether each scalar either stays one or needs no more dimensions than an array of the region.
bool HasAffordableScalars(const Model& model, const Band& band) {
  return std::ranges::all_of(model.Variables(), [&](const Variable& variable) {
    return !variable.is_scalar || variable.rank <= model.LargestRank() || !Shares(variable, band) ||
           ContractedIn(band, variable) != nullptr;
  });
}

std::optional<Band> Schedule(const Model& model, const Nest& nest, bool outer_parallelism) {
  if (nest.dependences.is_null()) return std::nullopt;
  const Quota quota(model.Scop().getIslCtx(), kSchedulingQuota);
  isl_ctx* context = model.Scop().getIslCtx().get();
  isl_options_set_schedule_outer_coincidence(context, outer_parallelism ? 1 : 0);
  isl_options_set_schedule_serialize_sccs(context, 1);
  isl_options_set_schedule_maximize_band_depth(context, 1);
  isl_options_set_schedule_max_coefficient(context, kLargestCoefficient);
  isl_options_set_schedule_max_constant_term(context, kLargestCoefficient);
  const isl::union_set& instances = nest.original.instances;
  const isl::union_map dependences = nest.dependences.gist_params(model.Context());
  const isl::schedule schedule = isl::schedule_constraints::on_domain(instances)
                                     .set_validity(dependences)
                                     .set_coincidence(dependences)
                                     .set_proximity(dependences)
                                     .compute_schedule();
  if (quota.Exceeded()) return std::nullopt;
  Band band = BandsOf(schedule);
  FindParallelism(band, nest.dependences);
  Fuse(model, band);
  if (!HasAffordableScalars(model, band) || quota.Exceeded()) return std::nullopt;
  return band;
}

void Analyze(const Model& model, Nest& nest) {
  const Quota quota(model.Scop().getIslCtx(), kDependenceQuota);
  const isl::union_map dependences = model.Dependences(nest.original.instances);
  Band marked = nest.original;
  FindParallelism(marked, dependences);
  if (quota.Exceeded()) return;
  nest.original = std::move(marked);
  nest.dependences = dependences;
}

bool HandsOnTemporary(const Model& model, const Band& first, const Band& second, size_t depth) {
  return std::ranges::any_of(model.Variables(), [&](const Variable& variable) {
    return variable.is_scalar && variable.rank >= depth && Shares(variable, first) &&
           Shares(variable, second);
  });
}

// Takes `second` into `first`, if that is legal and loses no parallelism but for a good reason.
bool TryToFuse(const Model& model, Band& first, Band& second, const Functions& outer) {
  if (first.members.empty() || first.members.size() != second.members.size() ||
      !first.IsInnermost() || !second.IsInnermost()) {
    return false;
  }
  Band fused = {first.instances.unite(second.instances)};
  bool loses_parallelism = false;
  for (const auto& [a, b] : llvm::zip(first.members, second.members)) {
    fused.members.push_back({a.value.intersect_domain(first.instances.universe())
                                 .union_add(b.value.intersect_domain(second.instances.universe())),
                             a.parallel && b.parallel});
    loses_parallelism |= a.parallel != b.parallel;
  }
  if (!HandsOnTemporary(model, first, second, outer.size() + fused.members.size()) &&
      (loses_parallelism || SetsOf(fused.instances).size() > kMostFusedStatements)) {
    return false;
  }
  const isl::union_map conflicts =
      WithSameValues(model.Conflicts(first.instances, second.instances), outer);
  if (!conflicts.is_empty().is_false() ||
      !conflicts.is_subset(WithSameValues(conflicts, fused.Values())).is_true()) {
    return false;
  }
  for (Band* part : {&first, &second}) {
    if (part->children.empty()) fused.children.push_back({part->instances});
    std::ranges::move(part->children, std::back_inserter(fused.children));
  }
  first = std::move(fused);
  return true;
}

}  // namespace

std::vector<Nest> ScheduleNests(const Model& model) {
  Band region = BandsOf(model.Scop().getScheduleTree());
  std::vector<Nest> nests;
  if (region.members.empty() && !region.children.empty()) {
    for (Band& child : region.children) nests.push_back({std::move(child)});
  } else {
    nests.push_back({std::move(region)});
  }
  for (Nest& nest : nests) {
    if (nest.original.members.empty()) continue;
    Analyze(model, nest);
    nest.parallel = Schedule(model, nest, /*outer_parallelism=*/true);
  }
  return nests;
}

std::optional<Band> ScheduleForTiling(const Model& model, const Nest& nest) {
  return Schedule(model, nest, /*outer_parallelism=*/false);
}

void Fuse(const Model& model, Band& band, const Functions& outer) {
  const Functions values = band.Values(outer);
  std::vector<Band> pending = std::exchange(band.children, {});
  for (size_t i = 0; i < pending.size(); ++i) {
    Band child = std::move(pending[i]);
    if (child.members.empty() && !child.children.empty()) {
      pending.insert(pending.begin() + static_cast<ptrdiff_t>(i) + 1, child.children.begin(),
                     child.children.end());
      continue;
    }
    Fuse(model, child, values);
    if (band.children.empty() || !TryToFuse(model, band.children.back(), child, values)) {
      band.children.push_back(std::move(child));
    }
  }
}

}  // namespace hetc::polyhedral
