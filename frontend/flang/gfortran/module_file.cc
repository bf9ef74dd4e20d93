#include "frontend/flang/gfortran/module_file.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <utility>

namespace hetc::frontend::flang::gfortran {
namespace {

constexpr size_t kDeepestList = 200;
constexpr size_t kFirstFlag = 7;

// In the order of a module file, which has the comparisons once for each of their spellings.
constexpr std::array kOperators = {
    "+",  "-", "+",  "-", "*",  "/",  "**", "//", ".and.", ".or.", ".eqv.", ".neqv.", "==",
    "/=", ">", ">=", "<", "<=", "==", "/=", ">",  ">=",    "<",    "<=",    ".not."};

// Takes a string from the front of `text`. A quote inside it is doubled.
std::string TakeString(std::string_view& text) {
  std::string string;
  size_t at = 1;
  for (; at < text.size(); ++at) {
    if (text[at] == '\'' && text.substr(++at, 1) != "'") break;
    string += text[at];
  }
  text.remove_prefix(at);
  return string;
}

std::optional<Item> ParseLists(std::string_view text) {
  std::vector<Item> open(1);
  while (!text.empty() && open.size() < kDeepestList) {
    size_t length = 1;
    if (text[0] == '(') {
      open.emplace_back();
    } else if (text[0] == ')') {
      if (open.size() == 1) return std::nullopt;
      open[open.size() - 2].items.push_back(std::move(open.back()));
      open.pop_back();
    } else if (text[0] == '\'') {
      open.back().items.push_back({.text = TakeString(text)});
      length = 0;
    } else if (text[0] != ' ' && text[0] != '\n') {
      length = std::min(text.find_first_of(" \n()"), text.size());
      open.back().items.push_back({.text = std::string(text.substr(0, length))});
    }
    text.remove_prefix(length);
  }
  if (open.size() != 1) return std::nullopt;
  return std::move(open[0]);
}

// The names of derived types start with a capital.
std::string Uncapitalized(std::string name) {
  if (!name.empty()) name[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(name[0])));
  return name;
}

void ReadFields(std::vector<Item>& fields, Symbol& symbol) {
  size_t next = 0;
  auto take = [&] { return next < fields.size() ? std::move(fields[next++]) : Item(); };
  symbol.attributes = take();
  symbol.components = take();
  if (!symbol.components.items.empty()) take();  // Their default access.
  symbol.type = take();
  take();  // The scope of the dummy arguments.
  symbol.next_in_common = take().Number();
  symbol.dummies = take();
  if (symbol.Is("PARAMETER")) symbol.value = take();
  symbol.shape = take();
  symbol.result = take().Number();
  symbol.type_bound = take();
}

// `parts` are the intrinsic operators, the defined ones, and the generic names.
void ReadGenerics(const Item& parts, ModuleFile& file) {
  auto add = [&](const std::string& name, const Item& list, bool is_named) {
    for (size_t at = is_named ? 2 : 0; at < list.items.size(); ++at) {
      // A derived type counts as a generic interface to its constructor.
      if (!file.Find(list[at].Number()).Is("PROCEDURE")) continue;
      file.generics[name].specifics.insert(list[at].Number());
      if (is_named) file.generics[name].module = list[1].text;
    }
  };
  for (size_t at = 0; at < kOperators.size(); ++at) {
    add(std::string("operator(") + kOperators[at] + ")", parts[0][at], /*is_named=*/false);
  }
  add("assignment(=)", parts[0][kOperators.size()], /*is_named=*/false);
  for (const Item& list : parts[1].items) {
    add("operator(." + list[0].text + ".)", list, /*is_named=*/true);
  }
  for (const Item& list : parts[2].items) add(list[0].text, list, /*is_named=*/true);
}

}  // namespace

const Item& Item::operator[](size_t index) const {
  static const Item* const kAbsent = new Item;
  return index < items.size() ? items[index] : *kAbsent;
}

int64_t Item::Number() const { return std::strtoll(text.c_str(), nullptr, 10); }

bool Symbol::Has(std::string_view flag) const {
  for (size_t at = kFirstFlag; at < attributes.items.size(); ++at) {
    if (attributes[at].text == flag) return true;
  }
  return false;
}

const Symbol& ModuleFile::Find(int64_t id) const {
  static const Symbol* const kAbsent = new Symbol;
  const auto found = symbols.find(id);
  return found != symbols.end() ? found->second : *kAbsent;
}

std::optional<ModuleFile> ParseModuleFile(std::string_view text) {
  if (!text.starts_with(kSignature)) return std::nullopt;
  text.remove_prefix(kSignature.size());
  if (!text.starts_with("15'") && !text.starts_with("16'")) return std::nullopt;
  std::optional<Item> lists = ParseLists(text.substr(std::min(text.find('\n'), text.size())));
  // Equivalences and OpenMP's declarations come between the first four and the last two.
  if (!lists || lists->items.size() < 8) return std::nullopt;
  std::vector<Item>& parts = lists->items;
  ModuleFile file = {.common_blocks = std::move(parts[3])};
  std::vector<Item>& symbols = parts[parts.size() - 2].items;
  for (size_t at = 0; at + 6 <= symbols.size(); at += 6) {
    Symbol& symbol = file.symbols[symbols[at].Number()];
    symbol.name = Uncapitalized(symbols[at + 1].text);
    symbol.module = symbols[at + 2].text;
    symbol.binding_label = symbols[at + 3].text;
    ReadFields(symbols[at + 5].items, symbol);
  }
  const std::vector<Item>& names = parts.back().items;
  for (size_t at = 0; at + 3 <= names.size(); at += 3) {
    file.public_names.emplace(names[at + 2].Number(), Uncapitalized(names[at].text));
    const Symbol& symbol = file.Find(names[at + 2].Number());
    file.exports.emplace(symbol.module, symbol.name);
  }
  ReadGenerics(*lists, file);
  return file;
}

}  // namespace hetc::frontend::flang::gfortran
