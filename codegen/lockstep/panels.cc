#include "codegen/lockstep/panels.h"

#include <bit>

#include "codegen/lockstep/body.h"

namespace hetc::codegen::lockstep {
namespace {

Polynomial Symbol(unsigned number) { return Polynomial::Symbol(number); }

llvm::SmallVector<unsigned> AxesOf(const PackedOperand& operand) {
  llvm::SmallVector<unsigned> axes;
  for (Directions rest = operand.axes; rest != 0; rest &= rest - 1)
    axes.push_back(std::countr_zero(rest));
  return axes;
}

Polynomial BytesPerStep(const Nest& nest, const Plan& plan, const PackedOperand& operand) {
  Polynomial bytes = operand.access->bytes * plan.shape.Width();
  const llvm::SmallVector<unsigned> axes = AxesOf(operand);
  for (const unsigned axis : llvm::drop_begin(axes))
    bytes = bytes * (nest.domains.End(axis) - nest.domains.First(axis));
  return bytes;
}

class Packer {
 public:
  Packer(llvm::IRBuilderBase& builder, const Nest& nest, const Plan& plan,
         const PackedOperand& operand, llvm::function_ref<llvm::Value*(unsigned)> value_of)
      : tile_(builder, {1, 1, plan.shape.lanes, plan.shape.unit}),
        builder_(builder),
        nest_(nest),
        plan_(plan),
        operand_(operand),
        lane_axis_(plan.grid.coordinates[*plan.across].Axis()),
        address_(plan.grid.Canonical(operand.access->footprint.address)),
        outer_(value_of) {
    const unsigned row_axis = plan.grid.coordinates[*plan.down].Axis();
    Domain domain = operand.domain;
    domain.constraints.insert(
        {Symbol(row_axis) - Symbol(Body::kFirstRow), Symbol(Body::kEndRow) - 1 - Symbol(row_axis)});
    needed_ = domain.Without(row_axis).constraints;
  }

  void Emit(llvm::Value* panels, llvm::Value* first_lane, llvm::Value* end_lane) {
    const int64_t width = plan_.shape.Width();
    llvm::Value* column_bytes = Evaluate(PanelBytesPerStep(nest_, plan_) *
                                         (Symbol(Body::kEndStep) - Symbol(Body::kFirstStep)));
    llvm::Value* count = builder_.CreateSub(end_lane, first_lane);
    // The last column is filled up, so that its idle lanes compute with zeros.
    llvm::Value* padded =
        builder_.CreateAnd(builder_.CreateAdd(count, builder_.getInt64(width - 1)), -width);
    auto for_lanes = [&](llvm::function_ref<void()> body) {
      tile_.Repeat(builder_.getInt64(0), padded, plan_.shape.lanes, [&](llvm::Value* lane) {
        llvm::Value* offset = builder_.CreateAdd(
            builder_.CreateMul(builder_.CreateUDiv(lane, builder_.getInt64(width)), column_bytes),
            builder_.CreateMul(builder_.CreateURem(lane, builder_.getInt64(width)),
                               builder_.getInt64(operand_.access->bytes)));
        values_[Body::kPanel] = builder_.CreatePtrAdd(panels, offset);
        values_[lane_axis_] = builder_.CreateAdd(first_lane, lane);
        active_ = tile_
                      .Lanes(nullptr,
                             builder_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, count, lane))
                      .pieces[0];
        body();
      });
    };
    // In the order in which the source lies in memory.
    if (IsContiguous()) {
      ForSteps(AxesOf(operand_), [&] { for_lanes([&] { Copy(); }); });
    } else {
      for_lanes([&] { ForSteps(AxesOf(operand_), [&] { Copy(); }); });
    }
  }

 private:
  bool IsContiguous() const { return address_.FactorOf(lane_axis_) == operand_.access->bytes; }

  llvm::Value* ValueOf(unsigned symbol) const {
    const auto own = values_.find(symbol);
    return own != values_.end() ? own->second : outer_(symbol);
  }

  llvm::Value* Evaluate(const Polynomial& value) const {
    return EmitPolynomial(builder_, value, [&](unsigned s) { return ValueOf(s); });
  }

  void ForSteps(llvm::ArrayRef<unsigned> axes, llvm::function_ref<void()> body) {
    if (axes.empty()) return body();
    const unsigned axis = axes.front();
    const bool is_blocked = axis == static_cast<unsigned>(std::countr_zero(operand_.axes));
    llvm::Value* first =
        Evaluate(is_blocked ? Symbol(Body::kFirstStep) : nest_.domains.First(axis));
    llvm::Value* end = Evaluate(is_blocked ? Symbol(Body::kEndStep) : nest_.domains.End(axis));
    tile_.Repeat(first, end, 1, [&](llvm::Value* step) {
      values_[axis] = step;
      ForSteps(axes.drop_front(), body);
    });
  }

