#include "driver/job_files.h"

#include <string>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"
#include "plugins/status.h"

namespace hetc::driver {

absl::StatusOr<std::vector<std::string>> FitCommand(std::vector<std::string> words,
                                                    const std::string& response_file) {
  const std::vector<llvm::StringRef> all(words.begin(), words.end());
  if (llvm::sys::commandLineFitsWithinSystemLimits(all.front(), all)) return words;
  std::string text;
  llvm::raw_string_ostream out(text);
  for (llvm::StringRef word : llvm::drop_begin(all)) {
    llvm::sys::printArg(out, word, /*Quote=*/true);
    out << '\n';
  }
  HETC_RETURN_IF_ERROR(WriteFile(response_file, text));
  return std::vector{words.front(), "@" + response_file};
}

}  // namespace hetc::driver
