#include "codegen/lockstep/tile.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/PatternMatch.h"

namespace hetc::codegen::lockstep {
namespace {

llvm::Constant* LaneNumbers(llvm::Type* type, unsigned first, unsigned count) {
  return llvm::ConstantVector::get(
      llvm::map_to_vector(llvm::seq(first, first + count),
                          [&](unsigned lane) { return llvm::ConstantInt::get(type, lane); }));
}

}  // namespace

bool Wide::IsTrue() const {
  return llvm::all_of(pieces,
                      [](llvm::Value* piece) { return match(piece, llvm::PatternMatch::m_One()); });
}

llvm::Value* Tile::Piece(const Wide& value, unsigned row, unsigned part) const {
  const unsigned own_row = (value.varies & kByRow) != 0 ? row : 0;
  return value.pieces[(value.varies & kByLane) != 0 ? own_row * shape.parts + part : own_row];
}

Wide Tile::Make(Directions varies, llvm::function_ref<llvm::Value*(const Place&)> make) const {
  const bool has_lanes = (varies & kByLane) != 0;
  Wide made = {varies, {}};
  llvm::SmallDenseMap<llvm::Value*, llvm::Value*> splats;
  for (unsigned row = 0; row < ((varies & kByRow) != 0 ? shape.rows : 1); ++row) {
    for (unsigned part = 0; part < (has_lanes ? shape.parts : 1); ++part) {
      auto read = [&](const Wide& value) {
        llvm::Value* piece = Piece(value, row, part);
        if (!has_lanes || shape.is_for_gpu || (value.varies & kByLane) != 0) return piece;
        llvm::Value*& splat = splats[piece];
        if (splat == nullptr) splat = builder.CreateVectorSplat(shape.lanes, piece);
        return splat;
      };
      made.pieces.push_back(make({row, part, read}));
    }
  }
  return made;
}

Wide Tile::Spread(const Wide& value, Directions varies) const {
  return Make(varies | value.varies, [&](const Place& at) { return at.read(value); });
}

Wide Tile::Select(const Wide& condition, const Wide& yes, const Wide& no) const {
  if (condition.IsTrue() || (yes.varies == no.varies && yes.pieces == no.pieces)) return yes;
  return Make(condition.varies | yes.varies | no.varies, [&](const Place& at) {
    llvm::Value* chosen = at.read(yes);
    return builder.CreateSelect(Piece(condition, at.row, at.part), chosen, at.read(no));
  });
}

Wide Tile::And(const Wide& a, const Wide& b) const {
  return b.IsTrue() ? a : Select(a, b, Wide::Uniform(builder.getFalse()));
}

Wide Tile::Or(const Wide& a, const Wide& b) const {
  return Select(a, Wide::Uniform(builder.getTrue()), b);
}

Wide Tile::Not(const Wide& condition) const {
  return Make(condition.varies,
              [&](const Place& at) { return builder.CreateNot(at.read(condition)); });
}

Wide Tile::Less(const Wide& a, const Wide& b) const {
  return Make(a.varies | b.varies, [&](const Place& at) {
    llvm::Value* left = at.read(a);
    return builder.CreateICmpSLT(left, at.read(b));
  });
}

Wide Tile::FoldPieces(const Wide& value, Directions kept, Combiner combine,
                      llvm::function_ref<llvm::Value*(llvm::Value*)> fold_lanes) const {
  const Directions folded = value.varies & ~kept;
  return Make(value.varies & kept, [&](const Place& at) {
    llvm::Value* sum = nullptr;
    for (unsigned row = 0; row < ((folded & kByRow) != 0 ? shape.rows : 1); ++row) {
      llvm::SmallVector<llvm::Value*> parts;
      for (unsigned part = 0; part < ((folded & kByLane) != 0 ? shape.parts : 1); ++part) {
        parts.push_back(Piece(value, at.row + row, at.part + part));
      }
      for (size_t half = parts.size() / 2; half > 0; half /= 2) {
        for (size_t i = 0; i < half; ++i) parts[i] = combine(parts[i], parts[i + half]);
      }
      sum = sum != nullptr ? combine(sum, parts.front()) : parts.front();
    }
    return (folded & kByLane) != 0 && !shape.is_for_gpu ? fold_lanes(sum) : sum;
  });
}

Wide Tile::Fold(const Wide& value, Directions kept, Combiner combine) const {
  return FoldPieces(value, kept, combine, [&](llvm::Value* vector) {
    for (unsigned half = shape.lanes / 2; half > 0; half /= 2) {
      llvm::Value* low =
          builder.CreateShuffleVector(vector, llvm::createSequentialMask(0, half, 0));
      vector = combine(
          low, builder.CreateShuffleVector(vector, llvm::createSequentialMask(half, half, 0)));
    }
    return builder.CreateExtractElement(vector, uint64_t{0});
  });
}

Wide Tile::Any(const Wide& condition, Directions kept) const {
  return FoldPieces(
      condition, kept, [&](llvm::Value* a, llvm::Value* b) { return builder.CreateOr(a, b); },
      [&](llvm::Value* vector) { return builder.CreateOrReduce(vector); });
}

Wide Tile::Phi(llvm::BasicBlock* block, const Wide& value, llvm::BasicBlock* from) {
  Wide phis = {value.varies, {}};
  for (llvm::Value* piece : value.pieces) {
    llvm::PHINode* phi = llvm::PHINode::Create(piece->getType(), 2);
    phi->insertInto(block, block->begin());
    phi->addIncoming(piece, from);
    phis.pieces.push_back(phi);
  }
  return phis;
}

void Tile::AddIncoming(const Wide& phi, const Wide& value) const {
  for (const auto [node, piece] : llvm::zip_equal(phi.pieces, Spread(value, phi.varies).pieces)) {
    llvm::cast<llvm::PHINode>(node)->addIncoming(piece, builder.GetInsertBlock());
  }
}

Wide Tile::Count(llvm::Value* first) const {
  const Wide start = Wide::Uniform(first);
  return Make(kByLane, [&](const Place& at) {
    return builder.CreateAdd(at.read(start),
                             LaneNumbers(first->getType(), at.part * shape.lanes, shape.lanes));
  });
}

Wide Tile::Lanes(llvm::Value* first, llvm::Value* end) const {
  auto clamped = [&](llvm::Value* lane) {
    return builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, lane,
                                         builder.getInt64(shape.Width()));
  };
  // LLVM would repeat a comparison beside each use, even in an inner loop, but not this.
  if (shape.unit.has_mask_registers) {
    auto bits_before = [&](llvm::Value* lane) {
      llvm::Value* count = clamped(lane);
      llvm::Value* bits = builder.CreateNot(builder.CreateShl(builder.getInt64(-1), count));
      return shape.Width() < 64
                 ? bits
                 : builder.CreateSelect(builder.CreateICmpEQ(count, builder.getInt64(64)),
                                        builder.getInt64(-1), bits);
    };
    llvm::Value* bits = bits_before(end);
    if (first != nullptr)
      bits = builder.CreateAnd(bits, builder.CreateShl(builder.getInt64(-1), first));
    return Make(kByLane, [&](const Place& at) {
      llvm::Value* own =
          builder.CreateTrunc(builder.CreateLShr(bits, uint64_t{at.part} * shape.lanes),
                              builder.getIntNTy(shape.lanes));
      return builder.CreateBitCast(own,
                                   llvm::FixedVectorType::get(builder.getInt1Ty(), shape.lanes));
    });
  }
  llvm::Type* type = builder.getIntNTy(shape.unit.bits / shape.lanes);
  const Wide numbers = Count(llvm::ConstantInt::get(type, 0));
  auto before = [&](llvm::Value* lane) {
    return Less(numbers, Wide::Uniform(builder.CreateTrunc(clamped(lane), type)));
  };
  const Wide early = before(end);
  return first != nullptr ? And(early, Not(before(first))) : early;
}

