// The jobs that make one file of others, without compiling or linking.

#include <array>
#include <set>
#include <string>
#include <vector>

#include "driver/device_image.h"
#include "driver/invocation.h"
#include "driver/job_builder.h"
#include "driver/job_files.h"
#include "driver/jobs.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MemoryBuffer.h"
#include "plugins/bundle.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::Failure;

absl::StatusOr<std::string> OutputOf(const CommandLine& command) {
  if (command.output) return *command.output;
  return Failure("a " + command.job + " job needs '-o'");
}

absl::StatusOr<int> ExitStatus(const absl::Status& status) {
  if (status.ok()) return 0;
  return status;
}

absl::StatusOr<std::vector<plugins::BundleEntry>> ListEntries(const CommandLine& command) {
  constexpr size_t kWords = 4;
  const Words& words = command.trailing;
  if (words.size() % kWords != 0) {
    return Failure("a " + command.job + " job needs a kind, a triple and an arch for each file");
  }
  std::vector<plugins::BundleEntry> entries;
  for (size_t i = 0; i < words.size(); i += kWords) {
    entries.push_back({{words[i], words[i + 1], words[i + 2]}, words[i + 3]});
  }
  return entries;
}

// The words of the first rule, with their escapes. The last of its targets ends in the colon.
Words SplitRule(llvm::StringRef text) {
  Words words = {""};
  while (!text.empty() && !text.starts_with("\n")) {
    if (text.consume_front("\\\n") || text.consume_front(" ")) {
      if (!words.back().empty()) words.emplace_back();
      continue;
    }
    const size_t size = text.starts_with("\\ ") ? 2 : 1;
    words.back() += text.take_front(size);
    text = text.drop_front(size);
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace

absl::StatusOr<int> RunPackageJob(const CommandLine& command, const plugins::Registry& registry) {
  HETC_ASSIGN_OR_RETURN(output, OutputOf(command));
  HETC_ASSIGN_OR_RETURN(entries, ListEntries(command));
  std::string package;
  for (const auto& [id, path] : entries) {
    HETC_ASSIGN_OR_RETURN(bytes, ReadFile(path));
    package += SerializeImage({id.kind, id.triple, id.arch, bytes});
  }
  return ExitStatus(WriteFile(output, package));
}

absl::StatusOr<int> RunBundleJob(const CommandLine& command, const plugins::Registry& registry) {
  HETC_ASSIGN_OR_RETURN(output, OutputOf(command));
  HETC_ASSIGN_OR_RETURN(entries, ListEntries(command));
  return ExitStatus(
      plugins::WriteBundle(entries, command.Setting("type"), output, CommandInvocation(command)));
}

absl::StatusOr<int> RunDependenciesJob(const CommandLine& command,
                                       const plugins::Registry& registry) {
  HETC_ASSIGN_OR_RETURN(output, OutputOf(command));
  std::string rule;
  llvm::SetVector<std::string, Words, std::set<std::string>> files;
  for (const std::string& path : command.trailing) {
    HETC_ASSIGN_OR_RETURN(text, ReadFile(path));
    const bool is_first = rule.empty();
    bool is_target = true;
    for (const std::string& word : SplitRule(text)) {
      if (!is_target) files.insert(word);
      if (is_target && is_first) rule += (rule.empty() ? "" : " ") + word;
      is_target &= !word.ends_with(':');
    }
  }
  std::string phony;
  for (const auto& [index, file] : llvm::enumerate(files)) {
    rule += (index == 0 ? " " : " \\\n  ") + file;
    if (index > 0 && command.Has("-MP")) phony += file + ":\n";
  }
  return ExitStatus(WriteFile(output, rule + "\n" + phony));
}

absl::StatusOr<int> RunSaveInputJob(const CommandLine& command, const plugins::Registry& registry) {
  HETC_ASSIGN_OR_RETURN(output, OutputOf(command));
  const auto input = llvm::MemoryBuffer::getSTDIN();
  if (!input) return Failure("cannot read stdin: " + input.getError().message());
  return ExitStatus(WriteFile(output, (*input)->getBuffer()));
}

absl::StatusOr<int> RunPluginJob(const CommandLine& command, const plugins::Registry& registry) {
  HETC_ASSIGN_OR_RETURN(output, OutputOf(command));
  const std::string name = command.Setting("plugin");
  const auto* plugin = llvm::find_if(
      registry.plugins(), [&](const plugins::Plugin* one) { return one->Name() == name; });
  if (plugin == registry.plugins().end()) return Failure("unknown plugin '" + name + "'");
  JobBuilder builder(command);
  std::vector<plugins::File> inputs;
  for (const std::string& path : command.Settings("input")) inputs.push_back({.path = path});
  plugins::File result = builder.NewFile("", "");
  result.path = output;
  return ExitStatus(
      builder.RunJob(command.Setting("phase"), inputs, result, **plugin, command.trailing)
          .status());
}

}  // namespace hetc::driver
