#include "clang-plugin/Publish.h"
#include "indexer/record/RecordCodec.h"
#include "indexer/record/Section.h"
#include "indexer/store/Compiles.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Triple.h"
#include <list>
#include <unistd.h>

using namespace llvm;

namespace tia {
namespace {

std::string absolute(StringRef Path) {
  SmallString<256> Result(Path);
  if (!sys::fs::make_absolute(Result))
    sys::path::remove_dots(Result, /*remove_dot_dot=*/true);
  return Result.str().str();
}

/// As `tia` spells it: without symbolic links, except for the last component.
std::string canonical(StringRef Path) {
  SmallString<256> Result;
  StringRef Folder = sys::path::parent_path(Path);
  if (sys::fs::real_path(Folder.empty() ? "." : Folder, Result))
    return absolute(Path);
  sys::path::append(Result, sys::path::filename(Path));
  return Result.str().str();
}

Strings commandOfProcess(const Twine &Id) {
  Strings Words;
  if (auto File = MemoryBuffer::getFileAsStream("/proc/" + Id + "/cmdline"))
    if (StringRef Text = (*File)->getBuffer(); !Text.empty())
      for (StringRef Word : split(Text.drop_back(), StringRef("\0", 1)))
        Words.emplace_back(Word);
  return Words;
}

/// `clang a.c -o a` compiles into a temporary file, with `-dumpdir a-`. Empty
/// if the command does not link.
std::string binaryLinkedBy(const Strings &Command) {
  auto Flag = find(Command, "-dumpdir");
  if (Command.end() - Flag < 2 || Command[1] != "-cc1" ||
      !Flag[1].ends_with('-'))
    return "";
  std::string Name = StringRef(Flag[1]).drop_back().str();
  // Without -o, the program is a.out.
  return Name == "a" && !is_contained(commandOfProcess(Twine(getppid())), "a")
             ? "a.out"
             : Name;
}

/// Writes its rows when it is destroyed.
class PendingUnit {
public:
  PendingUnit(Record Result, StringRef ObjectFile)
      : Result(std::move(Result)), ObjectFile(ObjectFile),
        Earlier(stampOfObject(ObjectFile)) {}
  PendingUnit(const PendingUnit &) = delete;
  PendingUnit &operator=(const PendingUnit &) = delete;

  ~PendingUnit() {
    Hash Stamp = stampOfObject(ObjectFile);
    // The driver's if it has only this job, and else that of `clang -cc1`.
    Strings Command = commandOfProcess("self");
    std::string Binary = binaryLinkedBy(Command);
    bool IsText = ObjectFile.ends_with(".s") || ObjectFile.ends_with(".ll");
    if (!Stamp || Stamp == Earlier || (IsText && Binary.empty()))
      return;
    IndexedUnit Unit{canonical(Binary.empty() ? ObjectFile : Binary),
                     canonical(Result.mainFile()), Result.Key,
                     Binary.empty() ? Stamp : 0};
    // Ninja tells the commands itself.
    if (!Command.empty() &&
        !sys::fs::exists(Result.BuildDirectory + "/build.ninja")) {
      Unit.Command = std::move(Command);
      Unit.Command.insert(Unit.Command.begin(), Result.WorkingDirectory);
    }
    putUnitFromCompile(
        indexPath(Result.BuildDirectory),
        {std::move(Unit), std::move(Result.Symbols.edit()),
         [&](uint32_t File) { return canonical(Result.Files[File].Path); }});
  }

private:
  Record Result;
  std::string ObjectFile;
  Hash Earlier;
};

} // namespace

void embedRecord(Record &Result, llvm::Module &Unit, StringRef ObjectFile) {
  // The section directive is an error elsewhere. GPU code is never linked
  // into a test program in the usual way.
  Triple Target(Unit.getTargetTriple());
  if (!Target.isOSBinFormatELF() || !Target.isOSLinux())
    return;

  std::string Object = absolute(ObjectFile);
  Result.WorkingDirectory = absolute(".");
  Result.BuildDirectory = findEnclosingBuild(sys::path::parent_path(Object))
                              .value_or(Result.WorkingDirectory);
  Expected<std::string> Bytes = encodeRecord(Result);
  if (!Bytes) {
    errs() << "tia: warning: " << Result.mainFile()
           << " is not recorded: " << toString(Bytes.takeError()) << "\n";
    return;
  }
  Result.Key = cantFail(splitFrames(*Bytes)).front().Key;
  Unit.appendModuleInlineAsm(sectionAssembly(*Bytes));
}

void indexRecordAtExit(Record Result, StringRef ObjectFile) {
  // Clang calls no plugin once it has renamed the object file into place.
  static std::list<PendingUnit> Pending;
  Pending.emplace_back(std::move(Result), ObjectFile);
}

} // namespace tia
