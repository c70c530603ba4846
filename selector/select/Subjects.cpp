#include "selector/select/Subjects.h"
#include "indexer/record/Declarations.h"
#include "selector/graph/SymbolNames.h"
#include "selector/select/GraphDiff.h"
#include "support/Files.h"

namespace tia {

SourceSymbol sourceSymbolOf(const Node &N) {
  Step Own = stepFor(N);
  return {Own.File, Own.File.empty() ? 0 : Own.Line, Own.Name};
}

std::vector<NodeId> CodeSubject::nodesIn(const ProgramGraph &Code) const {
  std::set<NodeId> Found;
  for (const LinkedUnit *Unit : Code.Units)
    if (auto Own = Definitions.find(Unit->Content); Own != Definitions.end())
      Code.forEachDefinition(
          *Unit, [&](SymbolIndex Index, const SymbolOutline &, NodeId Id) {
            if (Own->second.contains(Index))
              Found.insert(Id);
          });
  for (Hash Key : Undefined)
    Found.insert(Code.find(Key));
  Found.erase(NoIndex);
  return {Found.begin(), Found.end()};
}

static CodeSubject
definitionsWhere(const Snapshot &State,
                 llvm::function_ref<bool(const Symbol &, StringRef)> Matches) {
  CodeSubject Found;
  // By place, or else by name. The shortest name stands for the others.
  std::map<SourceSymbol, std::string> Names;
  for (const Record *Unit : unitsOf(State)) {
    SymbolIndex Index = 0;
    for (const Symbol &S : Unit->Symbols) {
      StringRef File = S.Line ? StringRef(Unit->Files[S.File].Path) : "";
      if (S.Link != Linkage::Undefined && Matches(S, File)) {
        Found.Definitions[Unit].insert(Index);
        std::string Name = readableName(S.Name);
        std::string &Kept =
            Names[{File.str(), S.Line, S.Line ? "" : qualifiedName(S.Name)}];
        if (Kept.empty() ||
            std::pair(Name.size(), Name) < std::pair(Kept.size(), Kept))
          Kept = Name;
      }
      ++Index;
    }
  }
  for (const auto &[Place, Name] : Names)
    Found.Matches.push_back({Place.File, Place.Line, Name});
  return Found;
}

/// The first and the last line of the innermost definition around Line. What a
/// macro such as TEST defines has no known end, and lasts until the next one.
static std::pair<uint32_t, uint32_t>
definitionAround(const Snapshot &State, StringRef File, uint32_t Line) {
  std::pair<uint32_t, uint32_t> Around;
  uint32_t LastStart = 0, LastEnd = 0;
  for (const Record *Unit : unitsOf(State)) {
    if (!llvm::is_contained(
            llvm::map_range(Unit->Files, std::mem_fn(&SourceFile::Path)), File))
      continue;
    for (const Symbol &S : Unit->Symbols)
      if (S.Line && S.Line <= Line && Unit->Files[S.File].Path == File)
        LastStart = std::max(LastStart, S.Line);
    for (auto Known = llvm::expectedToOptional(dead::decodeDeclarations(*Unit))
                          .value_or(dead::Declarations());
         const dead::Entity &Own : Known.Entities)
      for (const dead::Extent &At : Own.Extents) {
        if (!At.IsDefinition || Own.Kind == dead::EntityKind::Type ||
            Unit->Files[At.File].Path != File || At.FirstLine > Line)
          continue;
        if (At.LastLine >= Line)
          Around = std::max(Around, {At.FirstLine, At.LastLine});
        LastEnd = std::max(LastEnd, At.LastLine);
      }
  }
  return Around.first || LastStart <= LastEnd ? Around
                                              : std::pair(LastStart, LastStart);
}

static std::string withoutSpaces(std::string Text) {
  std::erase(Text, ' ');
  return Text;
}

static bool isMeantBy(StringRef Written, StringRef Recorded) {
  if (Written == Recorded)
    return true;
  constexpr StringRef Call = "operator()";
  size_t From = Written.contains(Call) ? Written.find(Call) + Call.size() : 0;
  StringRef Name = Written.take_front(Written.find('(', From));
  if (!refersToSymbol(Name, Recorded) ||
      (Name.consume_front("::") && qualifiedName(Recorded) != Name))
    return false;
  // A name in C does not show its parameters.
  std::string Readable = withoutSpaces(readableName(Recorded));
  StringRef Parameters = Written.substr(Name.end() - Written.begin());
  return !Recorded.starts_with("_Z") ||
         Readable.ends_with(withoutSpaces(Parameters.str())) ||
         Readable.ends_with(withoutSpaces(Parameters.str()) + "const");
}

CodeSubject findSubject(StringRef Written, const Snapshot &State,
                        const Workspace &Paths) {
  uint32_t Line = 0;
  StringRef Path = Written.rsplit(':').second.getAsInteger(10, Line)
                       ? Written
                       : Written.rsplit(':').first;
  std::string OnDisk = isRegularFile(Path) ? Path.str() : Paths.absolute(Path);
  // A program may have the name of a function.
  if (isRegularFile(OnDisk) && Path.find_first_of("./") != StringRef::npos) {
    std::string File = Paths.portable(realPath(OnDisk));
    std::pair<uint32_t, uint32_t> Lines =
        Path == Written ? std::pair(1U, UINT32_MAX)
                        : definitionAround(State, File, Line);
    CodeSubject Found =
        definitionsWhere(State, [&](const Symbol &S, StringRef Own) {
          return Own == File && S.Line >= Lines.first && S.Line <= Lines.second;
        });
    Found.IsPlace = true;
    return Found;
  }

  CodeSubject Found = definitionsWhere(State, [&](const Symbol &S, StringRef) {
    return isMeantBy(Written, S.Name);
  });
  // The project's own `size` is not in doubt for that of std::vector.
  if (!Found.Matches.empty() && Found.Matches.front().Line == 0 &&
      Found.Matches.back().Line > 0)
    Found = definitionsWhere(State, [&](const Symbol &S, StringRef) {
      return S.Line && isMeantBy(Written, S.Name);
    });
  if (!Found.Matches.empty())
    return Found;
  std::set<SourceSymbol> Mentioned;
  for (const Record *Unit : unitsOf(State))
    for (const Symbol &S : Unit->Symbols)
      if (isMeantBy(Written, S.Name)) {
        Found.Undefined.insert(nodeKey(NodeKind::Symbol, hashOf(S.Name)));
        Mentioned.insert({"", 0, readableName(S.Name)});
      }
  Found.Matches.assign(Mentioned.begin(), Mentioned.end());
  return Found;
}

} // namespace tia
