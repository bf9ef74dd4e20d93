#include "codegen/gpu/lockstep/shared_loops.h"

#include "codegen/source_notes.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace hetc::codegen::lockstep::gpu {
namespace {

constexpr int64_t kSlotBytes = 8;

// Where one operand's stage lies in shared memory: step by step, with a run of padding after each
// so that the elements of one row or column are in different banks.
struct Panel {
  int64_t start;
  int64_t element_bytes;
  int64_t points;  // Along the side of one thread's tile.

  int64_t Run() const { return kRunBytes / element_bytes; }
  int64_t Pitch() const { return kSide * points * element_bytes + kRunBytes; }
};

// The last one only marks the end.
std::vector<Panel> PanelsOf(const Scheme& scheme) {
  std::vector<Panel> panels;
  int64_t start = 0;
  for (const StagedOperand& operand : scheme.staged) {
    const TileShape& shape = scheme.plan.shape;
    panels.push_back({start, operand.access->bytes, operand.is_by_row ? shape.rows : shape.parts});
    start += panels.back().Pitch() * scheme.stage_steps;
  }
  panels.push_back({start, 0, 0});
  return panels;
}

void Unroll(llvm::Instruction& back_edge, unsigned times) {
  llvm::IRBuilder<> builder(back_edge.getContext());
  llvm::LLVMContext& context = builder.getContext();
  llvm::MDNode* count =
      llvm::MDNode::get(context, {llvm::MDString::get(context, "llvm.loop.unroll.count"),
                                  llvm::ConstantAsMetadata::get(builder.getInt32(times))});
  llvm::MDNode* identity = llvm::MDNode::getDistinct(context, {nullptr, count});
  identity->replaceOperandWith(0, identity);
  back_edge.setMetadata(llvm::LLVMContext::MD_loop, identity);
}

// What the loop carries, in variables.
class Carried {
 public:
  Carried(const Tile& tile, const SharedLoop& loop, llvm::ArrayRef<Wide> start)
      : tile_(tile), loop_(loop), variables_(llvm::map_to_vector(start, [&](const Wide& value) {
          return tile.NewVariables(value);
        })) {}

  Values Now() const {
    return llvm::map_to_vector(variables_, [&](const Wide& one) { return tile_.Load(one); });
  }

  void Step(llvm::Value* counter, const SharedLoop::Loaded& loaded) const {
    for (const auto [next, variable] : llvm::zip(loop_.step(Now(), counter, loaded), variables_))
      tile_.Store(next, variable);
  }

 private:
  const Tile& tile_;
  const SharedLoop& loop_;
  Values variables_;
};

class Stages {
 public:
  Stages(const GangTile& gang, const SharedLoop& loop, llvm::ArrayRef<llvm::WeakVH> loads)
      : gang_(gang),
        scheme_(gang.scheme),
        tile_(gang.tile),
        builder_(gang.tile.builder),
        loads_(loads),
        panels_(PanelsOf(gang.scheme)),
        carried_(gang.tile, loop, loop.start) {}

  Values Emit() {
    steps_ = StepsOfTile();
    tile_.When(builder_.CreateICmpSLT(steps_.first, steps_.end), [&] {
      const Values fetched = llvm::map_to_vector(Fetch(steps_.first), [&](llvm::Value* element) {
        return tile_.NewVariables(Wide::Uniform(element));
      });
      // With two buffers in turn, one barrier serves each stage.
      const Wide turn = tile_.NewVariables(Wide::Uniform(builder_.getInt32(0)));
      auto publish = [&] {
        llvm::Value* offset = tile_.Load(turn).pieces[0];
        tile_.Store(Wide::Uniform(builder_.CreateXor(offset, panels_.back().start)), turn);
        llvm::Value* buffer = At(gang_.shared, offset);
        Publish(buffer, fetched);
        gang_.target.EmitBlockBarrier(builder_);
        return buffer;
      };
      llvm::Value* all = builder_.getInt64(scheme_.stage_steps);
      llvm::Value* left = builder_.CreateURem(builder_.CreateSub(steps_.end, steps_.first), all);
      llvm::Value* whole_end = builder_.CreateSub(steps_.end, left);
      // Only whole stages: past a branch around the steps, LLVM would sink the next stage's loads.
      tile_.Repeat(steps_.first, whole_end, scheme_.stage_steps, [&](llvm::Value* first) {
        llvm::Value* buffer = publish();
        for (const auto [element, variable] :
             llvm::zip(Fetch(builder_.CreateAdd(first, all)), fetched))
          tile_.Store(Wide::Uniform(element), variable);
        Unroll(*Compute(buffer, first, all), scheme_.stage_steps);
      });
      tile_.When(builder_.CreateIsNotNull(left), [&] { Compute(publish(), whole_end, left); });
      gang_.target.EmitBlockBarrier(builder_);
    });
    return carried_.Now();
  }

