#include "driver/command_line.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "clang/Driver/Types.h"
#include "clang/Options/Options.h"
#include "driver/spellings.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/Arg.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "plugins/loading.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

namespace options = clang::options;
namespace types = clang::driver::types;
using plugins::Failure;
using plugins::Language;
using plugins::Option;

struct DriverOption {
  Option option;
  bool CommandLine::* flag = nullptr;
};

constexpr llvm::StringLiteral kArchOption = "--offload-arch=";
constexpr llvm::StringLiteral kDefaultArchOption = "--default-offload-arch=";
constexpr llvm::StringLiteral kJobsOption = "--offload-jobs=";
constexpr llvm::StringLiteral kSettingOption = "--job-";

constexpr DriverOption Flag(llvm::StringRef spelling, bool CommandLine::* flag,
                            llvm::StringRef help) {
  return {{spelling, Option::Form::kFlag, "", help}, flag};
}

// Those with no help are not listed.
constexpr std::array kDriverOptions = {
    DriverOption{{kArchOption, Option::Form::kJoined, "<archs>",
                  "Build for a list of archs; 'native' is this machine's GPUs"}},
    DriverOption{{kDefaultArchOption, Option::Form::kJoined, "<archs>",
                  "The archs to take where none is named, and not this machine's"}},
    Flag("-Minfo", &CommandLine::remarks, "Say what became of each loop nest"),
    DriverOption{{"-Minfo=", Option::Form::kJoined, "<groups>", "The same as -Minfo"},
                 &CommandLine::remarks},
    Flag("--run", &CommandLine::run, "Build the program and run it, with the arguments after --"),
    Flag("--device-link", &CommandLine::device_link,
         "Write an object that lets any linker link the inputs"),
    DriverOption{{"--as-linker", Option::Form::kSeparate, "<arguments>",
                  "Link with ld's arguments, for another compiler"}},
    DriverOption{{kJobsOption, Option::Form::kJoined, "<count>",
                  "Run at most <count> jobs at a time, not one on each core"}},
    Flag("--print-cmake-toolchain", &CommandLine::print_cmake_toolchain,
         "Print the path of the toolchain file for CMake"),
    Flag("-ccc-print-phases", &CommandLine::print_phases, "Print the action graph"),
    Flag("--print-actions=dot", &CommandLine::print_graph, "Draw the action graph for Graphviz"),
    Flag("-###", &CommandLine::print_jobs, "Print the jobs instead of running them"),
    Flag("-v", &CommandLine::verbose, "Print the jobs as they run"),
    Flag("--verbose", &CommandLine::verbose, ""),
    DriverOption{{plugins::kLoadOption, Option::Form::kJoined, "<file>",
                  "Load a plugin, after those of HETC_PLUGIN_PATH"}},
    Flag("--list-devices", &CommandLine::list_devices, "List the devices here, with their archs"),
    Flag("--list-plugins", &CommandLine::list_plugins, "List the offload kinds and the targets"),
    Flag("--version", &CommandLine::version, "Print the version"),
    Flag("--help", &CommandLine::help, "Print this text"),
    Flag(kAfterCrashOption, &CommandLine::after_crash, ""),
    Flag("-help", &CommandLine::help, ""),
    DriverOption{{"--job=", Option::Form::kJoined, "<name>", ""}},
    DriverOption{{kSettingOption, Option::Form::kJoined, "<key>=<value>", ""}},
};

// Each ends the work before the link.
constexpr std::array kEarlyExits = {
    options::OPT_E,
    options::OPT_M,
    options::OPT_MM,
    options::OPT_S,
    options::OPT_c,
    options::OPT_fsyntax_only,
    options::OPT__analyze,
    options::OPT__precompile,
    options::OPT_emit_ast,
    options::OPT_emit_cir,
    options::OPT_extract_api,
    options::OPT_fmodule_header,
    options::OPT_fmodule_header_EQ,
    options::OPT_module_file_info,
    options::OPT_rewrite_objc,
    options::OPT_verify_pch,
};

const llvm::opt::Visibility kClangOrFlang(options::ClangOption | options::FlangOption);

