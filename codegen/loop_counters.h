// The pieces from which both the CPU's and the GPU's mapping build a loop's control.

#ifndef HETC_CODEGEN_LOOP_COUNTERS_H_
#define HETC_CODEGEN_LOOP_COUNTERS_H_

#include "codegen/kernel_form.h"

namespace hetc::codegen {

// Each replaces one marker by what it means on one thread.
void ExpandInduction(llvm::CallInst* marker);
void ExpandTotal(llvm::CallInst* total);

llvm::Value* EmitProduct(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> factors);
llvm::Value* EmitDivideRoundingUp(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b);

using Divider = llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&, llvm::Value*, llvm::Value*)>;

// The index in each dimension, outermost first, of the `flat`th iteration.
llvm::SmallVector<llvm::Value*> EmitIndices(llvm::IRBuilderBase& builder, llvm::Value* flat,
                                            llvm::ArrayRef<llvm::Value*> trips,
                                            Divider divide = nullptr);

// A value of the header that starts as `first` and grows by `step` with each iteration.
llvm::PHINode* AddCounter(const Loop& loop, llvm::Value* first, llvm::Value* step, bool no_wrap);

// Replaces the loop's markers, all but its totals and last stores. `more` and `indices` are values
// of the header or before it.
void ReplaceControl(const Loop& loop, llvm::Value* more, llvm::ArrayRef<llvm::Value*> indices);

// Replaces all the markers of a sequential loop that ends, and has no reduction.
void MakePlain(const Loop& loop);

// Replaces its last stores, given whether this thread ran the last iteration.
void ReplaceLastStores(const Loop& loop,
                       llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&)> ran_last);

// Turns inductions into arithmetic, combines each thread's own partial value in every total, and
// erases the markers that bracket loops.
void EraseLoopMarkers(llvm::Function& function);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_LOOP_COUNTERS_H_
