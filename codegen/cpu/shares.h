// Which iterations of a gang loop one call of a kernel's CPU code runs. `gang` is its HetcGang.

#ifndef HETC_CODEGEN_CPU_SHARES_H_
#define HETC_CODEGEN_CPU_SHARES_H_

#include "codegen/kernel_form.h"

namespace hetc::codegen {

// `length` iterations from `first` on, and again every `period`, if that is set.
struct Share {
  llvm::Value* first;
  llvm::Value* length;
  llvm::Value* period = nullptr;
};

// The gang's number, and how many there are, in the loop's dimension of the gangs.
std::pair<llvm::Value*, llvm::Value*> EmitGangPlace(llvm::IRBuilderBase& builder, const Loop& loop,
                                                    llvm::Value* gang);

// Without `gang`, it asks the runtime for one.
Share EmitShare(llvm::IRBuilderBase& builder, const Loop& loop, llvm::Value* total,
                llvm::Value* gang);

// Marks the kernel's SoleGangLoop.
void MarkOnlyGangLoop(llvm::Function& kernel);
// That loop, or the fallback that it left behind; or null.
Loop* OnlyGangLoop(LoopNest& nest);

// Whether it is that loop, and its iterations differ in cost.
bool IsUneven(const Loop& loop);
// Whether each piece of a share is best run from its end, the way that the loops inside go.
bool RunsBackwards(const Loop& loop);

// Has that loop keep to the rows that the runtime names. It has counters.
void KeepToRows(llvm::Function& kernel, llvm::Value* gang);

// Deals that loop out in small chunks if it is uneven.
void BalanceGangs(llvm::Function& kernel, llvm::Value* gang);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_CPU_SHARES_H_
