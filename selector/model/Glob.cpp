#include "selector/model/Glob.h"
#include "support/Files.h"
#include "llvm/ADT/SmallVector.h"

namespace tia {

Expected<Glob> Glob::forNames(StringRef Text) {
  return create(Text, /*IsPath=*/false, /*IsLiteral=*/false);
}
Expected<Glob> Glob::forPaths(StringRef Text) {
  return create(Text, /*IsPath=*/true, /*IsLiteral=*/false);
}
Expected<Glob> Glob::forFile(StringRef Path) {
  return create(Path, /*IsPath=*/true, /*IsLiteral=*/true);
}

Expected<Glob> Glob::create(StringRef Written, bool IsPath, bool IsLiteral) {
  Glob Result;
  Result.Text = std::make_shared<std::string>(Written);
  Result.IsPath = IsPath;
  StringRef Text = *Result.Text;
  if (Text.trim().empty())
    return failure("it is empty");

  llvm::SmallVector<StringRef> Parts = {Text};
  if (IsPath) {
    // What `SOURCE_DIR "/data"` becomes in a marker.
    Text.consume_front("<root>/");
    if (Text.starts_with("/"))
      return failure("paths are relative to the root, so drop the first /");
    if (Text.contains('\\'))
      return failure("folders are separated by /, not by \\");
    if (!IsLiteral && Text.starts_with("!"))
      return failure("! does not negate here");
    Parts.clear();
    Text.split(Parts, '/', -1, /*KeepEmpty=*/false);
    llvm::erase(Parts, ".");
    if (Parts.empty())
      return failure("it names the whole root: write **");
  }

  Result.IsFixed = IsPath;
  bool IsPlain = false;
  for (StringRef Part : Parts) {
    IsPlain = IsLiteral || Part.find_first_of("*?[{") == StringRef::npos;
    Result.IsFixed &= IsPlain;
    if (Result.IsFixed)
      Result.Fixed += (Result.Fixed.empty() ? "" : "/") + Part.str();
    if (IsLiteral)
      continue;
    if (IsPath && Part == "**") {
      Result.Parts.emplace_back();
      continue;
    }
    if (IsPath && Part.contains("**"))
      return failure("** must stand alone between slashes, as in a/**/*.sql");
    constexpr size_t MostAlternatives = 256;
    Expected<llvm::GlobPattern> Pattern =
        llvm::GlobPattern::create(Part, MostAlternatives);
    if (!Pattern)
      return Pattern.takeError();
    Result.Parts.emplace_back(std::move(*Pattern));
  }
  if (IsPath && (IsPlain || Text.ends_with("/")))
    Result.Parts.emplace_back();
  return Result;
}

bool Glob::matches(StringRef Subject) const {
  if (IsFixed)
    return pathBelow(Fixed, Subject).has_value();
  llvm::SmallVector<StringRef> Names = {Subject};
  if (IsPath) {
    Names.clear();
    Subject.split(Names, '/');
  }
  // As for `*` in a string: on a mismatch, the last `**` takes one name more.
  size_t Part = 0, Name = 0;
  std::optional<std::pair<size_t, size_t>> Retry;
  while (Name < Names.size()) {
    const auto *Next = Part < Parts.size() ? &Parts[Part] : nullptr;
    if (Next && !*Next) {
      Retry = {++Part, Name};
    } else if (Next && (*Next)->match(Names[Name])) {
      ++Part;
      ++Name;
    } else if (Retry) {
      Part = Retry->first;
      Name = ++Retry->second;
    } else {
      return false;
    }
  }
  return std::all_of(Parts.begin() + static_cast<ptrdiff_t>(Part), Parts.end(),
                     [](const auto &Pattern) { return !Pattern; });
}

} // namespace tia
