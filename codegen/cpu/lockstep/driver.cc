#include "codegen/cpu/lockstep/driver.h"

#include <cstddef>

#include "codegen/cpu/lockstep/streaming_store.h"
#include "codegen/lockstep/panels.h"
#include "codegen/lockstep/widen.h"
#include "codegen/loop_counters.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "runtime/abi.h"

namespace hetc::codegen::lockstep {
namespace {

// In a shorter row, a masked start costs more than accesses that straddle cache lines.
constexpr int64_t kFewestAlignedVectors = 16;

// The access to which a loop with no loops inside aligns its vectors. A store that straddles two
// cache lines costs the most.
const Access* AccessToAlign(const Nest& nest, const Plan& plan) {
  for (const bool writes : {true, false}) {
    for (const Access& access : nest.accesses) {
      if (!plan.has_inner_loops && access.writes == writes &&
          nest.StrideOf(access, plan.Across()) == access.bytes &&
          nest.space.IsRegular(access.footprint.address)) {
        return &access;
      }
    }
  }
  return nullptr;
}

// A test of the lane's coordinate, whose outcome changes only at `turn`.
struct IndexTest {
  llvm::WeakVH test;
  Polynomial turn;
  Polynomial difference;
  llvm::CmpInst::Predicate with_zero;
};

// Between their turns, a loop with no loops inside needs no masks for them.
std::vector<IndexTest> IndexTestsOf(Nest& nest, const Plan& plan) {
  constexpr size_t kMostTests = 12;
  std::vector<IndexTest> tests;
  if (plan.has_inner_loops) return tests;
  const unsigned axis = plan.grid.coordinates[*plan.across].Axis();
  for (llvm::BasicBlock* block : nest.root.body) {
    for (llvm::Instruction& step : *block) {
      auto* test = llvm::dyn_cast<llvm::ICmpInst>(&step);
      if (test == nullptr || tests.size() == kMostTests) continue;
      const bool is_equal = test->getPredicate() == llvm::ICmpInst::ICMP_EQ;
      nest.space.ReadCondition(test, !is_equal, [&](const Polynomial& difference, bool is_order) {
        const Polynomial sign = difference.FactorOf(axis);
        if ((sign != 1 && sign != -1) || !nest.space.IsRegular(difference)) return;
        tests.push_back({test, Polynomial::Symbol(axis) - difference * sign, difference,
                         is_order ? llvm::ICmpInst::ICMP_SGE : test->getPredicate()});
      });
    }
  }
  return tests;
}

class Driver {
 public:
  Driver(Nest& nest, const Plan& plan)
      : nest_(nest),
        plan_(plan),
        before_(nest.root.Preheader()),
        aligned_(AccessToAlign(nest, plan)),
        streaming_(nest, plan, aligned_),
        index_tests_(IndexTestsOf(nest, plan)),
        body_(nest, plan),
        structure_(body_, plan),
        builder_(before_->getContext()),
        tile_(builder_, plan.shape) {
    // With no rows to jam, the next coordinate still saves a call of the runtime for each.
    down_ = plan.down;
    for (size_t i = plan.grid.coordinates.size(); i-- > 0 && !down_;) {
      if (i != plan.across) down_ = i;
    }
  }

  void Run(const Sharing& sharing) {
    builder_.SetInsertPoint(
        llvm::BasicBlock::Create(before_->getContext(), "", before_->getParent()));
    builder_.SetCurrentDebugLocation(nest_.root.begin->getDebugLoc());
    before_->getTerminator()->setSuccessor(0, builder_.GetInsertBlock());
    for (const Coordinate& coordinate : plan_.grid.coordinates)
      box_.push_back(Evaluate(coordinate.hull));
    if (sharing.skipped != nullptr) {
      box_.front().first = builder_.CreateAdd(box_.front().first, sharing.skipped);
      box_.front().end = builder_.CreateAdd(box_.front().first, sharing.count);
    }
    StartAccumulators();
    streaming_.Start(builder_);
    const size_t walked = (plan_.across ? 1 : 0) + (down_ ? 1 : 0);
    if (sharing.gang != nullptr || plan_.steps || box_.size() > walked) {
      EmitWalk(sharing);
    } else {
      EmitBlock(RangeOf(down_), RangeOf(plan_.across));
    }
    FinishAccumulators();
    builder_.CreateBr(body_.header->getTerminator()->getSuccessor(1));
    llvm::SmallVector<llvm::BasicBlock*> source = BlocksUnder(body_.entry, structure_.dominators);
    source.push_back(body_.header);
    llvm::DeleteDeadBlocks(source);
  }

