#include "indexer/scan/NamedFiles.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

static llvm::SmallVector<StringRef> pathsIn(StringRef Text) {
  llvm::SmallVector<StringRef> Paths;
  llvm::SplitString(Text, Paths, " \t\n\"'=,;:|&()");
  return Paths;
}

void forEachNameInWord(StringRef Word,
                       llvm::function_ref<void(StringRef)> Visit) {
  using llvm::sys::path::filename;
  // A name may hold a space, also after `--data=`.
  for (StringRef Rest = Word; !Rest.empty(); Rest = Rest.split('=').second)
    Visit(filename(Rest));
  for (StringRef Path : pathsIn(Word))
    Visit(filename(Path.ltrim('@')));
}

void NamedFiles::addPath(StringRef Path) {
  bool IsLast = true;
  for (Path = Path.rtrim("/*"); !Path.empty();) {
    size_t Start = Path.rfind('/') + 1;
    StringRef Name = Path.substr(Start);
    Path = Path.take_front(Start).rtrim('/');
    if (!Name.trim('.').empty() && !Name.starts_with("<"))
      (IsLast ? Names : Folders).add(Name);
    // "tables/t%d.txt" and "tables/*.txt" name their folder.
    IsLast &= Name.find_first_of("%{*") != StringRef::npos;
  }
}

void NamedFiles::addNamesIn(StringRef Text) {
  addPath(Text);
  // Prose is full of words such as "docs" and "license".
  if (Text.contains('.') || Text.contains('/'))
    for (StringRef Path : pathsIn(Text))
      if (Path != Text &&
          Path.rtrim('.').find_first_of("./") != StringRef::npos)
        addPath(Path);
}

void NamedFiles::addNamesInWord(StringRef Word) {
  addNamesIn(Word);
  forEachNameInWord(Word, [&](StringRef Name) { addPath(Name); });
}

bool NamedFiles::namesFile(StringRef Path) const {
  return contains(llvm::sys::path::filename(Path));
}

bool NamedFiles::namesFolderOf(StringRef Path) const {
  return llvm::any_of(llvm::split(llvm::sys::path::parent_path(Path), '/'),
                      [&](StringRef Folder) { return contains(Folder); });
}

} // namespace tia
