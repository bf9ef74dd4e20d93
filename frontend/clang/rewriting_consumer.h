// The AST consumer that runs ahead of Clang's code generator. It rewrites the constructs of each
// function, instantiation and lambda to markers, and writes their plans.

#ifndef HETC_FRONTEND_CLANG_REWRITING_CONSUMER_H_
#define HETC_FRONTEND_CLANG_REWRITING_CONSUMER_H_

#include <memory>

#include "clang/AST/ASTConsumer.h"
#include "frontend/clang/directive.h"
#include "frontend/clang/plan.h"

namespace clang {
class CodeGenerator;
}  // namespace clang

namespace hetc::frontend::c {

// `generator` is null if the file is only checked.
std::unique_ptr<clang::ASTConsumer> CreateRewritingConsumer(const DirectiveTable& table,
                                                            FilePlan& plan,
                                                            clang::CodeGenerator* generator,
                                                            bool copies_serial_scalars);

}  // namespace hetc::frontend::c

#endif  // HETC_FRONTEND_CLANG_REWRITING_CONSUMER_H_