 private:
  // One of the elements that a thread copies in each stage. Both are i32.
  struct Element {
    llvm::Value* point;
    llvm::Value* step;
  };

  llvm::Value* Number(int64_t value) const { return builder_.getInt32(value); }
  llvm::Value* Times(llvm::Value* a, int64_t b) const {
    return builder_.CreateNUWMul(a, Number(b));
  }
  llvm::Value* At(llvm::Value* base, llvm::Value* offset) const {
    return builder_.CreateInBoundsPtrAdd(base, builder_.CreateZExt(offset, builder_.getInt64Ty()));
  }
  llvm::Value* Last(const Range& range) const {
    return builder_.CreateSub(range.end, builder_.getInt64(1));
  }
  // Beyond the range, its last value again.
  llvm::Value* Clamped(llvm::Value* first, llvm::Value* offset, const Range& range) const {
    return builder_.CreateBinaryIntrinsic(
        llvm::Intrinsic::smin,
        builder_.CreateAdd(first, builder_.CreateZExt(offset, first->getType())), Last(range));
  }

  // What is linear in the coordinates has its extremes at the corners of the tile.
  llvm::Value* Extreme(llvm::Intrinsic::ID which, const Polynomial& value) const {
    llvm::Value* found = nullptr;
    for (llvm::Value* row : {gang_.rows.first, Last(gang_.rows)}) {
      for (llvm::Value* lane : {gang_.lanes.first, Last(gang_.lanes)}) {
        llvm::Value* corner =
            EmitPolynomial(builder_, scheme_.plan.grid.Canonical(value), [&](unsigned s) {
              if (s == scheme_.RowAxis()) return row;
              return s == scheme_.LaneAxis() ? lane : gang_.value_of(s);
            });
        found = found != nullptr ? builder_.CreateBinaryIntrinsic(which, found, corner) : corner;
      }
    }
    return found;
  }

  Range StepsOfTile() const {
    llvm::Value* first =
        Extreme(llvm::Intrinsic::smin, gang_.nest.domains.First(scheme_.step_axis));
    llvm::Value* end = Extreme(llvm::Intrinsic::smax, gang_.nest.domains.End(scheme_.step_axis));
    for (const Polynomial& guard : scheme_.guards)
      end = builder_.CreateSelect(builder_.CreateIsNeg(Extreme(llvm::Intrinsic::smax, guard)),
                                  first, end);
    return {first, end};
  }

  Polynomial AddressOf(const StagedOperand& operand) const {
    return scheme_.plan.grid.Canonical(operand.access->footprint.address);
  }

  // Neighbouring threads take neighbouring elements of the array.
  llvm::SmallVector<Element> ElementsOf(size_t number) const {
    const StagedOperand& operand = scheme_.staged[number];
    const int64_t steps = scheme_.stage_steps;
    const int64_t at_once = kGangThreads / steps;
    const bool is_along_steps =
        IsUnit(AddressOf(operand).FactorOf(scheme_.step_axis), *operand.access);
    llvm::Value* fast = Number(is_along_steps ? steps : at_once);
    Element own = {builder_.CreateURem(gang_.thread, fast),
                   builder_.CreateUDiv(gang_.thread, fast)};
    if (is_along_steps) std::swap(own.point, own.step);
    llvm::SmallVector<Element> elements;
    for (int64_t skipped = 0; skipped < kSide * panels_[number].points; skipped += at_once)
      elements.push_back({builder_.CreateNUWAdd(own.point, Number(skipped)), own.step});
    return elements;
  }

