// Rewrites the root's body as the scalar code of one point of the grid. It has no markers left, and
// reads the place of its tile from placeholders. Only the widener reads it; it is never run.

#ifndef HETC_CODEGEN_LOCKSTEP_BODY_H_
#define HETC_CODEGEN_LOCKSTEP_BODY_H_

#include <vector>

#include "codegen/lockstep/plan.h"

namespace hetc::codegen::lockstep {

// How the elements of a vector lie in memory. The address is then that of the tile's first lane.
enum class Layout : uint8_t {
  kForward,
  kBackward,
  kStreaming,  // Forward, in whole cache lines that are not to be read first.
  kScratch,    // Forward, and there for all lanes, active or not.
};

// On the test of a loop whose header holds its carried values, and then
// `%i = phi [%first], [%i + 1]; %more = icmp slt %i, %end`.
inline constexpr char kCountedMetadata[] = "hetc.counted";

class Body {
 public:
  // Symbols beyond those of the index space, for the polynomials of addresses.
  enum Symbol : unsigned {  // NOLINT(performance-enum-size)
    kFirstLane = 1U << 30,  // The coordinate of the tile's first lane.
    kRowInTile,
    kFirstRow,  // Of the block of tiles.
    kEndRow,
    kFirstStep,  // Of the blocked loop, this time.
    kEndStep,
    kStarts,  // Whether that is the first time, and the last.
    kFinishes,
    kPanel,  // The packed operands of the tile's column.
    kState,  // The tile's carried values, between blocks of steps.
  };

  Body(Nest& nest, const Plan& plan);

  // For an axis that stands for a coordinate, or one of the symbols above.
  llvm::Value* Placeholder(unsigned symbol);
  // `address` has one pointer, and `value_of` gives the values of its symbols.
  static llvm::Value* EmitAddress(llvm::IRBuilderBase& builder, const Polynomial& address,
                                  unsigned pointer,
                                  llvm::function_ref<llvm::Value*(unsigned)> value_of,
                                  llvm::function_ref<bool(unsigned)> comes_last);

  llvm::BasicBlock* entry;
  llvm::BasicBlock* header;  // The root's, where the body ends.
  std::map<unsigned, llvm::Value*> placeholders;
  llvm::DenseMap<const llvm::Instruction*, Layout> layouts;
  bool keeps_scopes = true;  // Not if some `restrict` holds for one iteration only.
  int64_t state_bytes = 0;   // For each tile.

 private:
  llvm::Value* ValueOf(unsigned symbol);
  llvm::Value* Evaluate(llvm::IRBuilderBase& builder, const Polynomial& value);
  void SetAddress(llvm::Instruction& access, const Polynomial& address, unsigned pointer,
                  std::optional<Layout> layout);
  void SetAddress(llvm::Instruction& instruction, const Access& access);
  llvm::AllocaInst* NewVariable(llvm::Type* type);
  llvm::IRBuilder<> AtEnd();
  void Promote(const Promotion& promotion);
  void PromoteOnFirstUse(const Promotion& promotion);
  llvm::BasicBlock* ReplaceLoops();
  void ReplaceMarkers();
  void MakeResumable(llvm::BasicBlock* loop_header);
  void Tidy();

  Nest& nest_;
  const Plan& plan_;
  std::map<const Access*, std::optional<Polynomial>> strides_;  // From lane to lane.
  llvm::SmallVector<llvm::AllocaInst*> variables_;
  llvm::BasicBlock* last_;  // It only branches to the header.
};

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_LOCKSTEP_BODY_H_
