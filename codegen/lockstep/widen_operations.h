// One instruction of the body, for a whole tile.

#ifndef HETC_CODEGEN_LOCKSTEP_WIDEN_OPERATIONS_H_
#define HETC_CODEGEN_LOCKSTEP_WIDEN_OPERATIONS_H_

#include "codegen/lockstep/body.h"
#include "codegen/lockstep/tile.h"

namespace hetc::codegen::lockstep {

// The iterations of the tile that run the present block. It is never poison.
struct Mask {
  Wide active;
  bool has_some = true;
};

// What one thread of a GPU does otherwise than its own tile would have it.
struct ThreadRole {
  // Points that are not its own are computed, and not stored. No pieces if all are.
  Wide owns;
  // These accesses touch 16 aligned bytes with each run of neighbouring parts.
  llvm::SmallPtrSet<const llvm::Value*, 8> in_runs;
};

inline constexpr int64_t kRunBytes = 16;

class OperationWidener {
 public:
  OperationWidener(const Tile& tile, const Body& body, const ThreadRole& role)
      : tile_(tile), builder_(tile.builder), body_(body), role_(role) {}

  // A value from outside the body is the same for all.
  Wide Get(llvm::Value* value) const;
  void Set(llvm::Value* value, Wide wide) { values_[value] = std::move(wide); }
  // Likewise, and it is not computed.
  void Fix(llvm::Value* value, Wide wide) {
    Set(value, std::move(wide));
    fixed_.insert(value);
  }
  // It is no phi node and no terminator.
  void Emit(llvm::Instruction& step, const Mask& mask);

 private:
  // Whether any iteration is active that shares a value which varies so.
  Wide Needed(const Mask& mask, Directions varies) const;
  Wide SafeAddress(llvm::Value* address, const Mask& mask);
  std::optional<Wide> BorrowedAddress(llvm::Value* address, const Mask& mask);
  llvm::Instruction* WithTags(llvm::Instruction* made, const llvm::Instruction& original) const;
  Wide Access(llvm::Instruction& step, const Mask& mask);
  llvm::Value* VectorAccess(llvm::Instruction& step, Layout layout, llvm::Value* start,
                            unsigned part, llvm::Value* value, llvm::Value* mask);
  Wide ThreadAccess(llvm::Instruction& step, const Mask& mask);
  Wide AccessInRuns(llvm::Instruction& step, const Wide& address, const Wide& value);
  Wide Compute(llvm::Instruction& step, const Mask& mask);

  const Tile& tile_;
  llvm::IRBuilderBase& builder_;
  const Body& body_;
  const ThreadRole& role_;
  llvm::DenseMap<llvm::Value*, Wide> values_;
  llvm::SmallPtrSet<llvm::Value*, 16> fixed_;
  llvm::Value* spare_ = nullptr;  // What iterations that are not active read and write.
};

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_LOCKSTEP_WIDEN_OPERATIONS_H_
