#include "codegen/cpu/lockstep/cost.h"

#include <algorithm>
#include <bit>

#include "codegen/lockstep/operations.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hetc::codegen::lockstep {
namespace {

constexpr double kUsualTrips = 32;
// What a processor could do while it waits for one step of a sum.
constexpr double kChainLatency = 12;
constexpr double kLatencyThroughMemory = 50;
constexpr double kCacheLineCost = 3;
constexpr double kGatherCostPerLane = 3.5;
constexpr double kScalarCallCost = 60;
constexpr double kVectorCallCost = 50;
constexpr double kDivisionCost = 12;
constexpr double kSpillCost = 2;
constexpr double kSpareRegisters = 2;
// Larger tiles waste more at the edges, and take longer to compile.
constexpr double kCostPerVector = 0.004;
constexpr double kCostPerVectorWithoutLoops = 0.06;
constexpr Directions kAll = ~Directions{0};

// The work of the body, without what only computes even addresses and counts loops.
llvm::SetVector<llvm::Instruction*> WorkOf(const Nest& nest) {
  llvm::SetVector<llvm::Instruction*> steps;
  auto add = [&](llvm::Value* value) {
    if (nest.root.InBody(value) && AsMarker(value, kLoopIndexMarker) == nullptr &&
        AsMarker(value, kLoopBeginMarker) == nullptr) {
      steps.insert(llvm::cast<llvm::Instruction>(value));
    }
  };
  for (llvm::PHINode& carried : nest.root.Header()->phis()) add(&carried);
  for (llvm::BasicBlock* block : nest.root.body) {
    if (block->getTerminator()->getNumSuccessors() > 1) add(block->getTerminator()->getOperand(0));
  }
  for (const Access& access : nest.accesses) {
    add(access.instruction);
    if (access.writes) add(access.instruction->getOperand(0));
    if (!access.is_polynomial || !nest.space.IsRegular(access.footprint.address))
      add(access.Address());
  }
  for (size_t i = 0; i < steps.size(); ++i) {
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(steps[i]))
      llvm::for_each(steps[i]->operand_values(), add);
  }
  return steps;
}

double CostOf(llvm::Instruction& step, unsigned lanes) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&step);
  if (call != nullptr && !IsLoopMarker(call)) {
    if (FormOf(*call) == CallForm::kLibrary) return lanes > 1 ? kVectorCallCost : kScalarCallCost;
    if (FormOf(*call) == CallForm::kLaneByLane) return kScalarCallCost * lanes;
    return call->getIntrinsicID() == llvm::Intrinsic::sqrt ? kDivisionCost : 1;
  }
  if (step.isIntDivRem())
    return llvm::isa<llvm::Constant>(step.getOperand(1)) ? 4 : kDivisionCost * lanes;
  if (step.getOpcode() == llvm::Instruction::FRem) return kScalarCallCost * lanes;
  if (step.getOpcode() == llvm::Instruction::FDiv) return kDivisionCost;
  // It becomes part of a fused multiply-add.
  const bool is_fused =
      step.getOpcode() == llvm::Instruction::FMul && step.hasAllowContract() && step.hasOneUse();
  return is_fused ? 0 : 1;
}

double ExpectedTrips(const Loop& loop) {
  double product = 1;
  for (llvm::Value* trips : loop.Trips()) {
    auto* known = llvm::dyn_cast<llvm::ConstantInt>(trips);
    product *= known != nullptr
                   ? std::clamp<double>(known->getValue().roundToDouble(), 1, kUsualTrips)
                   : kUsualTrips;
  }
  return product;
}

}  // namespace

double CostModel::Amount::For(const TileShape& shape) const {
  return by[0][0] + by[0][1] * shape.parts + (by[1][0] + by[1][1] * shape.parts) * shape.rows;
}

CostModel::CostModel(Nest& nest, const Plan& plan, const VectorUnit& unit, Gains gains)
    : nest_(nest),
      plan_(plan),
      unit_(unit),
      gains_(gains),
      top_(nest.loops.getLoopFor(nest.root.Header())) {
  const llvm::SetVector<llvm::Instruction*> steps = WorkOf(nest);
  LevelOf(top_);
  if (plan.across) FindLanes(steps.getArrayRef());
  for (llvm::Instruction* step : steps) {
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(step)) AddOperation(*step);
  }
  for (const Access& access : nest.accesses) AddAccess(access);
  AddRegisters(steps.getArrayRef());
}

