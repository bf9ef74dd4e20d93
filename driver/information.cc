#include "driver/information.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "driver/command_line.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/Format.h"
#include "llvm/TargetParser/Host.h"
#include "runtime/device_list.h"

namespace hetc::driver {
namespace {

using plugins::Option;

constexpr llvm::StringLiteral kVersion = "0.1.0";
constexpr unsigned kOptionWidth = 24;
constexpr unsigned kNameWidth = 10;

constexpr std::array kCommonOptions = {
    Option{"-o", Option::Form::kSeparate, "<file>", "Write the result to <file>"},
    Option{"-c, -S, -E", Option::Form::kFlag, "",
           "Stop at an object, at assembly, or after preprocessing"},
    Option{"-O", Option::Form::kJoined, "<level>", "Optimise host and device code"},
    Option{"-g", Option::Form::kFlag, "", "Write debug information"},
    Option{"-march=", Option::Form::kJoined, "<cpu>", "Use the instructions of <cpu>, or 'native'"},
    Option{"-I, -D, -L, -l", Option::Form::kFlag, "", "Include folders, macros and libraries"},
    Option{"-J", Option::Form::kSeparate, "<dir>", "Write Fortran modules to <dir>"},
    Option{"-x", Option::Form::kSeparate, "<language>", "Set the language of the files after it"},
    Option{"-shared", Option::Form::kFlag, "", "Link a shared library"},
    Option{"-save-temps", Option::Form::kFlag, "", "Keep the intermediate files"},
};

void PrintOptions(const llvm::Twine& title, llvm::ArrayRef<Option> options,
                  llvm::raw_ostream& out) {
  if (options.empty()) return;
  out << '\n' << title << ":\n";
  for (const Option& option : options) {
    const std::string usage =
        (option.spelling + (option.form == Option::Form::kSeparate ? " " : "") + option.value_name)
            .str();
    out << "  " << llvm::left_justify(usage, kOptionWidth) << ' ' << option.help << '\n';
  }
}

void PrintPlugin(const plugins::Plugin& plugin, const plugins::Registry& registry,
                 llvm::raw_ostream& out) {
  out << "  " << llvm::left_justify(plugin.Name(), kNameWidth) << ' ' << plugin.Description()
      << '\n';
  if (const std::string file = registry.FileOf(plugin); !file.empty()) {
    out.indent(kNameWidth + 3) << "from: " << file << '\n';
  }
}

// The type, the number, the arch and the description.
using DeviceRow = std::array<std::string, 4>;

void AddDeviceRow(const HetcListedDevice& device, void* rows) {
  const bool exists = device.number >= 0;
  static_cast<std::vector<DeviceRow>*>(rows)->push_back(
      {device.type, exists ? std::to_string(device.number) : "-", device.arch,
       (exists ? "" : "none: ") + std::string(device.text)});
}

void PrintTable(llvm::ArrayRef<DeviceRow> rows, llvm::raw_ostream& out) {
  std::array<size_t, 3> widths = {};
  for (const DeviceRow& row : rows) {
    for (auto [width, cell] : llvm::zip(widths, row)) width = std::max(width, cell.size());
  }
  for (const DeviceRow& row : rows) {
    for (auto [width, cell] : llvm::zip(widths, row)) {
      out << llvm::left_justify(cell.empty() ? "-" : cell.c_str(), width + 2);
    }
    out << row.back() << '\n';
  }
}

}  // namespace

void PrintHelp(const plugins::Registry& registry, llvm::raw_ostream& out) {
  out << "Usage: hetc [options] file...\n\n"
         "Compiles C, C++ and Fortran for all cores of a CPU and for GPUs.\n";
  PrintOptions("Options", DriverOptions(), out);
  for (const plugins::Plugin* plugin : registry.plugins()) {
    PrintOptions("Options of the plugin '" + plugin->Name() + "'", plugin->Options(), out);
  }
  PrintOptions("The options of clang and flang mean the same here; among them", kCommonOptions,
               out);
  out << "\nThe usual options of nvc, nvfortran, nvcc and GCC are taken too: see docs/driver.md.\n";
}

// CMake and configure scripts look for "clang version".
void PrintVersion(llvm::raw_ostream& out) {
  out << "hetc version " << kVersion
      << " (clang version " LLVM_VERSION_STRING ", flang version " LLVM_VERSION_STRING ")\n"
      << "Target: " << llvm::sys::getDefaultTargetTriple() << '\n';
}

void PrintPlugins(const plugins::Registry& registry, llvm::raw_ostream& out) {
  out << "Offload kinds:\n";
  for (const auto& kind : registry.kinds()) PrintPlugin(*kind, registry, out);
  out << "Targets:\n";
  for (const auto& target : registry.targets()) {
    PrintPlugin(*target, registry, out);
    out.indent(kNameWidth + 3) << "archs: " << llvm::join(target->Archs(), " ") << '\n';
  }
  if (!registry.others().empty()) out << "Other plugins:\n";
  for (const auto& plugin : registry.others()) PrintPlugin(*plugin, registry, out);
  out << "Plugin API version: " << plugins::kApiVersion << '\n';
}

absl::Status PrintDevices(const plugins::Registry& registry, const std::string& resources,
                          llvm::raw_ostream& out) {
  std::string why;
  auto runtime =
      llvm::sys::DynamicLibrary::getLibrary((resources + "/libhetc_rt.so").c_str(), &why);
  auto* list = reinterpret_cast<decltype(&hetc_list_devices)>(
      runtime.getAddressOfSymbol("hetc_list_devices"));
  if (list == nullptr) return absl::NotFoundError("cannot load hetc's runtime: " + why);
  std::vector<DeviceRow> rows;
  list(AddDeviceRow, &rows);
  std::vector<std::string> listed;
  for (auto& [type, number, arch, text] : rows) {
    if (arch.empty()) continue;
    const auto known = registry.ResolveArchs({arch});
    if (known.ok()) {
      llvm::append_range(listed, *known);
    } else {
      text += " (this hetc cannot build for it)";
    }
  }
  // The back end of a plugin is only in the programs that are built for it.
  for (const auto& target : registry.targets()) {
    if (llvm::any_of(listed, [&](const std::string& arch) { return target->Claims(arch); }))
      continue;
    for (const std::string& arch : target->NativeArchs()) {
      rows.push_back({"", "", arch, "found by the target '" + target->Name().str() + "'"});
    }
  }
  rows.insert(rows.begin(), {"ACC_DEVICE_TYPE", "ACC_DEVICE_NUM", "--offload-arch", "Device"});
  PrintTable(rows, out);
  return absl::OkStatus();
}

}  // namespace hetc::driver
