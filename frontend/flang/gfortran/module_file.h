// Reads the text of a module file that gfortran wrote: nested lists of words and strings, which
// hold the module's operators, generic interfaces, common blocks, symbols and public names.

#ifndef HETC_FRONTEND_FLANG_GFORTRAN_MODULE_FILE_H_
#define HETC_FRONTEND_FLANG_GFORTRAN_MODULE_FILE_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hetc::frontend::flang::gfortran {

// A word, a string without its quotes, or a list. What a damaged file lacks reads as empty.
struct Item {
  std::string text;
  std::vector<Item> items;

  const Item& operator[](size_t index) const;
  int64_t Number() const;
};

struct Symbol {
  std::string name;  // In lower case, as its own module spells it.
  std::string module;
  std::string binding_label;
  Item attributes;  // Flavor, intent, kind of procedure, source of interface, save, two numbers,
                    // flags.
  Item components;
  Item type;
  int64_t next_in_common = 0;
  Item dummies;
  Item value;
  Item shape;
  int64_t result = 0;
  Item type_bound;  // Final procedures, then bindings.

  bool Is(std::string_view flavor) const { return attributes[0].text == flavor; }
  bool Has(std::string_view flag) const;
};

struct Generic {
  std::string module;  // Not known for an intrinsic operator.
  std::set<int64_t> specifics;
};

struct ModuleFile {
  std::map<std::string, Generic> generics;  // By what follows `interface`.
  Item common_blocks;  // Each is a name, the first member, two flags, and a binding label.
  std::map<int64_t, Symbol> symbols;
  std::multimap<int64_t, std::string> public_names;
  std::set<std::pair<std::string, std::string>> exports;  // The public symbols' modules and names.

  // A symbol with no flavor if there is none.
  const Symbol& Find(int64_t id) const;
};

// How every module file starts, once it is uncompressed.
inline constexpr std::string_view kSignature = "GFORTRAN module version '";

// Nothing if the file is damaged, or is not in the format of gfortran 8 to 16.
std::optional<ModuleFile> ParseModuleFile(std::string_view text);

}  // namespace hetc::frontend::flang::gfortran

#endif  // HETC_FRONTEND_FLANG_GFORTRAN_MODULE_FILE_H_
