#include "selector/report/Why.h"
#include "selector/report/SelectionReport.h"
#include "selector/snapshot/FileClasses.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

namespace json = llvm::json;

static std::string timeText(uint64_t Seconds) {
  return llvm::formatv("{0:%Y-%m-%dT%H:%M:%S}Z",
                       llvm::sys::toUtcTime(static_cast<std::time_t>(Seconds)));
}

static std::string explainTests(ArrayRef<const Decision *> Tests,
                                const Session &Active, Format Form) {
  const Workspace &Paths = Active.Opened.Paths;
  bool HasMap = !Active.Traces.Tests.empty();
  json::Array Items;
  std::string Text;
  for (const Decision *Test : Tests) {
    json::Array Chain;
    Text += printable(label(Paths, *Test) +
                      (Test->Owner->isScript()
                           ? ""
                           : " in " + Paths.display(Test->Owner->Path)) +
                      (Test->IsSelected ? " is selected: " : " is skipped: ") +
                      describe(Test->Why, Paths) +
                      (Test->IsSelected && Test->Basis == Evidence::Trace
                           ? " (traced)."
                           : ".")) +
            "\n";
    if (Test->Spared)
      Text += "  The same code and inputs passed at " +
              timeText(Test->Spared->Time) + ".\n";
    if (Test->Basis == Evidence::StaleTrace)
      Text += "  Its trace is stale or missing, so the static graph decides.\n";
    // A framework's factories and tables between a test and its body are of no
    // use to a reader, nor is the inside of the standard library.
    size_t Hidden = 0;
    for (const Step &Link : Test->Chain) {
      std::string What = describeNode(Link.Kind, Link.Name, Paths);
      Chain.push_back(json::Object{
          {"name", jsonText(What)},
          {"link", Link.IsTraced ? "traced" : "static"},
          {"file",
           Link.File.empty() ? nullptr : jsonText(Paths.display(Link.File))},
          {"line", Link.Line ? json::Value(Link.Line) : nullptr}});
      if (Link.IsMachinery && &Link != &Test->Chain.back()) {
        StringRef Name = StringRef(What).split('<').first;
        Hidden += Name.starts_with("std::") || Name.contains(" std::");
        continue;
      }
      if (size_t Count = std::exchange(Hidden, 0))
        Text +=
            "  -> (" + counted(Count, "step") + " in the standard library)\n";
      std::string Where = location(Paths, Link.File, Link.Line);
      Text += "  -> " + printable(What + (Where.empty() ? "" : "  " + Where)) +
              (!HasMap         ? "\n"
               : Link.IsTraced ? "  (traced)\n"
                               : "  (static)\n");
    }
    json::Object Item = jsonTest(Paths, *Test);
    Item["traced"] = Test->Basis == Evidence::Trace;
    Item["selected"] = Test->IsSelected;
    Item["reason"] = jsonText(describe(Test->Why, Paths));
    if (Test->Spared)
      Item["passed_at"] = timeText(Test->Spared->Time);
    Item["chain"] = std::move(Chain);
    Items.push_back(std::move(Item));
  }
  return Form == Format::Json
             ? jsonDocument(json::Object{{"tests", std::move(Items)}})
             : Text;
}

static std::string explainFile(const ClassifiedFile &File,
                               const Selection &Chosen, const Session &Active,
                               Format Form, StringRef Caveat = "") {
  const Workspace &Paths = Active.Opened.Paths;
  json::Array Symbols;
  std::string Text = printable(Paths.display(File.Path)) +
                     (File.What == Edit::None      ? " is "
                      : File.What == Edit::Changed ? " has "
                                                   : " was ") +
                     nameOf(File.What).str() + ".\n";
  for (FileClass Class : File.Classes)
    Text +=
        ("  " + nameOf(Class) + ": a change " + effectOf(Class) + ".\n").str();
  std::string Detail = describe(File.Detail).str();
  Detail += (Detail.empty() || Caveat.empty() ? "" : "; ") + Caveat.str();
  if (!Detail.empty())
    Text += "  (" + Detail + ")\n";
  for (const SymbolChange &S : Chosen.Symbols)
    if (S.File == File.Path) {
      Text += "  " + nameOf(S.What).str() + ": " +
              printable(S.Name + "  " + location(Paths, S.File, S.Line)) + "\n";
      Symbols.push_back(jsonText(S.Name));
    }
  json::Array Readers;
  for (const Decision &Test : Chosen.Tests)
    if (const Trace *Entry = Active.Traces.find(*Test.Owner, *Test.Test);
        Entry && llvm::is_contained(Entry->Files, File.Path)) {
      Text += "  traced: " + printable(label(Paths, Test)) +
              " opened it or looked for it.\n";
      Readers.push_back(jsonTest(Paths, Test));
    }
  for (const Decision &Test : Chosen.Tests)
    if (Test.IsSelected && Test.Why.Subject == File.Path &&
        Test.Why.Kind == Cause::InputChanged)
      Text += "  watched: " + printable(label(Paths, Test)) +
              " used it, and is selected.\n";
  if (!Active.Traces.Tests.empty() && File.is(FileClass::Data))
    Text += "  Among tests with a fresh trace, it selects only those that "
            "opened it.\n";
  if (Form == Format::Human)
    return Text;
  json::Object Item = jsonFile(Paths, File);
  Item["detail"] = jsonText(Detail);
  Item["traced_readers"] = std::move(Readers);
  Item["symbols"] = std::move(Symbols);
  return jsonDocument(json::Object{{"file", std::move(Item)}});
}

Expected<std::string> reportWhy(const Session &Active, StringRef Subject,
                                Format Form) {
  std::optional<Glob> Names = llvm::expectedToOptional(Glob::forNames(Subject));
  auto Matches = [&](const TestCase &Test) {
    return Test.Name == Subject || (Names && Names->matches(Test.Name));
  };
  SelectOptions How = optionsOf(Active);
  How.Explain = Matches;
  Selection Chosen = selectIn(Active, How);
  Workspace &Paths = Active.Opened.Paths;
  std::string Path = Paths.portable(Paths.canonical(realPath("."), Subject));

  std::vector<const Decision *> Exact, Similar;
  for (const Decision &Test : Chosen.Tests)
    if (Test.Test->Name == Subject || Test.Owner->Path == Path)
      Exact.push_back(&Test);
    else if (Matches(*Test.Test))
      Similar.push_back(&Test);
  if (!Exact.empty())
    return explainTests(Exact, Active, Form);

  for (StringRef Candidate : {StringRef(Path), Subject}) {
    for (const ClassifiedFile &File : Chosen.Files)
      if (File.Path == Candidate)
        return explainFile(File, Chosen, Active, Form);
    const Snapshot &Current = Active.Current;
    if (!isRegularFile(Paths.absolute(Candidate)))
      continue;
    ClassifiedFile File =
        FileClassifier(Current, Current, Active.Opened.Config, How.Places)
            .classify(Candidate);
    if (!File.is(FileClass::CompileInput) &&
        !llvm::is_contained(
            llvm::map_range(Current.Files, std::mem_fn(&FileState::Path)),
            Candidate))
      File = {
          File.Path, Edit::None, {FileClass::Ignored}, FileDetail::NotScanned};
    return explainFile(File, Chosen, Active, Form, Active.Base.Problem);
  }
  if (!Similar.empty())
    return explainTests(Similar, Active, Form);
  return failure("no enabled test and no file is called " + Subject +
                 ". Give a test's full name, or a pattern such as 'Suite.*'.");
}

} // namespace tia
