#include "frontend/clang/directive_parser.h"

#include <string>
#include <utility>

#include "frontend/clang/grammar.h"
#include "frontend/clang/reporter.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace hetc::frontend::c {
namespace {

namespace tok = clang::tok;
using Role = ExpressionText::Role;

llvm::StringRef Word(const clang::Token& token) {
  if (token.isAnnotation() || token.getIdentifierInfo() == nullptr) return "";
  return token.getIdentifierInfo()->getName();
}

tok::TokenKind Closer(const clang::Token& token) {
  if (token.is(tok::l_paren)) return tok::r_paren;
  if (token.is(tok::l_square)) return tok::r_square;
  return token.is(tok::l_brace) ? tok::r_brace : tok::unknown;
}

// The first bracket that has no partner, or null.
const clang::Token* FindUnbalanced(Tokens tokens) {
  llvm::SmallVector<const clang::Token*> open;
  for (const clang::Token& token : tokens) {
    if (Closer(token) != tok::unknown) open.push_back(&token);
    if (!token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace)) continue;
    if (open.empty() || token.isNot(Closer(*open.pop_back_val()))) return &token;
  }
  return open.empty() ? nullptr : open.front();
}

// The length of the first token, or of the bracketed group that it opens.
size_t GroupLength(Tokens tokens) {
  size_t length = 0;
  int depth = 0;
  do {
    const clang::Token& token = tokens[length++];
    if (Closer(token) != tok::unknown) ++depth;
    if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace)) --depth;
  } while (depth > 0);
  return length;
}

// Splits at each `separator` that is outside brackets and is not part of a `?:`.
llvm::SmallVector<Tokens> Split(Tokens tokens, tok::TokenKind separator) {
  llvm::SmallVector<Tokens> parts;
  size_t start = 0;
  int questions = 0;
  for (size_t i = 0; i < tokens.size(); i += GroupLength(tokens.drop_front(i))) {
    if (tokens[i].is(tok::question)) {
      ++questions;
    } else if (questions > 0) {
      if (tokens[i].is(tok::colon)) --questions;
    } else if (tokens[i].is(separator)) {
      parts.push_back(tokens.slice(start, i - start));
      start = i + 1;
    }
  }
  parts.push_back(tokens.drop_front(start));
  return parts;
}

bool IsQualifiedName(Tokens tokens) {
  if (tokens.empty() || tokens.back().isNot(tok::identifier)) return false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[tokens.size() - 1 - i].isNot(i % 2 == 0 ? tok::identifier : tok::coloncolon)) {
      return false;
    }
  }
  return true;
}

class Parser {
 public:
  Parser(const clang::Preprocessor& preprocessor, Tokens tokens)
      : preprocessor_(preprocessor), reporter_(preprocessor.getDiagnostics()), rest_(tokens) {}

  std::optional<ParsedDirective> Parse(clang::SourceLocation location) {
    if (const clang::Token* bracket = FindUnbalanced(rest_)) {
      reporter_.Error(bracket->getLocation(), "unbalanced '" + Text(*bracket) + "' in directive");
      return std::nullopt;
    }
    if (!ParseName(location) || !ParseDirectiveArgument()) return std::nullopt;
    while (!rest_.empty()) {
      if (rest_.front().is(tok::comma)) {
        rest_ = rest_.drop_front();
      } else if (!ParseClause()) {
        return std::nullopt;
      }
    }
    directive_.expression_count = static_cast<int>(expressions_.size());
    if (!CheckClauses(directive_, reporter_)) return std::nullopt;
    return ParsedDirective{std::move(directive_), std::move(expressions_)};
  }

 private:
  std::string Text(Tokens tokens) const {
    std::string text;
    for (const clang::Token& token : tokens) {
      if (!text.empty() && token.hasLeadingSpace()) text += ' ';
      if (!token.isAnnotation()) text += preprocessor_.getSpelling(token);
    }
    return text;
  }

