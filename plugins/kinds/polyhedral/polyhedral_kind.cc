// The polyhedral offload kind: it turns a file's plain loop nests into unmapped kernels and calls
// of the runtime.

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "plugins/kinds/kernel_runtime/kernel_runtime.h"
#include "plugins/kinds/polyhedral/managed_memory_kind.h"
#include "plugins/offload_kind.h"
#include "plugins/plugin.h"
#include "plugins/status.h"
#include "polyhedral/plain_loops.h"

namespace hetc::plugins {
namespace {

constexpr llvm::StringLiteral kEnable = "-fpolyhedral";
constexpr llvm::StringLiteral kTileSizes = "-fpolyhedral-tile-sizes=";
constexpr llvm::StringLiteral kBlockSizes = "-fpolyhedral-block-sizes=";
constexpr llvm::StringLiteral kDump = "-fpolyhedral-dump=";

constexpr std::array kOptions = {
    Option{kEnable, Option::Form::kFlag, "", "Run plain loop nests on all cores or on a GPU"},
    Option{"-fno-polyhedral", Option::Form::kFlag, "", "Leave them as they are (the default)"},
    Option{kTileSizes, Option::Form::kJoined, "<sizes>", "Tile sizes, outermost first"},
    Option{kBlockSizes, Option::Form::kJoined, "<sizes>",
           "Threads of a GPU block, outermost first"},
    Option{kDump, Option::Form::kJoined, "<stages>",
           "Print a list of 'schedule', 'code', 'ir' and 'asm'"},
};

constexpr int64_t kLargestTile = int64_t{1} << 20;
constexpr int64_t kLargestBlock = 1024;

struct Dumps {
  bool schedule = false;
  bool code = false;
  bool ir = false;
  bool assembly = false;
};

struct Stage {
  llvm::StringLiteral name;
  bool Dumps::* flag;
};

constexpr Stage kStages[] = {{"schedule", &Dumps::schedule},
                             {"code", &Dumps::code},
                             {"ir", &Dumps::ir},
                             {"asm", &Dumps::assembly}};

absl::Status Invalid(llvm::StringRef word, llvm::StringRef option, llvm::StringRef list,
                     const llvm::Twine& advice) {
  return Failure("invalid value '" + word + "' in '" + option + list + "'; " + advice);
}

absl::Status ParseSizes(llvm::StringRef option, llvm::StringRef list, int64_t largest,
                        std::vector<int64_t>& sizes) {
  sizes.clear();
  llvm::SmallVector<llvm::StringRef> words;
  list.split(words, ',');
  for (llvm::StringRef word : words) {
    int64_t& size = sizes.emplace_back();
    if (word.getAsInteger(10, size) || size < 1 || size > largest) {
      return Invalid(word, option, list, "use numbers from 1 to " + llvm::Twine(largest));
    }
  }
  return absl::OkStatus();
}

absl::Status ParseBlockSizes(llvm::StringRef list, std::vector<int64_t>& sizes) {
  HETC_RETURN_IF_ERROR(ParseSizes(kBlockSizes, list, kLargestBlock, sizes));
  int64_t threads = 1;
  for (const int64_t size : sizes) {
    threads *= size;
    if (threads > kLargestBlock) {
      return Invalid(list, kBlockSizes, list,
                     "a block has at most " + llvm::Twine(kLargestBlock) + " threads");
    }
  }
  return absl::OkStatus();
}

absl::Status ParseDumps(llvm::StringRef list, Dumps& dumps) {
  llvm::SmallVector<llvm::StringRef> words;
  list.split(words, ',');
  for (llvm::StringRef word : words) {
    const Stage* stage = llvm::find_if(kStages, [&](const Stage& row) { return row.name == word; });
    if (stage == std::end(kStages)) {
      return Invalid(word, kDump, list, "use 'schedule', 'code', 'ir' or 'asm'");
    }
    dumps.*stage->flag = true;
  }
  return absl::OkStatus();
}

// Whether the file can tell libm's functions from a device's: it reads `errno`, or has the strict
// floating-point model.
bool ObservesMath(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    if (!function.isDeclaration()) return function.hasFnAttribute(llvm::Attribute::StrictFP);
    return !function.use_empty() &&
           (function.getName() == "__errno_location" || function.getName() == "perror");
  });
}

class PolyhedralKind final : public OffloadKind {
 public:
  llvm::StringRef Name() const override { return "polyhedral"; }
  llvm::StringRef Description() const override { return "plain loops in C, C++ and Fortran"; }
  llvm::ArrayRef<Option> Options() const override { return kOptions; }

  absl::Status TakeOption(const Option& option, llvm::StringRef value) override {
    if (option.spelling == kTileSizes) {
      return ParseSizes(kTileSizes, value, kLargestTile, tile_sizes_);
    }
    if (option.spelling == kBlockSizes) return ParseBlockSizes(value, block_sizes_);
    if (option.spelling == kDump) return ParseDumps(value, dumps_);
    enabled_ = option.spelling == kEnable;
    return absl::OkStatus();
  }

  bool IsEnabled() const override { return enabled_; }
  bool Claims(Language language) const override { return IsHostLanguage(language); }

  std::vector<std::string> ChooseArchs(std::vector<std::string> archs,
                                       const ArchSurvey& survey) const override {
    return archs.empty() ? DefaultArchs() : archs;
  }

  void AddHooks(frontend::Hooks& hooks) const override { hooks.tracks_source = true; }

  std::vector<Step> Steps() const override {
    return {{"plain-loops", [this](Unit& unit) { return Transform(unit); }}};
  }

  const SharedRuntime* Runtime() const override { return &KernelRuntime(); }
  bool WantsAssemblyPrinted() const override { return dumps_.assembly; }

 private:
  absl::Status Transform(Unit& unit) const {
    if (dumps_.assembly && !unit.wants_device_code) {
      return Failure("'" + kDump + "asm' needs a GPU's arch or 'emu'; -S gives the CPU's assembly");
    }
    polyhedral::Options options = {.wants_gpu_code = unit.wants_device_code,
                                   .math_is_pure = !ObservesMath(unit.host),
                                   .tile_sizes = tile_sizes_,
                                   .block_sizes = block_sizes_,
                                   .dump_schedule = dumps_.schedule,
                                   .dump_code = dumps_.code};
    if (unit.remark) {
      options.remark = [&](const polyhedral::Remark& remark) {
        unit.remark({remark.file, remark.line, remark.text});
      };
    }
    options.optimizes = unit.optimization_level > 0;
    llvm::StringSet<> written;
    for (const llvm::Function& function : unit.host) written.insert(function.getName());
    polyhedral::TransformPlainLoops(unit.host, options);
    for (const llvm::Function& function : unit.host) {
      if (dumps_.ir && !function.isDeclaration() && !written.contains(function.getName())) {
        llvm::errs() << function << '\n';
      }
    }
    return absl::OkStatus();
  }

  bool enabled_ = false;
  std::vector<int64_t> tile_sizes_;
  std::vector<int64_t> block_sizes_;
  Dumps dumps_;
};

}  // namespace
}  // namespace hetc::plugins

extern "C" void hetc_plugin_polyhedral(hetc::plugins::Registrar& registrar) {
  registrar.AddKind(std::make_unique<hetc::plugins::PolyhedralKind>());
  registrar.AddKind(hetc::plugins::NewManagedMemoryKind());
}
