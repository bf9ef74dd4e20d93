// How a `kernels` region gets a scalar that it only reads. The standard implies a `copy`, but a
// value among the launch's arguments costs no transfer, and tells the host the bounds of loops.

#ifndef HETC_FRONTEND_FLANG_READ_SCALARS_H_
#define HETC_FRONTEND_FLANG_READ_SCALARS_H_

#include <cstdint>
#include <utility>

#include "frontend/flang/clauses.h"
#include "llvm/ADT/DenseMap.h"

namespace hetc::frontend::flang {

enum class Passing : uint8_t {
  kAddress,  // The region may assign it, perhaps under another name.
  kOperand,  // Its value when the region starts: in `kernels`, the device's if it is present.
  kHostValue,
};

// By region and variable. Those that are not listed go by address.
using Passings = llvm::DenseMap<std::pair<mlir::Operation*, mlir::Operation*>, Passing>;

// For the plain scalars of each `kernels` region, before they are bound.
Passings ChoosePassings(mlir::ModuleOp module, const mlir::SymbolTable& symbols);

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_READ_SCALARS_H_