  bool ParseName(clang::SourceLocation location) {
    if (rest_.empty()) return reporter_.Error(location, "expected an OpenACC directive");
    directive_.location = rest_.front().getLocation();
    for (const size_t words : {2, 1}) {
      if (rest_.size() < words) continue;
      std::string name = Word(rest_[0]).str();
      if (words == 2) name += " " + Word(rest_[1]).str();
      if (const DirectiveRow* row = FindDirective(name)) {
        directive_.kind = row->kind;
        directive_.combined = row->combined;
        directive_.name = row->name;
        rest_ = rest_.drop_front(words);
        return true;
      }
    }
    return reporter_.Error(directive_.location,
                           "unknown OpenACC directive '" + Text(rest_.front()) + "'");
  }

  std::optional<Tokens> TakeParenthesized() {
    if (rest_.empty() || rest_.front().isNot(tok::l_paren)) return std::nullopt;
    const size_t length = GroupLength(rest_);
    const Tokens inside = rest_.slice(1, length - 2);
    rest_ = rest_.drop_front(length);
    return inside;
  }

  // The arguments of `wait` and `cache` become a clause of that name.
  bool ParseDirectiveArgument() {
    if (directive_.kind == DirectiveKind::kWait || directive_.kind == DirectiveKind::kCache) {
      return ParseClauseArguments(*FindClause(directive_.name, ~0U), directive_.location);
    }
    if (directive_.kind != DirectiveKind::kRoutine) return true;
    const std::optional<Tokens> name = TakeParenthesized();
    if (!name) return true;
    directive_.routine_name = Text(*name);
    return IsQualifiedName(*name) ||
           reporter_.Error(directive_.location, "expected the name of a function");
  }

  bool ParseClause() {
    const clang::Token& token = rest_.front();
    rest_ = rest_.drop_front();
    if (Word(token) == "shortloop") {
      reporter_.Tolerate(token.getLocation(),
                         "'shortloop' is not an OpenACC clause, and is ignored");
      return true;
    }
    uint32_t directives = SetOf(directive_.kind);
    if (directive_.combined) directives |= SetOf(DirectiveKind::kLoop);
    const ClauseRow* row = FindClause(Word(token), directives);
    const clang::SourceLocation location = token.getLocation();
    if (row == nullptr) {
      if (FindClause(Word(token), ~0U) == nullptr) {
        return reporter_.Error(location, "unknown OpenACC clause '" + Text(token) + "'");
      }
      return reporter_.Error(location,
                             "'" + Word(token) + "' is not allowed on '" + directive_.name + "'");
    }
    if (after_device_type_ && (row->flags & kPerDevice) == 0) {
      return reporter_.Error(location, "'" + Word(token) + "' cannot follow 'device_type'");
    }
    return ParseClauseArguments(*row, location);
  }

  bool ParseClauseArguments(const ClauseRow& row, clang::SourceLocation location) {
    Clause clause{.kind = row.kind, .name = row.name, .location = location, .devices = devices_};
    clause.on_loop = directive_.combined && (row.directives & SetOf(DirectiveKind::kLoop)) != 0;
    if (const std::optional<Tokens> inside = TakeParenthesized()) {
      if (row.syntax == Syntax::kNothing) return Fail(clause, "takes no argument");
      if (inside->empty()) return Fail(clause, "needs an argument");
      if (!ParseInside(row, *inside, clause)) return false;
    } else if (row.syntax != Syntax::kNothing && (row.flags & kOptionalArguments) == 0) {
      return Fail(clause, "needs an argument in parentheses");
    }
    if (row.kind == ClauseKind::kDeviceType && !NamesDevices()) {
      after_device_type_ = true;
      devices_ = clause.devices;
    } else if (!after_device_type_ || !devices_.empty()) {
      directive_.clauses.push_back(std::move(clause));
    }
    return true;
  }

  // Whether `device_type` is this directive's operand, and not a heading for other clauses.
  bool NamesDevices() const {
    return directive_.kind >= DirectiveKind::kInit && directive_.kind <= DirectiveKind::kSet;
  }

  bool Fail(const Clause& clause, const llvm::Twine& what) const {
    return reporter_.Error(clause.location, "'" + clause.name + "' " + what);
  }