// The widest data of the busiest loop fills a register, and so does that of each library call.
void CostModel::FindLanes(llvm::ArrayRef<llvm::Instruction*> steps) {
  std::pair<double, uint64_t> busiest = {0, 32};
  uint64_t of_calls = 32;
  for (llvm::Instruction* step : steps) {
    const bool is_access = llvm::isa<llvm::LoadInst, llvm::StoreInst>(step);
    llvm::Type* type = is_access ? llvm::getLoadStoreType(step) : step->getType();
    if ((nest_.variance.Of(step) & plan_.Across()) == 0 ||
        (!is_access && !type->isFloatingPointTy()))
      continue;
    const uint64_t bits = step->getDataLayout().getTypeSizeInBits(type);
    const double runs =
        LevelOf(LoopAround(nest_.loops.getLoopFor(step->getParent()), nest_.variance.Of(step)))
            .runs;
    busiest = std::max(busiest, {runs, bits});
    if (IsLibraryCall(*step)) of_calls = std::max(of_calls, bits);
  }
  lanes_ = unit_.bits / std::max(busiest.second, of_calls);
}

// The innermost loop that stays, and out of which a value that varies so cannot be moved.
const llvm::Loop* CostModel::LoopAround(const llvm::Loop* loop, Directions varying) const {
  for (; loop != top_; loop = loop->getParentLoop()) {
    const Loop* counted = nest_.Counted(*loop);
    if (counted == nullptr || (nest_.AxesOf(*counted) & varying & ~plan_.grid.Axes()) != 0) break;
  }
  return loop;
}

// How much longer it runs because the iterations of a tile do not all start and end together.
double CostModel::Raggedness(const llvm::Loop& loop) const {
  const Directions tile = plan_.Across() | plan_.Down();
  const Loop* counted = nest_.Counted(loop);
  if (counted == nullptr) return tile != 0 ? 1.5 : 1;
  if ((nest_.variance.Of(counted->next) & tile) == 0) return 1;
  const unsigned axis = nest_.space.FirstAxisOf(*counted);
  if (!nest_.domains.OfAxis(axis).is_exact) return 4;
  return nest_.space.IsFixed(nest_.domains.First(axis)) ||
                 nest_.space.IsFixed(nest_.domains.End(axis))
             ? 1.1
             : 2;
}

CostModel::Level& CostModel::LevelOf(const llvm::Loop* loop) {
  if (auto* const known = levels_.find(loop); known != levels_.end()) return known->second;
  Level level;
  if (loop != top_) {
    const Loop* counted = nest_.Counted(*loop);
    level.runs = LevelOf(LoopAround(loop->getParentLoop(), kAll)).runs * Raggedness(*loop) *
                 (counted != nullptr ? ExpectedTrips(*counted) : kUsualTrips);
    level.is_short = counted != nullptr && ExpectedTrips(*counted) < kUsualTrips;
    if (counted != nullptr && gains_) level.runs /= gains_(*counted);
  }
  level.operations.by[0][0] = 1;
  return levels_[loop] = level;
}

double& CostModel::Share(Amount& amount, Directions directions) const {
  return amount
      .by[(directions & plan_.Down()) != 0 ? 1 : 0][(directions & plan_.Across()) != 0 ? 1 : 0];
}

void CostModel::AddOperation(llvm::Instruction& step) {
  const Directions directions = nest_.variance.Of(&step);
  const llvm::Loop* own = nest_.loops.getLoopFor(step.getParent());
  if (AsMarker(&step, kLoopNextMarker) != nullptr) return;
  if (llvm::isa<llvm::PHINode>(step) && own->getHeader() == step.getParent()) {
    Level& level = LevelOf(LoopAround(own, kAll));
    if (step.getType()->isFloatingPointTy()) level.Waits(kChainLatency);
    Share(level.registers, directions) += 1;
    return;
  }
  const unsigned lanes = (directions & plan_.Across()) != 0 ? lanes_ : 1;
  Share(LevelOf(LoopAround(own, directions)).operations, directions) += CostOf(step, lanes);
}

