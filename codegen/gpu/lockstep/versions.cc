#include "codegen/gpu/lockstep/versions.h"

#include "codegen/analysis/absolute_counters.h"
#include "codegen/analysis/counted_loops.h"
#include "codegen/analysis/restructure.h"
#include "codegen/gpu/lockstep/lockstep.h"
#include "codegen/gpu/lockstep/shared_loops.h"
#include "codegen/loop_counters.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace hetc::codegen::lockstep::gpu {
namespace {

// Below this, a version counts its tiles and their coordinates in 32 bits.
constexpr int64_t kTooMany = INT32_MAX;
// Each part of a jammed row starts at a multiple of this, as a warp's requests should.
constexpr int64_t kAlignedLanes = 32;

class Version {
 public:
  Version(Nest& nest, const Scheme& scheme, const GpuTarget& target, uint64_t shared_start)
      : nest_(nest),
        scheme_(scheme),
        plan_(scheme.plan),
        target_(target),
        shared_start_(shared_start),
        builder_(nest.root.begin),
        tile_(builder_, plan_.shape) {}

  Loop Add() {
    const Loop& root = nest_.root;
    llvm::Value* iterations = Measure();
    AddFallback(root, EmitCondition(iterations));
    for (unsigned axis = 0; axis < nest_.space.AxisCount(); ++axis) {
      const Loop& loop = nest_.space.LoopOf(axis);
      counters_.emplace_back(CounterOf(loop, axis - nest_.space.FirstAxisOf(loop)));
    }
    for (const StagedOperand& operand : scheme_.staged)
      staged_loads_.emplace_back(operand.access->instruction);
    body_.emplace(nest_, plan_);
    structure_.emplace(*body_, plan_);
    const llvm::SmallVector<llvm::BasicBlock*> source =
        BlocksUnder(body_->entry, structure_->dominators);

    builder_.SetInsertPoint(root.begin);
    llvm::SmallVector<llvm::Value*> operands(
        llvm::make_range(root.begin->arg_begin(), root.begin->arg_begin() + kLoopTrips));
    operands.push_back(builder_.CreateZExt(builder_.CreateAnd(Narrow(iterations), kTooMany),
                                           builder_.getInt64Ty()));
    llvm::CallInst* begin = EmitLoopBegin(builder_, operands);
    root.begin->replaceAllUsesWith(begin);
    root.begin->eraseFromParent();

    builder_.SetInsertPoint(tile_.NewBlock());
    body_->header->getTerminator()->setSuccessor(0, builder_.GetInsertBlock());
    for (const Accumulator& accumulator : nest_.accumulators)
      totals_.push_back(tile_.NewVariables(Wide::Uniform(accumulator.value)));
    EmitIteration(Narrow(EmitCall(builder_, kLoopIndexMarker, builder_.getInt64Ty(),
                                  {begin, builder_.getInt32(0)})));
    for (const auto [accumulator, total] : llvm::zip(nest_.accumulators, totals_))
      accumulator.value->addIncoming(tile_.Load(total).pieces[0], builder_.GetInsertBlock());
    builder_.CreateBr(body_->header);
    llvm::DeleteDeadBlocks(source);
    return {begin};
  }

 private:
  llvm::Value* Narrow(llvm::Value* value) {
    return builder_.CreateTrunc(value, builder_.getInt32Ty());
  }
  llvm::Value* Number(int64_t value) { return builder_.getInt32(value); }
  llvm::Value* Plus(llvm::Value* a, int64_t b) { return builder_.CreateNUWAdd(a, Number(b)); }
  llvm::Value* Times(llvm::Value* a, int64_t b) { return builder_.CreateNUWMul(a, Number(b)); }
  llvm::Value* Least(llvm::Value* a, llvm::Value* b) {
    return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, a, b);
  }
  llvm::Value* Capped(llvm::Value* count) { return Least(count, builder_.getInt64(kTooMany)); }

  llvm::Value* ValueOf(unsigned symbol) {
    const auto own = symbols_.find(symbol);
    return own != symbols_.end() ? own->second.pieces.front() : nest_.space.Symbols()[symbol];
  }

  int64_t RunLength() const {
    return scheme_.in_runs.empty() ? 1 : kRunBytes / scheme_.in_runs.front()->bytes;
  }
  int64_t GangRows() const {
    return scheme_.SharesMemory() ? kSide * plan_.shape.rows : plan_.shape.rows;
  }
  int64_t GangLanes() const { return kSide * plan_.shape.parts; }