  bool ParseInside(const ClauseRow& row, Tokens tokens, Clause& clause) {
    switch (row.syntax) {
      case Syntax::kReduction:
        return ParseOperator(tokens, clause) && ParseVariables(tokens, clause);
      case Syntax::kVariables:
        return TakeKeyword(row, tokens, clause, clause.keyword) && ParseVariables(tokens, clause);
      case Syntax::kCondition:
        clause.arguments.push_back({.expression = AddExpression(Role::kCondition, tokens)});
        return true;
      case Syntax::kWait:
        return ParseDeviceNumber(tokens, clause) && ParseIntegers(row, tokens, clause);
      case Syntax::kIntegers:
        return ParseIntegers(row, tokens, clause);
      case Syntax::kDefault:
        clause.keyword = FindKeyword(Text(tokens));
        return clause.keyword == Keyword::kNone || clause.keyword == Keyword::kPresent ||
               Fail(clause, "takes 'none' or 'present'");
      case Syntax::kDevices:
        return ParseDevices(tokens, clause);
      case Syntax::kName:
        return ParseBoundName(tokens, clause);
      case Syntax::kNothing:
        break;
    }
    return true;
  }

  int AddExpression(Role role, Tokens tokens) {
    if (tokens.empty()) return kNoExpression;
    expressions_.push_back({role, tokens});
    return static_cast<int>(expressions_.size()) - 1;
  }

  bool TakeKeyword(const ClauseRow& row, Tokens& tokens, const Clause& clause, Keyword& keyword) {
    if (tokens.size() < 2 || tokens[1].isNot(tok::colon)) return true;
    keyword = FindKeyword(Word(tokens[0]));
    if ((row.keywords & SetOf(keyword)) == 0) {
      return Fail(clause, "does not take '" + Text(tokens[0]) + ":'");
    }
    tokens = tokens.drop_front(2);
    return true;
  }

  bool ParseOperator(Tokens& tokens, Clause& clause) {
    const auto op = FindReductionOperator(Text(tokens.front()));
    if (!op || tokens.size() < 2 || tokens[1].isNot(tok::colon)) {
      return Fail(clause, "needs one of + * max min & | ^ && || and a colon");
    }
    clause.reduction = *op;
    tokens = tokens.drop_front(2);
    return true;
  }

  bool ParseVariables(Tokens tokens, Clause& clause) {
    if (tokens.size() > 1 && tokens.back().is(tok::comma)) {
      reporter_.Tolerate(tokens.back().getLocation(), "no variable follows this comma");
      tokens = tokens.drop_back();
    }
    return llvm::all_of(Split(tokens, tok::comma),
                        [&](Tokens item) { return ParseVariable(item, clause); });
  }

  bool ParseVariable(Tokens tokens, Clause& clause) {
    // The subscripts are the bracketed groups at the end.
    llvm::SmallVector<Tokens> subscripts;
    size_t base_length = 0;
    bool has_range = false;
    for (size_t i = 0; i < tokens.size();) {
      const size_t length = GroupLength(tokens.drop_front(i));
      if (tokens[i].is(tok::l_square)) {
        subscripts.push_back(tokens.slice(i + 1, length - 2));
        has_range |= Split(subscripts.back(), tok::colon).size() > 1;
      } else {
        if (has_range) return Fail(clause, "cannot name a member of a subarray");
        subscripts.clear();
        base_length = i + length;
      }
      i += length;
    }
    if (base_length == 0) return Fail(clause, "needs a variable");
    Variable variable{Text(tokens), tokens.front().getLocation(),
                      AddExpression(Role::kVariable, tokens.take_front(base_length))};
    for (const Tokens subscript : subscripts) {
      const llvm::SmallVector<Tokens> parts = Split(subscript, tok::colon);
      if (subscript.empty() || parts.size() > 2) {
        return Fail(clause, "takes subscripts of the form [index] or [first:count]");
      }
      const int first = AddExpression(Role::kInteger, parts[0]);
      const bool is_range = parts.size() == 2;
      variable.subscripts.push_back(
          {first, is_range ? AddExpression(Role::kInteger, parts[1]) : kNoExpression, is_range});
    }
    clause.variables.push_back(std::move(variable));
    return true;
  }

