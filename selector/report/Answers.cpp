#include "selector/report/Answers.h"
#include "selector/select/Selection.h"

namespace tia {

static std::string nameAndPlace(const SourceSymbol &Own, const Workspace &Paths,
                                StringRef Between = "  ") {
  return Own.Name +
         (Own.Line ? Between.str() + location(Paths, Own.File, Own.Line) : "");
}

Error checkSubject(const CodeSubject &Asked, StringRef Written,
                   const Workspace &Paths) {
  if (Asked.Matches.empty())
    return failure(Asked.IsPlace
                       ? "this build has no compiled function or variable in " +
                             Written + "."
                       : Written + " is no file, and nothing in this build has "
                                   "that name.");
  if (Asked.IsPlace || Asked.Matches.size() == 1)
    return Error::success();
  constexpr size_t Most = 20;
  std::string List;
  for (const SourceSymbol &Own : ArrayRef(Asked.Matches).take_front(Most))
    List += (List.empty() ? "" : "; ") + nameAndPlace(Own, Paths, " at ");
  return failure(Written + " can mean " +
                 counted(Asked.Matches.size(), "symbol") + ": " + List +
                 (Asked.Matches.size() > Most ? "; and more" : "") +
                 ". Add the scope or the parameters, or give FILE:LINE.");
}

Selection asSelection(ArrayRef<ReachingTest> Tests, StringRef Written,
                      const Snapshot &State, const Workspace &Paths) {
  Selection Chosen = listTestsOf(State);
  Chosen.Summary = {Cause::Quoted, "those that can reach " + Written.str()};
  for (const ReachingTest &Own : Tests)
    Chosen.Tests[Own.Position].select(
        {Cause::Quoted,
         (Own.Through.empty() ? "it reaches "
                              : "it may use " + Paths.display(Own.Through) +
                                    ", which reaches ") +
             Written.str()});
  return Chosen;
}

static std::string dotName(StringRef Text, StringRef Below = "") {
  std::string Quoted = "\"";
  for (StringRef Line : {Text, Below}) {
    Quoted += Quoted.size() > 1 && !Line.empty() ? "\\n" : "";
    for (char C : printable(Line))
      Quoted += C == '&'                ? "&amp;"
                : C == '"' || C == '\\' ? std::string{'\\', C}
                                        : std::string{C};
  }
  return Quoted + "\"";
}

static std::string dotGraph(const std::set<std::string> &Edges) {
  std::string Text = "digraph {\n  rankdir=LR\n  node [shape=box]\n";
  for (const std::string &Line : Edges)
    Text += "  " + Line + "\n";
  return Text + "}\n";
}

std::string drawTests(ArrayRef<ReachingTest> Tests, StringRef Written,
                      const Snapshot &State, const Workspace &Paths) {
  Selection All = listTestsOf(State);
  std::set<std::string> Edges;
  for (const ReachingTest &Own : Tests) {
    const Decision &Test = All.Tests[Own.Position];
    std::string From = dotName(label(Paths, Test), binaryLabel(Paths, Test));
    if (!Own.Through.empty()) {
      std::string Through = dotName(Paths.display(Own.Through));
      Edges.insert(std::exchange(From, Through) + " -> " + Through +
                   " [style=dashed]");
    }
    Edges.insert(From + " -> " + dotName(Written));
  }
  return dotGraph(Edges);
}

std::string reportMentions(const std::set<Mention> &All, Neighbour Which,
                           const Workspace &Paths, Format Form) {
  std::set<SourceSymbol> Others;
  for (const auto &[From, To] : All)
    Others.insert(Which == Neighbour::Caller ? From : To);
  if (Form == Format::Json)
    return jsonDocument({}, "symbols", [&](llvm::json::OStream &Out) {
      for (const SourceSymbol &Own : Others)
        Out.value(llvm::json::Object{
            {"name", jsonText(Own.Name)},
            {"file", Own.Line ? jsonText(Paths.display(Own.File)) : nullptr},
            {"line", Own.Line ? llvm::json::Value(Own.Line) : nullptr}});
    });
  std::string Text;
  for (const SourceSymbol &Own : Others)
    Text += printable(nameAndPlace(Own, Paths)) + "\n";
  return Text +
         counted(Others.size(),
                 Which == Neighbour::Caller ? "caller" : "callee") +
         ".\n";
}

std::string drawMentions(const std::set<Mention> &All, const Workspace &Paths) {
  auto Name = [&](const SourceSymbol &Own) {
    return dotName(Own.Name, location(Paths, Own.File, Own.Line));
  };
  std::set<std::string> Edges;
  for (const auto &[From, To] : All)
    Edges.insert(Name(From) + " -> " + Name(To));
  return dotGraph(Edges);
}

} // namespace tia