Language LanguageOf(types::ID type) {
  if (type == types::TY_Fortran || type == types::TY_PP_Fortran) return Language::kFortran;
  if (!types::isDerivedFromC(type) || types::isObjC(type) || types::isOpenCL(type) ||
      types::isCuda(type) || types::isHIP(type)) {
    return Language::kOther;
  }
  return types::isCXX(type) ? Language::kCxx : Language::kC;
}

unsigned OptimizationLevel(const llvm::opt::Arg& arg) {
  if (arg.getOption().matches(options::OPT_O0)) return 0;
  if (arg.getNumValues() == 0) return 3;  // -O4
  const llvm::StringRef value = arg.getValue();
  if (arg.getOption().matches(options::OPT_Ofast)) return 3;
  if (unsigned level = 0; !value.getAsInteger(10, level)) return std::min(level, 3U);
  return value == "g" ? 1 : 2;
}

class Parser {
 public:
  Parser(Words words, plugins::Registry& registry)
      : words_(std::move(words)),
        argv_(ToArgv(words_)),
        list_(argv_.data(), argv_.data() + argv_.size()),
        registry_(registry) {}

  absl::StatusOr<CommandLine> Parse() && {
    while (next_ < words_.size() && words_[next_] != "--") HETC_RETURN_IF_ERROR(ParseOne());
    while (++next_ < words_.size()) {
      const std::string& word = words_[next_];
      if (command_.run || !command_.job.empty()) {
        command_.trailing.push_back(word);
      } else {
        AddFile(word.starts_with('-') && word != "-" ? "./" + word : word);
      }
    }
    return std::move(command_);
  }

 private:
  absl::Status ParseOne() {
    if (words_[next_].empty()) {
      ++next_;
      return absl::OkStatus();
    }
    for (const DriverOption& row : kDriverOptions) {
      if (plugins::Takes(row.option, words_[next_])) return TakeDriverOption(row);
    }
    for (plugins::Plugin* plugin : registry_.plugins()) {
      for (const Option& option : plugin->Options()) {
        if (plugins::Takes(option, words_[next_])) return TakePluginOption(*plugin, option);
      }
    }
    return TakeCompilerArgument();
  }

  absl::Status TakeDriverOption(const DriverOption& row) {
    const std::string value = words_[next_++].substr(row.option.spelling.size());
    if (row.flag != nullptr) {
      command_.*row.flag = true;
    } else if (row.option.spelling == kJobsOption) {
      if (value != "jobserver" && !llvm::to_integer(value, command_.most_jobs, 10)) {
        return Failure("invalid value '" + value + "' in '" + kJobsOption + value + "'");
      }
    } else if (row.option.spelling == kArchOption || row.option.spelling == kDefaultArchOption) {
      Words& archs = row.option.spelling == kArchOption ? command_.archs : command_.default_archs;
      // As in Clang, a list may end with a comma.
      for (llvm::StringRef arch : llvm::split(llvm::StringRef(value).rtrim(','), ','))
        archs.push_back(arch.str());
    } else if (row.option.spelling == kSettingOption) {
      const auto [key, setting] = llvm::StringRef(value).split('=');
      command_.job_settings[key.str()].push_back(setting.str());
    } else if (row.option.spelling != plugins::kLoadOption) {
      command_.job = value;
    }
    return absl::OkStatus();
  }

  absl::Status TakePluginOption(plugins::Plugin& plugin, const Option& option) {
    command_.plugin_words.push_back(words_[next_]);
    std::string value = words_[next_++].substr(option.spelling.size());
    if (option.form == Option::Form::kSeparate) {
      if (next_ == words_.size()) return MissingValue(option.spelling);
      value = words_[next_++];
      command_.plugin_words.push_back(value);
    }
    command_.plugin_options.push_back({.name = option.spelling.str(), .values = {value}});
    return plugin.TakeOption(option, value);
  }

