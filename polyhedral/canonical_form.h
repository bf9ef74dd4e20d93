// Brings a function into the shape that Polly reads, and reads rightly.

#ifndef HETC_POLYHEDRAL_CANONICAL_FORM_H_
#define HETC_POLYHEDRAL_CANONICAL_FORM_H_

#include "llvm/IR/Function.h"

namespace hetc::polyhedral {

// Inlines small callees, turns variables into values, and gives loops one counter and one exit
// test. Only parameters leave a loop, because values that outlive an iteration look like
// dependences. It leaves the markers of shapes.h.
void Canonicalize(llvm::Function& function, bool math_is_pure);

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_CANONICAL_FORM_H_
