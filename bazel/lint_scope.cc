// A plugin for clang-tidy that keeps its checks to this project's declarations. They would
// otherwise index all of MLIR's headers for each source, which takes several times as long as the
// rest.

#include <memory>
#include <string>
#include <vector>

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {

class NarrowScope : public ASTConsumer {
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *decl : group)
      if (decl->getLexicalDeclContext()->isTranslationUnit() &&
          !decl->getASTContext().getSourceManager().isInSystemHeader(decl->getLocation()))
        own.push_back(decl);
    return true;
  }

  void HandleTranslationUnit(ASTContext &context) override { context.setTraversalScope(own); }

  std::vector<Decl *> own;
};

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override {
    return std::make_unique<NarrowScope>();
  }
  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action> kAction("lint-scope", "Skips system headers");

} // namespace