void CostModel::AddAccess(const Access& access) {
  const llvm::Loop* own = LoopAround(nest_.loops.getLoopFor(access.instruction->getParent()), kAll);
  const std::optional<Polynomial> across = nest_.StrideOf(access, plan_.Across());
  const std::optional<Polynomial> down = nest_.StrideOf(access, plan_.Down());
  const Directions directions = (across != 0 ? plan_.Across() : 0) | (down != 0 ? plan_.Down() : 0);
  const llvm::Loop* moving = LoopAround(own, nest_.variance.Of(access.Address()));
  // What one step writes, the next may read.
  const bool is_read_back =
      access.writes && own != top_ && llvm::any_of(nest_.accesses, [&](const Access& other) {
        const Polynomial gap = access.footprint.address - other.footprint.address;
        const Loop* loop = nest_.Counted(*own);
        return !other.writes && gap != 0 && loop != nullptr &&
               nest_.StrideOf(access, nest_.AxesOf(*loop)) == gap;
      });
  if (is_read_back) {
    LevelOf(own).Waits(kLatencyThroughMemory);
  }
  if (access.writes && moving != own) {
    LevelOf(own).Waits(kChainLatency);
    for (const Promotion& promotion : plan_.promotions) {
      if (llvm::is_contained(promotion.accesses, &access))
        Share(LevelOf(own).registers, directions) += promotion.constraints ? 1 : 2;
    }
  }
  const llvm::Loop* loop = plan_.IsPromoted(access) ? top_ : access.writes ? own : moving;
  Level& level = LevelOf(loop);
  const bool is_gathered = across != 0 && !IsUnit(across, access);
  double cost = (is_gathered ? kGatherCostPerLane * lanes_ : 1) * (access.writes ? 2 : 1);

  const Loop* counted = nest_.Counted(*loop);
  const Directions next = loop != top_ || !plan_.across
                              ? std::bit_floor(counted != nullptr ? nest_.AxesOf(*counted) : 0)
                              : plan_.Across();
  if (IsFar(nest_.StrideOf(access, next)) && !plan_.IsPacked(access)) {
    // Rows that are neighbours in memory share their lines.
    Share(level.operations, IsFar(down) ? directions : directions & ~plan_.Down()) +=
        kCacheLineCost * (IsFar(across) ? lanes_ : 1);
  }
  // Copying is done once for all the tiles of a column.
  constexpr double kTilesInColumn = 64;
  Share(level.operations, directions) += plan_.IsPacked(access) ? 1 + cost / kTilesInColumn : cost;
  if (!access.writes && plan_.down && down == 0 && across != 0) {
    Share(level.registers, directions) += 1;
  }
}

// Values that a loop uses and does not change wait in registers.
void CostModel::AddRegisters(llvm::ArrayRef<llvm::Instruction*> steps) {
  llvm::SetVector<std::pair<const llvm::Loop*, llvm::Value*>> waiting;
  auto loop_of = [&](llvm::Instruction* step) {
    return LoopAround(nest_.loops.getLoopFor(step->getParent()), nest_.variance.Of(step));
  };
  llvm::SmallPtrSet<llvm::Value*, 4> promoted;
  for (const Promotion& promotion : plan_.promotions) {
    for (const Access* access : promotion.accesses) promoted.insert(access->instruction);
  }
  for (llvm::Instruction* step : steps) {
    if (llvm::isa<llvm::PHINode, llvm::LoadInst, llvm::StoreInst>(step) || loop_of(step) == top_)
      continue;
    for (llvm::Value* operand : step->operand_values()) {
      if (nest_.root.InBody(operand) && !promoted.contains(operand) && !IsLoopMarker(operand) &&
          loop_of(llvm::cast<llvm::Instruction>(operand)) != loop_of(step)) {
        waiting.insert({loop_of(step), operand});
      }
    }
  }
  for (const auto& [loop, value] : waiting)
    Share(LevelOf(loop).registers, nest_.variance.Of(value)) += 1;
}

bool CostModel::HasLatency() const {
  return llvm::any_of(
      levels_, [&](const auto& level) { return level.first != top_ && level.second.latency > 0; });
}

double CostModel::Cost(const TileShape& shape) const {
  // Scalars cannot be counted on to have the registers that only vector instructions reach.
  const double registers = (plan_.across ? unit_.registers : 16) - kSpareRegisters;
  double cost = 0;
  for (const Level& level : llvm::make_second_range(levels_)) {
    const double spills = std::max(level.registers.For(shape) - registers, 0.0);
    cost += level.runs * std::max(level.operations.For(shape) + kSpillCost * spills,
                                  level.is_short ? 0 : level.latency);
  }
  for (const auto [i, coordinate] : llvm::enumerate(plan_.grid.coordinates)) {
    const Loop& loop = nest_.space.LoopOf(coordinate.Axis());
    if (&loop != &nest_.root && nest_.space.FirstAxisOf(loop) == coordinate.Axis())
      cost *= ExpectedTrips(loop);
    const int64_t size = i == plan_.across ? shape.Width() : i == plan_.down ? shape.rows : 1;
    const int64_t count =
        (coordinate.hull.ends.front() - coordinate.hull.firsts.front()).AsConstant().value_or(size);
    const int64_t points = std::max<int64_t>(count, 1);
    cost *= static_cast<double>(llvm::divideCeil(points, size)) / static_cast<double>(points);
  }
  return cost * (1 + shape.rows * shape.parts *
                         (plan_.has_inner_loops ? kCostPerVector : kCostPerVectorWithoutLoops));
}

}  // namespace hetc::codegen::lockstep
