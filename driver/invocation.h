// Shows a parsed command's options to the plugins, and notes which ones they ask for.

#ifndef HETC_DRIVER_INVOCATION_H_
#define HETC_DRIVER_INVOCATION_H_

#include "driver/command_line.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/StringSet.h"
#include "plugins/actions.h"

namespace hetc::driver {

class CommandInvocation final : public plugins::Invocation {
 public:
  explicit CommandInvocation(const CommandLine& command) : command_(command) {}

  Words Values(llvm::StringRef name) const override;
  llvm::StringRef LastOf(llvm::ArrayRef<llvm::StringRef> names) const override;

  bool WasAskedFor(const Argument& option) const { return asked_.contains(option.name); }

 private:
  const CommandLine& command_;
  mutable llvm::StringSet<> asked_;
};

}  // namespace hetc::driver

#endif  // HETC_DRIVER_INVOCATION_H_
