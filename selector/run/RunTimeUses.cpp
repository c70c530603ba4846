#include "selector/run/RunTimeUses.h"
#include "indexer/scan/StandIns.h"
#include "selector/snapshot/FileKinds.h"
#include "support/Files.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace tia {

bool RunTimeUses::Uses::mayName(StringRef Path) const {
  return llvm::any_of(Texts, [&](StringRef Text) {
    return Text.contains(llvm::sys::path::filename(Path));
  });
}

const RunTimeUses::Source &RunTimeUses::source(StringRef Path) {
  static const llvm::Regex Call(
      "(^|[^[:alnum:]_.>])(f?exec[lv][epat]*|posix_spawnp?|system|popen|"
      "dlm?open) ?\\(|TIA_DEPENDS_ON_(FILE|GLOB)\\(\"|"
      "boost/(process|dll)|QProcess|QLibrary|QPluginLoader");
  auto [Known, IsNew] = Sources.try_emplace(Path);
  if (IsNew) {
    Known->second.Text = readText(Path);
    Known->second.Leaves = Call.match(Known->second.Text);
  }
  return Known->second;
}

bool RunTimeUses::usesFramework(StringRef Program) {
  auto [Known, IsNew] = HasFramework.try_emplace(Program);
  if (IsNew)
    Known->second = llvm::any_of(Graph.inputsOf(Program), [](StringRef Path) {
      return isFrameworkText(Path) || Path.contains("/boost/test/");
    });
  return Known->second;
}

RunTimeUses::Uses RunTimeUses::of(StringRef Program,
                                  ArrayRef<const Entry *> Entries) {
  Uses Result;
  for (const Entry *Test : Entries) {
    llvm::append_range(Result.Texts, ArrayRef(Test->Run.Words).drop_front());
    for (StringRef Key : {"ENVIRONMENT", "ENVIRONMENT_MODIFICATION"})
      llvm::append_range(Result.Texts, Test->property(Key));
  }
  // As with LD_PRELOAD, these need no call.
  for (const std::string &Other : llvm::make_first_range(Rules.Targets))
    if (Result.mayName(Other))
      Result.Binaries.insert(Other);

  std::set<StringRef> Inputs = Graph.inputsOf(Program);
  for (StringRef Path : Inputs)
    if (auto Step = Rules.Steps.find(Path);
        Step != Rules.Steps.end() && Path.ends_with(".o")) {
      Result.Texts.emplace_back(Step->second.Command);
    } else if (!Paths.portable(Path).starts_with('/') &&
               !isFrameworkText(Path) &&
               (isSourceOrHeader(Path) || Path.ends_with("/flags.make"))) {
      Result.Texts.emplace_back(source(Path).Text);
      Result.Leaves |= source(Path).Leaves;
    }
  for (const std::string &Other : llvm::make_first_range(Rules.Targets))
    if (Result.Leaves && !Inputs.contains(Other) &&
        (!usesFramework(Other) || Result.mayName(Other)))
      Result.Binaries.insert(Other);
  return Result;
}

} // namespace tia
