// Makes the shapes of arrays plain to see. Polly guesses rows from the algebra of an address, and
// gives up once that has been simplified, or depends on a descriptor that is read inside the loop.
//
//   for (i) for (j) v.data[i * v.columns + j]
//     =>  data = v.data; pitch = opaque(v.columns); for (i) for (j) data[(long)i * pitch + (long)j]

#ifndef HETC_POLYHEDRAL_SHAPES_H_
#define HETC_POLYHEDRAL_SHAPES_H_

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace hetc::polyhedral {

// Writes subscripts in 64 bits, over row lengths that no pass can take apart. A procedure with
// assumed-shape arrays calls a copy of itself unless their first dimensions are contiguous; one
// that launches kernels is not copied.
void ExposeShapes(llvm::Function& function);

// The same value, as a parameter that no pass looks into.
llvm::Value* Opaque(llvm::IRBuilderBase& builder, llvm::Value* value);

// Lets the optimiser see those values again.
void EraseShapeMarkers(llvm::Module& module);

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_SHAPES_H_
