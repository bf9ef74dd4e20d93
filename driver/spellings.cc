#include "driver/spellings.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clang/Options/Options.h"
#include "driver/diagnostics.h"
#include "driver/spelling_table.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/Arg.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using llvm::StringRef;
using plugins::Failure;
using Outcome = Spelling::Outcome;
using Role = Argument::Role;

// A row's condition may rest on what another row gives, and that one's on a third.
constexpr int kPasses = 3;
// Some rows look up what is left of their own value, so a user's word could nest without end.
constexpr int kDeepestLookUp = 16;

// The value, if `word` fits a pattern with no space and no alternatives.
std::optional<StringRef> Fit(StringRef pattern, StringRef word) {
  if (!pattern.contains('*')) return word == pattern ? std::optional<StringRef>("") : std::nullopt;
  const auto [start, end] = pattern.split('*');
  if (word.consume_front(start) && word.consume_back(end)) return word;
  return std::nullopt;
}

bool FitsAny(StringRef patterns, StringRef word) {
  return llvm::any_of(llvm::split(patterns, '|'), [&](StringRef pattern) {
    return !pattern.empty() && Fit(pattern, word).has_value();
  });
}

bool Holds(const Condition& condition, const Words& command) {
  for (const std::string& word : llvm::reverse(command)) {
    if (FitsAny(condition.on, word)) return true;
    if (FitsAny(condition.off, word)) return false;
  }
  return condition.on.empty();
}

struct Match {
  const Spelling* row = nullptr;
  std::string value;
  size_t length = 1;  // In words.
};

std::optional<Match> MatchPattern(StringRef pattern, llvm::ArrayRef<std::string> words) {
  StringRef word = words.front();
  size_t length = 1;
  if (const auto [name, value] = pattern.split(' '); !value.empty()) {
    if (!word.consume_front(name)) return std::nullopt;
    if (word.empty() && words.size() > 1) {
      word = words[length++];
    } else if (!word.consume_front("=")) {
      return std::nullopt;
    }
    pattern = value;
  }
  const std::optional<StringRef> value = Fit(pattern, word);
  if (!value) return std::nullopt;
  return Match{.value = value->str(), .length = length};
}

// As nvcc reads a list: commas and spaces part it, except in quotes or after a backslash.
Words SplitList(StringRef list) {
  Words items(1);
  bool in_quotes = false;
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '\\' && i + 1 < list.size()) {
      items.back() += list[++i];
    } else if (list[i] == '"') {
      in_quotes = !in_quotes;
    } else if (in_quotes || (list[i] != ',' && !llvm::isSpace(list[i]))) {
      items.back() += list[i];
    } else {
      items.emplace_back();
    }
  }
  llvm::erase(items, "");
  return items;
}

std::string Fill(StringRef text, StringRef value) {
  return llvm::join(llvm::split(text, '*'), value);
}

class Translator {
 public:
  // Conditions are judged on `context`.
  Translator(llvm::ArrayRef<Spelling> table, const Words& context)
      : table_(table), context_(context) {}

  std::optional<Match> Find(llvm::ArrayRef<std::string> words) const {
    for (const Spelling& row : table_) {
      for (const StringRef pattern : llvm::split(row.pattern, '|')) {
        std::optional<Match> match = MatchPattern(pattern, words);
        if (!match || !Holds(row.condition, context_)) continue;
        match->row = &row;
        return match;
      }
    }
    return std::nullopt;
  }

  // `words` starts with what `match` found.
  absl::Status Translate(const Match& match, llvm::ArrayRef<std::string> words) {
    typed_ = words.take_front(match.length);
    return Apply(match, Typed());
  }

  void Keep(llvm::ArrayRef<std::string> words) { llvm::append_range(result_.words, words); }

  Translation Finish() && {
    result_.words.insert(result_.words.begin(), front_.begin(), front_.end());
    return std::move(result_);
  }

 private:
  std::string Typed() const { return "'" + llvm::join(typed_, " ") + "'"; }

  absl::Status Apply(const Match& match, const std::string& subject) {
    const Spelling& row = *match.row;
    const std::string reason = row.text.empty() ? "" : ": " + Fill(row.text, match.value);
    switch (row.outcome) {
      case Outcome::kMeans:
        return Add(row.text, match.value);
      case Outcome::kEach: {
        const Words items = SplitList(match.value);
        for (const std::string& item : items) HETC_RETURN_IF_ERROR(Add(row.text, item));
        break;
      }
      case Outcome::kKept:
        Keep(typed_);
        break;
      case Outcome::kNoEffect:
        result_.warnings.push_back(subject + " has no effect" + reason);
        break;
      case Outcome::kRefused:
        return Failure(subject + " is not supported" + reason);
    }
    return absl::OkStatus();
  }

  absl::Status Add(StringRef text, StringRef value) {
    for (StringRef word : llvm::split(text, ' ')) {
      if (word.consume_front(">")) {
        HETC_RETURN_IF_ERROR(LookUp(Fill(word, value), value));
      } else if (word.starts_with('.')) {
        result_.output_suffix = word;
      } else if (!word.empty()) {
        Words& words = word.consume_front("<") ? front_ : result_.words;
        result_.added.insert(words.emplace_back(Fill(word, value)));
      }
    }
    return absl::OkStatus();
  }

