#include "plugins/actions.h"

#include <optional>
#include <string>
#include <system_error>

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include "plugins/status.h"

namespace hetc::plugins {

bool Invocation::Flag(llvm::StringRef yes, llvm::StringRef no, bool otherwise) const {
  const llvm::StringRef last = LastOf({yes, no});
  return last.empty() ? otherwise : last == yes;
}

std::optional<std::string> Invocation::Value(llvm::StringRef name) const {
  const Words values = Values(name);
  if (values.empty()) return std::nullopt;
  return values.back();
}

std::string LlvmTool(llvm::StringRef name) { return (HETC_LLVM_PREFIX "/bin/" + name).str(); }

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) return Failure("cannot read '" + path + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

absl::Status WriteFile(const std::string& path, llvm::StringRef bytes) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  if (!error) {
    out << bytes;
    out.close();
    error = out.error();
    out.clear_error();
  }
  if (error) return Failure("cannot write '" + path + "': " + error.message());
  return absl::OkStatus();
}

}  // namespace hetc::plugins
