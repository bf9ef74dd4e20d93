// Directives that NVIDIA's compiler takes and the specification does not. Each is changed, with a
// warning, into one that Flang's checks pass. They leave valid directives as they are.

#ifndef HETC_FRONTEND_FLANG_HABITS_H_
#define HETC_FRONTEND_FLANG_HABITS_H_

#include <list>

#include "frontend/flang/parse_tree.h"

namespace hetc::frontend::flang {

// Of the `reduction`, `firstprivate` and `private` clauses that name a variable, the first in that
// order counts.
void DropRepeatedPrivates(Semantics& semantics, std::list<Clause>& clauses);

// In `kernels`, nested loops repeat a level for the dimensions of a grid. The outermost keeps
// `gang`, and the innermost `worker` and `vector`.
void DropRepeatedLevels(Semantics& semantics, parser::Block& body);

// In a procedure with a `routine` directive, a `data` construct that has only `present` clauses
// does nothing.
void DropPresentData(Semantics& semantics, parser::SpecificationPart& specification,
                     parser::Block& body);

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_HABITS_H_
