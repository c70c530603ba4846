#include "cli/Commands.h"
#include "selector/report/Answers.h"
#include "selector/report/Formats.h"

namespace tia::cli {

static Expected<Exit> answerQuestion(
    const Arguments &Args,
    llvm::function_ref<std::string(const CodeSubject &, const Project &,
                                   const Survey &, GraphCache &)>
        Answer) {
  Expected<Project &> Opened = openProject(Args);
  if (!Opened)
    return Opened.takeError();
  Expected<Survey> Current = surveyBuild(*Opened);
  if (!Current)
    return Current.takeError();
  for (const Program &P : Current->Programs)
    if (P.IsUnderTest && !P.Problem.empty())
      printNotes({"The answer may be incomplete: " + P.Problem});
  CodeSubject Asked = findSubject(Args.Subject, *Current, Opened->Paths);
  if (Error Failed = checkSubject(Asked, Args.Subject, Opened->Paths))
    return Failed;
  GraphCache Graphs(Opened->Config, Opened->Places);
  return finish(Args, Answer(Asked, *Opened, *Current, Graphs), Exit::Success);
}

Expected<Exit> tests(const Arguments &Args) {
  return answerQuestion(Args, [&](const CodeSubject &Asked,
                                  const Project &Opened, const Survey &Current,
                                  GraphCache &Graphs) {
    std::vector<ReachingTest> Found = testsReaching(Asked, Current, Graphs);
    if (Args.FormatName == "dot")
      return drawTests(Found, Args.Subject, Current, Opened.Paths);
    Selection Chosen = asSelection(Found, Args.Subject, Current, Opened.Paths);
    History NoPast;
    Printable Answer{Chosen, Opened, Current, NoPast};
    for (const ReachingTest &Own : Found)
      if (!Own.Cases.empty())
        Answer.CasesWithin[Chosen.Tests[Own.Position].Test] = Own.Cases;
    return (Args.Form == Format::Json ? formatJson : formatHuman)(Answer);
  });
}

static Expected<Exit> neighbours(const Arguments &Args, Neighbour Which) {
  return answerQuestion(Args, [&](const CodeSubject &Asked,
                                  const Project &Opened, const Survey &Current,
                                  GraphCache &Graphs) {
    std::set<Mention> Found = mentionsAround(Asked, Which, Current, Graphs);
    return Args.FormatName == "dot"
               ? drawMentions(Found, Opened.Paths)
               : reportMentions(Found, Which, Opened.Paths, Args.Form);
  });
}

Expected<Exit> callers(const Arguments &Args) {
  return neighbours(Args, Neighbour::Caller);
}

Expected<Exit> callees(const Arguments &Args) {
  return neighbours(Args, Neighbour::Callee);
}

} // namespace tia::cli
