#include "selector/results/Variables.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/BLAKE3.h"
#include <unistd.h>

namespace tia {

Environment environmentOf(const Strings &Settings) {
  Environment Values;
  for (StringRef Setting : Settings)
    Values.try_emplace(Setting.split('=').first.str(),
                       Setting.split('=').second);
  return Values;
}

Environment ownEnvironment() {
  char **End = environ;
  while (*End)
    ++End;
  return environmentOf(Strings(environ, End));
}

void Variables::assign(Environment New) {
  Values = std::move(New);
  Strings Counted;
  for (const std::string &Name : llvm::make_first_range(Values))
    // A shell sets the first four anew, and Meson the last one at random.
    if (!llvm::is_contained({"_", "PWD", "OLDPWD", "SHLVL", "MALLOC_PERTURB_"},
                            Name) &&
        !isStoreVariable(Name))
      Counted.push_back(Name);
  if (std::exchange(Names, Counted) == Counted)
    return;
  ByFile.clear();
  ByBinary.clear();
  ByWord.clear();
  for (auto [Position, Own] : llvm::enumerate(Names)) {
    StringRef Name = Own;
    ByWord[Name].push_back(Position);
    for (size_t At = 1; At + 1 < Name.size(); ++At)
      if (Name[At] == '_')
        for (StringRef Part : {Name.take_front(At + 1), Name.substr(At)})
          ByWord[Part].push_back(Position);
  }
}

llvm::BitVector Variables::matching(ArrayRef<StringRef> Patterns) const {
  llvm::BitVector Found(Names.size());
  for (auto [Position, Name] : llvm::enumerate(Names))
    for (StringRef Pattern : Patterns)
      if (Pattern.consume_back("*") ? Name.starts_with(Pattern)
                                    : Name == Pattern)
        Found.set(Position);
  return Found;
}

llvm::BitVector Variables::alwaysRead() const {
  return matching(
      {"LD_*",     "MALLOC_*",       "GLIBC_TUNABLES", "GLIBCXX_*",  "ASAN_*",
       "HWASAN_*", "LSAN_*",         "MSAN_*",         "TSAN_*",     "UBSAN_*",
       "GTEST_*",  "GMOCK_*",        "BOOST_TEST_*",   "LANG",       "LANGUAGE",
       "LC_*",     "LOCPATH",        "NLSPATH",        "GCONV_PATH", "TZ",
       "TZDIR",    "POSIXLY_CORRECT"});
}

llvm::BitVector Variables::ofSession() const {
  return matching({"HOSTNAME", "USER", "LOGNAME", "MAIL", "SHELL", "TERM",
                   "TERM_*", "COLORTERM", "COLUMNS", "LINES", "LS_COLORS",
                   "PS1", "SSH_*", "TMUX*", "XDG_SESSION_*"});
}

llvm::BitVector Variables::namedIn(StringRef Text) const {
  llvm::BitVector Found(Names.size());
  auto Add = [&](StringRef Word, bool OnlyWhole) {
    if (auto Known = ByWord.find(Word); Known != ByWord.end())
      for (unsigned Position : Known->second)
        if (!OnlyWhole || Names[Position] == Word)
          Found.set(Position);
  };
  auto IsPart = [](char C) { return llvm::isAlnum(C) || C == '_'; };
  for (const char *At = Text.begin(), *End = At; At != Text.end(); At = End) {
    At = std::find_if(At, Text.end(), IsPart);
    End = std::find_if_not(At, Text.end(), IsPart);
    StringRef Word(At, End - At);
    Add(Word, false);
    if (At != Text.begin() && At[-1] == '%' && Word.consume_front("s"))
      Add(Word, false);
    // A linker keeps "MODE" only as the end of "APP_MODE".
    constexpr size_t LongestName = 64;
    if (End != Text.end() && *End == '\0')
      for (Word = Word.take_back(LongestName); Word.size() > 1;)
        Add(Word = Word.drop_front(), true);
  }
  return Found;
}

const llvm::BitVector &Variables::namedInFile(const std::string &Path) {
  auto [Known, IsNew] =
      ByFile.try_emplace({Path, statusOf(Path).value_or(FileStatus()).Stamp});
  if (IsNew)
    Known->second = scanFile(Path);
  return Known->second;
}

const llvm::BitVector &Variables::namedInLiterals(const Binary &Code) {
  auto [Known, IsNew] = ByBinary.try_emplace(&Code, Names.size());
  if (!IsNew)
    return Known->second;
  llvm::StringSet<> Words;
  for (const auto &Unit : Code.Units) {
    Known->second |= namedIn(llvm::join(Unit->Literals, " "));
    for (StringRef Text : Unit->Literals)
      Words.insert(Text.upper());
  }
  // As from `setting("app", "mode")`.
  for (auto [Position, Name] : llvm::enumerate(Names))
    for (size_t At = 1; At + 1 < Name.size(); ++At)
      if (Name[At] == '_' &&
          Words.contains(StringRef(Name).take_front(At).upper()) &&
          Words.contains(StringRef(Name).substr(At + 1).upper()))
        Known->second.set(Position);
  return Known->second;
}

llvm::BitVector Variables::scanFile(StringRef Path) const {
  llvm::BitVector Found(Names.size());
  std::optional<Buffer> File = isRegularFile(Path)
                                   ? llvm::expectedToOptional(readFile(Path))
                                   : std::nullopt;
  if (!File)
    return Found;
  auto Object = llvm::expectedToOptional(
      llvm::object::ObjectFile::createELFObjectFile(**File));
  constexpr size_t LargestScript = 4 << 20;
  if (!Object)
    return (*File)->getBufferSize() <= LargestScript
               ? namedIn((*File)->getBuffer())
               : Found;
  for (llvm::object::ELFSectionRef Section : (*Object)->sections())
    if (StringRef Name =
            llvm::expectedToOptional(Section.getName()).value_or("");
        Name.starts_with(".rodata") || Name == ".data")
      Found |=
          namedIn(llvm::expectedToOptional(Section.getContents()).value_or(""));
  return Found;
}

std::optional<Hash> Variables::hashOf(const std::string &Name,
                                      ArrayRef<const Entry *> Entries,
                                      const Workspace &Paths) const {
  const char *Inherited = Values.at(Name).c_str();
  llvm::BLAKE3 Hasher;
  bool IsSet = false;
  for (const Entry *Via : Entries) {
    auto Own = Via->Run.Environment.find(Name);
    const char *Value = Own == Via->Run.Environment.end() ? Inherited
                        : Own->second                     ? Own->second->c_str()
                                                          : nullptr;
    IsSet |= Value != nullptr;
    Hasher.update(Name + (Value ? "=" + Paths.portableText(Value) : "") + '\0');
  }
  if (!IsSet)
    return std::nullopt;
  return llvm::support::endian::read64le(Hasher.final<8>().data());
}

} // namespace tia
