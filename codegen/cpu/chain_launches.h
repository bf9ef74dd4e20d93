// Lets the runtime put launches off and run them together (runtime/cpu/chain.h), where the host
// does little between them, as in a time loop.
//
//   for (t...) { launch a; launch b; x = *p; }
//     =>   for (t...) { chain_next; launch a; chain_next; launch b; chain_touch(p); x = *p; }
//          chain_finish

#ifndef HETC_CODEGEN_CPU_CHAIN_LAUNCHES_H_
#define HETC_CODEGEN_CPU_CHAIN_LAUNCHES_H_

#include "llvm/IR/Module.h"

namespace hetc::codegen {

// The launches are calls of the runtime by now.
void ChainLaunches(llvm::Module& module);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_CPU_CHAIN_LAUNCHES_H_