  llvm::Value* TilesAlong(size_t position) {
    auto cut = [&](int64_t size) {
      return EmitDivideRoundingUp(builder_, lengths_[position], builder_.getInt64(size));
    };
    if (position == plan_.down) return cut(GangRows());
    if (position != plan_.across) return lengths_[position];
    if (scheme_.SharesMemory()) return cut(GangLanes());
    if (plan_.shape.parts == RunLength()) return cut(RunLength());
    return builder_.CreateMul(cut(kAlignedLanes * plan_.shape.parts),
                              builder_.getInt64(kAlignedLanes));
  }

  // Returns the number of iterations of the new loop, or kTooMany.
  llvm::Value* Measure() {
    llvm::Value* iterations = builder_.getInt64(scheme_.SharesMemory() ? kGangThreads : 1);
    for (const auto [position, coordinate] : llvm::enumerate(plan_.grid.coordinates)) {
      const Range range =
          EmitRange(builder_, coordinate.hull, [&](unsigned s) { return ValueOf(s); });
      firsts_.push_back(range.first);
      lengths_.push_back(Capped(builder_.CreateFreeze(builder_.CreateSub(range.end, range.first))));
      tiles_.push_back(TilesAlong(position));
      iterations = Capped(builder_.CreateMul(iterations, tiles_.back()));
    }
    return iterations;
  }

  llvm::Value* EmitCondition(llvm::Value* iterations) {
    llvm::Value* suits = plan_.grid.condition.Emit(builder_, nest_.space.Symbols());
    auto require = [&](llvm::Value* value, int64_t least, int64_t end) {
      suits = builder_.CreateAnd(
          builder_.CreateICmpULT(builder_.CreateSub(value, builder_.getInt64(least)),
                                 builder_.getInt64(end - least)),
          suits);
    };
    llvm::Value* points = builder_.getInt64(1);
    for (const auto [position, length] : llvm::enumerate(lengths_)) {
      const int64_t least = position == plan_.down ? scheme_.least_rows : 1;
      require(length, position == plan_.across ? scheme_.least_lanes : least, kTooMany);
      points = Capped(builder_.CreateMul(points, length));
    }
    require(points, scheme_.least_points, scheme_.most_points);
    require(iterations, 1, kTooMany);
    for (const Access* access : scheme_.in_runs) {
      llvm::Value* start = EmitPolynomial(builder_, access->footprint.address, [&](unsigned s) {
        return s == scheme_.LaneAxis() ? firsts_[*plan_.across] : ValueOf(s);
      });
      require(builder_.CreateAnd(builder_.CreateFreeze(start), kRunBytes - 1), 0, 1);
    }
    llvm::Value* is_possible = builder_.CreateNot(target_.EmitKeepsLoops(builder_));
    if (scheme_.SharesMemory()) {
      using enum GpuTarget::Index;
      llvm::Value* lanes = target_.EmitIndex(builder_, kThreadCount, 0);
      llvm::Value* threads =
          builder_.CreateMul(lanes, target_.EmitIndex(builder_, kThreadCount, 1));
      is_possible =
          builder_.CreateAnd(builder_.CreateICmpEQ(threads, Number(kGangThreads)), is_possible);
    }
    if (auto* test = llvm::dyn_cast<llvm::Instruction>(is_possible))
      test->setMetadata(kUsualMetadata, llvm::MDNode::get(test->getContext(), {}));
    return builder_.CreateAnd(suits, is_possible);
  }

  llvm::Value* Coordinate(size_t position, llvm::Value* offset) {
    return builder_.CreateAdd(firsts_[position], builder_.CreateZExt(offset, builder_.getInt64Ty(),
                                                                     "", /*IsNonNeg=*/true));
  }

  void SetCoordinate(size_t position, const Tile& tile, const Wide& offsets) {
    symbols_[plan_.grid.coordinates[position].Axis()] =
        tile.Make(offsets.varies,
                  [&](const Tile::Place& at) { return Coordinate(position, at.read(offsets)); });
  }

