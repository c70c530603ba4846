// A stripped binary does not say which members the linker took from an archive,
// so this repeats the linker's search on the members' own symbol tables.
#include "indexer/scan/Stripped.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"

namespace tia {
namespace {

/// An object on the link line, or a member of an archive there.
struct OfferedObject {
  const LinkInput *From = nullptr;
  bool IsLazy = false;
  Strings Defines, Imports;
  std::string Frames;
  bool IsTaken = false;
};

class MemberSearch {
public:
  MemberSearch(const LinkedFile &File, const Link &Facts)
      : Dynamic(File.asForeign()), Wrapped(Facts.Wrapped) {
    // A shared library has supplied these.
    Defined.insert(Dynamic.Imports.begin(), Dynamic.Imports.end());
    Needed.insert(Facts.Roots.begin(), Facts.Roots.end());
    needNamesIn(Facts.Options);
  }

  /// Gives the objects that are taken, in the order in which GNU ld takes them.
  std::vector<const OfferedObject *>
  run(llvm::MutableArrayRef<OfferedObject> All) {
    for (auto Rest = All; !Rest.empty();) {
      auto Input = Rest.take_while([&](const OfferedObject &Object) {
        return Object.From == Rest.front().From;
      });
      search(Input);
      Rest = Rest.drop_front(Input.size());
    }
    // Within a group, and always with lld, an earlier archive can serve a later
    // need. What a shared library needs from this binary is exported.
    Needed.insert(Dynamic.Defines.begin(), Dynamic.Defines.end());
    search(All);
    return Taken;
  }

private:
  /// As in `-u name`, `-uname` and `-Wl,--undefined=name`.
  void needNamesIn(const Strings &Options) {
    bool IsValue = false;
    for (StringRef Option : Options) {
      llvm::SmallVector<StringRef> Words;
      llvm::SplitString(Option, Words, ",=");
      for (StringRef Word : Words) {
        if (Word == "-Xlinker" || Word == "-Wl")
          continue;
        bool IsOption = llvm::is_contained(
            {"-u", "-undefined", "--undefined", "--require-defined"}, Word);
        if (!IsOption && (IsValue || Word.consume_front("-u")))
          Needed.insert(Word);
        IsValue = IsOption;
      }
    }
  }

  bool isWanted(const OfferedObject &Object) const {
    return !Object.IsLazy || llvm::any_of(Object.Defines, [&](StringRef Name) {
      // GNU ld takes the first provider after the need, and lld the first of
      // all. So an earlier one counts too.
      const LinkInput *Later = Providers.lookup(Name);
      return Needed.contains(Name) &&
             (!Defined.contains(Name) || (Later && Object.From < Later));
    });
  }

  void take(OfferedObject &Object) {
    Object.IsTaken = true;
    Taken.push_back(&Object);
    for (StringRef Name : Object.Defines)
      if (Defined.insert(Name).second && Object.IsLazy && Needed.contains(Name))
        Providers[Name] = Object.From;
    for (StringRef Name : Object.Imports)
      if (StringRef Real = Name;
          Real.consume_front("__real_") && llvm::is_contained(Wrapped, Real))
        Needed.insert(Real);
      else
        Needed.insert(llvm::is_contained(Wrapped, Name) ? "__wrap_" + Name.str()
                                                        : Name.str());
  }

  void search(llvm::MutableArrayRef<OfferedObject> Objects) {
    for (bool HasGrown = true; std::exchange(HasGrown, false);)
      for (OfferedObject &Object : Objects)
        if (!Object.IsTaken && isWanted(Object)) {
          take(Object);
          HasGrown = true;
        }
  }

  const ForeignObject Dynamic;
  const Strings &Wrapped;
  llvm::StringSet<> Needed;
  llvm::DenseSet<StringRef> Defined;
  /// The archive from which a member was taken for this name.
  llvm::DenseMap<StringRef, const LinkInput *> Providers;
  std::vector<const OfferedObject *> Taken;
};

/// Nothing if there is no such section.
std::optional<StringRef> sectionNamed(const LinkedFile &File, StringRef Name) {
  for (const llvm::object::SectionRef &Section : File.Parsed->sections())
    if (llvm::expectedToOptional(Section.getName()) == Name)
      return llvm::expectedToOptional(Section.getContents());
  return std::nullopt;
}

/// These choose objects in ways that MemberSearch does not follow.
bool hasUnusualSearch(const Link &Facts) {
  return llvm::any_of(Facts.Options, [](StringRef Option) {
    return Option.contains("-start-lib") || Option.contains("-undefined-glob");
  });
}

} // namespace

bool mayBeStripped(const LinkedFile &File) {
  // Each compiler leaves its name there, until llvm-strip removes that too.
  std::optional<StringRef> Compilers = sectionNamed(File, ".comment");
  return !Compilers || Compilers->contains("clang");
}

Recovery recoverRecords(const LinkedFile &File, const LinkInputs &Link) {
  std::vector<OfferedObject> Offered;
  bool IsKnown = Link.IsComplete;
  llvm::StringSet<> Seen;
  for (const LinkInput &Input : Link.Code) {
    // The search comes back to each archive by itself.
    if (!Seen.insert(Input.Path + (Input.IsWholeArchive ? "*" : "")).second)
      continue;
    std::optional<InputFile> Content = llvm::expectedToOptional(
        readInputFile(Input.Path, DebugInformation::Hash, SymbolsOf::All));
    if (!Content) {
      IsKnown = false;
      continue;
    }
    // A dependency file does not say which archives were linked whole.
    bool IsLazy =
        Content->Kind == InputKind::Archive &&
        (!Input.IsWholeArchive || Link.Facts.Source != LinkSource::Command);
    for (Member &Object : Content->Members)
      Offered.push_back({&Input, IsLazy, std::move(Object.Code.Defines),
                         std::move(Object.Code.Imports), Object.Records.str()});
  }
  auto HasFrames = [](const OfferedObject &Object) {
    return !Object.Frames.empty();
  };
  if (llvm::none_of(Offered, HasFrames))
    return {!IsKnown && !sectionNamed(File, ".comment") ? Stripping::Suspected
                                                        : Stripping::None};

  Recovery Found;
  for (const OfferedObject *Object :
       MemberSearch(File, Link.Facts).run(Offered))
    if (HasFrames(*Object)) {
      Found.Frames += Object->Frames;
      if (Found.Inputs.empty() || Found.Inputs.back() != Object->From->Path)
        Found.Inputs.push_back(Object->From->Path);
    }
  // Without the command, an option may have taken any other member.
  if (Link.Facts.Source != LinkSource::Command)
    IsKnown &= llvm::none_of(Offered, [&](const OfferedObject &Object) {
      return HasFrames(Object) && !Object.IsTaken;
    });
  if (!IsKnown || hasUnusualSearch(Link.Facts))
    return {Stripping::Lost};
  Found.State = Found.Frames.empty() ? Stripping::None : Stripping::Recovered;
  return Found;
}

} // namespace tia
