#include "codegen/lockstep/widen.h"

#include "codegen/lockstep/operations.h"
#include "codegen/lockstep/widen_operations.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace hetc::codegen::lockstep {
namespace {

// A way to a block: which iterations go there, of those that entered the code that it leaves, and
// what they bring to its phi nodes.
struct Edge {
  Wide taken;
  Values values;
};
using Edges = llvm::MapVector<llvm::BasicBlock*, Edge>;

bool IsCounted(const llvm::Loop& loop) {
  return loop.getHeader()->getTerminator()->hasMetadata(kCountedMetadata);
}

class Widener {
 public:
  Widener(const Tile& tile, const Body& body, const BodyStructure& structure,
          const Cooperation& cooperation)
      : tile_(tile),
        builder_(tile.builder),
        structure_(structure),
        cooperation_(cooperation),
        operations_(tile, body, cooperation.role) {}

  OperationWidener& Operations() { return operations_; }

  // The block, and all that it dominates within its loop.
  Edges EmitFrom(llvm::BasicBlock* block, llvm::ArrayRef<Wide> values, const Mask& mask) {
    SetPhis(block, values);
    for (llvm::Instruction& step :
         llvm::make_range(block->getFirstNonPHIIt(), block->getTerminator()->getIterator())) {
      operations_.Emit(step, mask);
    }
    return EmitEach(structure_.under.lookup(block), EdgesOf(block), mask);
  }

 private:
  Wide True() const { return Wide::Uniform(builder_.getTrue()); }

  void SetPhis(llvm::BasicBlock* block, llvm::ArrayRef<Wide> values) {
    for (const auto [phi, value] : llvm::zip(block->phis(), values)) operations_.Set(&phi, value);
  }

  Values ValuesOn(llvm::BasicBlock* from, llvm::BasicBlock* to) const {
    Values values;
    for (llvm::PHINode& phi : to->phis())
      values.push_back(operations_.Get(phi.getIncomingValueForBlock(from)));
    return values;
  }

  void Merge(Edges& edges, llvm::BasicBlock* target, const Edge& edge) const {
    auto* const known = edges.find(target);
    if (known == edges.end()) {
      edges[target] = edge;
      return;
    }
    for (auto [old, value] : llvm::zip(known->second.values, edge.values))
      old = tile_.Select(edge.taken, value, old);
    known->second.taken = tile_.Or(known->second.taken, edge.taken);
  }

  Edges EdgesOf(llvm::BasicBlock* block) const {
    Edges edges;
    llvm::Instruction* last = block->getTerminator();
    auto add = [&](llvm::BasicBlock* target, const Wide& taken) {
      Merge(edges, target, {taken, ValuesOn(block, target)});
    };
    if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(last)) {
      const Wide value = operations_.Get(choice->getCondition());
      Wide other = True();
      for (const auto& one : choice->cases()) {
        const Wide label = Wide::Uniform(one.getCaseValue());
        const Wide matches = tile_.Make(value.varies, [&](const Tile::Place& at) {
          return builder_.CreateICmpEQ(at.read(value), at.read(label));
        });
        add(one.getCaseSuccessor(), matches);
        other = tile_.And(other, tile_.Not(matches));
      }
      add(choice->getDefaultDest(), other);
    } else if (last->getNumSuccessors() == 2) {
      const Wide condition = operations_.Get(last->getOperand(0));
      add(last->getSuccessor(1), tile_.Not(condition));
      add(last->getSuccessor(0), condition);
    } else {
      add(last->getSuccessor(0), True());
    }
    return edges;
  }

  // `pending` has all ways on from the code before the blocks.
  Edges EmitEach(llvm::ArrayRef<llvm::BasicBlock*> blocks, Edges pending, const Mask& mask) {
    for (llvm::BasicBlock* block : blocks) {
      Edge way = pending[block];
      pending.erase(block);
      if (pending.empty()) way.taken = True();
      Edges onward = EmitIf(way.taken, mask, IsCheap(block), [&](const Mask& inner) {
        const llvm::Loop* loop = structure_.loops.getLoopFor(block);
        if (loop->getHeader() != block) return EmitFrom(block, way.values, inner);
        Edges exits = IsCounted(*loop) ? EmitCounted(*loop, way.values, inner)
                                       : EmitUncounted(*loop, way.values, inner);
        return EmitEach(structure_.after.lookup(loop), std::move(exits), inner);
      });
      for (auto& [target, edge] : onward) {
        edge.taken = onward.size() == 1 ? way.taken : tile_.And(way.taken, edge.taken);
        Merge(pending, target, edge);
      }
    }
    return pending;
  }

