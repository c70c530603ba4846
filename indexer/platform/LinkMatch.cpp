#include "indexer/platform/LinkMatch.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Path.h"
#include <unordered_map>

namespace tia {

namespace {

using NameSet = llvm::DenseSet<StringRef>;

/// What a binary's records say about each name that is not local.
class RecordedNames {
public:
  explicit RecordedNames(const Binary &Code) {
    for (const auto &Unit : Code.Units) {
      Outline Shape = Unit->Symbols.outline();
      for (const SymbolOutline &S : Shape.Symbols) {
        if (S.Link != Linkage::Local)
          Uses[S.Name >> 1] |= S.Link == Linkage::Undefined ? Needed
                               : S.Link == Linkage::Strong  ? Strong
                                                            : Replaceable;
        if (S.Kind == SymbolKind::Assembly)
          for (SymbolIndex Mentioned : S.Edges)
            Uses[Shape.Symbols[Mentioned].Name >> 1] |= InAssembly;
      }
    }
  }

  bool isDefined(StringRef Name) const { return usesOf(Name) & ~Needed; }
  bool isStrong(StringRef Name) const {
    return usesOf(Name) & (Strong | InAssembly);
  }
  bool isOnlyNeeded(StringRef Name) const { return usesOf(Name) == Needed; }

private:
  enum Use : uint8_t {
    Strong = 1,
    Replaceable = 2,
    InAssembly = 4,
    Needed = 8
  };
  uint8_t usesOf(StringRef Name) const {
    return Uses.lookup(hashOf(Name) >> 1);
  }

  /// By the name's hash less one bit, since DenseMap reserves the largest keys.
  llvm::DenseMap<Hash, uint8_t> Uses;
};

/// An object without a record that the linker was offered.
struct Candidate : ForeignPart {
  bool IsLinked = false;
};

// Two signs, since each can fail: the symbol table may be stripped or thinned
// out by --gc-sections, and the back end adds calls that no record mentions.
void markLinkedMembers(std::vector<Candidate> &Candidates, const Binary &Code,
                       const LinkedFile &File, const RecordedNames &Recorded) {
  llvm::DenseMap<StringRef, Candidate *> Providers;
  for (Candidate &Offered : Candidates)
    for (const std::string &Name : Offered.Object->Code.Defines)
      if (auto [Known, IsNew] = Providers.try_emplace(Name, &Offered);
          !IsNew && Offered.IsLinked)
        Known->second = &Offered;
  std::vector<StringRef> Wanted(Code.Linked.Roots.begin(),
                                Code.Linked.Roots.end());
  auto Take = [&](Candidate &Offered) {
    Offered.IsLinked = true;
    llvm::append_range(Wanted, Offered.Object->Code.Imports);
  };

  NameSet InBinary;
  for (StringRef Name : File.StrongDefines)
    if (!Recorded.isStrong(Name))
      InBinary.insert(Name);
  for (Candidate &Offered : Candidates)
    if (Offered.IsLinked ||
        llvm::any_of(Offered.Object->StrongDefines,
                     [&](StringRef Name) { return InBinary.contains(Name); }))
      Take(Offered);

  for (const Candidate &Offered : Candidates)
    for (const std::string &Name : Offered.Object->Code.Defines)
      if (Recorded.isOnlyNeeded(Name))
        Wanted.emplace_back(Name);
  while (!Wanted.empty()) {
    StringRef Name = Wanted.back();
    Wanted.pop_back();
    Candidate *Provider = Providers.lookup(Name);
    if (Provider && !Provider->IsLinked && !Recorded.isDefined(Name))
      Take(*Provider);
  }
}

/// Defined by the linker or the C library's start-up files, or added by a pass
/// that runs after ours.
bool comesFromToolchain(StringRef Name) {
  return (Name.starts_with("_") && !Name.starts_with("_Z")) ||
         Name.find_first_of(".@") != StringRef::npos ||
         llvm::is_contained({"data_start", "etext", "edata", "end"}, Name);
}

std::string findUnexplainedSymbol(const Binary &Code, const LinkedFile &File,
                                  ArrayRef<ForeignPart> Foreign,
                                  const RecordedNames &Recorded) {
  NameSet Known;
  Known.insert(Code.Linked.Roots.begin(), Code.Linked.Roots.end());
  for (const ForeignPart &Part : Foreign)
    Known.insert(Part.Object->Code.Defines.begin(),
                 Part.Object->Code.Defines.end());
  Known.insert(File.CopiedVariables.begin(), File.CopiedVariables.end());
  // LTO turns the copy of an inline function that it keeps into a strong one.
  for (StringRef Name : File.StrongDefines)
    if (!Recorded.isDefined(Name) && !Known.contains(Name) &&
        !comesFromToolchain(Name))
      return llvm::demangle(Name);
  return "";
}

} // namespace

LinkMatch matchLinkInputs(const Binary &Code, const LinkedFile &File,
                          ArrayRef<LinkInput> Inputs, InputFiles &Reader) {
  LinkMatch Match{Strings(Code.Units.size())};
  std::unordered_map<Hash, size_t> Positions;
  for (auto [Position, Unit] : llvm::enumerate(Code.Units))
    Positions.try_emplace(Unit->Key, Position);

  std::vector<Candidate> Candidates;
  NameSet Seen;
  uint32_t UnitsBefore = 0;
  for (const LinkInput &Input : Inputs) {
    if (!Seen.insert(Input.Path).second)
      continue;
    Expected<const InputFile &> Content = Reader.read(Input.Path);
    if (llvm::errorToBool(Content.takeError())) {
      Match.Unreadable = Input.Path;
      continue;
    }
    bool IsObject = Content->Kind == InputKind::Object;
    for (const Member &Object : Content->Members) {
      for (Hash Key : Object.Keys)
        if (auto Position = Positions.find(Key); Position != Positions.end()) {
          Match.UnitOrigins[Position->second] = Input.Path;
          ++UnitsBefore;
        } else if (IsObject) {
          Match.UnlinkedObject = Input.Path;
        }
      if (!Object.HasRecords)
        Candidates.push_back({{&Object, Input.Path, UnitsBefore},
                              IsObject || Input.IsWholeArchive});
    }
  }

  RecordedNames Recorded(Code);
  markLinkedMembers(Candidates, Code, File, Recorded);
  for (const Candidate &Offered : Candidates)
    if (Offered.IsLinked)
      Match.Foreign.push_back(Offered);
  Match.Unexplained =
      findUnexplainedSymbol(Code, File, Match.Foreign, Recorded);
  return Match;
}

std::string findUnexplainedSource(const Binary &Code, const LinkedFile &File) {
  if (File.SourceFiles.empty())
    return "code that a symbol table would reveal";
  NameSet Known = {"",       "crtstuff.c", "crt1.o",   "Scrt1.o",
                   "crti.o", "crtn.o",     "ld-temp.o"};
  for (const auto &Unit : Code.Units)
    Known.insert(llvm::sys::path::filename(Unit->mainFile()));
  for (StringRef Source : File.SourceFiles)
    if (!Known.contains(llvm::sys::path::filename(Source)))
      return Source.str();
  return "";
}

} // namespace tia
