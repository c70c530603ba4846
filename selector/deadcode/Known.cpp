#include "selector/deadcode/Known.h"
#include "support/Files.h"
#include "support/Printable.h"
#include "llvm/ADT/StringExtras.h"

namespace tia::dead {

constexpr llvm::StringLiteral KnownMagic = "tia-known-findings";
constexpr llvm::StringLiteral KnownVersion = "1";

/// Spaces differ between editors, and between versions of Clang.
static std::string withSingleSpaces(StringRef Line) {
  llvm::SmallVector<StringRef> Words;
  llvm::SplitString(Line, Words);
  return llvm::join(Words, " ");
}

std::string knownLine(const Finding &F) {
  std::string Line = printable(
      (nameOf(F.Status) + " " + F.definition().File + ": " + F.Name).str());
  return withSingleSpaces(llvm::json::isUTF8(Line) ? Line
                                                   : llvm::json::fixUTF8(Line));
}

Expected<KnownSet> loadKnown(StringRef Path) {
  Expected<Buffer> File = readFile(Path);
  if (!File)
    return failure("cannot read " + Path + ": " + toString(File.takeError()) +
                   ". Create it with --write-known.");
  StringRef Text = (*File)->getBuffer();
  Text.consume_front("\ufeff");
  KnownSet Known;
  unsigned Number = 0;
  bool HasVersion = false;
  for (StringRef Written : llvm::split(Text, '\n')) {
    ++Number;
    auto Fail = [&](const Twine &What) {
      return failure(Path + ":" + Twine(Number) + ": " + What + ".");
    };
    if (Written.contains('\0') || !llvm::json::isUTF8(Written))
      return Fail("this is not UTF-8. Save the file as UTF-8");
    if (Written.rtrim().contains('\r'))
      return Fail("lines end with a lone CR. Save the file with LF or CRLF");
    if (Written.contains("\u00a0"))
      return Fail("replace the no-break space with a plain one");
    std::string Line = withSingleSpaces(Written);
    auto [First, Rest] = StringRef(Line).split(' ');
    if (Line.empty() || Line.starts_with('#'))
      continue;
    if (First == KnownMagic && Rest != KnownVersion)
      return Fail("this is format " + Rest + ", and this tia reads format " +
                  KnownVersion + ". Delete it, and run with --write-known");
    if (First == KnownMagic)
      HasVersion = true;
    else if (!HasVersion)
      return Fail("expected `" + KnownMagic + " " + KnownVersion +
                  "`. Is this a file from --write-known?");
    else if ((First == "dead" || First == "test-only") && Rest.contains(": "))
      Known.insert(Line);
    else
      return Fail("expected `dead FILE: NAME` or `test-only FILE: NAME`");
  }
  return Known;
}

KnownSet updatedKnown(const KnownSet &Old, const Report &Today,
                      const PathFilter &Filter) {
  KnownSet Result;
  for (StringRef Line : Old)
    if (!Filter.allows(Line.split(' ').second.split(": ").first))
      Result.insert(Line.str());
  for (const Group &Members : Today.Groups)
    for (const Finding &F : Members)
      Result.insert(knownLine(F));
  return Result;
}

Error saveKnown(StringRef Path, const KnownSet &Known) {
  std::string Text = (KnownMagic + " " + KnownVersion + "\n").str();
  for (const std::string &Line : Known)
    Text += Line + "\n";
  return writeAtomically(Path, Text);
}

} // namespace tia::dead