  bool DependsOnData(llvm::Instruction* test) const {
    llvm::SetVector<llvm::Value*> inputs;
    inputs.insert(test);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (structure_.variance->Of(inputs[i]) == 0) continue;
      if (llvm::isa<llvm::LoadInst, llvm::PHINode>(inputs[i])) return true;
      inputs.insert_range(llvm::cast<llvm::Instruction>(inputs[i])->operand_values());
    }
    return false;
  }

  // Whether running it for no iteration costs less than a branch. A test of the indices is easy to
  // predict, and may keep an access from a page that is not there, where even a masked one is slow.
  bool IsCheap(llvm::BasicBlock* first) const {
    constexpr size_t kMostInstructions = 50;
    auto is_slow = [&](llvm::Instruction& step) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&step);
      return (tile_.shape.is_for_gpu ? IsDivisionOrRoot(step) : step.isIntDivRem()) ||
             (call != nullptr && FormOf(*call) != CallForm::kInstruction);
    };
    llvm::SmallVector<llvm::BasicBlock*> blocks = {first};
    size_t size = 0;
    while (!blocks.empty()) {
      llvm::BasicBlock* block = blocks.pop_back_val();
      llvm::Instruction* test =
          structure_.dominators.getNode(block)->getIDom()->getBlock()->getTerminator();
      size += block->size();
      if (size > kMostInstructions || structure_.loops.isLoopHeader(block) ||
          llvm::any_of(*block, is_slow) ||
          (llvm::any_of(*block, llvm::IsaPred<llvm::LoadInst, llvm::StoreInst>) &&
           structure_.variance->Of(test) != 0 && !DependsOnData(test))) {
        return false;
      }
      blocks.append(structure_.under.lookup(block));
    }
    return true;
  }

  Edges EmitIf(const Wide& condition, const Mask& mask, bool is_cheap,
               llvm::function_ref<Edges(const Mask&)> emit) {
    if (condition.IsTrue()) return emit(mask);
    if (!mask.has_some || (is_cheap && condition.varies != 0))
      return emit({tile_.And(mask.active, condition), /*has_some=*/false});
    const Mask inner = {condition.varies == 0 ? mask.active : tile_.And(mask.active, condition)};
    llvm::Value* some = (condition.varies == 0 ? condition : tile_.Any(inner.active)).pieces[0];
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* inside = tile_.NewBlock();
    llvm::BasicBlock* after = tile_.NewBlock();
    builder_.CreateCondBr(some, inside, after);
    builder_.SetInsertPoint(inside);
    Edges edges = emit(inner);
    auto pass_on = [&](Wide& value) {
      if (llvm::all_of(value.pieces, llvm::IsaPred<llvm::Constant>)) return;
      value = Tile::Phi(after, value, builder_.GetInsertBlock());
      for (llvm::Value* piece : value.pieces) {
        llvm::cast<llvm::PHINode>(piece)->addIncoming(llvm::PoisonValue::get(piece->getType()),
                                                      before);
      }
    };
    for (Edge& edge : llvm::make_second_range(edges)) {
      pass_on(edge.taken);
      llvm::for_each(edge.values, pass_on);
    }
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
    return edges;
  }

  // Starts a loop, with phi nodes for the values of the source's.
  Values Enter(llvm::BasicBlock* source, llvm::ArrayRef<Wide> values,
               llvm::BasicBlock* header) const {
    Values phis;
    for (const auto [phi, value] : llvm::zip(source->phis(), values)) {
      phis.push_back(Tile::Phi(header, tile_.Spread(value, structure_.variance->Of(&phi)),
                               builder_.GetInsertBlock()));
    }
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    return phis;
  }

  // One iteration of a counted loop. Returns the next values, but for the counter's.
  Values EmitStep(llvm::BasicBlock* source, llvm::ArrayRef<Wide> values, const Wide& present,
                  const Mask& mask) {
    SetPhis(source, values);
    llvm::BasicBlock* first = source->getTerminator()->getSuccessor(0);
    const Edges edges = EmitIf(present, mask, /*is_cheap=*/false, [&](const Mask& inner) {
      return EmitEach(first, Start(first), inner);
    });
    Values next;
    for (const auto [old, value] : llvm::zip(values.drop_back(), edges.front().second.values))
      next.push_back(tile_.Select(present, value, old));
    return next;
  }

  Wide IsWithin(const Wide& step, const Wide& first, const Wide& end) const {
    const Wide started = first.varies != 0 ? tile_.Not(tile_.Less(step, first)) : True();
    return tile_.And(started, end.varies != 0 ? tile_.Less(step, end) : True());
  }

  Values EmitTogether(llvm::BasicBlock* source, Values values, const Wide& first, const Wide& end,
                      const Mask& mask) {
    for (auto [phi, value] : llvm::zip(source->phis(), values))
      value = tile_.Spread(value, structure_.variance->Of(&phi));
    auto read = [&](llvm::Value* value) { return operations_.Get(value); };
    auto step = [&](llvm::ArrayRef<Wide> carried, llvm::Value* counter,
                    const SharedLoop::Loaded& loaded) {
      for (const auto& [load, result] : loaded) operations_.Fix(load, result);
      Values all(carried);
      all.push_back(Wide::Uniform(counter));
      return EmitStep(source, all, IsWithin(all.back(), first, end), mask);
    };
    return cooperation_.emit_loop({std::move(values), first, end, read, step});
  }

  // The steps from `first` to `end`, for the iterations that `takes_part` names at each. `values`
  // are without the counter, which is the last phi node.
  Values EmitSteps(const llvm::Loop& loop, llvm::ArrayRef<Wide> values, llvm::Value* first,
                   llvm::Value* end, const Mask& mask,
                   llvm::function_ref<Wide(const Wide&)> takes_part) {
    llvm::BasicBlock* source = loop.getHeader();
    llvm::BasicBlock* header = tile_.NewBlock();
    llvm::BasicBlock* inside = tile_.NewBlock();
    llvm::BasicBlock* after = tile_.NewBlock();
    Values start(values);
    start.push_back(Wide::Uniform(first));
    Values phis = Enter(source, start, header);
    const Wide counter = phis.back();
    builder_.CreateCondBr(builder_.CreateICmpSLT(counter.pieces[0], end), inside, after);
    builder_.SetInsertPoint(inside);
    const Values next = EmitStep(source, phis, takes_part(counter), mask);
    phis.pop_back();
    for (const auto [phi, value] : llvm::zip(phis, next)) tile_.AddIncoming(phi, value);
    tile_.AddIncoming(
        counter, Wide::Uniform(builder_.CreateNSWAdd(counter.pieces[0], builder_.getInt64(1))));
    llvm::Instruction* back_edge = builder_.CreateBr(header);
    if (!tile_.shape.is_for_gpu) Tile::KeepAsItIs(*back_edge);
    builder_.SetInsertPoint(after);
    return phis;
  }

  Edges Start(llvm::BasicBlock* block) const {
    Edges edges;
    edges[block] = {True(), {}};
    return edges;
  }

  llvm::Value* Extreme(llvm::Intrinsic::ID which, const Wide& value, const Wide& among) const {
    if (value.varies == 0) return value.pieces[0];
    const Wide neutral =
        Wide::Uniform(builder_.getInt64(which == llvm::Intrinsic::smin ? INT64_MAX : INT64_MIN));
    return tile_
        .Fold(tile_.Select(tile_.Any(among, value.varies), value, neutral), 0,
              [&](llvm::Value* a, llvm::Value* b) {
                return builder_.CreateBinaryIntrinsic(which, a, b);
              })
        .pieces[0];
  }

  // All iterations count together, and each takes part within its own bounds. Between the last
  // start and the first end, an innermost loop needs no test.
  Values EmitRagged(const llvm::Loop& loop, Values values, const Wide& first, const Wide& end,
                    const Mask& mask) {
    using llvm::Intrinsic::smax;
    using llvm::Intrinsic::smin;
    auto takes_part = [&](const Wide& step) { return IsWithin(step, first, end); };
    llvm::Value* start = Extreme(smin, first, mask.active);
    llvm::Value* stop = Extreme(smax, end, mask.active);
    if (!loop.isInnermost()) return EmitSteps(loop, values, start, stop, mask, takes_part);
    llvm::Value* all_started = Extreme(smax, first, mask.active);
    llvm::Value* one_stopped = Extreme(smin, end, mask.active);
    if (first.varies != 0) values = EmitSteps(loop, values, start, all_started, mask, takes_part);
    values = EmitSteps(loop, values, all_started, one_stopped, mask,
                       [&](const Wide&) { return True(); });
    if (end.varies == 0) return values;
    return EmitSteps(loop, values, builder_.CreateBinaryIntrinsic(smax, all_started, one_stopped),
                     stop, mask, takes_part);
  }

  Edges EmitCounted(const llvm::Loop& loop, llvm::ArrayRef<Wide> initial, const Mask& mask) {
    llvm::BasicBlock* source = loop.getHeader();
    const Wide& first = initial.back();
    const Wide end = operations_.Get(
        llvm::cast<llvm::Instruction>(source->getTerminator()->getOperand(0))->getOperand(1));
    Values values(initial.drop_back());
    if (cooperation_.emit_loop && loop.isInnermost()) {
      values = EmitTogether(source, values, first, end, mask);
    } else if ((first.varies | end.varies) == 0) {
      values = EmitSteps(loop, values, first.pieces[0], end.pieces[0], mask,
                         [&](const Wide&) { return True(); });
    } else {
      const Wide runs = tile_.Less(first, end);
      const Edges ran = EmitIf(runs, mask, /*is_cheap=*/false, [&](const Mask& inner) {
        Edges edges = Start(source);
        edges[source].values = EmitRagged(loop, values, first, end, inner);
        return edges;
      });
      for (auto [value, result] : llvm::zip(values, ran.front().second.values))
        value = tile_.Select(runs, result, value);
    }
    SetPhis(source, values);
    llvm::BasicBlock* exit = source->getTerminator()->getSuccessor(1);
    Edges edges = Start(exit);
    edges[exit].values = ValuesOn(source, exit);
    return edges;
  }

  // It goes on while any iteration does. Each keeps what it had when it left.
  Edges EmitUncounted(const llvm::Loop& loop, llvm::ArrayRef<Wide> initial, const Mask& mask) {
    llvm::BasicBlock* source = loop.getHeader();
    Directions disagrees = 0;
    for (llvm::BasicBlock* block : loop.blocks()) {
      if (loop.getExitingBlock() != source || block == source)
        disagrees |= structure_.variance->Of(block->getTerminator());
    }
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* header = tile_.NewBlock();
    const Wide running =
        disagrees != 0 ? Tile::Phi(header, tile_.Spread(True(), disagrees), before) : True();
    const Values phis = Enter(source, initial, header);
    Edges edges = EmitFrom(source, phis, {tile_.And(mask.active, running)});
    const Edge back = edges[source];
    edges.erase(source);
    auto keep = [&](const Wide& leaves, Wide& value, bool starts_false) {
      value = tile_.Spread(value, leaves.varies);
      Wide none = value;
      for (llvm::Value*& piece : none.pieces) {
        piece = starts_false ? llvm::Constant::getNullValue(piece->getType())
                             : llvm::PoisonValue::get(piece->getType());
      }
      const Wide kept = Tile::Phi(header, none, before);
      value = tile_.Select(leaves, value, kept);
      tile_.AddIncoming(kept, value);
    };
    Wide stays = running;
    for (Edge& edge : llvm::make_second_range(edges)) {
      const Wide leaves = tile_.And(running, edge.taken);
      stays = tile_.And(stays, tile_.Not(edge.taken));
      for (Wide& value : edge.values) keep(leaves, value, /*starts_false=*/false);
      edge.taken = True();
      keep(leaves, edge.taken, /*starts_false=*/true);
    }
    for (const auto [phi, next] : llvm::zip(phis, back.values)) tile_.AddIncoming(phi, next);
    if (disagrees != 0) tile_.AddIncoming(running, stays);
    llvm::Value* again =
        (disagrees != 0 ? tile_.Any(tile_.And(mask.active, stays)) : stays).pieces[0];
    llvm::BasicBlock* after = tile_.NewBlock();
    Tile::KeepAsItIs(*builder_.CreateCondBr(again, header, after));
    builder_.SetInsertPoint(after);
    return edges;
  }

  const Tile& tile_;
  llvm::IRBuilderBase& builder_;
  const BodyStructure& structure_;
  const Cooperation& cooperation_;
  OperationWidener operations_;
};

