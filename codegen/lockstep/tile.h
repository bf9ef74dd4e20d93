// Values of a whole tile of iterations. What rows or lanes have in common is held only once.

#ifndef HETC_CODEGEN_LOCKSTEP_TILE_H_
#define HETC_CODEGEN_LOCKSTEP_TILE_H_

#include "codegen/lockstep/plan.h"
#include "llvm/IR/IRBuilder.h"

namespace hetc::codegen::lockstep {

inline constexpr Directions kByRow = 1;
inline constexpr Directions kByLane = 2;

struct Wide {
  Directions varies = 0;
  // Row by row if it varies by row; in each, the vectors if it varies by lane, or else a scalar.
  llvm::SmallVector<llvm::Value*, 4> pieces;

  static Wide Uniform(llvm::Value* value) { return {0, {value}}; }
  bool IsTrue() const;
};

class Tile {
 public:
  // Gives the piece of a value for the row and the part that are being made.
  using Reader = llvm::function_ref<llvm::Value*(const Wide&)>;
  struct Place {
    unsigned row;
    unsigned part;
    Reader read;
  };

  Tile(llvm::IRBuilderBase& builder, const TileShape& shape) : builder(builder), shape(shape) {}

  // A value that varies so, piece by piece. It reads only values that vary no more.
  Wide Make(Directions varies, llvm::function_ref<llvm::Value*(const Place&)> make) const;
  Wide Spread(const Wide& value, Directions varies) const;
  // As it is held: a scalar unless it varies by lane.
  llvm::Value* Piece(const Wide& value, unsigned row, unsigned part) const;

  // Where the first operand decides, the second may be poison.
  Wide Select(const Wide& condition, const Wide& yes, const Wide& no) const;
  Wide And(const Wide& a, const Wide& b) const;
  Wide Or(const Wide& a, const Wide& b) const;
  Wide Not(const Wide& condition) const;
  Wide Less(const Wide& a, const Wide& b) const;

  // Combines the values along all directions but those `kept`. Rotating the lanes does not change
  // the result, if the two operands of `combine` can be swapped.
  using Combiner = llvm::function_ref<llvm::Value*(llvm::Value*, llvm::Value*)>;
  Wide Fold(const Wide& value, Directions kept, Combiner combine) const;
  Wide Any(const Wide& condition, Directions kept = 0) const;

  // At the start of `block`, with `value` as what comes from `from`.
  static Wide Phi(llvm::BasicBlock* block, const Wide& value, llvm::BasicBlock* from);
  // The builder's block is the one that it comes from.
  void AddIncoming(const Wide& phi, const Wide& value) const;

  // `first`, and so on from lane to lane.
  Wide Count(llvm::Value* first) const;
  // True from lane `first`, if that is given, to before lane `end`, which may be beyond the tile.
  // Neither is negative.
  Wide Lanes(llvm::Value* first, llvm::Value* end) const;

  llvm::BasicBlock* NewBlock() const;
  // Zero where the condition does not hold.
  llvm::Value* ValueIf(llvm::Value* condition, llvm::function_ref<llvm::Value*()> emit) const;
  void When(llvm::Value* condition, llvm::function_ref<void()> body) const;
  // Emits `for (i = first; i < end; i += step) body(i)`, which LLVM is to leave as it is. Returns
  // the back edge.
  llvm::Instruction* Repeat(llvm::Value* first, llvm::Value* end, int64_t step,
                            llvm::function_ref<void(llvm::Value*)> body) const;
  static void KeepAsItIs(llvm::Instruction& back_edge);

  // One on the stack for each piece, which it starts as.
  Wide NewVariables(const Wide& value) const;
  Wide Load(const Wide& variables) const;
  void Store(const Wide& value, const Wide& variables) const;

  llvm::IRBuilderBase& builder;
  const TileShape shape;

 private:
  Wide FoldPieces(const Wide& value, Directions kept, Combiner combine,
                  llvm::function_ref<llvm::Value*(llvm::Value*)> fold_lanes) const;
};

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_LOCKSTEP_TILE_H_
