#include "indexer/build/LinkedMembers.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Path.h"

namespace tia {

using Names = llvm::DenseSet<StringRef>;

static Names stronglyRecorded(const Binary &Result) {
  Names Defined;
  for (const auto &Unit : Result.Units)
    for (const Symbol &S : Unit->Symbols) {
      if (S.Link == Linkage::Strong)
        Defined.insert(S.Name);
      if (S.Kind == SymbolKind::Assembly)
        for (SymbolIndex Mentioned : S.Edges)
          Defined.insert(Unit->Symbols[Mentioned].Name);
    }
  return Defined;
}

// Two signs, since each can fail: the symbol table may be stripped or thinned
// out by --gc-sections, and the back end adds calls that no record mentions.
void markLinkedMembers(std::vector<Candidate> &Candidates, const Binary &Result,
                       const LinkedFile &File) {
  llvm::DenseMap<StringRef, Candidate *> Providers;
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

  Names InBinary(File.StrongDefines.begin(), File.StrongDefines.end());
  Names Recorded = stronglyRecorded(Result);
  for (Candidate &Offered : Candidates)
    if (Offered.IsLinked ||
        llvm::any_of(Offered.Object->StrongDefines, [&](StringRef Name) {
          return InBinary.contains(Name) && !Recorded.contains(Name);
        }))
      Take(Offered);

  for (const auto &Unit : Result.Units)
    for (const Symbol &S : Unit->Symbols) {
      if (S.Link == Linkage::Undefined)
        Wanted.emplace_back(S.Name);
      else if (S.Link != Linkage::Local)
        Recorded.insert(S.Name);
    }
  while (!Wanted.empty()) {
    StringRef Name = Wanted.back();
    Wanted.pop_back();
    Candidate *Provider = Providers.lookup(Name);
    if (Provider && !Provider->IsLinked && !Recorded.contains(Name))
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
  for (const std::string &Source : File.SourceFiles)
    if (!Known.contains(llvm::sys::path::filename(Source)))
      return Source;
  return "";
}

std::string findUnexplained(const Binary &Result, const LinkedFile &File,
                            bool InputsAreComplete, const Strings &Sources) {
  Names Known = stronglyRecorded(Result);
  Known.insert(Result.Linked.Roots.begin(), Result.Linked.Roots.end());
  for (const ForeignObject &Object : Result.Foreign)
    Known.insert(Object.Defines.begin(), Object.Defines.end());
  Known.insert(File.CopiedVariables.begin(), File.CopiedVariables.end());
  std::vector<StringRef> Suspects;
  for (const std::string &Name : File.StrongDefines)
    if (!Known.contains(Name) && !comesFromToolchain(Name))
      Suspects.emplace_back(Name);
  // LTO turns the copy of an inline function that it keeps into a strong one.
  for (const auto &Unit : Result.Units)
    for (const Symbol &S : Unit->Symbols)
      if (!Suspects.empty() &&
          (S.Link == Linkage::Inline || S.Link == Linkage::Weak))
        Known.insert(S.Name);
  for (StringRef Name : Suspects)
    if (!Known.contains(Name))
      return llvm::demangle(Name);
  return InputsAreComplete ? "" : unexplainedFile(Result, File, Sources);
}

} // namespace tia