llvm::BasicBlock* Tile::NewBlock() const {
  return llvm::BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

void Tile::When(llvm::Value* condition, llvm::function_ref<void()> body) const {
  if (Wide::Uniform(condition).IsTrue()) return body();
  llvm::BasicBlock* inside = NewBlock();
  llvm::BasicBlock* after = NewBlock();
  builder.CreateCondBr(condition, inside, after);
  builder.SetInsertPoint(inside);
  body();
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
}

llvm::Value* Tile::ValueIf(llvm::Value* condition, llvm::function_ref<llvm::Value*()> emit) const {
  if (Wide::Uniform(condition).IsTrue()) return emit();
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* inside = nullptr;
  llvm::Value* value = nullptr;
  When(condition, [&] {
    value = emit();
    inside = builder.GetInsertBlock();
  });
  llvm::PHINode* either = builder.CreatePHI(value->getType(), 2);
  either->addIncoming(value, inside);
  either->addIncoming(llvm::Constant::getNullValue(value->getType()), before);
  return either;
}

llvm::Instruction* Tile::Repeat(llvm::Value* first, llvm::Value* end, int64_t step,
                                llvm::function_ref<void(llvm::Value*)> body) const {
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* header = NewBlock();
  llvm::BasicBlock* inside = NewBlock();
  llvm::BasicBlock* after = NewBlock();
  builder.CreateBr(header);
  builder.SetInsertPoint(header);
  const Wide counter = Phi(header, Wide::Uniform(first), before);
  builder.CreateCondBr(builder.CreateICmpSLT(counter.pieces[0], end), inside, after);
  builder.SetInsertPoint(inside);
  body(counter.pieces[0]);
  AddIncoming(counter,
              Wide::Uniform(builder.CreateNSWAdd(counter.pieces[0], builder.getInt64(step))));
  llvm::Instruction* back_edge = builder.CreateBr(header);
  KeepAsItIs(*back_edge);
  builder.SetInsertPoint(after);
  return back_edge;
}

Wide Tile::NewVariables(const Wide& value) const {
  llvm::BasicBlock& top = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Wide variables = Make(value.varies, [&](const Place& at) {
    return llvm::IRBuilder<>(&top, top.begin()).CreateAlloca(at.read(value)->getType());
  });
  Store(value, variables);
  return variables;
}

Wide Tile::Load(const Wide& variables) const {
  return Make(variables.varies, [&](const Place& at) {
    auto* variable = llvm::cast<llvm::AllocaInst>(at.read(variables));
    return builder.CreateLoad(variable->getAllocatedType(), variable);
  });
}

void Tile::Store(const Wide& value, const Wide& variables) const {
  for (const auto [piece, variable] :
       llvm::zip_equal(Spread(value, variables.varies).pieces, variables.pieces))
    builder.CreateStore(piece, variable);
}

void Tile::KeepAsItIs(llvm::Instruction& back_edge) {
  llvm::LLVMContext& context = back_edge.getContext();
  auto property = [&](const char* name) {
    return llvm::MDNode::get(context, llvm::MDString::get(context, name));
  };
  llvm::MDNode* identity = llvm::MDNode::getDistinct(
      context,
      {nullptr, property("llvm.loop.disable_nonforced"), property("llvm.loop.unroll.disable")});
  identity->replaceOperandWith(0, identity);
  back_edge.setMetadata(llvm::LLVMContext::MD_loop, identity);
}

}  // namespace hetc::codegen::lockstep