 private:
  llvm::Value* Least(llvm::Value* a, llvm::Value* b) {
    return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, a, b);
  }
  llvm::Value* Plus(llvm::Value* a, int64_t b) {
    return builder_.CreateAdd(a, builder_.getInt64(b));
  }
  llvm::Value* Length(const Range& range) { return builder_.CreateSub(range.end, range.first); }

  llvm::Value* ValueOf(unsigned symbol) {
    const auto own = symbols_.find(symbol);
    return own != symbols_.end() ? own->second.pieces.front() : nest_.space.Symbols()[symbol];
  }
  void Set(unsigned symbol, llvm::Value* value) { symbols_[symbol] = Wide::Uniform(value); }
  llvm::Value* Evaluate(const Polynomial& value) {
    return EmitPolynomial(builder_, value, [&](unsigned s) { return ValueOf(s); });
  }

  Range Evaluate(const Hull& hull) {
    return EmitRange(builder_, hull, [&](unsigned s) { return ValueOf(s); });
  }

  Range RangeOf(std::optional<size_t> position) {
    return position ? box_[*position] : Range{builder_.getInt64(0), builder_.getInt64(1)};
  }
  unsigned AxisAt(size_t position) const { return plan_.grid.coordinates[position].Axis(); }
  Directions WholeTile() const { return (plan_.down ? kByRow : 0) | (plan_.across ? kByLane : 0); }

  void StartAccumulators() {
    for (const Accumulator& accumulator : nest_.accumulators) {
      accumulators_.push_back(tile_.NewVariables(
          tile_.Spread(Wide::Uniform(accumulator.reducer.Identity()), WholeTile())));
    }
  }

  void FinishAccumulators() {
    for (const auto [accumulator, variables] : llvm::zip(nest_.accumulators, accumulators_)) {
      auto combine = [&](llvm::Value* a, llvm::Value* b) {
        return accumulator.reducer.Combine(builder_, a, b);
      };
      llvm::Value* total = tile_.Fold(tile_.Load(variables), 0, combine).pieces[0];
      accumulator.value->replaceAllUsesWith(
          combine(accumulator.value->getIncomingValueForBlock(before_), total));
    }
  }

