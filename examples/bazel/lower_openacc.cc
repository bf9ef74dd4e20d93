// Reads MLIR with `acc` ops from stdin, and prints it lowered.

#include "llvm/Support/raw_ostream.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "openacc/passes.h"

int main() {
  mlir::DialectRegistry dialects;
  hetc::openacc::RegisterPasses(dialects);
  mlir::MLIRContext context(dialects);
  auto module = mlir::parseSourceFile<mlir::ModuleOp>("/dev/stdin", &context);
  mlir::PassManager passes(&context);
  hetc::openacc::AddLoweringPasses(passes);
  if (!module || failed(passes.run(*module))) return 1;
  module->print(llvm::outs());
}
