#include "selector/select/Wording.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/SymbolNames.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

std::string counted(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

bool isMachinery(const Node &N) {
  StringRef Name = N.name();
  if (N.File.empty())
    return N.IsDefined && Name.starts_with("_Z");
  // What GoogleTest's TEST declares beside the body.
  constexpr StringRef Endings[] = {"10test_info_E", "_TestC1Ev", "_TestC2Ev",
                                   "_TestD0Ev",     "_TestD1Ev", "_TestD2Ev"};
  return isFrameworkCode(*N.definition(), *N.Unit) ||
         llvm::any_of(Endings,
                      [&](StringRef Ending) { return Name.ends_with(Ending); });
}

Step stepFor(const Node &N, const SelectOptions &Options) {
  StringRef Name = N.name();
  Step Result{Name.str()};
  if (N.Kind == NodeKind::Symbol)
    Result.What = readableName(Name);
  else if (N.Kind == NodeKind::Foreign)
    Result.What = Options.Display(Name);
  else if (N.Kind == NodeKind::Link)
    Result.What = "the link of " + Options.Display(Name);
  else if (N.Kind == NodeKind::Declaration)
    Result.What = "the declared dependency on " + Name.str();
  if (const Symbol *Definition = N.definition()) {
    Result.IsMachinery = isMachinery(N);
    Result.File = N.File;
    Result.Line = Definition->Line;
  }
  return Result;
}

Cause causeOf(const Node &N, Difference What, const SelectOptions &Options) {
  std::string Name = stepFor(N, Options).What;
  if (What == Difference::Options)
    return {Name + " is compiled with other options"};
  if (What == Difference::Unknown)
    return {Name + " holds code or includes a file that tia cannot hash",
            "If it never matters, list it under `ignore_symbols:`."};
  if (What == Difference::Added)
    return {Name + " is new"};
  switch (N.Kind) {
  case NodeKind::Foreign:
    return {Name + " changed and has no record",
            "If it is C or C++ of yours, compile it with the plugin."};
  case NodeKind::StartUp:
    return {"an initialiser was added, removed or moved",
            "Start-up is part of every test; a static variable inside a "
            "function is not."};
  case NodeKind::Link:
    return {"the options or scripts for " + Name + " changed",
            "They can alter any code, so there is no remedy."};
  case NodeKind::Test:
    return {"its registration changed"};
  case NodeKind::WholeProgram:
    return {"tests or definitions were added to the program or removed"};
  case NodeKind::Escape:
    return {"the exports that dlsym can find changed"};
  default:
    return {Name + " changed"};
  }
}

std::optional<SymbolChange> symbolChangeFor(const Node &N, Edit What,
                                            const SelectOptions &Options) {
  StringRef Kind;
  if (N.Kind == NodeKind::Foreign)
    Kind = "foreign object";
  else if (N.Kind == NodeKind::Link)
    Kind = "link";
  else if (N.Kind != NodeKind::Symbol || !N.IsDefined ||
           (What != Edit::Changed && N.File.empty()))
    return std::nullopt;
  else if (N.Defines == SymbolKind::Assembly)
    Kind = "assembly block";
  else if (N.Defines == SymbolKind::Variable ||
           N.Defines == SymbolKind::Constant)
    Kind = "variable";
  else
    Kind = "function";
  Step Place = stepFor(N, Options);
  return SymbolChange{Place.File, Place.Line, Place.What, Kind.str(), What};
}

std::string describeOptions(const Strings &Before, const Strings &Now) {
  auto Only = [](const Strings &In, const Strings &NotIn) {
    return llvm::join(llvm::make_filter_range(In,
                                              [&](const std::string &Option) {
                                                return !llvm::is_contained(
                                                    NotIn, Option);
                                              }),
                      " ");
  };
  std::string Gone = Only(Before, Now), Come = Only(Now, Before);
  if (Gone.empty())
    return Come.empty() ? "their order changed" : Come + " was added";
  return Come.empty() ? Gone + " was dropped" : Gone + " became " + Come;
}

} // namespace tia