  absl::Status TakeCompilerArgument() {
    const unsigned first = next_;
    const std::unique_ptr<llvm::opt::Arg> arg =
        clang::getDriverOptTable().ParseOneArg(list_, next_, kClangOrFlang);
    if (arg == nullptr) return MissingValue(words_[first]);
    switch (arg->getOption().getID()) {
      case options::OPT_UNKNOWN:
        return UnknownOption(words_[first]);
      case options::OPT_INPUT:
        AddFile(words_[first]);
        return absl::OkStatus();
      case options::OPT_x:
        return SetLanguage(arg->getValue());
      case options::OPT_offload_arch_EQ:
        llvm::append_range(command_.archs, ListedArchs(*arg));
        return absl::OkStatus();
      case options::OPT_no_offload_arch_EQ:
        return RemoveArchs(ListedArchs(*arg));
      case options::OPT_o:
        command_.output = arg->getValue();
        return absl::OkStatus();
      default:
        AddOption(*arg, Words(words_.begin() + first, words_.begin() + next_));
        return absl::OkStatus();
    }
  }

  static Words ListedArchs(const llvm::opt::Arg& arg) {
    Words archs;
    for (const char* list : arg.getValues()) {
      for (llvm::StringRef arch : llvm::split(list, ',')) archs.push_back(arch.str());
    }
    return archs;
  }

  absl::Status RemoveArchs(const Words& names) {
    for (const std::string& name : names) {
      Words kept;
      if (name != "all") {
        HETC_ASSIGN_OR_RETURN(removed, registry_.ResolveArchs(name));
        for (const std::string& arch : command_.archs) {
          HETC_ASSIGN_OR_RETURN(resolved, registry_.ResolveArchs(arch));
          llvm::erase_if(resolved,
                         [&](const auto& one) { return llvm::is_contained(removed, one); });
          llvm::append_range(kept, resolved);
        }
      }
      command_.archs = std::move(kept);
    }
    return absl::OkStatus();
  }

  void AddOption(const llvm::opt::Arg& arg, Words words) {
    const llvm::opt::Option& option = arg.getOption();
    const llvm::opt::Option& typed = arg.getAlias() ? arg.getAlias()->getOption() : option;
    if (option.matches(options::OPT_O_Group)) command_.optimization_level = OptimizationLevel(arg);
    if (llvm::is_contained(kEarlyExits, option.getID())) command_.links = false;
    command_.arguments.push_back({
        .role = option.hasFlag(options::LinkerInput) ? Argument::Role::kLinkerOption
                                                     : Argument::Role::kOption,
        .words = std::move(words),
        .name = option.getPrefixedName().str(),
        .value = arg.getNumValues() == 0 ? "" : arg.getValue(),
        .values = Words(arg.getValues().begin(), arg.getValues().end()),
        .text = arg.getAsString(list_),
        // Flang has rows of its own for some warnings that Clang takes as `-W<name>`.
        .for_clang = typed.hasVisibilityFlag(options::ClangOption) ||
                     typed.getPrefixedName().starts_with("-W"),
        .for_flang = typed.hasVisibilityFlag(options::FlangOption),
    });
  }

  absl::Status SetLanguage(const std::string& name) {
    language_ = name == "none" ? "" : name;
    if (language_.empty() || registry_.FindInputType(name) ||
        types::lookupTypeForTypeSpecifier(name.c_str()) != types::TY_INVALID) {
      return absl::OkStatus();
    }
    return Failure("language not recognized: '" + name + "'");
  }

  void AddFile(const std::string& path) {
    Argument file = {.role = Argument::Role::kSource, .value = path, .text = path};
    types::ID type = types::lookupTypeForExtension(llvm::sys::path::extension(path).substr(1));
    if (!language_.empty()) {
      type = types::lookupTypeForTypeSpecifier(language_.c_str());
      file.words = {"-x", language_};
    } else if (path == "-") {
      type = types::TY_C;
    }
    file.words.push_back(path);
    file.claimed = registry_.FindInputType(language_, llvm::sys::path::extension(path));
    if (file.claimed) {
      file.language = file.claimed->type.language;
    } else if (type == types::TY_INVALID || type == types::TY_Object) {
      file.role = Argument::Role::kLinkedFile;
    } else {
      file.language = LanguageOf(type);
    }
    command_.arguments.push_back(std::move(file));
  }

  static absl::Status MissingValue(llvm::StringRef option) {
    return Failure("argument to '" + option + "' is missing");
  }

