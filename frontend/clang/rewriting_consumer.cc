#include "frontend/clang/rewriting_consumer.h"

#include <optional>
#include <vector>

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Sema/SemaConsumer.h"
#include "frontend/clang/function_rewriter.h"
#include "frontend/clang/routines.h"
#include "llvm/ADT/DenseSet.h"

namespace hetc::frontend::c {
namespace {

using llvm::dyn_cast;
using llvm::isa;

// Lists the declarations under one that matter here, in the order of the source.
class Collector : public clang::DynamicRecursiveASTVisitor {
 public:
  Collector(bool system_headers, bool instantiations) : system_headers_(system_headers) {
    ShouldVisitTemplateInstantiations = instantiations;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool TraverseDecl(clang::Decl* declaration) override {
    if (declaration == nullptr) return true;
    const clang::SourceManager& sources = declaration->getASTContext().getSourceManager();
    return (!system_headers_ && sources.isInSystemHeader(declaration->getLocation())) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitDecl(clang::Decl* declaration) override {
    auto* tag = dyn_cast<clang::TagDecl>(declaration);
    if (tag != nullptr
            ? tag->isThisDeclarationADefinition()
            : isa<clang::FunctionDecl, clang::BlockDecl, clang::VarDecl, clang::FieldDecl,
                  clang::NamespaceDecl, clang::TypedefNameDecl>(declaration) &&
                  !isa<clang::ParmVarDecl>(declaration)) {
      found.push_back(declaration);
    }
    return true;
  }

  bool VisitCapturedStmt(clang::CapturedStmt* statement) override {
    found.push_back(statement->getCapturedDecl());
    return true;
  }

  bool VisitLambdaExpr(clang::LambdaExpr* lambda) override {
    found.push_back(lambda->getCallOperator());
    clang::FunctionTemplateDecl* generic = lambda->getDependentCallOperator();
    if (generic == nullptr || !ShouldVisitTemplateInstantiations) return true;
    for (clang::FunctionDecl* instantiation : generic->specializations()) {
      found.push_back(instantiation);
      TraverseStmt(instantiation->getBody());
    }
    return true;
  }

  std::vector<clang::Decl*> found;

 private:
  bool system_headers_;
};

class RewritingConsumer : public clang::SemaConsumer {
 public:
  RewritingConsumer(const DirectiveTable& table, FilePlan& plan, clang::CodeGenerator* generator,
                    bool copies_serial_scalars)
      : file_{table, plan.constructs, copies_serial_scalars}, plan_(plan), generator_(generator) {}

  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) RewriteAll(declaration, /*instantiations=*/false);
    return true;
  }

  void HandleInlineFunctionDefinition(clang::FunctionDecl* function) override {
    RewriteAll(function, /*instantiations=*/false);
  }

  // Consumers are not shown every body, but those that they miss are generated only after this.
  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (file_.table.directives.empty()) return;
    std::vector<clang::NamedDecl*> named;
    for (clang::Decl* declaration : RewriteAll(context.getTranslationUnitDecl(), true)) {
      if (isa<clang::NamedDecl>(declaration) && declaration->getLocation().isValid()) {
        named.push_back(llvm::cast<clang::NamedDecl>(declaration));
      }
    }
    InstantiatePendingTemplates(*sema_);
    const bool generates = !context.getDiagnostics().hasErrorOccurred();
    plan_.routines = PlanRoutines(*sema_, context, file_, named, generates ? generator_ : nullptr);
  }

 private:
  std::vector<clang::Decl*> RewriteAll(clang::Decl* root, bool instantiations) {
    if (file_.table.directives.empty()) return {};
    Collector collector(file_.table.in_system_header, instantiations);
    collector.TraverseDecl(root);
    for (clang::Decl* declaration : collector.found) {
      if (!declaration->isTemplated() && !declaration->isInvalidDecl()) Rewrite(declaration);
    }
    return std::move(collector.found);
  }

  void Rewrite(clang::Decl* declaration) {
    if (auto* variable = dyn_cast<clang::VarDecl>(declaration)) {
      if (variable->isLocalVarDecl()) return;
      const std::optional<Construct> construct = FindConstruct(file_.table, variable);
      if (!construct || !done_.insert(variable).second) return;
      clang::FunctionDecl* mapper = RewriteStaticDeclare(*sema_, file_, *construct);
      if (mapper != nullptr && generator_ != nullptr) {
        generator_->HandleTopLevelDecl(clang::DeclGroupRef(mapper));
      }
      return;
    }
    auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function != nullptr && !function->doesThisDeclarationHaveABody()) return;
    clang::Stmt* body = declaration->getBody();
    if (body != nullptr && done_.insert(declaration).second) {
      RewriteFunction(*sema_, file_, llvm::cast<clang::DeclContext>(declaration), body);
    }
  }

  FileState file_;
  FilePlan& plan_;
  clang::CodeGenerator* generator_;
  clang::Sema* sema_ = nullptr;
  llvm::DenseSet<clang::Decl*> done_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> CreateRewritingConsumer(const DirectiveTable& table,
                                                            FilePlan& plan,
                                                            clang::CodeGenerator* generator,
                                                            bool copies_serial_scalars) {
  return std::make_unique<RewritingConsumer>(table, plan, generator, copies_serial_scalars);
}

}  // namespace hetc::frontend::c