  llvm::SmallVector<llvm::Value*> Fetch(llvm::Value* first_step) const {
    llvm::SmallVector<llvm::Value*> fetched;
    for (const auto [number, operand] : llvm::enumerate(scheme_.staged)) {
      if (loads_[number] == nullptr) continue;
      const Range& points = operand.is_by_row ? gang_.rows : gang_.lanes;
      const unsigned point_axis = operand.is_by_row ? scheme_.RowAxis() : scheme_.LaneAxis();
      for (const Element& element : ElementsOf(number)) {
        llvm::Value* point = Clamped(points.first, element.point, points);
        llvm::Value* step = Clamped(first_step, element.step, steps_);
        fetched.push_back(Load(operand, [&](unsigned s) {
          if (s == point_axis) return point;
          return s == scheme_.step_axis ? step : gang_.value_of(s);
        }));
      }
    }
    return fetched;
  }

  llvm::Value* Load(const StagedOperand& operand,
                    llvm::function_ref<llvm::Value*(unsigned)> value_of) const {
    llvm::Value* is_read = builder_.getTrue();
    for (const Polynomial& constraint : operand.constraints)
      is_read = builder_.CreateAnd(
          builder_.CreateIsNotNeg(EmitPolynomial(builder_, constraint, value_of)), is_read);
    const Polynomial address = AddressOf(operand);
    llvm::Value* place =
        Body::EmitAddress(builder_, address, *gang_.nest.space.PointerIn(address), value_of,
                          [&](unsigned s) { return s == scheme_.step_axis; });
    llvm::Instruction* original = operand.access->instruction;
    return tile_.ValueIf(is_read, [&] {
      llvm::LoadInst* load = builder_.CreateAlignedLoad(original->getType(), place,
                                                        llvm::getLoadStoreAlignment(original));
      load->copyMetadata(*original, {llvm::LLVMContext::MD_invariant_load});
      CopySourceNotes(*original, *load);
      return load;
    });
  }

  // A thread's rows are neighbours and its lanes are kSide apart. In a panel both lie in runs.
  llvm::Value* PlaceInPanel(size_t number, llvm::Value* point) const {
    if (scheme_.staged[number].is_by_row) return point;
    const int64_t run = panels_[number].Run();
    llvm::Value* part = builder_.CreateUDiv(point, Number(kSide));
    llvm::Value* slot = builder_.CreateAdd(Times(builder_.CreateUDiv(part, Number(run)), kSide),
                                           builder_.CreateURem(point, Number(kSide)));
    return builder_.CreateAdd(Times(slot, run), builder_.CreateURem(part, Number(run)));
  }

  void Publish(llvm::Value* buffer, llvm::ArrayRef<Wide> fetched) const {
    for (size_t number = 0; number < scheme_.staged.size(); ++number) {
      if (loads_[number] == nullptr) continue;
      const Panel& panel = panels_[number];
      for (const Element& element : ElementsOf(number)) {
        llvm::Value* offset =
            builder_.CreateAdd(Times(element.step, panel.Pitch()),
                               Times(PlaceInPanel(number, element.point), panel.element_bytes));
        builder_.CreateStore(tile_.Load(fetched.consume_front()).pieces[0],
                             At(At(buffer, offset), Number(panel.start)));
      }
    }
  }

  Wide Read(size_t number, llvm::Value* buffer, llvm::Value* step) const {
    const Panel& panel = panels_[number];
    const bool is_by_row = scheme_.staged[number].is_by_row;
    llvm::Value* own = is_by_row
                           ? Times(builder_.CreateUDiv(gang_.thread, Number(kSide)),
                                   panel.points * panel.element_bytes)
                           : Times(builder_.CreateURem(gang_.thread, Number(kSide)), kRunBytes);
    llvm::Value* start = At(At(buffer, own), Times(step, panel.Pitch()));
    auto* type = llvm::FixedVectorType::get(loads_[number]->getType(), panel.Run());
    Wide read = {is_by_row ? kByRow : kByLane, {}};
    for (int64_t i = 0; i < panel.points / panel.Run(); ++i) {
      llvm::Value* run = builder_.CreateAlignedLoad(
          type, At(start, Number(panel.start + i * kRunBytes * (is_by_row ? 1 : kSide))),
          llvm::Align(kRunBytes));
      for (int64_t place = 0; place < panel.Run(); ++place)
        read.pieces.push_back(builder_.CreateExtractElement(run, place));
    }
    return read;
  }