  absl::Status LookUp(const std::string& word, StringRef value) {
    const std::string subject = value.empty() ? Typed() : ("'" + value + "' in " + Typed()).str();
    const std::optional<Match> match = Find(word);
    if (!match || depth_ == kDeepestLookUp) return Failure(subject + " is not supported");
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    return Apply(*match, subject);
  }

  const llvm::ArrayRef<Spelling> table_;
  const Words& context_;
  llvm::ArrayRef<std::string> typed_;
  int depth_ = 0;
  Words front_;
  Translation result_;
};

// How many words a plugin's option at the start takes; zero if there is none.
size_t LengthOfPluginOption(StringRef word, const plugins::Registry& registry) {
  using Form = plugins::Option::Form;
  for (const plugins::Plugin* plugin : registry.plugins()) {
    for (const plugins::Option& option : plugin->Options()) {
      if (plugins::Takes(option, word)) return option.form == Form::kSeparate ? 2 : 1;
    }
  }
  return 0;
}

size_t LengthOfCompilerOption(const llvm::opt::InputArgList& list, unsigned first) {
  unsigned next = first;
  clang::getDriverOptTable().ParseOneArg(
      list, next, llvm::opt::Visibility(clang::options::ClangOption | clang::options::FlangOption));
  return std::max(next - first, 1U);
}

absl::StatusOr<Translation> TranslateOnce(const Words& words, const Words& context,
                                          const plugins::Registry& registry) {
  const std::vector<const char*> argv = ToArgv(words);
  const llvm::opt::InputArgList list(argv.data(), argv.data() + argv.size());
  Translator translator(ForeignSpellings(), context);
  for (size_t next = 0, length = 0; next < words.size(); next += length) {
    const llvm::ArrayRef<std::string> rest = llvm::ArrayRef(words).drop_front(next);
    length = rest.front() == "--" ? rest.size() : LengthOfPluginOption(rest.front(), registry);
    if (length == 0 && rest.front().starts_with('-')) {
      if (const std::optional<Match> match = translator.Find(rest)) {
        HETC_RETURN_IF_ERROR(translator.Translate(*match, rest));
        length = match->length;
        continue;
      }
      length = LengthOfCompilerOption(list, next);
    }
    length = std::max<size_t>(length, 1);
    translator.Keep(rest.take_front(length));
  }
  return std::move(translator).Finish();
}

// Adds `option` to `arguments`, and after it what Flang gets in its place.
absl::Status AddForFortran(Argument option, std::vector<Argument>& arguments, Words& warnings) {
  const Words context;
  Translator translator(FortranSpellings(), context);
  const std::optional<Match> match = translator.Find(option.words);
  if (match) HETC_RETURN_IF_ERROR(translator.Translate(*match, option.words));
  const Translation translation = std::move(translator).Finish();
  llvm::append_range(warnings, translation.warnings);
  Argument& added = arguments.emplace_back(std::move(option));
  if (!match || translation.words == added.words) return absl::OkStatus();
  added.for_flang = false;
  added.may_be_unused = true;
  if (translation.words.empty()) return absl::OkStatus();
  arguments.push_back({.words = translation.words, .for_clang = false, .may_be_unused = true});
  return absl::OkStatus();
}

// Makefiles give a link the options of its compiles.
bool IsForFortranCompiles(const Argument& option) {
  const Words context;
  return !option.for_clang || option.name == "-module-dir" ||
         Translator(FortranSpellings(), context).Find(option.words).has_value();
}

}  // namespace

absl::StatusOr<Translation> TranslateSpellings(const Words& words,
                                               const plugins::Registry& registry) {
  Translation translation = {words};
  for (int pass = 0; pass < kPasses; ++pass) {
    const Words context(translation.words.begin(), llvm::find(translation.words, "--"));
    HETC_ASSIGN_OR_RETURN(next, TranslateOnce(words, context, registry));
    const bool is_settled = next.words == translation.words;
    translation = std::move(next);
    if (is_settled) break;
  }
  return translation;
}

absl::Status FinishTranslation(Translation translation, CommandLine& command) {
  const auto sources = command.WithRole(Role::kSource);
  const bool has_sources = !sources.empty();
  const bool has_fortran = llvm::any_of(sources, [](const Argument* source) {
    return source->language == plugins::Language::kFortran;
  });
  if (!command.output && sources.size() == 1 && !translation.output_suffix.empty()) {
    command.output =
        llvm::sys::path::stem(sources.front()->value).str() + translation.output_suffix;
  }
  for (Argument& argument : std::exchange(command.arguments, {})) {
    if (argument.role == Role::kOption) {
      argument.may_be_unused = translation.added.contains(argument.words.front()) ||
                               (!has_sources && IsForFortranCompiles(argument));
    }
    if (argument.role == Role::kOption && has_fortran) {
      HETC_RETURN_IF_ERROR(
          AddForFortran(std::move(argument), command.arguments, translation.warnings));
    } else {
      command.arguments.push_back(std::move(argument));
    }
  }
  if (has_sources && !command.Has("-w") && !command.Has("-Qunused-arguments")) {
    for (const std::string& warning : translation.warnings) Warn(warning);
  }
  return absl::OkStatus();
}

}  // namespace hetc::driver