  void EmitWalk(const Sharing& sharing) {
    llvm::Value* walk = StackBlock(builder_, sizeof(HetcWalk), alignof(HetcWalk));
    auto at = [&](size_t offset) {
      return builder_.CreateInBoundsPtrAdd(walk, builder_.getInt64(offset));
    };
    auto get = [&](size_t offset) {
      return builder_.CreateLoad(builder_.getInt64Ty(), at(offset));
    };
    auto number = [&](int64_t value) { return builder_.getInt64(value); };
    llvm::SmallVector<size_t> batched;
    llvm::SmallVector<llvm::Value*> counts = {number(1)};
    for (size_t i = 0; i < box_.size(); ++i) {
      if (i == plan_.across || i == down_) continue;
      batched.push_back(i);
      counts.push_back(Length(box_[i]));
    }
    const Range steps = plan_.steps ? Evaluate(*plan_.steps) : RangeOf(std::nullopt);
    const bool by_columns = (plan_.down && plan_.across) || plan_.steps;
    const std::pair<size_t, llvm::Value*> inputs[] = {
        {offsetof(HetcWalk, gang), sharing.gang != nullptr ? sharing.gang : number(0)},
        {offsetof(HetcWalk, gangs), sharing.gang != nullptr ? sharing.gangs : number(1)},
        {offsetof(HetcWalk, batches), EmitProduct(builder_, counts)},
        {offsetof(HetcWalk, rows), Length(RangeOf(down_))},
        {offsetof(HetcWalk, lanes), Length(RangeOf(plan_.across))},
        {offsetof(HetcWalk, steps), Length(steps)},
        {offsetof(HetcWalk, tile_rows), number(plan_.shape.rows)},
        {offsetof(HetcWalk, tile_lanes), number(plan_.shape.Width())},
        {offsetof(HetcWalk, panel_bytes), Evaluate(PanelBytesPerStep(nest_, plan_))},
        {offsetof(HetcWalk, state_bytes), number(body_.state_bytes)},
        {offsetof(HetcWalk, flags),
         number((by_columns ? kHetcByColumns : 0) | (sharing.is_uneven ? kHetcIsUneven : 0))}};
    for (const auto& [offset, value] : inputs) builder_.CreateStore(value, at(offset));

    llvm::BasicBlock* start = builder_.GetInsertBlock();
    llvm::BasicBlock* header = tile_.NewBlock();
    llvm::BasicBlock* inside = tile_.NewBlock();
    llvm::BasicBlock* after = tile_.NewBlock();
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    const Wide is_first = Tile::Phi(header, Wide::Uniform(builder_.getInt32(1)), start);
    llvm::Value* more = EmitCall(builder_, "hetc_cpu_next_block", builder_.getInt32Ty(),
                                 {walk, is_first.pieces[0]});
    builder_.CreateCondBr(builder_.CreateIsNotNull(more), inside, after);
    builder_.SetInsertPoint(inside);
    const llvm::SmallVector<llvm::Value*> indices =
        batched.empty() ? counts
                        : EmitIndices(builder_, get(offsetof(HetcWalk, batch)),
                                      llvm::ArrayRef(counts).drop_front());
    for (const auto [i, index] : llvm::zip(batched, indices))
      Set(AxisAt(i), builder_.CreateAdd(box_[i].first, index));
    auto part_of = [&](const Range& whole, size_t offset) {
      llvm::Value* first =
          builder_.CreateAdd(whole.first, get(offset + offsetof(HetcRange, first)));
      return Range{first, builder_.CreateAdd(whole.first, get(offset + offsetof(HetcRange, end)))};
    };
    const Range rows = part_of(RangeOf(down_), offsetof(HetcWalk, block_rows));
    const Range lanes = part_of(RangeOf(plan_.across), offsetof(HetcWalk, block_lanes));
    if (plan_.steps) {
      panels_ = builder_.CreateLoad(builder_.getPtrTy(), at(offsetof(HetcWalk, panels)));
      states_ = builder_.CreateLoad(builder_.getPtrTy(), at(offsetof(HetcWalk, states)));
      StartSteps(rows, lanes, part_of(steps, offsetof(HetcWalk, block_steps)), steps);
    }
    EmitBlock(rows, lanes);
    tile_.AddIncoming(is_first, Wide::Uniform(builder_.getInt32(0)));
    Tile::KeepAsItIs(*builder_.CreateBr(header));
    builder_.SetInsertPoint(after);
  }

  void StartSteps(const Range& rows, const Range& lanes, const Range& steps,
                  const Range& all_steps) {
    Set(Body::kFirstRow, rows.first);
    Set(Body::kEndRow, rows.end);
    Set(Body::kFirstStep, steps.first);
    Set(Body::kEndStep, steps.end);
    Set(Body::kStarts, builder_.CreateICmpEQ(steps.first, all_steps.first));
    Set(Body::kFinishes, builder_.CreateICmpEQ(steps.end, all_steps.end));
    column_bytes_ = builder_.CreateMul(Evaluate(PanelBytesPerStep(nest_, plan_)), Length(steps));
    for (const PackedOperand& operand : plan_.packed) {
      EmitPacking(builder_, nest_, plan_, operand, panels_, lanes.first, lanes.end,
                  [&](unsigned s) { return ValueOf(s); });
    }
  }

