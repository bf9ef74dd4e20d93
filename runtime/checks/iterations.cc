#include "runtime/checks/iterations.h"

namespace hetc::runtime::checks {
namespace {

uint64_t Mix(uint64_t hash, uint64_t value) {
  hash = (hash + value + 1) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

}  // namespace

void Iterations::StartLaunch(const HetcSite* kernel) {
  first_ += static_cast<uint32_t>(executions_.size());
  executions_.assign(1, {kernel});
  outermost_.clear();
}

void Iterations::StartThread(const HetcEmuPlace& place) {
  if (place.rank == 0) of_block_.clear();
  if (threads_.size() <= place.rank) threads_.resize(place.rank + 1);
  Thread& thread = threads_[place.rank];
  thread.loops.assign(1, {{first_}});
  thread.block_barriers = thread.warp_barriers = thread.between_barriers = 0;
}

uint32_t Iterations::Intern(std::map<Key, uint32_t>& known, const Key& key, const HetcSite* site,
                            Moment parent) {
  const auto [entry, is_new] = known.try_emplace(key, first_ + executions_.size());
  if (is_new) executions_.push_back({site, parent, ExecutionOf(parent).depth + 1});
  return entry->second;
}

void Iterations::BeginLoop(const HetcEmuPlace& place, const HetcSite* site, uint32_t levels,
                           uint32_t gang_dimension) {
  const uint64_t path = Step(place);
  std::vector<OpenLoop>& loops = threads_[place.rank].loops;
  const Moment parent = loops.back().moment;
  const Key key = {parent.execution, parent.iteration, loops.back().inner_loops++};
  uint64_t team = Mix(0, (levels & kHetcGang) != 0 ? place.xy.block_id[gang_dimension] : 0);
  team = Mix(team, (levels & kHetcWorker) != 0 ? place.xy.thread_id[1] : 0);
  team = Mix(team, (levels & kHetcVector) != 0 ? place.xy.thread_id[0] : 0);
  const bool spans_blocks = (levels & kHetcGang) != 0 && loops.size() == 1;
  loops.push_back({{Intern(spans_blocks ? outermost_ : of_block_, key, site, parent)}, team, path});
  NextIteration(place);
}

void Iterations::NextIteration(const HetcEmuPlace& place) {
  OpenLoop& loop = threads_[place.rank].loops.back();
  loop.moment.iteration = static_cast<uint32_t>(Mix(loop.team, loop.iterations++));
  loop.inner_loops = 0;
}

void Iterations::EndLoop(const HetcEmuPlace& place) { threads_[place.rank].loops.pop_back(); }

void Iterations::PassBarrier(const HetcEmuPlace& place, bool of_block) {
  Thread& thread = threads_[place.rank];
  thread.block_barriers += of_block;
  thread.warp_barriers = of_block ? 0 : thread.warp_barriers + 1;
  thread.between_barriers = 0;
}

Moment Iterations::NowBetweenBarriers(const HetcEmuPlace& place) {
  Thread& thread = threads_[place.rank];
  if (thread.between_barriers == 0) {
    thread.between_barriers = Intern(of_block_, {0, thread.block_barriers, thread.warp_barriers},
                                     ExecutionOf(Now(place)).site, {first_});
  }
  return {thread.between_barriers, place.rank};
}

uint64_t Iterations::Step(const HetcEmuPlace& place) const {
  const OpenLoop& loop = threads_[place.rank].loops.back();
  return Mix(Mix(loop.path, loop.iterations), loop.inner_loops);
}

const HetcSite* Iterations::LoopApart(Moment earlier, Moment now) const {
  if (earlier.execution - first_ >= executions_.size()) return nullptr;
  while (earlier.execution != now.execution) {
    Moment& deeper = ExecutionOf(earlier).depth > ExecutionOf(now).depth ? earlier : now;
    deeper = ExecutionOf(deeper).parent;
  }
  return earlier.iteration != now.iteration ? ExecutionOf(now).site : nullptr;
}

}  // namespace hetc::runtime::checks