  // Returns the back edge of its loop.
  llvm::Instruction* Compute(llvm::Value* buffer, llvm::Value* first, llvm::Value* count) const {
    return tile_.Repeat(builder_.getInt64(0), count, 1, [&](llvm::Value* offset) {
      SharedLoop::Loaded loaded;
      for (const auto [number, load] : llvm::enumerate(loads_)) {
        if (load != nullptr)
          loaded.emplace_back(
              load, Read(number, buffer, builder_.CreateTrunc(offset, builder_.getInt32Ty())));
      }
      carried_.Step(builder_.CreateAdd(first, offset), loaded);
    });
  }

  const GangTile& gang_;
  const Scheme& scheme_;
  const Tile& tile_;
  llvm::IRBuilderBase& builder_;
  llvm::ArrayRef<llvm::WeakVH> loads_;  // Null if it was dead.
  std::vector<Panel> panels_;
  Carried carried_;
  Range steps_ = {};
};

}  // namespace

int64_t SharedBytes(const Scheme& scheme) {
  return 2 * PanelsOf(scheme).back().start +
         static_cast<int64_t>(scheme.reducers.size()) * kGangThreads * kSlotBytes;
}

Values EmitStages(const GangTile& gang, const SharedLoop& loop,
                  llvm::ArrayRef<llvm::WeakVH> loads) {
  return Stages(gang, loop, loads).Emit();
}

Values EmitSlices(const GangTile& gang, const SharedLoop& loop) {
  const Tile& tile = gang.tile;
  llvm::IRBuilderBase& builder = tile.builder;
  llvm::Value* thread = builder.CreateZExt(gang.thread, builder.getInt64Ty());
  llvm::Value* slice = builder.CreateUDiv(thread, builder.getInt64(kSide));
  Values values = loop.start;
  for (auto [value, reducer] : llvm::zip(values, gang.scheme.reducers))
    value = tile.Select(Wide::Uniform(builder.CreateIsNull(slice)), value,
                        Wide::Uniform(reducer.Identity()));
  const Carried carried(tile, loop, values);
  Unroll(*tile.Repeat(builder.CreateAdd(loop.first.pieces[0], slice), loop.end.pieces[0], kSide,
                      [&](llvm::Value* counter) { carried.Step(counter, {}); }),
         gang.scheme.stage_steps);

  values = carried.Now();
  auto slot = [&](size_t number, llvm::Value* of_thread, int64_t after) {
    llvm::Value* own = builder.CreateInBoundsPtrAdd(
        gang.shared, builder.CreateMul(of_thread, builder.getInt64(kSlotBytes)));
    return builder.CreateInBoundsPtrAdd(
        own, builder.getInt64((number * kGangThreads + after) * kSlotBytes));
  };
  for (const auto [number, value] : llvm::enumerate(values))
    builder.CreateStore(value.pieces[0], slot(number, thread, 0));
  gang.target.EmitBlockBarrier(builder);
  llvm::Value* lane = builder.CreateURem(thread, builder.getInt64(kSide));
  for (const auto [number, value, reducer] : llvm::enumerate(values, gang.scheme.reducers)) {
    llvm::Value*& total = value.pieces[0];
    for (int64_t other = 0; other < kSide; ++other) {
      llvm::Value* part = builder.CreateLoad(total->getType(), slot(number, lane, other * kSide));
      total = other == 0 ? part : reducer.Combine(builder, total, part);
    }
  }
  gang.target.EmitBlockBarrier(builder);
  return values;
}

}  // namespace hetc::codegen::lockstep::gpu