  bool ParseDeviceNumber(Tokens& tokens, Clause& clause) {
    const llvm::SmallVector<Tokens> parts = Split(tokens, tok::colon);
    if (parts.size() < 2 || parts[0].size() != 1 ||
        FindKeyword(Word(tokens[0])) != Keyword::kDevnum) {
      return true;
    }
    if (parts.size() < 3 || parts[1].empty()) {
      return Fail(clause, "needs 'devnum: number:' to be followed by queues");
    }
    clause.arguments.push_back({Keyword::kDevnum, AddExpression(Role::kInteger, parts[1])});
    tokens = tokens.drop_front(parts[1].size() + 3);
    return true;
  }

  bool ParseIntegers(const ClauseRow& row, Tokens tokens, Clause& clause) {
    const llvm::SmallVector<Tokens> items = Split(tokens, tok::comma);
    if (items.size() > row.max_arguments) return Fail(clause, "has too many arguments");
    for (Tokens item : items) {
      Argument argument;
      if (!TakeKeyword(row, item, clause, argument.keyword)) return false;
      if (row.kind == ClauseKind::kGang && !CheckGangKeyword(clause, argument)) return false;
      const bool is_star = item.size() == 1 && item.front().is(tok::star);
      const bool takes_star = (row.flags & kTakesStar) != 0 &&
                              (row.keywords == 0 || argument.keyword == Keyword::kStatic);
      if (item.empty() || (is_star && !takes_star)) return Fail(clause, "needs an expression");
      if (!is_star) argument.expression = AddExpression(Role::kInteger, item);
      clause.arguments.push_back(argument);
    }
    return true;
  }

  bool CheckGangKeyword(const Clause& clause, Argument& argument) const {
    if (argument.keyword == Keyword::kAbsent) argument.keyword = Keyword::kNum;
    auto repeats = [&](const Argument& other) { return other.keyword == argument.keyword; };
    return llvm::none_of(clause.arguments, repeats) ||
           Fail(clause, "has two arguments of one kind");
  }

  bool ParseDevices(Tokens tokens, Clause& clause) {
    auto repeats = [&](const Clause& other) { return other.kind == clause.kind; };
    if (llvm::any_of(directive_.clauses, repeats)) return Fail(clause, "appears more than once");
    clause.devices.clear();
    for (const Tokens item : Split(tokens, tok::comma)) {
      if (item.size() != 1) return Fail(clause, "takes the names of device types");
      const std::string name = Text(item);
      const std::optional<int32_t> type = FindDeviceType(name);
      const clang::SourceLocation location = item.front().getLocation();
      if (NamesDevices() && (!type || *type == kOtherDevices)) {
        return reporter_.Error(location, "unknown device type '" + name + "'");
      }
      if (!type) {
        reporter_.Warning(location, "unknown device type '" + name + "'; its clauses are unused");
      } else if (!NamesDevices() && (*type == kHetcDeviceEmu || *type == kHetcDeviceOpenCl)) {
        reporter_.Warning(location, "device type '" + name +
                                        "' has no clauses of its own: it takes those of '" +
                                        (*type == kHetcDeviceEmu ? "nvidia" : "*") + "'");
      } else if (!llvm::is_contained(clause.devices, *type)) {
        clause.devices.push_back(*type);
      }
    }
    return directive_.kind != DirectiveKind::kSet || clause.devices.size() == 1 ||
           Fail(clause, "takes one device type on 'set'");
  }

  bool ParseBoundName(Tokens tokens, Clause& clause) const {
    clause.bound_name = Text(tokens);
    clause.is_string =
        tokens.size() == 1 && tokens[0].is(tok::string_literal) && clause.bound_name.size() > 2;
    if (clause.is_string) clause.bound_name = llvm::StringRef(clause.bound_name).trim('"').str();
    return clause.is_string || IsQualifiedName(tokens) || Fail(clause, "takes a name or a string");
  }

  const clang::Preprocessor& preprocessor_;
  Reporter reporter_;
  Tokens rest_;
  Directive directive_{};
  std::vector<ExpressionText> expressions_;
  bool after_device_type_ = false;
  std::vector<int32_t> devices_;
};

}  // namespace

std::optional<ParsedDirective> ParseDirective(const clang::Preprocessor& preprocessor,
                                              clang::SourceLocation location, Tokens tokens) {
  return Parser(preprocessor, tokens).Parse(location);
}

}  // namespace hetc::frontend::c