  void EmitIteration(llvm::Value* index) {
    auto take = [&](llvm::Value* count) {
      llvm::Value* rest = builder_.CreateUDiv(index, count);
      return builder_.CreateNUWSub(std::exchange(index, rest), builder_.CreateNUWMul(rest, count));
    };
    llvm::Value* thread = scheme_.SharesMemory() ? take(Number(kGangThreads)) : nullptr;
    llvm::SmallVector<size_t> order = {*plan_.across};
    if (plan_.down) order.push_back(*plan_.down);
    for (size_t position = tiles_.size(); position-- > 0;) {
      if (!llvm::is_contained(order, position)) order.push_back(position);
    }
    llvm::SmallVector<llvm::Value*> places(order.size());
    for (const size_t position : order) {
      places[position] = position == order.back() ? index : take(Narrow(tiles_[position]));
      SetCoordinate(position, tile_, Wide::Uniform(places[position]));
    }
    llvm::Value* first_row = plan_.down ? Times(places[*plan_.down], GangRows()) : nullptr;
    if (thread == nullptr) return EmitOwnTile(first_row, places[*plan_.across]);
    EmitGangTile(first_row, Times(places[*plan_.across], GangLanes()), thread);
  }

  // Runs the body for a tile of which `is_real` tells the points from their copies.
  void EmitBodies(const Tile& tile, const Wide& is_real, const Cooperation& cooperation = {}) {
    const Directions whole = kByLane | (plan_.down ? kByRow : 0);
    Values carried;
    for (const Accumulator& accumulator : nest_.accumulators)
      carried.push_back(tile.Spread(Wide::Uniform(accumulator.reducer.Identity()), whole));
    const Values next = Widen(tile, *body_, *structure_, symbols_, carried,
                              Wide::Uniform(builder_.getTrue()), {}, cooperation);
    for (const auto [accumulator, none, value, total] :
         llvm::zip(nest_.accumulators, carried, next, totals_)) {
      auto combine = [&](llvm::Value* a, llvm::Value* b) {
        return accumulator.reducer.Combine(builder_, a, b);
      };
      llvm::Value* own =
          tile.Fold(tile.Spread(tile.Select(is_real, value, none), whole), 0, combine).pieces[0];
      tile.Store(Wide::Uniform(combine(tile.Load(total).pieces[0], own)), total);
    }
  }

  // A thread's runs are a whole row of threads apart.
  Wide LanesOf(llvm::Value* slot) {
    const int64_t run = RunLength();
    return tile_.Make(kByLane, [&](const Tile::Place& at) {
      llvm::Value* skipped = Times(Narrow(tiles_[*plan_.across]), at.part / run);
      return Plus(Times(builder_.CreateNUWAdd(slot, skipped), run), at.part % run);
    });
  }

  // Lanes past the end repeat the thread's first. In lockstep they read and write just what that
  // does, and so need no mask. A tile that lacks rows takes them one by one.
  void EmitOwnTile(llvm::Value* first_row, llvm::Value* slot) {
    const Wide lanes = LanesOf(slot);
    Wide is_real = tile_.Less(lanes, Wide::Uniform(Narrow(lengths_[*plan_.across])));
    is_real.pieces.front() = builder_.getTrue();
    auto repeat_first = [&] {
      SetCoordinate(*plan_.across, tile_,
                    tile_.Select(is_real, lanes, Wide::Uniform(lanes.pieces.front())));
    };
    auto either = [&](llvm::Value* is_whole, llvm::function_ref<void()> whole,
                      llvm::function_ref<void()> edge) {
      tile_.When(is_whole, whole);
      tile_.When(builder_.CreateNot(is_whole), edge);
    };
    if (!scheme_.in_runs.empty()) {
      Cooperation cooperation;
      for (const Access* access : scheme_.in_runs)
        cooperation.role.in_runs.insert(access->instruction);
      return either(
          is_real.pieces.back(),
          [&] {
            SetCoordinate(*plan_.across, tile_, lanes);
            EmitBodies(tile_, Wide::Uniform(builder_.getTrue()), cooperation);
          },
          [&] {
            repeat_first();
            EmitBodies(tile_, is_real);
          });
    }
    repeat_first();
    if (!plan_.down) return EmitBodies(tile_, is_real);
    llvm::Value* first = Coordinate(*plan_.down, first_row);
    llvm::Value* end = builder_.CreateAdd(firsts_[*plan_.down], lengths_[*plan_.down]);
    either(
        builder_.CreateICmpULE(Plus(first_row, plan_.shape.rows), Narrow(lengths_[*plan_.down])),
        [&] {
          symbols_[scheme_.RowAxis()] = tile_.Make(kByRow, [&](const Tile::Place& at) {
            return builder_.CreateAdd(first, builder_.getInt64(at.row));
          });
          EmitBodies(tile_, is_real);
        },
        [&] {
          TileShape one_row = plan_.shape;
          one_row.rows = 1;
          tile_.Repeat(first, end, 1, [&](llvm::Value* row) {
            symbols_[scheme_.RowAxis()] = {kByRow, {row}};
            EmitBodies(Tile(builder_, one_row), is_real);
          });
        });
  }

