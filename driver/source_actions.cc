#include "driver/source_actions.h"

#include <array>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "driver/jobs.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::File;
using plugins::Language;
using Role = Argument::Role;

// How the options start that mean the same for any language and machine.
constexpr std::array kPortableOptions = {"-I", "-D", "-U", "-i", "-M",
                                         "-O", "-W", "-w", "-g", "-cl-"};

Language LanguageOfStandard(llvm::StringRef standard) {
  if (standard.starts_with("f")) return Language::kFortran;
  return standard.contains("++") ? Language::kCxx : Language::kC;
}

// In a command of mixed languages, -std= is for the sources of the standard's language.
bool IsForOtherSources(const Argument& option, const Argument& source, const CommandLine& command) {
  if (option.name != "-std=") return false;
  const Language language = LanguageOfStandard(option.value);
  return language != source.language && llvm::any_of(command.arguments, [&](const Argument& other) {
           return other.language == language;
         });
}

}  // namespace

SourceActions::SourceActions(Planning& planning, const Argument& source)
    : planning_(planning), source_(source), name_(stem()) {}

void SourceActions::Enter(llvm::StringRef kind, const std::string& arch, const std::string& name) {
  kind_ = kind;
  arch_ = arch;
  name_ = name;
}

std::string SourceActions::stem() const { return llvm::sys::path::stem(source_.value).str(); }

// Each source has a folder, since several may have one name. If it cannot be made, the job that
// writes there says so.
std::string SourceActions::TemporaryPath(const std::string& name) {
  if (folder_.empty()) {
    const size_t index = &source_ - planning_.command.arguments.data();
    folder_ = planning_.scratch.folder() + "/source-" + std::to_string(index);
    std::ignore = llvm::sys::fs::create_directory(folder_);
  }
  return folder_ + "/" + name;
}

File SourceActions::NewFile(llvm::StringRef type, llvm::StringRef suffix) {
  const std::string name = NameForTools(name_ + suffix.str());
  std::optional<std::string> path = planning_.SavedName(name);
  if (path && path->starts_with('-')) path->insert(0, "./");
  return {.path = path ? *path : TemporaryPath(name), .type = type.str(), .arch = arch_};
}

File SourceActions::Add(llvm::StringRef phase, llvm::ArrayRef<File> inputs, File output,
                        Command command) {
  Action action = {.phase = phase.str(), .type = output.type, .kind = kind_, .arch = output.arch};
  for (const File& input : inputs) {
    if (input.action && !llvm::is_contained(action.inputs, *input.action)) {
      action.inputs.push_back(*input.action);
    }
  }
  if (!output.path.empty() && !llvm::is_contained(command.outputs, output.path)) {
    command.outputs.push_back(output.path);
  }
  action.commands.push_back(std::move(command));
  output.action = planning_.graph.Add(std::move(action));
  return output;
}

File SourceActions::AddJob(llvm::StringRef phase, llvm::ArrayRef<File> inputs, File output,
                           Command job, const Words& trailing) {
  llvm::append_values(job.words, "-o", output.path, "--");
  llvm::append_range(job.words, trailing);
  return Add(phase, inputs, std::move(output), std::move(job));
}

absl::StatusOr<File> SourceActions::RunTool(llvm::StringRef phase, llvm::ArrayRef<File> inputs,
                                            File output, Words command) {
  return Add(phase, inputs, std::move(output), {.words = std::move(command)});
}

absl::StatusOr<File> SourceActions::RunJob(llvm::StringRef phase, llvm::ArrayRef<File> inputs,
                                           File output, const plugins::Plugin& plugin,
                                           Words arguments) {
  Command job =
      planning_.JobWithOptions(kPluginJob, output.arch.empty() ? Words() : Words{output.arch});
  llvm::append_values(job.words, "--job-plugin=" + plugin.Name().str(),
                      "--job-phase=" + phase.str());
  for (const File& input : inputs) job.words.push_back("--job-input=" + input.path);
  return AddJob(phase, inputs, std::move(output), std::move(job), arguments);
}

absl::StatusOr<File> SourceActions::RunClang(const File& input, File output, Words flags) {
  HostStep step = StartStep([](const Argument& option) {
    return IsModeOption(option) || llvm::none_of(kPortableOptions, [&](const char* start) {
             return option.name.starts_with(start);
           });
  });
  llvm::append_range(step.words, FlagsForType(output.type));
  llvm::append_range(step.words, flags);
  EndStep(step, input);
  HETC_ASSIGN_OR_RETURN(pass, planning_.toolchain.PlanFrontEnd(step));
  return AddFrontEnd("compiler", input, std::move(output), std::move(pass.commands));
}