  void EmitBlock(const Range& rows, const Range& lanes) {
    tile_.Repeat(rows.first, rows.end, plan_.shape.rows, [&](llvm::Value* row) {
      const Wide is_real = SetRows(row, rows.end);
      if (!plan_.across) return EmitTile(nullptr, Wide::Uniform(builder_.getTrue()), is_real);
      if (!plan_.has_inner_loops) return EmitRow(lanes);
      tile_.Repeat(lanes.first, lanes.end, plan_.shape.Width(), [&](llvm::Value* lane) {
        if (plan_.steps)
          SetScratch(builder_.CreateSub(row, rows.first), builder_.CreateSub(lane, lanes.first),
                     Length(lanes));
        EmitTile(lane, tile_.Lanes(nullptr, builder_.CreateSub(lanes.end, lane)), is_real);
      });
    });
  }

  // Rows past the end repeat the last one. In lockstep they read and write just what it does, and
  // so need no mask. Returns which rows are not such copies.
  Wide SetRows(llvm::Value* first, llvm::Value* end) {
    if (down_) Set(AxisAt(*down_), first);
    Set(Body::kRowInTile, builder_.getInt64(0));
    if (!plan_.down) return Wide::Uniform(builder_.getTrue());
    llvm::Value* last = Plus(end, -1);
    symbols_[AxisAt(*down_)] = tile_.Make(kByRow, [&](const Tile::Place& at) {
      return at.row == 0 ? first : Least(Plus(first, at.row), last);
    });
    symbols_[Body::kRowInTile] =
        tile_.Make(kByRow, [&](const Tile::Place& at) { return builder_.getInt64(at.row); });
    return tile_.Make(kByRow, [&](const Tile::Place& at) {
      return builder_.CreateICmpSLT(Plus(first, at.row), end);
    });
  }

  void SetScratch(llvm::Value* row, llvm::Value* lane, llvm::Value* lanes) {
    llvm::Value* width = builder_.getInt64(plan_.shape.Width());
    llvm::Value* column = builder_.CreateUDiv(lane, width);
    llvm::Value* above =
        builder_.CreateMul(builder_.CreateUDiv(row, builder_.getInt64(plan_.shape.rows)),
                           EmitDivideRoundingUp(builder_, lanes, width));
    Set(Body::kPanel, builder_.CreatePtrAdd(panels_, builder_.CreateMul(column, column_bytes_)));
    Set(Body::kState,
        builder_.CreatePtrAdd(states_, builder_.CreateMul(builder_.CreateAdd(above, column),
                                                          builder_.getInt64(body_.state_bytes))));
  }

  // One masked copy of the body serves the ends of the row and the turns of its tests, and one
  // without masks lies between.
  void EmitRow(const Range& lanes) {
    llvm::Value* misalignment = builder_.getInt64(0);
    llvm::Value* streams = nullptr;
    if (aligned_ != nullptr) {
      Set(AxisAt(*plan_.across), lanes.first);
      llvm::Value* address = builder_.CreateFreeze(Evaluate(aligned_->footprint.address));
      streams = streaming_.EmitTest(builder_, address, Length(lanes));
      llvm::Value* element = builder_.CreateUDiv(address, builder_.getInt64(aligned_->bytes));
      llvm::Value* is_long = builder_.CreateICmpSGE(
          Length(lanes), builder_.getInt64(kFewestAlignedVectors * plan_.shape.lanes));
      misalignment = builder_.CreateSelect(
          is_long, builder_.CreateURem(element, builder_.getInt64(plan_.shape.lanes)),
          misalignment);
    }
    llvm::Value* start = builder_.CreateSub(lanes.first, misalignment);
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* top = tile_.NewBlock();
    llvm::BasicBlock* edge = tile_.NewBlock();
    llvm::BasicBlock* middle = tile_.NewBlock();
    llvm::BasicBlock* after = tile_.NewBlock();
    const Wide is_edge =
        Tile::Phi(top, Wide::Uniform(builder_.CreateIsNotNull(misalignment)), before);
    const Wide at = Tile::Phi(top, Wide::Uniform(start), before);
    const Wide skipped = Tile::Phi(top, Wide::Uniform(misalignment), before);
    builder_.CreateBr(top);
    builder_.SetInsertPoint(top);
    builder_.CreateCondBr(is_edge.pieces[0], edge, middle);

    builder_.SetInsertPoint(edge);
    llvm::Value* lane = at.pieces[0];
    EmitTile(lane, tile_.Lanes(skipped.pieces[0], builder_.CreateSub(lanes.end, lane)),
             Wide::Uniform(builder_.getTrue()));
    const Wide next = Tile::Phi(middle, at, top);
    llvm::Value* following = Plus(lane, plan_.shape.Width());
    tile_.AddIncoming(next, Wide::Uniform(following));
    builder_.CreateCondBr(builder_.CreateICmpSLT(following, lanes.end), middle, after);

    builder_.SetInsertPoint(middle);
    llvm::Value* stop = EmitWholeTiles({next.pieces[0], lanes.end}, streams);
    tile_.AddIncoming(at, Wide::Uniform(stop));
    tile_.AddIncoming(skipped, Wide::Uniform(builder_.getInt64(0)));
    tile_.AddIncoming(is_edge, Wide::Uniform(builder_.getTrue()));
    Tile::KeepAsItIs(*builder_.CreateCondBr(builder_.CreateICmpSLT(stop, lanes.end), top, after));
    builder_.SetInsertPoint(after);
  }

