// What is known of one independent loop and the loops inside it, before anything is changed.

#ifndef HETC_CODEGEN_LOCKSTEP_NEST_H_
#define HETC_CODEGEN_LOCKSTEP_NEST_H_

#include <optional>
#include <vector>

#include "codegen/analysis/aliasing.h"
#include "codegen/analysis/domains.h"
#include "codegen/lockstep/variance.h"
#include "codegen/reducer.h"

namespace hetc::codegen::lockstep {

// A load or a store.
struct Access {
  llvm::Instruction* instruction;
  bool writes;
  int64_t bytes;
  Footprint footprint;
  // Whether the address may be computed from the footprint, as an offset from one pointer.
  bool is_polynomial;

  llvm::Value* Address() const { return llvm::getLoadStorePointerOperand(instruction); }
};

// A value that the loop carries, of which each lane may have its own.
struct Accumulator {
  llvm::PHINode* value;
  Reducer reducer;
};

// Nothing if the loop carries any other value.
std::optional<std::vector<Accumulator>> AccumulatorsOf(const Loop& loop);

// The directions are the axes of its index space.
class Nest {
 public:
  static constexpr unsigned kMostAxes = 60;
  static constexpr Directions Bit(unsigned axis) { return Directions{1} << axis; }

  // Whether it is small and plain enough to be looked at. Its loops have counters.
  static bool CanHold(const Loop& root);

  Nest(const Loop& root, const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops);
  Nest(const Nest&) = delete;
  Nest& operator=(const Nest&) = delete;

  Directions AxesOf(const Loop& loop) const;
  Directions AxesAround(llvm::Instruction* instruction) const;
  // Null for a loop that is not counted.
  const Loop* Counted(const llvm::Loop& loop) const;
  // How far the address moves for a step along whichever of the axes it has, if that is even.
  std::optional<Polynomial> StrideOf(const Access& access, Directions axes) const;
  // Whether the two never meet, given what this adds to `needs`.
  bool Separate(const Access& a, const Access& b, Condition& needs) const;
  // Whether some iterations of the root run more of their loops or branches than others.
  bool IsUneven();

  const Loop& root;
  const llvm::DominatorTree& dominators;
  const llvm::LoopInfo& loops;
  const std::vector<Origin> origins;
  IndexSpace space;
  Condition condition;  // For the footprints and the domains to hold.
  Domains domains;
  const Variance variance;
  std::vector<Access> accesses;
  std::vector<Accumulator> accumulators;
  bool has_vector_forms = false;  // Of all its operations.
  // Whether, besides, no iteration hands a value or a variable to the next.
  bool is_vectorizable = false;

 private:
  void AddAccess(llvm::Instruction& instruction);

  bool HasPlainControl() const;

  Aliasing aliasing_;
};

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_LOCKSTEP_NEST_H_
