// Reports hetc's own messages through Clang's diagnostics.

#ifndef HETC_FRONTEND_CLANG_REPORTER_H_
#define HETC_FRONTEND_CLANG_REPORTER_H_

#include "clang/Basic/Diagnostic.h"
#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/Twine.h"

namespace hetc::frontend::c {

class Reporter {
 public:
  explicit Reporter(clang::DiagnosticsEngine& engine) : engine_(&engine) {}

  // Returns false, so that a failing check can end in it.
  bool Error(clang::SourceLocation location, const llvm::Twine& text) const {
    Report(clang::DiagnosticsEngine::Error, location, text);
    return false;
  }

  void Warning(clang::SourceLocation location, const llvm::Twine& text) const {
    if (engine_->getIgnoreAllWarnings()) return;
    Report(engine_->getWarningsAsErrors() ? clang::DiagnosticsEngine::Error
                                          : clang::DiagnosticsEngine::Warning,
           location, text);
  }

  // For a form that other compilers take and the specification does not. `-Werror` leaves it a
  // warning, so that such programs build with their own flags.
  void Tolerate(clang::SourceLocation location, const llvm::Twine& text) const {
    if (!engine_->getIgnoreAllWarnings()) Report(clang::DiagnosticsEngine::Warning, location, text);
  }

 private:
  void Report(clang::DiagnosticsEngine::Level level, clang::SourceLocation location,
              const llvm::Twine& text) const {
    engine_->Report(location, engine_->getCustomDiagID(level, "%0")) << text.str();
  }

  clang::DiagnosticsEngine* engine_;
};

// While it lives, nothing is reported or counted.
class Silence {
 public:
  explicit Silence(clang::DiagnosticsEngine& engine)
      : engine_(engine), was_silent_(engine.getSuppressAllDiagnostics()) {
    engine.setSuppressAllDiagnostics(true);
  }
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() { engine_.setSuppressAllDiagnostics(was_silent_); }

 private:
  clang::DiagnosticsEngine& engine_;
  bool was_silent_;
};

}  // namespace hetc::frontend::c

#endif  // HETC_FRONTEND_CLANG_REPORTER_H_
