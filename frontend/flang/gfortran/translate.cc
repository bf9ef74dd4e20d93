#include "frontend/flang/gfortran/translate.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cinttypes>
#include <cstdio>
#include <set>
#include <utility>

#include "frontend/flang/gfortran/entities.h"

namespace hetc::frontend::flang::gfortran {
namespace {

// The first line of a Flang module file has the FNV-1a hash of the rest.
std::string WithHeader(const std::string& text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  std::array<char, 40> header;
  std::snprintf(header.data(), header.size(), "\xef\xbb\xbf!mod$ v1 sum:%016" PRIx64 "\n", hash);
  return header.data() + text;
}

// gfortran's own names start with `_` or `@`.
bool IsUsersName(const std::string& name) {
  return !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0;
}

bool IsIntrinsic(const Symbol& symbol) { return symbol.module.starts_with("__iso_"); }

std::string Binding(const std::string& label) { return "bind(c,name=\"" + label + "\")"; }

class Translator {
 public:
  Translator(const std::string& name, const ModuleFile& file, const FindModule& find_module)
      : name_(name), find_module_(find_module), file_(file) {
    for (const auto& [id, name] : file.public_names) taken_.insert(name);
  }

  Translation Run() && {
    for (const auto& [id, symbol] : file_.symbols) DeclareType(id);
    for (const Item& block : file_.common_blocks.items) DeclareCommonBlock(block);
    for (const auto& [id, name] : file_.public_names) {
      if (IsUsersName(name)) DeclarePublic(id, name);
    }
    for (const auto& [name, generic] : file_.generics) DeclareGeneric(name, generic);
    for (const auto& [id, name] : file_.public_names) {
      const Symbol& symbol = file_.Find(id);
      if (!IsUsersName(name) || symbol.Is("MODULE") || symbol.module == "(intrinsic)") continue;
      if (declared_.insert(name).second) {
        declarations_ +=
            "interface " + name + " ! hetc cannot use this from gfortran's module\nend interface\n";
      }
    }
    return {WithHeader("module " + name_ + "\n" + uses_ + declarations_ + "contains\n" +
                       module_procedures_ + "end\n"),
            std::move(link_names_)};
  }

 private:
  // Its public name, or else a private one.
  std::string NameFor(int64_t id) {
    if (const auto found = file_.public_names.find(id); found != file_.public_names.end()) {
      return found->second;
    }
    const auto [entry, is_new] = private_names_.emplace(id, file_.Find(id).name);
    while (is_new && !taken_.insert(entry->second).second) entry->second += "_";
    return entry->second;
  }

  const ModuleFile* Neighbour(const std::string& module) const {
    return module != name_ && IsUsersName(module) ? find_module_(module) : nullptr;
  }

  bool IsInNeighbour(const Symbol& symbol) const {
    const ModuleFile* origin = Neighbour(symbol.module);
    return origin != nullptr && origin->exports.contains({symbol.module, symbol.name});
  }

  // Whether that module's generic interface has the procedure.
  bool Lists(const std::string& module, const std::string& generic, const Symbol& specific) const {
    const ModuleFile* origin = Neighbour(module);
    if (origin == nullptr || !origin->generics.contains(generic)) return false;
    return std::ranges::any_of(origin->generics.at(generic).specifics, [&](int64_t id) {
      return origin->Find(id).module == specific.module && origin->Find(id).name == specific.name;
    });
  }

  void Declare(int64_t id, const std::string& name, const std::string& text) {
    const Symbol& symbol = file_.Find(id);
    if (IsIntrinsic(symbol)) {
      uses_ +=
          "use,intrinsic::" + symbol.module.substr(2) + ",only:" + name + "=>" + symbol.name + "\n";
    } else if (IsInNeighbour(symbol)) {
      uses_ += "use " + symbol.module + ",only:" + name + "=>" + symbol.name + "\n";
    } else {
      declarations_ += text;
    }
    if (!file_.public_names.contains(id)) declarations_ += "private::" + name + "\n";
    declared_.insert(name);
  }

  void LinkAsGfortranDoes(const std::string& name, const Symbol& symbol) {
    link_names_[name] = "__" + symbol.module + "_MOD_" + symbol.name;
  }

