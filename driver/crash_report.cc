#include "driver/crash_report.h"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <set>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "driver/job_files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;
using llvm::StringRef;

// A front end's options that say what it makes.
constexpr std::array kActions = {"-emit-obj",     "-emit-llvm", "-emit-llvm-bc", "-emit-pch", "-S",
                                 "-fsyntax-only", "-E",         "-Eonly"};
// Each takes a value. They write or read what the preprocessed source has no use for.
constexpr std::array kDependencyOptions = {"-dependency-file", "-MT"};
constexpr std::array kInclusionOptions = {"-include", "-imacros"};

bool IsOneOf(llvm::ArrayRef<const char*> options, StringRef word) {
  return llvm::is_contained(options, word);
}

Words WithoutOptions(const Words& words, llvm::ArrayRef<const char*> options) {
  Words kept;
  for (size_t i = 0; i < words.size(); ++i) {
    if (IsOneOf(options, words[i])) {
      ++i;
    } else {
      kept.push_back(words[i]);
    }
  }
  return kept;
}

// Whether it runs a front end on a source. Clang's driver ends such a command with the file.
bool ReadsSource(const Command& command, const CommandLine& options) {
  const bool is_front_end =
      llvm::is_contained(command.words, "-cc1") || llvm::is_contained(command.words, "-fc1");
  return is_front_end && command.words.back() != "-" &&
         llvm::any_of(options.WithRole(Argument::Role::kSource), [&](const Argument* source) {
           return source->value == command.words.back();
         });
}

// For C it only puts the headers in, so macros stay and the language is the same.
Command Preprocessing(Command command, const std::string& output) {
  Words words = WithoutOptions(WithoutOptions(command.words, kDependencyOptions), {"-o"});
  llvm::erase_if(words, [](StringRef word) {
    return IsOneOf(kActions, word) || word == "-sys-header-deps" || word == "-MP";
  });
  Words added = {"-E", "-o", output};
  if (llvm::is_contained(words, "-cc1")) {
    llvm::append_values(added, "-frewrite-includes", "-disable-pragma-debug-crash");
  }
  words.insert(words.end() - 1, added.begin(), added.end());
  command.words = std::move(words);
  return command;
}

std::string Quote(StringRef text) {
  return "'" + llvm::join(llvm::split(text, '\''), "'\\''") + "'";
}

// A word for the script, in which `folder` is the script's own, wherever that is moved.
std::string ScriptWord(StringRef word, StringRef folder) {
  Words pieces;
  for (const StringRef piece : llvm::split(word, folder)) {
    pieces.push_back(piece.empty() && !word.empty() ? "" : Quote(piece));
  }
  return llvm::join(pieces, "\"$here\"");
}

absl::StatusOr<std::string> MakeFolder(const CommandLine& options) {
  const Argument* option = options.Find("-fcrash-diagnostics-dir=");
  const char* variable = std::getenv("CLANG_CRASH_DIAGNOSTICS_DIR");
  llvm::SmallString<128> parent(TemporaryFolder());
  if (variable != nullptr) parent = variable;
  if (option != nullptr) parent = option->value;
  std::ignore = fs::make_absolute(parent);
  std::ignore = fs::create_directories(parent);
  std::string folder = (parent + "/hetc-crash-XXXXXX").str();
  if (mkdtemp(folder.data()) != nullptr) return folder;
  return plugins::Failure("cannot make a folder in '" + parent + "': " + std::strerror(errno));
}

class Reporter {
 public:
  Reporter(const Crash& crash, const CommandLine& options, const Scratch& scratch,
           std::string folder, QuietRunner run)
      : crash_(crash),
        options_(options),
        scratch_(scratch),
        folder_(std::move(folder)),
        run_(run) {}

  absl::StatusOr<Words> Write() && {
    Words words = crash_.command.words;
    if (!ReadsSource(crash_.command, options_)) {
      KeepSourcesOf(crash_.action);
    } else if (KeepSource(crash_.command)) {
      words = WithoutOptions(words, kInclusionOptions);
      words.back() = files_.back();
    }
    for (std::string& word : words) word = Relocate(word);
    files_.push_back(folder_ + "/repeat.sh");
    HETC_RETURN_IF_ERROR(WriteFile(files_.back(), Script(words)));
    std::ignore = fs::setPermissions(files_.back(), fs::owner_all);
    return std::move(files_);
  }

 private:
  // It keeps its name, by which Flang knows its form.
  bool KeepSource(const Command& compile) {
    std::string file = (folder_ + "/" + path::filename(compile.words.back())).str();
    if (fs::exists(file) || !run_(Preprocessing(compile, file))) return false;
    files_.push_back(std::move(file));
    return true;
  }

  // Those of the nearest compiles that the action's inputs come from.
  void KeepSourcesOf(ActionId id) {
    if (!visited_.insert(id).second) return;
    const Action& action = crash_.graph.actions()[id];
    for (const Command& command : action.commands) {
      if (ReadsSource(command, options_) && KeepSource(command)) return;
    }
    for (const ActionId input : action.inputs) KeepSourcesOf(input);
  }

  // Temporary inputs are copied, and outputs go to the folder, so the script spoils no file.
  std::string Relocate(const std::string& word) const {
    if (word != "-" && llvm::is_contained(crash_.command.outputs, word) &&
        !StringRef(word).starts_with(folder_)) {
      return (folder_ + "/output-" + path::filename(word)).str();
    }
    if (!scratch_.status().ok() || !StringRef(word).contains(scratch_.folder())) return word;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(scratch_.folder(), error), end;
         !error && entry != end; entry.increment(error)) {
      if (!StringRef(word).contains(entry->path())) continue;
      const std::string copy = folder_ + entry->path().substr(scratch_.folder().size());
      std::ignore = fs::is_directory(entry->path()) ? fs::create_directory(copy)
                                                    : fs::copy_file(entry->path(), copy);
    }
    return llvm::join(llvm::split(word, scratch_.folder()), folder_);
  }

  std::string Script(const Words& words) const {
    llvm::SmallString<128> current;
    std::ignore = fs::current_path(current);
    std::string script =
        "#!/bin/sh\n"
        "# Repeats a job of hetc that crashed. Files that are not in this folder are the build's.\n"
        "here=$(cd \"$(dirname \"$0\")\" && pwd)\n"
        "cd " +
        Quote(current) + " 2>/dev/null\nexec";
    for (const std::string& word : words) script += " " + ScriptWord(word, folder_);
    return script + "\n";
  }

  const Crash& crash_;
  const CommandLine& options_;
  const Scratch& scratch_;
  const std::string folder_;
  const QuietRunner run_;
  std::set<ActionId> visited_;
  Words files_;
};

}  // namespace

absl::StatusOr<Words> WriteCrashReport(const Crash& crash, const CommandLine& options,
                                       const Scratch& scratch, QuietRunner run) {
  const Argument* level = options.Find("-gen-reproducer=");
  const Argument* tools = options.Find("-fcrash-diagnostics=");
  if ((level != nullptr && level->value == "off") || (tools != nullptr && tools->value == "off")) {
    return Words();
  }
  HETC_ASSIGN_OR_RETURN(folder, MakeFolder(options));
  return Reporter(crash, options, scratch, folder, run).Write();
}

}  // namespace hetc::driver
