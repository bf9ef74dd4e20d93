// PTX has no forward references in initial values, so data cannot point back to itself, as the
// description of a recursive Fortran type or a constant ring does. This leaves such pointers null,
// and has the functions that may follow them store them first.

#ifndef HETC_PLUGINS_TARGETS_NVPTX_CIRCULAR_DATA_H_
#define HETC_PLUGINS_TARGETS_NVPTX_CIRCULAR_DATA_H_

#include "llvm/IR/Module.h"

namespace hetc::plugins {

void OpenCircularData(llvm::Module& device);

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_TARGETS_NVPTX_CIRCULAR_DATA_H_