  // As many as there are before the end or the next turn. Returns the lane after them.
  llvm::Value* EmitWholeTiles(Range lanes, llvm::Value* streams) {
    Known known;
    Set(AxisAt(*plan_.across), lanes.first);
    for (const IndexTest& one : index_tests_) {
      if (one.test == nullptr) continue;
      llvm::Value* turn = builder_.CreateFreeze(Evaluate(one.turn));
      lanes.end = Least(lanes.end, builder_.CreateSelect(builder_.CreateICmpSLT(turn, lanes.first),
                                                         lanes.end, turn));
      known.emplace_back(one.test, builder_.CreateICmp(one.with_zero, Evaluate(one.difference),
                                                       builder_.getInt64(0)));
    }
    const int64_t width = plan_.shape.Width();
    llvm::Value* stop = builder_.CreateAdd(lanes.first, builder_.CreateAnd(Length(lanes), -width));
    const Wide all = Wide::Uniform(builder_.getTrue());
    auto emit = [&](llvm::Value* lane) { EmitTile(lane, all, all, known); };
    if (streams != nullptr) {
      llvm::Value* streamed = builder_.CreateSelect(streams, stop, lanes.first);
      body_.layouts[aligned_->instruction] = Layout::kStreaming;
      tile_.Repeat(std::exchange(lanes.first, streamed), streamed, width, emit);
      body_.layouts[aligned_->instruction] = Layout::kForward;
    }
    tile_.Repeat(lanes.first, stop, width, emit);
    return stop;
  }

  void EmitTile(llvm::Value* first_lane, const Wide& active, const Wide& is_real,
                const Known& known = {}) {
    if (first_lane != nullptr) {
      Set(Body::kFirstLane, first_lane);
      symbols_[AxisAt(*plan_.across)] = tile_.Count(first_lane);
    }
    const auto carried = llvm::map_to_vector(
        accumulators_, [&](const Wide& variables) { return tile_.Load(variables); });
    const llvm::SmallVector<Wide> next =
        Widen(tile_, body_, structure_, symbols_, carried, active, known);
    for (const auto [variables, old, value] : llvm::zip(accumulators_, carried, next)) {
      tile_.Store(tile_.Select(tile_.And(active, is_real), value, old), variables);
    }
  }

  Nest& nest_;
  const Plan& plan_;
  llvm::BasicBlock* before_;
  const Access* aligned_;
  StreamingStore streaming_;
  std::vector<IndexTest> index_tests_;
  Body body_;
  BodyStructure structure_;
  llvm::IRBuilder<> builder_;
  Tile tile_;
  std::optional<size_t> down_;
  llvm::SmallVector<Range> box_;
  std::map<unsigned, Wide> symbols_;
  llvm::SmallVector<Wide> accumulators_;  // Their variables.
  llvm::Value* panels_ = nullptr;
  llvm::Value* states_ = nullptr;
  llvm::Value* column_bytes_ = nullptr;
};

}  // namespace

void ReplaceByTiles(Nest& nest, const Plan& plan, const Sharing& sharing) {
  Driver(nest, plan).Run(sharing);
}

}  // namespace hetc::codegen::lockstep
