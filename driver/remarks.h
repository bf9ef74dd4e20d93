// The remarks of one compile job. -Minfo prints them, -fsave-optimization-record gets them beside
// LLVM's own, and those of LLVM's vectoriser on the loops of kernels join them.

#ifndef HETC_DRIVER_REMARKS_H_
#define HETC_DRIVER_REMARKS_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "llvm/Support/FileUtilities.h"

namespace hetc::driver {

class Remarks {
 public:
  // In source order; those of one line keep the order in which they were made.
  using ByLine = std::map<std::pair<std::string, unsigned>, std::vector<std::string>>;

  explicit Remarks(bool prints) : prints_(prints) {}

  // Takes the front end's arguments, and has it write a record if it would not.
  absl::Status Start(std::vector<std::string>& arguments);
  bool AreWanted() const { return !record_.empty(); }
  void Add(const std::string& file, unsigned line, const std::string& text);
  // Once the front end is done. One that failed leaves no record.
  absl::Status Finish(bool has_record);

 private:
  absl::Status ExchangeWithRecord();

  bool prints_;
  std::string record_;
  bool is_users_record_ = false;
  std::string format_ = "yaml";
  std::string passes_;  // A pattern for those that the user's record is to have.
  llvm::FileRemover remover_;
  ByLine remarks_;
};

}  // namespace hetc::driver

#endif  // HETC_DRIVER_REMARKS_H_
