// The packed operands of one column of tiles: for each operand and each of its steps, one tile's
// width of elements.

#ifndef HETC_CODEGEN_LOCKSTEP_PANELS_H_
#define HETC_CODEGEN_LOCKSTEP_PANELS_H_

#include "codegen/lockstep/tile.h"

namespace hetc::codegen::lockstep {

// What all operands take for one step of the blocked loop, in one column. It is fixed.
Polynomial PanelBytesPerStep(const Nest& nest, const Plan& plan);

// Where the column's first lane finds the operand, with the symbols of Body.
Polynomial PanelAddress(const Nest& nest, const Plan& plan, const PackedOperand& operand);

// Fills the panels, which follow each other from `panels` on, for the lanes from `first_lane` to
// `end_lane`. Reads only the elements that the block's own iterations would. `value_of` knows the
// fixed symbols, the other coordinates, and the block's rows and steps.
void EmitPacking(llvm::IRBuilderBase& builder, const Nest& nest, const Plan& plan,
                 const PackedOperand& operand, llvm::Value* panels, llvm::Value* first_lane,
                 llvm::Value* end_lane, llvm::function_ref<llvm::Value*(unsigned)> value_of);

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_LOCKSTEP_PANELS_H_