  // Points past the end repeat the last one, and are not stored. Returns the gang's range.
  Range PlaceInGang(size_t position, llvm::Value* first, int64_t count, const Wide& offsets,
                    Wide& owns) {
    llvm::Value* length = Narrow(lengths_[position]);
    llvm::Value* last = builder_.CreateSub(length, Number(1));
    const Wide wanted = tile_.Make(offsets.varies, [&](const Tile::Place& at) {
      return builder_.CreateAdd(first, at.read(offsets));
    });
    SetCoordinate(position, tile_, tile_.Make(offsets.varies, [&](const Tile::Place& at) {
      return Least(at.read(wanted), last);
    }));
    owns = tile_.And(owns, tile_.Make(offsets.varies, [&](const Tile::Place& at) {
      return builder_.CreateICmpULT(at.read(wanted), length);
    }));
    return {Coordinate(position, first), Coordinate(position, Least(Plus(first, count), length))};
  }

  void EmitGangTile(llvm::Value* first_row, llvm::Value* first_lane, llvm::Value* thread) {
    llvm::Value* column = builder_.CreateURem(thread, Number(kSide));
    llvm::Value* row = builder_.CreateUDiv(thread, Number(kSide));
    Wide owns = Wide::Uniform(plan_.down ? builder_.getTrue() : builder_.CreateIsNull(row));
    const Range lanes = PlaceInGang(
        *plan_.across, first_lane, GangLanes(),
        tile_.Make(kByLane, [&](const Tile::Place& at) { return Plus(column, at.part * kSide); }),
        owns);
    Range rows = {};
    if (plan_.down) {
      rows = PlaceInGang(*plan_.down, first_row, GangRows(),
                         tile_.Make(kByRow,
                                    [&](const Tile::Place& at) {
                                      return Plus(Times(row, plan_.shape.rows), at.row);
                                    }),
                         owns);
    }
    llvm::Value* shared = builder_.CreateInBoundsPtrAdd(target_.EmitSharedMemory(builder_),
                                                        builder_.getInt64(shared_start_));
    auto emit_loop = [&](const SharedLoop& loop) {
      auto value_of = [&](unsigned s) {
        return nest_.space.IsAxis(s) && !symbols_.contains(s) ? loop.read(counters_[s]).pieces[0]
                                                              : ValueOf(s);
      };
      const GangTile gang = {tile_, target_, nest_, scheme_, thread, rows, lanes, shared, value_of};
      return plan_.down ? EmitStages(gang, loop, staged_loads_) : EmitSlices(gang, loop);
    };
    EmitBodies(tile_, owns, {{owns, {}}, emit_loop, /*skips_nothing=*/!scheme_.guards.empty()});
  }

  Nest& nest_;
  const Scheme& scheme_;
  const Plan& plan_;
  const GpuTarget& target_;
  uint64_t shared_start_;
  llvm::IRBuilder<> builder_;
  Tile tile_;
  // For each coordinate.
  llvm::SmallVector<llvm::Value*> firsts_;
  llvm::SmallVector<llvm::Value*> lengths_;
  llvm::SmallVector<llvm::Value*> tiles_;
  llvm::SmallVector<llvm::WeakTrackingVH> counters_;  // For each axis.
  llvm::SmallVector<llvm::WeakVH> staged_loads_;
  std::optional<Body> body_;
  std::optional<BodyStructure> structure_;
  std::map<unsigned, Wide> symbols_;
  Values totals_;  // A variable for each accumulator.
};

}  // namespace

Loop AddVersion(Nest& nest, const Scheme& scheme, const GpuTarget& target, uint64_t shared_start) {
  return Version(nest, scheme, target, shared_start).Add();
}

}  // namespace hetc::codegen::lockstep::gpu
