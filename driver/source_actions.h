// Adds the actions of one source to the graph: the runs of a front end on it, and the tools and
// jobs of plugins. It names their files, and joins the dependency files of several passes into one.

#ifndef HETC_DRIVER_SOURCE_ACTIONS_H_
#define HETC_DRIVER_SOURCE_ACTIONS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/planning.h"
#include "plugins/actions.h"

namespace hetc::driver {

class SourceActions final : public plugins::SourceBuilder {
 public:
  using File = plugins::File;

  SourceActions(Planning& planning, const Argument& source);

  // What follows is the work of `kind` for `arch`, in files whose names start with `name`.
  void Enter(llvm::StringRef kind, const std::string& arch, const std::string& name);

  const plugins::Invocation& invocation() const override { return planning_.invocation; }
  File NewFile(llvm::StringRef type, llvm::StringRef suffix) override;
  absl::StatusOr<File> RunTool(llvm::StringRef phase, llvm::ArrayRef<File> inputs, File output,
                               Words command) override;
  absl::StatusOr<File> RunJob(llvm::StringRef phase, llvm::ArrayRef<File> inputs, File output,
                              const plugins::Plugin& plugin, Words arguments) override;
  absl::StatusOr<File> RunClang(const File& input, File output, Words flags) override;

  // The user's options for the source's language, but for those that `is_left_out`.
  HostStep StartStep(llvm::function_ref<bool(const Argument&)> is_left_out) const;
  // Adds the user's -o and the input.
  void EndStep(HostStep& step, const File& input) const;
  // The options of Clang's driver that make it stop at a file of `type`.
  static Words FlagsForType(llvm::StringRef type);
  static bool IsModeOption(const Argument& option);

  // `command` as a compile job with the arguments `settings`, if it runs a front end.
  Command RunHere(Command command, const Words& settings = {}) const;
  // The last of `commands` writes `output`, unless that has no path.
  File AddFrontEnd(llvm::StringRef phase, llvm::ArrayRef<File> inputs, File output,
                   std::vector<Command> commands, const Words& settings = {});
  File Add(llvm::StringRef phase, llvm::ArrayRef<File> inputs, File output, Command command);
  // Ends one of the driver's own jobs, and adds it.
  File AddJob(llvm::StringRef phase, llvm::ArrayRef<File> inputs, File output, Command job,
              const Words& trailing);
  // Has the action that makes `file` write it to `path`.
  void Move(File& file, const std::string& path);

  bool has_dependencies() const { return !dependencies_.empty(); }
  // If the action `id` writes a dependency file, it goes to a temporary one. The name and the
  // targets of the whole are the first's, or those of one that `leads`.
  void DivertDependencies(ActionId id, bool leads = false);
  // Returns the action that joins them, or else `last`, which it follows.
  ActionId JoinDependencies(ActionId last);

  // Like the name of the source's object, without its suffix.
  std::string stem() const;
  std::string TemporaryPath(const std::string& name);

 private:
  Planning& planning_;
  const Argument& source_;
  std::string folder_;  // Made on first use.
  std::string kind_;
  std::string arch_;
  std::string name_;
  std::vector<File> dependencies_;
  std::string dependency_file_;
};

}  // namespace hetc::driver

#endif  // HETC_DRIVER_SOURCE_ACTIONS_H_
