// The driver's side of passes.h: runs what the plugins have for a point.

#ifndef HETC_PLUGINS_PASS_POINTS_H_
#define HETC_PLUGINS_PASS_POINTS_H_

#include "absl/status/status.h"
#include "frontend/frontend.h"
#include "llvm/ADT/ArrayRef.h"
#include "plugins/plugin.h"

namespace hetc::plugins {

// It is an error if a pass reports one, or leaves invalid IR.
absl::Status RunPassesAt(LlvmPoint point, llvm::ArrayRef<Plugin*> plugins, llvm::Module& module);

// Puts the plugins' passes around those that the kinds have set in `hooks`.
void AddPassesToHooks(llvm::ArrayRef<Plugin*> plugins, frontend::Hooks& hooks);

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_PASS_POINTS_H_