  void Copy() {
    llvm::Value* lanes = tile_.Count(values_[lane_axis_]).pieces[0];
    auto by_lane = [&](unsigned s) { return s == lane_axis_ ? lanes : ValueOf(s); };
    auto as_first_lane = [&](unsigned s) { return ValueOf(s); };
    llvm::Value* mask = active_;
    for (const Polynomial& constraint : needed_) {
      if (HoldsAnyway(constraint)) continue;
      llvm::Value* holds = builder_.CreateIsNotNeg(EmitPolynomial(builder_, constraint, by_lane));
      mask = builder_.CreateSelect(holds, mask, llvm::Constant::getNullValue(mask->getType()));
    }
    auto* original = llvm::cast<llvm::LoadInst>(operand_.access->instruction);
    auto* type = llvm::FixedVectorType::get(original->getType(), plan_.shape.lanes);
    llvm::Value* zeros = llvm::Constant::getNullValue(type);
    const unsigned pointer = *nest_.space.PointerIn(address_);
    auto is_lane = [&](unsigned s) { return s == lane_axis_; };
    llvm::Value* elements =
        IsContiguous()
            ? builder_.CreateMaskedLoad(
                  type, Body::EmitAddress(builder_, address_, pointer, as_first_lane, is_lane),
                  original->getAlign(), mask, zeros)
            : builder_.CreateMaskedGather(
                  type, Body::EmitAddress(builder_, address_, pointer, by_lane, is_lane),
                  original->getAlign(), mask, zeros);
    builder_.CreateAlignedStore(elements,
                                Body::EmitAddress(builder_, PanelAddress(nest_, plan_, operand_),
                                                  Body::kPanel, as_first_lane, is_lane),
                                llvm::Align(1));
  }

  // The loops here keep to the bounds that are fixed.
  bool HoldsAnyway(const Polynomial& constraint) const {
    return constraint == Symbol(Body::kEndRow) - 1 - Symbol(Body::kFirstRow) ||
           llvm::any_of(AxesOf(operand_), [&](unsigned axis) {
             const Polynomial& first = nest_.domains.First(axis);
             const Polynomial& end = nest_.domains.End(axis);
             return (nest_.space.IsFixed(first) && constraint == Symbol(axis) - first) ||
                    (nest_.space.IsFixed(end) && constraint == end - 1 - Symbol(axis));
           });
  }

  Tile tile_;
  llvm::IRBuilderBase& builder_;
  const Nest& nest_;
  const Plan& plan_;
  const PackedOperand& operand_;
  unsigned lane_axis_;
  Polynomial address_;
  Alternative needed_;  // Where some row of the block reads the element.
  llvm::function_ref<llvm::Value*(unsigned)> outer_;
  std::map<unsigned, llvm::Value*> values_;
  llvm::Value* active_ = nullptr;
};

}  // namespace

Polynomial PanelBytesPerStep(const Nest& nest, const Plan& plan) {
  Polynomial bytes;
  for (const PackedOperand& operand : plan.packed)
    bytes = bytes + BytesPerStep(nest, plan, operand);
  return bytes;
}

Polynomial PanelAddress(const Nest& nest, const Plan& plan, const PackedOperand& operand) {
  Polynomial address = Symbol(Body::kPanel);
  for (const PackedOperand* earlier = plan.packed.data(); earlier != &operand; ++earlier) {
    address = address + BytesPerStep(nest, plan, *earlier) *
                            (Symbol(Body::kEndStep) - Symbol(Body::kFirstStep));
  }
  const llvm::SmallVector<unsigned> axes = AxesOf(operand);
  Polynomial step = Symbol(axes.front()) - Symbol(Body::kFirstStep);
  for (const unsigned axis : llvm::drop_begin(axes)) {
    step = step * (nest.domains.End(axis) - nest.domains.First(axis)) + Symbol(axis) -
           nest.domains.First(axis);
  }
  return address + step * (operand.access->bytes * plan.shape.Width());
}

void EmitPacking(llvm::IRBuilderBase& builder, const Nest& nest, const Plan& plan,
                 const PackedOperand& operand, llvm::Value* panels, llvm::Value* first_lane,
                 llvm::Value* end_lane, llvm::function_ref<llvm::Value*(unsigned)> value_of) {
  Packer(builder, nest, plan, operand, value_of).Emit(panels, first_lane, end_lane);
}

}  // namespace hetc::codegen::lockstep
