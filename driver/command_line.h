// Parses a command. The driver's and the plugins' options are taken out; the rest are Clang's and
// Flang's, and are kept as they were typed, with what their option table says of them.

#ifndef HETC_DRIVER_COMMAND_LINE_H_
#define HETC_DRIVER_COMMAND_LINE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "plugins/registry.h"

namespace hetc::driver {

using plugins::Words;

struct Argument {
  enum class Role : uint8_t {
    kOption,
    kSource,
    kLinkedFile,    // An object, an archive, a shared library or a linker script.
    kLinkerOption,  // Such as -lm: its place among the linked files counts.
  };

  Role role = Role::kOption;
  Words words;
  std::string name;   // The one spelling of an option among its aliases, such as "-o" or "-std=".
  std::string value;  // An option's first value, or a file's path.
  Words values;       // All of an option's.
  std::string text;   // As diagnostics quote it.
  bool for_clang = true;
  bool for_flang = true;
  bool may_be_unused = false;                              // No warning says so.
  plugins::Language language = plugins::Language::kOther;  // Of a source.
  std::optional<plugins::ClaimedType> claimed;  // Of a source of a kind's own input type.
};

struct CommandLine {
  // The last use of one of Clang's or Flang's options, by its `name`; or null.
  const Argument* Find(llvm::StringRef name) const;
  bool Has(llvm::StringRef name) const { return Find(name) != nullptr; }
  std::vector<const Argument*> WithRole(Argument::Role role) const;
  Words Settings(const std::string& key) const;
  // The last of them, or nothing.
  std::string Setting(const std::string& key) const;

  std::vector<Argument> arguments;
  Words plugin_words;                    // The plugins' options, for jobs to repeat.
  std::vector<Argument> plugin_options;  // The same, with their spellings as names.
  Words archs;                           // As they were typed, less those of --no-offload-arch.
  Words default_archs;                   // If there are any, this machine's GPUs are no default.
  Words trailing;                        // After `--`, with --run or --job.
  std::string job;
  std::map<std::string, Words> job_settings;  // The values of each --job-KEY=VALUE.
  std::optional<std::string> output;
  unsigned optimization_level = 0;
  unsigned most_jobs = 0;  // At a time; zero for one on each core.
  bool links = true;       // No option ends the work at an earlier phase.

  bool after_crash = false;  // Its one job has run, and has crashed.
  bool device_link = false;
  bool help = false;
  bool list_plugins = false;
  bool list_devices = false;
  bool print_cmake_toolchain = false;
  bool print_graph = false;
  bool print_jobs = false;
  bool print_phases = false;
  bool remarks = false;
  bool run = false;
  bool verbose = false;
  bool version = false;
};

inline constexpr llvm::StringLiteral kAfterCrashOption = "--after-crash";

// The driver's own options.
std::vector<plugins::Option> DriverOptions();

// Hands the plugins their options. `words` lacks the program's name; it reads no response file.
absl::StatusOr<CommandLine> ParseCommandLine(llvm::ArrayRef<std::string> words,
                                             plugins::Registry& registry);

// Under a name like `hetc++`, C sources are C++; under one like `hetfort`, stdin is Fortran.
void ApplyProgramName(llvm::StringRef program, CommandLine& command);

absl::StatusOr<Words> ExpandResponseFiles(llvm::ArrayRef<std::string> words);

// For interfaces that take an argv. It points into `words`.
std::vector<const char*> ToArgv(llvm::ArrayRef<std::string> words);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_COMMAND_LINE_H_