HostStep SourceActions::StartStep(llvm::function_ref<bool(const Argument&)> is_left_out) const {
  const CommandLine& command = planning_.command;
  HostStep step = {.is_flang = source_.language == Language::kFortran};
  for (const Argument& option : command.arguments) {
    const bool is_wanted =
        option.role == Role::kOption || (option.role == Role::kLinkerOption && !command.links);
    if (is_wanted && (step.is_flang ? option.for_flang : option.for_clang) &&
        !IsForOtherSources(option, source_, command) && !ShapesGraph(option) &&
        !is_left_out(option)) {
      step.Add(option);
    }
  }
  return step;
}

void SourceActions::EndStep(HostStep& step, const File& input) const {
  if (planning_.output) llvm::append_values(step.words, "-o", *planning_.output);
  const llvm::StringRef suffix = llvm::sys::path::extension(input.path);
  if (step.offloads && source_.words.size() == 1 && (suffix == ".i" || suffix == ".ii")) {
    // Clang's driver gives preprocessed files no device passes.
    llvm::append_values(step.words, "-x", suffix == ".i" ? "c" : "c++", input.path);
  } else if (input.path == source_.value && !source_.claimed) {
    step.Add(source_);
  } else {
    // Quoted includes of stdin are in the current folder.
    if (source_.value == "-")
      llvm::append_values(step.words, step.is_flang ? "-I" : "-iquote", ".");
    llvm::append_values(step.words, "-x", input.type, input.path);
  }
}

Words SourceActions::FlagsForType(llvm::StringRef type) {
  if (type == plugins::kPreprocessedType) return {"-E"};
  if (type == plugins::kIrType) return {"-S", "-emit-llvm"};
  if (type == plugins::kBitcodeType) return {"-c", "-emit-llvm"};
  return {type == plugins::kAssemblyType ? "-S" : "-c"};
}

bool SourceActions::IsModeOption(const Argument& option) {
  return llvm::is_contained({"-c", "-S", "-E", "-M", "-MM", "-MJ", "-emit-llvm"}, option.name);
}

Command SourceActions::RunHere(Command command, const Words& settings) const {
  const Words& words = command.words;
  if (words.size() < 2 || (words[1] != "-cc1" && words[1] != "-fc1")) return command;
  const CommandLine& line = planning_.command;
  Command job = planning_.Job(kCompileJob, {});
  llvm::append_range(job.words, settings);
  if (line.remarks) job.words.emplace_back("-Minfo");
  llvm::append_values(job.words, "-O" + std::to_string(line.optimization_level), "--", words[1]);
  if (line.verbose && words[1] == "-cc1") job.words.emplace_back("-v");
  llvm::append_range(job.words, llvm::drop_begin(words, 2));
  job.outputs = std::move(command.outputs);
  return job;
}

File SourceActions::AddFrontEnd(llvm::StringRef phase, llvm::ArrayRef<File> inputs, File output,
                                std::vector<Command> commands, const Words& settings) {
  Command& last = commands.back();
  if (!output.path.empty() && !last.outputs.empty()) {
    last.Redirect(std::string(last.outputs.front()), output.path);
  }
  output = Add(phase, inputs, std::move(output), {});
  for (Command& command : commands) command = RunHere(std::move(command), settings);
  const ActionId id = planning_.graph.actions().size() - 1;
  planning_.graph[id].commands = std::move(commands);
  DivertDependencies(id);
  return output;
}

void SourceActions::Move(File& file, const std::string& path) {
  if (file.action) planning_.graph[*file.action].commands.back().Redirect(file.path, path);
  file.path = path;
}

void SourceActions::DivertDependencies(ActionId id, bool leads) {
  for (Command& command : planning_.graph[id].commands) {
    const auto flag = llvm::find(command.words, "-dependency-file");
    if (flag == command.words.end()) continue;
    std::string& path = *std::next(flag);
    if (leads || dependencies_.empty()) dependency_file_ = path;
    llvm::erase(command.outputs, path);
    path = TemporaryPath(std::to_string(dependencies_.size()) + ".d");
    dependencies_.insert(leads ? dependencies_.begin() : dependencies_.end(),
                         {.path = path, .action = id});
  }
}

ActionId SourceActions::JoinDependencies(ActionId last) {
  if (dependencies_.empty()) return last;
  Command job = planning_.Job(kDependenciesJob, {});
  if (planning_.command.Has("-MP")) job.words.emplace_back("-MP");
  Words paths;
  for (const File& file : dependencies_) paths.push_back(file.path);
  dependencies_.push_back({.action = last});
  Enter("", "", stem());
  AddJob("dependencies", dependencies_, {dependency_file_, "dependencies"}, job, paths);
  return planning_.graph.actions().size() - 1;
}

}  // namespace hetc::driver
