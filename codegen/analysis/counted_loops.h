// Brings the loops of a kernel into one form: marker loops whose invariants are computed before
// them, and whose counters are functions of their index.
//
//   for (p = a; p != s->end; ++p) ...   =>   n = s->end - a; loop auto (k < n) { p = a + k; ... }

#ifndef HETC_CODEGEN_ANALYSIS_COUNTED_LOOPS_H_
#define HETC_CODEGEN_ANALYSIS_COUNTED_LOOPS_H_

#include <vector>

#include "codegen/analysis/origins.h"
#include "codegen/kernel_form.h"

namespace hetc::codegen {

// A plain loop that does not become an `auto` one.
struct OrderedLoop {
  llvm::Value* site;
  const char* reason;
};

// In a kernel that runs "once", plain loops become `auto` ones. Elsewhere only those inside an
// `auto` loop are changed, and ask for nothing. Loops with no line of their own get `site`.
std::vector<OrderedLoop> CountLoops(llvm::Function& kernel, llvm::ArrayRef<Origin> origins,
                                    llvm::GlobalVariable& site);

// Changes every loop that can be counted. The plain ones ask for nothing. No load gets a guard,
// since vector code has no use for one that differs from lane to lane.
void CountAllLoops(llvm::Function& kernel);

// The one block from which a counted loop repeats.
llvm::BasicBlock* LatchOf(const Loop& loop);

// Starts a marker loop with the site, requests and sizes in `operands`, and then its trip counts.
llvm::CallInst* EmitLoopBegin(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> operands);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ANALYSIS_COUNTED_LOOPS_H_
