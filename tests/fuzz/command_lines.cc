// Reads an input as hetc's arguments, and each of its words as an arch.

#include <cstdlib>

#include "driver/command_line.h"
#include "driver/linker_command.h"
#include "llvm/ADT/STLExtras.h"
#include "plugins/plugin.h"
#include "tests/fuzz/built_in.h"
#include "tests/fuzz/words.h"

namespace hetc::fuzz {
namespace {

// Other compilers' spellings, Clang's options that the driver reads, values, and parts of archs.
constexpr char kOtherWords[] = R"(
  -acc -acc= -gpu= -ta= -mp -mp= -Minfo= -M -fast -tp= -cuda -gencode -gencode= arch= code= -arch=
  -code= -rdc=true -dc -dlink -Xcompiler -Xptxas -Xlinker -Xarch_device -Xarch_host -Xclang -Wl,
  -foffload= -fopenmp -fopenmp-targets= --as-linker --start-group --whole-archive -Bstatic -shared
  -O -O2 -Ofast -c -S -E -g -o -x -l -L -I -D -j -MD -MF -std= -march= -save-temps -flto -r -- -
  --job= --job-kind= a.c b.f90 c.cu d.hip e.o cuda hip f95 gpu multicore host tesla managed mem:
  maxregcount: cc80 ccall all none cpu emu :wave64 sm_ sm_90 sm_90a sm_100f compute_80 lto_90 gfx
  gfx90a gfx1100 gfx9-generic :xnack+ :sramecc- spirv64 nvptx64 amdgcn-amd-amdhsa x86_64
  0 1 -1 32 4294967296 99999999999999999999 , : = + [ ] " ')";

std::vector<std::string> AllWords() {
  plugins::Registry registry;
  LoadBuiltIn(registry);
  std::vector<plugins::Option> options = driver::DriverOptions();
  for (const plugins::Plugin* plugin : registry.plugins())
    llvm::append_range(options, plugin->Options());
  std::vector<std::string> words = WordsOf(kOtherWords);
  for (const plugins::Option& option : options) words.emplace_back(option.spelling);
  return words;
}

// A canonical arch is its own canonical form.
void CheckArchs(const plugins::Registry& registry, llvm::ArrayRef<std::string> typed) {
  const auto archs = registry.ResolveArchs(typed);
  if (archs.ok() && registry.ResolveArchs(*archs) != archs) std::abort();
}

}  // namespace

const std::vector<std::string>& Vocabulary() {
  static const std::vector<std::string> words = AllWords();
  return words;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::vector<std::string> words = WordsOf({data, size});
  plugins::Registry registry;
  LoadBuiltIn(registry);
  const auto command = driver::ParseCommandLine(driver::TranslateLinkerCommand(words), registry);
  if (command.ok()) CheckArchs(registry, command->archs);
  for (const std::string& word : words) CheckArchs(registry, word);
  return 0;
}

}  // namespace hetc::fuzz