  Spelling SpellComponent(const Item& component) {
    // Its kind and its parameters, for a parameterised type, lie between the shape and the flags.
    const Symbol object = {.attributes = component[6], .type = component[2], .shape = component[3]};
    if (object.type[0].text == "DERIVED") DeclareType(object.type[1].Number());
    Spelling text = SpellObject(component[1].text, object, types_);
    if (!text || !IsUsersName(component[1].text)) return std::nullopt;
    if (component[7].text == "PRIVATE") text->insert(text->find("::"), ",private");
    if (component[8].items.empty()) return *text + "\n";
    const Spelling value = SpellConstant(component[8], types_);
    return value ? Spelling(*text + "=" + *value + "\n") : std::nullopt;
  }

  void DeclareType(int64_t id) {
    const Symbol& type = file_.Find(id);
    if (!type.Is("DERIVED") || !IsUsersName(type.name) || !seen_types_.insert(id).second) return;
    if (IsIntrinsic(type)) return Declare(id, types_[id] = NameFor(id), "");
    const bool is_extension = type.attributes[6].Number() != 0;
    if (is_extension || !type.type_bound[0].items.empty()) return;
    std::string body = type.Has("SEQUENCE") ? "sequence\n" : "";
    for (const Item& component : type.components.items) {
      const Spelling text = SpellComponent(component);
      if (!text) return;
      body += *text;
    }
    const std::string& name = types_[id] = NameFor(id);
    Declare(
        id, name,
        (type.Has("IS_BIND_C") ? "type,bind(c)::" : "type::") + name + "\n" + body + "end type\n");
  }

  void DeclareCommonBlock(const Item& block) {
    std::map<int64_t, std::string> members;
    std::string list;
    for (int64_t id = block[1].Number(); id != 0 && !members.contains(id);
         id = file_.Find(id).next_in_common) {
      const Spelling text = SpellObject(NameFor(id), file_.Find(id), types_);
      if (!text || declared_.contains(NameFor(id))) return;
      members[id] = *text + "\n";
      list += (list.empty() ? "" : ",") + NameFor(id);
    }
    for (const auto& [id, text] : members) Declare(id, NameFor(id), text);
    if (list.empty() || IsInNeighbour(file_.Find(block[1].Number()))) return;
    const std::string name = "/" + (IsUsersName(block[0].text) ? block[0].text : "") + "/";
    declarations_ += "common" + name + list + "\n";
    if (!block[4].text.empty()) declarations_ += Binding(block[4].text) + "::" + name + "\n";
  }

  void DeclarePublic(int64_t id, const std::string& name) {
    const Symbol& symbol = file_.Find(id);
    if (declared_.contains(name)) return;
    if (IsIntrinsic(symbol)) return Declare(id, name, "");
    if (symbol.Is("PROCEDURE")) return DeclareProcedure(id);
    Spelling text = SpellObject(name, symbol, types_);
    if (!text) return;
    if (symbol.Is("PARAMETER")) {
      const Spelling value = SpellConstant(symbol.value, types_);
      if (value) Declare(id, name, *text + "=" + *value + "\n");
    } else if (symbol.Is("VARIABLE") && !symbol.Has("IN_COMMON") && !symbol.Has("IN_EQUIVALENCE")) {
      if (symbol.binding_label.empty()) {
        LinkAsGfortranDoes(name, symbol);
      } else {
        text->insert(text->find("::"), "," + Binding(symbol.binding_label));
      }
      Declare(id, name, *text + "\n");
    }
  }

  // Derived types go in registers only under `bind(c)`, which `c_ptr` and `c_funptr` do not need.
  bool GoesByValue(const Symbol& object, const Symbol& procedure) const {
    if (procedure.Has("IS_BIND_C")) return true;
    if (object.type[0].text == "DERIVED") return IsIntrinsic(file_.Find(object.type[1].Number()));
    return object.type[0].text != "CHARACTER";
  }

  Spelling SpellResult(const std::string& name, const Symbol& function) const {
    const Symbol& result = function.result != 0 ? file_.Find(function.result) : function;
    const bool is_text = result.type[0].text == "CHARACTER";
    if (!result.shape.items.empty() || (!is_text && !GoesByValue(result, function))) {
      return std::nullopt;
    }
    const Spelling text = SpellObject(name, result, types_);
    return text ? Spelling(*text + "\n") : std::nullopt;
  }

