#include "selector/report/WhyLive.h"
#include "selector/graph/SymbolNames.h"

namespace tia::dead {
namespace {

struct ChainLink {
  std::string What;
  /// Empty if it has no place in the project.
  std::string File;
  uint32_t Line = 0;
};

struct Explanation {
  StringRef Name;
  Reach Level = Reach::None;
  std::string Reason;
  /// From the root.
  std::vector<ChainLink> Chain;
};

ChainLink describeEntity(const UseGraph &G, VertexId Id) {
  const MergedEntity &E = G.Entities[Id];
  const Extent &Place = E.Extents.front();
  return {E.isDefined()        ? E.Name
          : E.Word == NoVertex ? "a declaration"
                               : G.Vertices[E.Word].Label.str(),
          G.Files[Place.File].Path, Place.Line};
}

ChainLink describe(const Analysis &Done, VertexId Id) {
  const UseGraph &G = Done.Graph;
  std::string Label = G.Vertices[Id].Label.str();
  switch (G.Vertices[Id].Kind) {
  case VertexKind::Symbol:
    // The entity that needs its symbol in turn is its definition.
    for (VertexId Owner : G.Vertices[Id].Needs)
      if (G.isEntity(Owner) && llvm::is_contained(G.Vertices[Owner].Needs, Id))
        return describeEntity(G, Owner);
    return {readableName(Label)};
  case VertexKind::Word:
    return {"anything named '" + Label + "'"};
  case VertexKind::StartUp:
    return {"the start-up code of " + Done.Builds.Paths.display(Label)};
  case VertexKind::Text:
    return {"macros and other text in or included by " +
            Done.Builds.Paths.display(Label)};
  case VertexKind::Entity:
    break;
  }
  return describeEntity(G, Id);
}

Explanation explain(const Analysis &Done, VertexId Id) {
  const UseGraph &G = Done.Graph;
  Explanation Result{G.Entities[Id].Name, Done.Marks[Id].Level};
  for (VertexId At = Id, After = NoVertex; At != NoVertex;
       After = std::exchange(At, Done.Marks[At].From)) {
    // An entity and its own symbol would say the same twice.
    VertexId Before = Done.Marks[At].From;
    bool IsRepeat = G.Vertices[At].Kind == VertexKind::Symbol &&
                    (G.isEntity(After) || G.isEntity(Before));
    if (!IsRepeat)
      Result.Chain.push_back(describe(Done, At));
    if (const Root *Start = Done.Marks[At].Start)
      Result.Reason = Start->Reason;
  }
  std::reverse(Result.Chain.begin(), Result.Chain.end());
  return Result;
}

std::string explanationText(const Explanation &Why, const Workspace &Paths) {
  constexpr StringRef Endings[] = {
      " is live.", " is reached only by tests.",
      " is needed only by code that is never reported.",
      " is dead: no root reaches it."};
  std::string Text =
      printable((Why.Name + Endings[static_cast<size_t>(Why.Level)]).str()) +
      "\n";
  if (!Why.Reason.empty())
    Text += printable("  root: " + Why.Reason) + "\n";
  for (const auto &[What, File, Line] : Why.Chain)
    Text += printable("  " +
                      (File.empty() ? "" : location(Paths, File, Line) + ": ") +
                      What) +
            "\n";
  return Text;
}

llvm::json::Object explanationJson(const Explanation &Why) {
  constexpr StringRef Statuses[] = {"live", "test-only", "kept", "dead"};
  llvm::json::Array Chain;
  for (const auto &[What, File, Line] : Why.Chain) {
    llvm::json::Object Link{{"name", jsonText(What)}};
    if (!File.empty()) {
      Link["file"] = jsonText(File);
      Link["line"] = Line;
    }
    Chain.push_back(std::move(Link));
  }
  return llvm::json::Object{
      {"name", jsonText(Why.Name)},
      {"status", Statuses[static_cast<size_t>(Why.Level)]},
      {"root", Why.Reason.empty() ? nullptr : jsonText(Why.Reason)},
      {"chain", std::move(Chain)}};
}

std::string withoutSpaces(StringRef Text) {
  std::string Result = Text.str();
  llvm::erase(Result, ' ');
  return Result;
}

} // namespace

Expected<std::string> explainLive(const Analysis &Done, StringRef Symbol,
                                  Format Form) {
  std::string Wanted =
      Symbol.starts_with("_Z") ? qualifiedName(Symbol) : Symbol.str();
  Wanted = "::" + withoutSpaces(StringRef(Wanted).ltrim(':'));
  std::string Text;
  llvm::json::Array Items;
  for (auto [Id, E] : llvm::enumerate(Done.Graph.Entities)) {
    std::string Name = "::" + withoutSpaces(E.Name);
    if (!E.isDefined() ||
        !(Name.ends_with(Wanted) || withoutParameters(Name).ends_with(Wanted)))
      continue;
    Explanation Why = explain(Done, Id);
    Text +=
        (Text.empty() ? "" : "\n") + explanationText(Why, Done.Builds.Paths);
    Items.push_back(explanationJson(Why));
  }
  if (Items.empty())
    return failure(
        "the project defines no function, variable or type named " + Symbol +
        ". What a macro defines has no entry, and is never reported.");
  return Form == Format::Human
             ? Text
             : jsonDocument(llvm::json::Object{{"symbols", std::move(Items)}});
}

} // namespace tia::dead
