// Calls a plugin's entry point, as a compiler does, and prints what it adds.

#include <memory>
#include <string>
#include <utility>

#include "llvm/Support/raw_ostream.h"
#include "plugins/offload_kind.h"
#include "plugins/plugin.h"
#include "plugins/target.h"

namespace plugins = hetc::plugins;

extern "C" void hetc_plugin_cpu(plugins::Registrar& registrar);

namespace {

class Printer final : public plugins::Registrar {
 public:
  void AddKind(std::unique_ptr<plugins::OffloadKind> kind) override { AddPlugin(std::move(kind)); }
  void AddTarget(std::unique_ptr<plugins::Target> target) override { AddPlugin(std::move(target)); }
  void AddPlugin(std::unique_ptr<plugins::Plugin> plugin) override {
    llvm::outs() << plugin->Name() << ": " << plugin->Description() << '\n';
  }
  std::string Folder() const override { return "."; }
};

}  // namespace

int main() {
  Printer printer;
  hetc_plugin_cpu(printer);
}
