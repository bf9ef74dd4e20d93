// What a command is to do: one action for each input, offload kind, arch and phase. A job is an
// action that has commands; it also does the work of the actions next to it that have none.

#ifndef HETC_DRIVER_ACTION_GRAPH_H_
#define HETC_DRIVER_ACTION_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace hetc::driver {

struct Command {
  enum class Runs : uint8_t {
    kTool,     // Another program, such as the linker.
    kJob,      // This program, with --job.
    kProgram,  // The user's, for --run: its exit status is no error of the build.
  };

  Runs runs = Runs::kTool;
  std::vector<std::string> words;
  std::vector<std::string> outputs;  // Removed if it fails.

  // Has it write `to` in place of `from`.
  void Redirect(const std::string& from, const std::string& to);
};

using ActionId = size_t;

struct Action {
  std::string phase;
  std::vector<ActionId> inputs;
  std::string type;  // Of its result.
  std::string file;  // Of an input.
  std::string kind;
  std::string arch;
  std::vector<ActionId> after;  // It waits for these too, though it takes no file from them.
  std::vector<Command> commands;
};

class ActionGraph {
 public:
  // An action comes after those that it names.
  ActionId Add(Action action);
  llvm::ArrayRef<Action> actions() const { return actions_; }
  Action& operator[](ActionId id) { return actions_[id]; }
  std::vector<const Command*> Commands() const;

  // For -ccc-print-phases.
  void PrintPhases(llvm::raw_ostream& out) const;
  // For --print-actions=dot. Jobs are boxes.
  void PrintDot(llvm::raw_ostream& out) const;

 private:
  std::vector<Action> actions_;
};

// As a line that a shell can run. Words have quotes, except plain ones for which `is_bare` holds.
void PrintCommand(const Command& command, llvm::raw_ostream& out,
                  llvm::function_ref<bool(llvm::StringRef)> is_bare = nullptr);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_ACTION_GRAPH_H_
