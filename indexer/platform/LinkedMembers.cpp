#include "indexer/platform/LinkedMembers.h"
#include "indexer/record/Fields.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Path.h"

namespace tia {

using Names = llvm::DenseSet<StringRef>;

static std::vector<Hash> hashesOf(const auto &Texts) {
  std::vector<Hash> Hashes;
  for (StringRef Name : Texts)
    Hashes.push_back(hashOf(Name));
  return Hashes;
}

RecordedNames::UseTable RecordedNames::usesIn(const Binary &Code) {
  UseTable Uses;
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
  return Uses;
}

RecordedNames::RecordedNames(const Binary &Code, ArrayRef<Candidate> Candidates,
                             const LinkedFile &File, const std::string &Memo,
                             Cache &Memos) {
  std::vector<Hash> Offered;
  for (const Candidate &Each : Candidates)
    llvm::append_range(Offered, hashesOf(Each.Object->Code.Defines));
  // The names of the symbols are a large part of a binary, and the same objects
  // in the same layout give the same ones.
  Hash Stamp = combine(hashOf(toBytes(Offered)), File.SymbolLayout);
  for (const auto &Unit : Code.Units)
    Stamp = combine(Stamp, Unit->Symbols.identity());
  std::string Answers = Memos.get(Memo, Stamp).value_or("");
  if (Answers.size() != Offered.size() + File.StrongDefines.size()) {
    UseTable All = usesIn(Code);
    Answers.clear();
    for (const auto &Asked : {Offered, hashesOf(File.StrongDefines)})
      for (Hash Name : Asked)
        Answers += static_cast<char>(All.lookup(Name >> 1));
    Memos.put(Memo, Stamp, Answers);
  }
  for (auto [Name, Answer] : llvm::zip(Offered, Answers))
    if (Answer)
      Uses[Name >> 1] = Answer;
  for (auto [Name, Answer] : llvm::zip(
           File.StrongDefines, llvm::drop_begin(Answers, Offered.size()))) {
    if (!(Answer & ~Needed))
      Unrecorded.emplace_back(Name);
    if (!(Answer & (Strong | InAssembly)))
      NotStrong.emplace_back(Name);
  }
}

// Two signs, since each can fail: the symbol table may be stripped or thinned
// out by --gc-sections, and the back end adds calls that no record mentions.
void markLinkedMembers(std::vector<Candidate> &Candidates, const Binary &Result,
                       const RecordedNames &Recorded) {
  size_t Defined = 0;
  for (const Candidate &Offered : Candidates)
    Defined += Offered.Object->Code.Defines.size();
  llvm::DenseMap<StringRef, Candidate *> Providers(Defined);
  for (Candidate &Offered : Candidates)
    for (const std::string &Name : Offered.Object->Code.Defines)
      if (auto [Known, IsNew] = Providers.try_emplace(Name, &Offered);
          !IsNew && Offered.IsLinked)
        Known->second = &Offered;
  std::vector<StringRef> Wanted(Result.Linked.Roots.begin(),
                                Result.Linked.Roots.end());
  auto Take = [&](Candidate &Offered) {
    Offered.IsLinked = true;
    llvm::append_range(Wanted, Offered.Object->Code.Imports);
  };

  Names InBinary(Recorded.NotStrong.begin(), Recorded.NotStrong.end());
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
static bool comesFromToolchain(StringRef Name) {
  return (Name.starts_with("_") && !Name.starts_with("_Z")) ||
         Name.find_first_of(".@") != StringRef::npos ||
         llvm::is_contained({"data_start", "etext", "edata", "end"}, Name);
}

static std::string unexplainedFile(const Binary &Result, const LinkedFile &File,
                                   const Strings &Sources) {
  if (File.SourceFiles.empty())
    return "code that a symbol table would reveal";
  Names Known = {"",       "crtstuff.c", "crt1.o",   "Scrt1.o",
                 "crti.o", "crtn.o",     "ld-temp.o"};
  for (const auto &Unit : Result.Units)
    Known.insert(llvm::sys::path::filename(Unit->mainFile()));
  for (const std::string &Source : Sources)
    Known.insert(llvm::sys::path::filename(Source));
  for (StringRef Source : File.SourceFiles)
    if (!Known.contains(llvm::sys::path::filename(Source)))
      return Source.str();
  return "";
}

std::string findUnexplained(const Binary &Result, const RecordedNames &Recorded,
                            const LinkedFile &File, bool InputsAreComplete,
                            const Strings &Sources) {
  Names Known;
  Known.insert(Result.Linked.Roots.begin(), Result.Linked.Roots.end());
  for (const ForeignObject &Object : Result.Foreign)
    Known.insert(Object.Defines.begin(), Object.Defines.end());
  Known.insert(File.CopiedVariables.begin(), File.CopiedVariables.end());
  // LTO turns the copy of an inline function that it keeps into a strong one.
  for (StringRef Name : Recorded.Unrecorded)
    if (!Known.contains(Name) && !comesFromToolchain(Name))
      return llvm::demangle(Name);
  return InputsAreComplete ? "" : unexplainedFile(Result, File, Sources);
}

} // namespace tia
