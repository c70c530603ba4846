#include "tests/unit/Model.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

Model &Model::unit(StringRef File) {
  Units.push_back({.Compiler = "Clang 19.1.7", .Files = {{File.str()}}});
  return *this;
}

SymbolIndex Model::indexOf(StringRef Name) {
  if (Units.empty())
    unit("main.cpp");
  std::vector<Symbol> &Symbols = lastUnit().Symbols.edit();
  for (auto [Index, S] : llvm::enumerate(Symbols))
    if (S.Name == Name)
      return Index;
  Symbols.push_back({Name.str()});
  return Symbols.size() - 1;
}

Model &Model::define(StringRef Name, Hash Body, StringRef Mentions,
                     Linkage Link) {
  Symbol Defined{.Name = Name.str(), .Link = Link, .Body = Body, .Line = 1};
  for (StringRef Other : llvm::split(Mentions, ' '))
    if (!Other.empty())
      Defined.Edges.push_back(indexOf(Other));
  SymbolIndex Index = indexOf(Name);
  lastUnit().Symbols.edit()[Index] = std::move(Defined);
  return *this;
}

Model &Model::test(StringRef Name, StringRef Mentions) {
  define(Name, hashOf(Mentions), Mentions, Linkage::Local);
  lastUnit().Registrations.push_back(
      {RegistrationKind::Test, "T", Name.str(), indexOf(Name)});
  Tests.push_back({"T." + Name.str()});
  return *this;
}

Model &Model::initializer(StringRef Name, uint32_t Priority) {
  lastUnit().Initializers.push_back({indexOf(Name), Priority});
  return *this;
}

Model &Model::marker(StringRef Function, MarkerKind Kind, StringRef Argument) {
  lastUnit().Markers.push_back({Kind, Argument.str(), indexOf(Function)});
  return *this;
}

Model &Model::foreign(ForeignObject Object) {
  Object.UnitsBefore = Units.size();
  Executable.Foreign.push_back(std::move(Object));
  return *this;
}

Model &Model::file(StringRef Path, Hash Content) {
  Files[Path.str()] = Content;
  return *this;
}

Snapshot Model::snapshot() const {
  auto Linked = std::make_shared<Binary>(Executable);
  for (const Record &Unit : Units)
    Linked->Units.push_back(std::make_shared<Record>(Unit));
  Snapshot State{
      .Programs = {{Linked->Path, {Linked}, "GoogleTest", true, Tests}},
      .BuildScripts = {"CMakeLists.txt"},
      .Results = Results};
  for (const auto &[Path, Content] : Files)
    State.Files.push_back({Path, Content});
  return State;
}

} // namespace tia
