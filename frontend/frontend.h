// Runs Clang's or Flang's compiler proper in this process, and lets the caller work on the program
// between parsing and optimisation.

#ifndef HETC_FRONTEND_FRONTEND_H_
#define HETC_FRONTEND_FRONTEND_H_

#include <functional>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
}
namespace mlir {
class PassManager;
}

namespace hetc::frontend {

struct Hooks {
  // If set, OpenACC directives are read and `_OPENACC` is defined. It adds passes that get a module
  // of the LLVM dialect with `acc` ops in flat form (openacc/flat_form.h) and leave no `acc` op.
  std::function<void(mlir::PassManager&)> add_acc_lowering;

  // If set, it gets the whole file's unoptimised IR. An error's text is printed as it is, and
  // fails the compile.
  std::function<llvm::Error(llvm::Module&)> transform_module;

  // That IR then has source lines and the names of variables, whatever debug sections the output
  // is to have.
  bool tracks_source = false;

  // A scalar that `serial` assigns with no clause gets `copy`, as in `kernels`.
  bool copies_serial_scalars = false;
};

// `arguments` are those that follow `-cc1` or `-fc1`. Each returns the exit status.
int RunClang(llvm::ArrayRef<const char*> arguments, const Hooks& hooks);
int RunFlang(llvm::ArrayRef<const char*> arguments, const Hooks& hooks);

}  // namespace hetc::frontend

#endif  // HETC_FRONTEND_FRONTEND_H_