  absl::Status UnknownOption(llvm::StringRef word) const {
    constexpr unsigned kMostEdits = 1;  // Without a bound, a long word takes quadratic time.
    std::string nearest;
    unsigned distance = clang::getDriverOptTable().findNearest(word, nearest, kClangOrFlang,
                                                               /*MinimumLength=*/4, kMostEdits);
    std::vector<Option> own = DriverOptions();
    for (const plugins::Plugin* plugin : registry_.plugins()) {
      llvm::append_range(own, plugin->Options());
    }
    for (const Option& option : own) {
      std::string candidate = option.spelling.str();
      if (option.form == Option::Form::kJoined) candidate += word.split('=').second;
      const unsigned edits = word.edit_distance(candidate, /*AllowReplacements=*/true, kMostEdits);
      if (edits <= distance) {
        distance = edits;
        nearest = std::move(candidate);
      }
    }
    return Failure("unknown argument '" + word + "'" +
                   (distance <= kMostEdits ? "; did you mean '" + nearest + "'?" : ""));
  }

  const Words words_;
  const std::vector<const char*> argv_;
  const llvm::opt::InputArgList list_;
  plugins::Registry& registry_;
  unsigned next_ = 0;
  std::string language_;  // Of the last -x.
  CommandLine command_;
};

}  // namespace

const Argument* CommandLine::Find(llvm::StringRef name) const {
  for (const Argument& argument : llvm::reverse(arguments)) {
    if (argument.name == name) return &argument;
  }
  return nullptr;
}

std::vector<const Argument*> CommandLine::WithRole(Argument::Role role) const {
  std::vector<const Argument*> found;
  for (const Argument& argument : arguments) {
    if (argument.role == role) found.push_back(&argument);
  }
  return found;
}

Words CommandLine::Settings(const std::string& key) const {
  const auto found = job_settings.find(key);
  return found == job_settings.end() ? Words() : found->second;
}

std::string CommandLine::Setting(const std::string& key) const {
  const Words values = Settings(key);
  return values.empty() ? "" : values.back();
}

std::vector<Option> DriverOptions() {
  std::vector<Option> listed;
  for (const DriverOption& row : kDriverOptions) {
    if (!row.option.help.empty()) listed.push_back(row.option);
  }
  return listed;
}

absl::StatusOr<CommandLine> ParseCommandLine(llvm::ArrayRef<std::string> words,
                                             plugins::Registry& registry) {
  HETC_ASSIGN_OR_RETURN(translation, TranslateSpellings(words.vec(), registry));
  HETC_ASSIGN_OR_RETURN(command, Parser(translation.words, registry).Parse());
  HETC_RETURN_IF_ERROR(FinishTranslation(std::move(translation), command));
  return std::move(command);
}

void ApplyProgramName(llvm::StringRef program, CommandLine& command) {
  for (Argument& source : command.arguments) {
    if (source.role != Argument::Role::kSource || source.words.size() != 1) continue;
    const bool is_stdin = source.value == "-";
    types::ID type = types::TY_C;
    if (program.ends_with("fort") && is_stdin) {
      type = types::TY_Fortran;
    } else if (program.ends_with("++") && source.language == Language::kC) {
      const llvm::StringRef suffix = llvm::sys::path::extension(source.value).substr(1);
      type = types::lookupCXXTypeForCType(is_stdin ? type : types::lookupTypeForExtension(suffix));
    } else {
      continue;
    }
    source.words = {"-x", types::getTypeName(type), source.value};
    source.language = LanguageOf(type);
  }
}

absl::StatusOr<Words> ExpandResponseFiles(llvm::ArrayRef<std::string> words) {
  llvm::BumpPtrAllocator storage;
  auto argv = llvm::to_vector(ToArgv(words));
  llvm::cl::ExpansionContext context(storage, llvm::cl::TokenizeGNUCommandLine);
  HETC_RETURN_IF_ERROR(plugins::ToStatus(context.expandResponseFiles(argv)));
  return Words(argv.begin(), argv.end());
}

std::vector<const char*> ToArgv(llvm::ArrayRef<std::string> words) {
  std::vector<const char*> argv;
  argv.reserve(words.size());
  for (const std::string& word : words) argv.push_back(word.c_str());
  return argv;
}

}  // namespace hetc::driver
