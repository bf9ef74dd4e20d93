// Atomic updates whose results nothing reads, as in a histogram, are gathered in a table of the
// thread's own (HetcTally in runtime/abi.h), and reach memory when the loop ends or their place in
// the table is needed.
//
//   loop { atomic h[k] += x }   =>   loop { tally[&h[k]] += x }; for each entry: atomic h[k] += sum

#ifndef HETC_CODEGEN_CPU_TALLY_ATOMICS_H_
#define HETC_CODEGEN_CPU_TALLY_ATOMICS_H_

#include "llvm/IR/Function.h"

namespace hetc::codegen {

// The loops have their levels.
void TallyAtomics(llvm::Function& kernel);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_CPU_TALLY_ATOMICS_H_
