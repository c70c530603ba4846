#include "indexer/scan/Adapt.h"
#include "indexer/scan/HeaderScan.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

/// Without what the record shows anyway, and what cannot change the code.
static Strings optionsThatCount(const CompileStep &Step,
                                const Workspace &Paths) {
  Strings Words = wordsWithoutOutputs(Step), Kept;
  for (size_t I = 1; I < Words.size(); ++I) {
    StringRef Word = Words[I];
    auto StartsWith = [&](StringRef Start) { return Word.starts_with(Start); };
    if (llvm::is_contained({"-I", "-D", "-U", "-x", "-include", "-imacros",
                            "-isystem", "-iquote", "-idirafter"},
                           Word))
      ++I;
    else if (StartsWith("-Wa,") ||
             (!isSourceFile(Word) && Word != "-w" &&
              llvm::none_of(
                  std::initializer_list<StringRef>{
                      "-I", "-D", "-U", "-W", "-g", "-isystem", "-iquote",
                      "-pipe", "-pedantic", "-fdiagnostics-",
                      "-fno-diagnostics-", "-fcolor-", "-fmessage-length",
                      "-fmax-errors", "-fdebug-", "-ffile-prefix-map",
                      "-fmacro-prefix-map", "-fpch-", "-frandom-seed"},
                  StartsWith)))
      Kept.push_back(Paths.portableText(Word));
  }
  return Kept;
}

void addRealCommand(Record &Unit, const CompileStep &Step, StandIns &All,
                    const Workspace &Paths) {
  Unit.Compiler += " for " + All.Compilers.of(Step).Name;
  for (const std::string &Option : optionsThatCount(Step, Paths))
    Unit.Options.emplace_back(Option);
  // The real compiler reads these, and the stand-in may not.
  for (const std::string &File : optionFilesOf(
           expandResponseFiles(Step.Words, Step.Directory), Step.Directory))
    Unit.Options.emplace_back(
        Paths.portable(File) + "#" +
        llvm::utohexstr(hashOf(Paths.portableText(readText(File)))));
  // Such a file is not searched for branches, so any edit to it counts.
  for (const SourceFile &File : Unit.Files)
    if (!File.Path.starts_with('/') && isFrameworkText("/" + File.Path))
      Unit.Options.emplace_back(File.Path + "#" +
                                llvm::utohexstr(File.Content));
}

Hash hashOfText(const StandIn &Of, const Workspace &Paths) {
  Strings Parts = wordsWithoutOutputs(Of.Step);
  for (std::string &Word : Parts)
    Word = Paths.portableText(Word);
  std::map<StringRef, Hash> Contents;
  for (const SourceFile &File : Of.Read.Inputs)
    Contents[File.Path] = File.Content;
  for (const std::string &File : Of.Read.CompilerInputs) {
    // What the build wrote may hold the checkout's path.
    bool IsGenerated =
        Parts.emplace_back(Paths.portable(File)).starts_with(BuildPrefix.str());
    Parts.push_back(IsGenerated ? Paths.portableText(readText(File))
                                : llvm::utohexstr(Contents[File]));
  }
  return hashOf(Parts);
}

/// <iostream> and test registrations give nearly every object an initialiser
/// that concerns no other test.
static bool mayHideInitializer(const Record &Unit, const StandIn &Of) {
  const ForeignObject &Code = Of.Object.Code;
  return Code.HasInitializers &&
         (!Of.Read.Branches.FilesWithCode.empty() ||
          (Unit.Registrations.empty() &&
           !llvm::is_contained(Code.Imports, "_ZNSt8ios_base4InitC1Ev")));
}

void addUnseenCode(Record &Unit, const StandIn &Of, Hash Text,
                   const StandIns &All, const Workspace &Paths) {
  for (const SourceFile &File : Of.Read.Inputs)
    if (std::string Path = Paths.portable(File.Path);
        !Path.starts_with('/') &&
        llvm::none_of(Unit.Files,
                      [&](const SourceFile &F) { return F.Path == Path; }))
      Unit.Files.push_back({Path, File.Content});

  std::vector<Symbol> &Symbols = Unit.Symbols.edit();
  llvm::StringMap<SymbolIndex> Indices;
  for (auto [Index, S] : llvm::enumerate(Symbols))
    if (S.Link != Linkage::Local)
      Indices[S.Name] = Index;
  auto IndexOf = [&](const std::string &Name) {
    auto [Known, IsNew] = Indices.try_emplace(Name, Symbols.size());
    if (IsNew)
      Symbols.push_back({Name});
    return Known->second;
  };
  Symbol Unseen{.Name = "the text that goes into " + Unit.mainFile().str(),
                .Link = Linkage::Local,
                .Body = Text};
  llvm::StringSet<> Strong;
  Strong.insert(Of.Object.StrongDefines.begin(), Of.Object.StrongDefines.end());
  for (const std::string &Name : Of.Object.Code.Imports)
    Unseen.Edges.push_back(IndexOf(Name));
  for (const std::string &Name : Of.Object.Code.Defines) {
    if (!Strong.contains(Name) &&
        (!All.isImported(Name) || isOfStandardLibrary(Name)))
      continue;
    Symbol &S = Symbols[Unseen.Edges.emplace_back(IndexOf(Name))];
    if (S.Link == Linkage::Undefined)
      S.Link = Strong.contains(Name) ? Linkage::Strong : Linkage::Weak;
  }

  if (!Of.Read.Branches.MayCall)
    Unseen.Edges.clear();

  // A unit that uses an inline function has its own copy and reads its text,
  // unless the function is instantiated elsewhere.
  auto Self = static_cast<SymbolIndex>(Symbols.size());
  for (Symbol &S : Symbols)
    if (S.Link != Linkage::Undefined &&
        (S.Link != Linkage::Inline || (S.Line && All.isImported(S.Name)))) {
      S.Edges.push_back(Self);
      S.Tags.clear();
      // So that the first branch to come, and the last to go, is a change.
      S.Body = combine(S.Body, 1);
    }
  if (mayHideInitializer(Unit, Of))
    Unit.Initializers.push_back({Self});
  // A test that Clang does not see depends on the whole program.
  Unit.Registrations.push_back({RegistrationKind::Bookkeeping, "", "", Self});
  Symbols.push_back(std::move(Unseen));
}

} // namespace tia
