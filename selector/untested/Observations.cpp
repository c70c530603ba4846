#include "selector/untested/Observations.h"
#include "selector/select/TraceDigests.h"

namespace tia {

/// For each test, a pass that holds. One with probes goes first.
static std::map<TestId, const Result *> passesIn(const Session &Active) {
  std::map<TestId, const Result *> Passes;
  if (!Active.MadeResults)
    return Passes;
  auto Add = [&](const Result &Own) {
    if (Own.Kind != ResultKind::Pass)
      return;
    const Result *&Kept = Passes[Own.Test];
    if (!Kept || Kept->Entered.empty())
      Kept = &Own;
  };
  llvm::for_each(Active.MadeResults->Added, Add);
  for (const Lookup &Own : Active.MadeResults->Found)
    llvm::for_each(Own.Matches, Add);
  return Passes;
}

Observations observationsOf(const Session &Active, GraphCache &Graphs) {
  const Snapshot &Current = Active.Current;
  Observations Seen;
  auto Use = [&](StringRef Path, Sight How) {
    if (const Program *Other = Current.find(Path);
        Other && !Other->isScript()) {
      Sight &Kept = Seen.Used.try_emplace(Other, How).first->second;
      Kept = std::min(Kept, How);
    }
  };
  auto Enter = [&](const FunctionSet &Set) {
    for (FunctionId Function : Set.Functions)
      Seen.Entered.emplace(Set.File, Function);
  };
  // The cases of one process share their inputs, and often their functions.
  llvm::DenseSet<const void *> Done;
  llvm::DenseSet<StringRef> DoneBytes;
  std::set<const Glob *> Declared;
  std::map<TestId, const Result *> Passes = passesIn(Active);
  TraceDigests Digests(Current, Graphs);
  for (const Program &P : Current.Programs)
    for (auto [Test, IsFresh] :
         llvm::zip(P.Tests, Digests.freshTests(P, Active.Traces))) {
      auto Pass = Passes.find({P.Path, Test.Name});
      if (IsFresh) {
        const Trace &Entry = *Active.Traces.find(P, Test);
        Seen.Tests[&Test] = Sight::Functions;
        for (const FunctionSet *Set : Entry.Entered)
          if (Done.insert(Set).second)
            Enter(*Set);
        for (const std::string &Path : Entry.Programs)
          Use(Path, Sight::Functions);
      } else if (Pass != Passes.end()) {
        const Result &Own = *Pass->second;
        bool HasProbes =
            !Own.Entered.empty() && Active.Opened.Options.UsesTraces;
        Seen.Tests[&Test] = HasProbes ? Sight::Functions : Sight::Binaries;
        if (HasProbes && DoneBytes.insert(Own.Entered).second)
          llvm::for_each(enteredSets(Own.Entered), Enter);
        // A script may also copy a program, or link an archive, and run that.
        if (Done.insert(Own.Used.get()).second)
          for (const Input &Item : Own.Used->Items)
            if (Item.Kind == Aspect::Code || Item.Kind == Aspect::Content)
              Use(Item.Name, Sight::Binaries);
      } else if (declaresBinaries(Test, Current, Graphs.Config,
                                  Graphs.Places)) {
        Seen.Tests[&Test] = Sight::Binaries;
        for (const Glob *Files : declaredFor(Test, Graphs.Config))
          Declared.insert(Files);
      }
    }
  for (const Glob *Files : Declared)
    for (const Program &Other : Current.Programs)
      if (Graphs.Places.matches(*Files, Other.Path))
        Use(Other.Path, Sight::Binaries);
  return Seen;
}

} // namespace tia
