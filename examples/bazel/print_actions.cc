// Prints what a hetc with three plugins would do for the arguments.

#include <string>
#include <vector>

#include "driver/action_builder.h"
#include "llvm/Support/raw_ostream.h"
#include "plugins/plugin.h"
#include "plugins/status.h"

extern "C" {
void hetc_plugin_openacc(hetc::plugins::Registrar&);
void hetc_plugin_cpu(hetc::plugins::Registrar&);
void hetc_plugin_emu(hetc::plugins::Registrar&);
}

int main(int argc, char** argv) {
  const auto actions =
      hetc::driver::BuildActions("/usr/bin/hetc", std::vector<std::string>(argv + 1, argv + argc),
                                 {hetc_plugin_openacc, hetc_plugin_cpu, hetc_plugin_emu});
  if (!actions.ok()) {
    llvm::errs() << hetc::plugins::MessageOf(actions.status()) << '\n';
    return 1;
  }
  actions->graph.PrintPhases(llvm::outs());
}
