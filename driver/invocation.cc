#include "driver/invocation.h"

#include "llvm/ADT/STLExtras.h"

namespace hetc::driver {

Words CommandInvocation::Values(llvm::StringRef name) const {
  asked_.insert(name);
  Words values;
  for (const Argument& option :
       llvm::concat<const Argument>(command_.arguments, command_.plugin_options)) {
    if (option.name == name) llvm::append_range(values, option.values);
  }
  return values;
}

llvm::StringRef CommandInvocation::LastOf(llvm::ArrayRef<llvm::StringRef> names) const {
  asked_.insert_range(names);
  llvm::StringRef last;
  for (const Argument& option :
       llvm::concat<const Argument>(command_.arguments, command_.plugin_options)) {
    if (llvm::is_contained(names, option.name)) last = option.name;
  }
  return last;
}

}  // namespace hetc::driver
