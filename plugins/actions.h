// How a plugin adds work of its own to the driver's graph: it names files, and the tools and jobs
// that make them from others. The driver runs them side by side, shows them under -### and cleans
// up.
//
//   File cubin = builder.NewFile("cubin", ".o");
//   return builder.RunTool("assembler", {ptx}, cubin, {ptxas, ptx.path, "-o", cubin.path});

#ifndef HETC_PLUGINS_ACTIONS_H_
#define HETC_PLUGINS_ACTIONS_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class TargetMachine;
}

namespace hetc::plugins {

class Plugin;

using Words = std::vector<std::string>;

// The options in the user's command: those of plugins by their spellings, and those of Clang and
// Flang by the one name among their aliases, such as "-fgpu-rdc" or "-std=". One that a plugin asks
// for counts as used.
class Invocation {
 public:
  virtual ~Invocation() = default;

  // Those of each use, in order.
  virtual Words Values(llvm::StringRef name) const = 0;
  // Which of `names` comes last; empty if none is there.
  virtual llvm::StringRef LastOf(llvm::ArrayRef<llvm::StringRef> names) const = 0;

  bool Has(llvm::StringRef name) const { return !LastOf({name}).empty(); }
  bool Flag(llvm::StringRef yes, llvm::StringRef no, bool otherwise = false) const;
  std::optional<std::string> Value(llvm::StringRef name) const;
};

// The types of the files that Clang's front end writes.
inline constexpr llvm::StringLiteral kPreprocessedType = "cpp-output";
inline constexpr llvm::StringLiteral kIrType = "ir-text";
inline constexpr llvm::StringLiteral kBitcodeType = "ir";
inline constexpr llvm::StringLiteral kAssemblyType = "assembler";
inline constexpr llvm::StringLiteral kObjectType = "object";

struct File {
  std::string path;
  std::string type;              // One of those above, or the plugin's own word.
  std::string arch;              // Empty for the host's, and for one that holds several archs.
  std::optional<size_t> action;  // The driver's.
};

// What Plugin::RunJob gets. It runs in a process of its own, with all of LLVM's back ends ready.
struct Job {
  std::string phase;
  std::string arch;
  Words inputs;  // Paths.
  std::string output;
  Words arguments;
  unsigned optimization_level = 0;
  const Invocation& invocation;
  llvm::TargetMachine& host;
};

// While a command is planned its calls add actions; inside a device link they do the work at once.
// So a plugin hands the files on and does not read them.
class ActionBuilder {
 public:
  virtual ~ActionBuilder() = default;

  virtual const Invocation& invocation() const = 0;
  // A temporary file, or with -save-temps one that stays. `suffix` sets it apart from the others of
  // its source and arch.
  virtual File NewFile(llvm::StringRef type, llvm::StringRef suffix) = 0;

  // Each returns `output`, for later actions to take.
  virtual absl::StatusOr<File> RunTool(llvm::StringRef phase, llvm::ArrayRef<File> inputs,
                                       File output, Words command) = 0;
  virtual absl::StatusOr<File> RunJob(llvm::StringRef phase, llvm::ArrayRef<File> inputs,
                                      File output, const Plugin& plugin, Words arguments = {}) = 0;
};

// For a source of one of a kind's own input types.
class SourceBuilder : public ActionBuilder {
 public:
  // Runs Clang's front end on `input`, whose type is a name that Clang's -x takes, for an `output`
  // of one of the types above. It gets the user's preprocessor, warning, -O and -g options and then
  // `flags`, which are options of Clang's driver. -MD lists the headers that it reads.
  virtual absl::StatusOr<File> RunClang(const File& input, File output, Words flags) = 0;
};

// The path of one of LLVM's programs, such as "ld.lld".
std::string LlvmTool(llvm::StringRef name);

// For jobs.
absl::StatusOr<std::string> ReadFile(const std::string& path);
absl::Status WriteFile(const std::string& path, llvm::StringRef bytes);
// Runs a program to its end, with its output in the file `log` if that is not empty, and says
// whether it succeeded. It ends if the job does; and if it crashes, the job ends as one that
// crashed.
bool RunProgram(llvm::ArrayRef<std::string> words, const std::string& log = "");

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_ACTIONS_H_
