#include "driver/llvm_diagnostics.h"

#include <memory>
#include <string>

#include "driver/diagnostics.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMContext.h"

namespace hetc::driver {
namespace {

// LLVM would put "warning: " before a message that has it after its file and line.
class WarningPrinter : public llvm::DiagnosticHandler {
 public:
  explicit WarningPrinter(bool is_quiet) : is_quiet_(is_quiet) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    if (diagnostic.getSeverity() != llvm::DS_Warning) return false;
    if (is_quiet_) return true;
    std::string text;
    llvm::raw_string_ostream stream(text);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic.print(printer);
    Warn(text);
    return true;
  }

 private:
  bool is_quiet_;
};

}  // namespace

void PrintDiagnostics(llvm::LLVMContext& context, bool is_quiet) {
  context.setDiagnosticHandler(std::make_unique<WarningPrinter>(is_quiet));
}

}  // namespace hetc::driver