Variance::Seeds SeedsOf(const Body& body, const Plan& plan, const llvm::Loop& root) {
  const Directions by_row = plan.down ? kByRow : 0;
  const Directions by_lane = plan.across ? kByLane : 0;
  Variance::Seeds seeds;
  for (const auto& [symbol, placeholder] : body.placeholders) {
    const Directions axis = symbol < Body::kFirstLane ? Nest::Bit(symbol) : 0;
    if ((axis & plan.Down()) != 0 || symbol == Body::kRowInTile) seeds.fixed[placeholder] = by_row;
    if ((axis & plan.Across()) != 0) seeds.fixed[placeholder] = by_lane;
  }
  for (llvm::PHINode& carried : body.header->phis()) seeds.fixed[&carried] = by_row | by_lane;
  for (const auto& [access, layout] : body.layouts) seeds.added[access] = kByLane;
  for (const llvm::Loop* loop : root.getLoopsInPreorder()) {
    if (!IsCounted(*loop)) continue;
    auto* test = llvm::cast<llvm::Instruction>(loop->getHeader()->getTerminator()->getOperand(0));
    auto* counter = llvm::cast<llvm::PHINode>(test->getOperand(0));
    seeds.fixed[counter] = 0;
    seeds.also_reads.emplace_back(test, counter->getIncomingValue(0));
  }
  return seeds;
}

}  // namespace

