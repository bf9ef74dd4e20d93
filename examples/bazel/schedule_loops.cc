// Reads LLVM IR from stdin, and says what becomes of its loop nests.

#include <memory>

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/raw_ostream.h"
#include "polyhedral/plain_loops.h"

int main() {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile("-", error, context);
  if (module == nullptr) {
    error.print("schedule_loops", llvm::errs());
    return 1;
  }
  auto print = [](const hetc::polyhedral::Remark& remark) { llvm::outs() << remark.text << '\n'; };
  hetc::polyhedral::TransformPlainLoops(*module, {.remark = print});
}
