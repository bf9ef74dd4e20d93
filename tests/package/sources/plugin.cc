#include "plugins/plugin.h"

#include <memory>

#include "codegen/gpu/gpu_target.h"
#include "plugins/offload_kind.h"
#include "plugins/target.h"
#include "runtime/back_end.h"

namespace {

class Probe final : public hetc::plugins::Plugin {
  llvm::StringRef Name() const override { return "probe"; }
  llvm::StringRef Description() const override { return "built against installed headers"; }
};

}  // namespace

extern "C" void hetc_plugin_probe(hetc::plugins::Registrar& registrar) {
  registrar.AddPlugin(std::make_unique<Probe>());
}