BodyStructure::BodyStructure(const Body& body, const Plan& plan)
    : dominators(*body.header->getParent()), loops(dominators) {
  const llvm::Loop& root = *loops.getLoopFor(body.header);
  for (llvm::Loop* loop : root)
    llvm::formLCSSARecursively(*loop, dominators, &loops, /*SE=*/nullptr);
  variance.emplace(body.entry, dominators, loops, SeedsOf(body, plan, root));
  const llvm::SmallVector<llvm::BasicBlock*> blocks = BlocksUnder(body.entry, dominators);
  for (llvm::BasicBlock* block : llvm::drop_begin(blocks)) {
    llvm::BasicBlock* above = dominators.getNode(block)->getIDom()->getBlock();
    const llvm::Loop* left = nullptr;
    for (const llvm::Loop* loop = loops.getLoopFor(above); !loop->contains(block);
         loop = loop->getParentLoop())
      left = loop;
    (left != nullptr ? after[left] : under[above]).push_back(block);
  }
}

llvm::SmallVector<Wide> Widen(const Tile& tile, const Body& body, const BodyStructure& structure,
                              const std::map<unsigned, Wide>& symbols, llvm::ArrayRef<Wide> carried,
                              const Wide& active, const Known& known,
                              const Cooperation& cooperation) {
  Widener widener(tile, body, structure, cooperation);
  for (const auto& [symbol, placeholder] : body.placeholders)
    widener.Operations().Fix(placeholder, symbols.at(symbol));
  for (const auto& [test, outcome] : known) widener.Operations().Fix(test, Wide::Uniform(outcome));
  for (const auto [phi, value] : llvm::zip(body.header->phis(), carried))
    widener.Operations().Set(&phi, value);
  return widener.EmitFrom(body.entry, {}, {active, !cooperation.skips_nothing})
      .front()
      .second.values;
}

}  // namespace hetc::codegen::lockstep