  Spelling SpellProcedure(const std::string& name, const Symbol& procedure, bool imports) const {
    const bool is_function = procedure.Has("FUNCTION");
    Spelling body = is_function ? SpellResult(name, procedure) : "";
    bool is_pure = procedure.Has("PURE");
    std::string list;
    for (const Item& id : procedure.dummies.items) {
      const Symbol& dummy = file_.Find(id.Number());
      const Spelling text = SpellDummy(dummy, types_);
      if (!text || !body || (dummy.Has("VALUE") && !GoesByValue(dummy, procedure))) {
        return std::nullopt;
      }
      is_pure &= !dummy.Is("PROCEDURE");  // It would need that procedure's interface.
      list += (list.empty() ? "" : ",") + dummy.name;
      *body += *text;
    }
    if (!body) return std::nullopt;
    std::string text = is_pure ? "pure " : "impure ";
    if (procedure.Has("ELEMENTAL")) text += "elemental ";
    text += (is_function ? "function " : "subroutine ") + name + "(" + list + ")";
    if (procedure.Has("IS_BIND_C")) {
      text += procedure.Has("ABSTRACT") ? "bind(c)" : Binding(procedure.binding_label);
    }
    return text + (imports ? "\nimport\n" : "\n") + *body + "end\n";
  }

  // One that is only declared `external`.
  Spelling SpellImplicitInterface(const Symbol& procedure) const {
    std::string external = "external::" + procedure.name + "\n";
    if (procedure.type[0].text == "UNKNOWN") return external;
    const Spelling result = SpellResult(procedure.name, procedure);
    return result ? Spelling(*result + external) : std::nullopt;
  }

  void DeclareProcedure(int64_t id) {
    const Symbol& procedure = file_.Find(id);
    if (!procedure.Is("PROCEDURE") || procedure.Has("PROC_POINTER") || procedure.Has("INTRINSIC") ||
        !seen_procedures_.insert(id).second) {
      return;
    }
    const std::string name = NameFor(id);
    const bool is_external = procedure.Has("EXTERNAL");
    const bool is_abstract = procedure.Has("ABSTRACT");
    // An external procedure is linked by the name that it is declared with.
    if (is_external && name != procedure.name && procedure.binding_label.empty()) return;
    if (procedure.attributes[3].text == "UNKNOWN" || procedure.Has("PROCEDURE")) {
      const Spelling text = SpellImplicitInterface(procedure);
      if (is_external && !procedure.Has("PROCEDURE") && text) Declare(id, name, *text);
      return;
    }
    // The constructor of a derived type has no kind of procedure.
    if (procedure.attributes[2].text == "UNKNOWN-PROC" && !is_external) return;
    const Spelling text = SpellProcedure(name, procedure, is_external || is_abstract);
    if (!text) return;
    specifics_.insert(id);
    if (is_external || is_abstract) {
      return Declare(
          id, name,
          (is_abstract ? "abstract interface\n" : "interface\n") + *text + "end interface\n");
    }
    if (!IsInNeighbour(procedure)) module_procedures_ += *text;
    LinkAsGfortranDoes(name, procedure);
    Declare(id, name, "");
  }

  void DeclareGeneric(const std::string& name, const Generic& generic) {
    std::set<std::string> origins;
    std::string own;
    for (const int64_t id : generic.specifics) {
      const Symbol& specific = file_.Find(id);
      if (Lists(generic.module, name, specific)) {
        origins.insert(generic.module);
      } else if (Lists(specific.module, name, specific)) {
        origins.insert(specific.module);
      } else {
        DeclareProcedure(id);
        if (specifics_.contains(id)) own += "procedure::" + NameFor(id) + "\n";
      }
    }
    for (const std::string& origin : origins) {
      uses_.append("use ").append(origin).append(",only:").append(name).append("\n");
    }
    if (!own.empty()) declarations_ += "interface " + name + "\n" + own + "end interface\n";
    if (!own.empty() || !origins.empty()) declared_.insert(name);
  }

  const std::string& name_;
  const FindModule& find_module_;
  const ModuleFile& file_;
  std::set<std::string> taken_;
  std::set<std::string> declared_;
  std::map<int64_t, std::string> private_names_;
  std::set<int64_t> seen_types_;
  std::set<int64_t> seen_procedures_;
  std::set<int64_t> specifics_;  // The procedures that are declared with an explicit interface.
  TypeNames types_;
  std::string uses_;
  std::string declarations_;
  std::string module_procedures_;
  std::map<std::string, std::string> link_names_;
};

}  // namespace

Translation Translate(const std::string& module_name, const ModuleFile& file,
                      const FindModule& find_module) {
  return Translator(module_name, file, find_module).Run();
}

}  // namespace hetc::frontend::flang::gfortran
