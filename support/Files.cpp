#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/raw_ostream.h"
#include <filesystem>
#include <fstream>
#include <sys/mman.h>
#include <sys/stat.h>

namespace tia {

namespace fs = llvm::sys::fs;

Expected<Buffer> readFile(const Twine &Path) {
  return llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(
      Path, /*IsText=*/false, /*RequiresNullTerminator=*/false));
}

void releasePages(const llvm::MemoryBuffer &File) {
  // LLVM's function for this does nothing with glibc.
  if (File.getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap)
    madvise(const_cast<char *>(File.getBufferStart()), File.getBufferSize(),
            MADV_DONTNEED);
}

std::string readText(const Twine &Path) {
  std::optional<Buffer> File = llvm::expectedToOptional(readFile(Path));
  return File ? (*File)->getBuffer().str() : "";
}

std::optional<llvm::file_magic> magicOf(const Twine &Path) {
  // Given a path, identify_magic would map the whole file.
  char Start[64];
  std::ifstream File;
  if (isRegularFile(Path))
    File.open(Path.str());
  if (!File.is_open())
    return std::nullopt;
  return llvm::identify_magic(
      StringRef(Start, File.read(Start, sizeof(Start)).gcount()));
}

static std::error_code writeAndClose(llvm::raw_fd_ostream &Out,
                                     StringRef Content) {
  Out << Content;
  Out.close();
  std::error_code Code = Out.error();
  Out.clear_error();
  return Code;
}

Error writeAtomically(StringRef Path, StringRef Content) {
  std::error_code Code;
  if (std::optional<FileStatus> Old = statusOf(Path); Old && !Old->IsRegular) {
    llvm::raw_fd_ostream Out(Path, Code);
    if (!Code)
      Code = writeAndClose(Out, Content);
  } else {
    std::string Target = realPath(Path);
    int Descriptor = -1;
    llvm::SmallString<256> Temporary;
    Code = fs::createUniqueFile(Target + "-%%%%%%%%.tia-part", Descriptor,
                                Temporary);
    if (!Code) {
      llvm::raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
      Code = writeAndClose(Out, Content);
      if (!Code)
        Code = fs::rename(Temporary, Target);
      if (Code)
        std::remove(Temporary.c_str());
    }
  }
  if (Code)
    return failure("cannot write " + Path + ": " + Code.message() + ".");
  return Error::success();
}

Error appendToFile(StringRef Path, StringRef Content) {
  std::error_code Code;
  llvm::raw_fd_ostream Out(Path, Code, fs::OF_Append);
  if (Code || (Code = writeAndClose(Out, Content)))
    return failure("cannot write " + Path + ": " + Code.message() + ".");
  return Error::success();
}

std::string joinPath(StringRef Directory, StringRef Path) {
  llvm::SmallString<256> Joined(Path.starts_with("/") ? "" : Directory);
  llvm::sys::path::append(Joined, Path);
  // Few paths have any, and a large build joins a hundred thousand.
  if (StringRef Text = Joined; Text.contains("//") || Text.contains("/.") ||
                               Text.starts_with(".") || Text.ends_with("/"))
    llvm::sys::path::remove_dots(Joined);
  return Joined.str().str();
}

std::string realPath(StringRef Path) {
  std::error_code Code;
  std::filesystem::path Absolute = std::filesystem::absolute(Path.str(), Code);
  std::filesystem::path Real =
      std::filesystem::weakly_canonical(Absolute, Code);
  return joinPath("/", (Code ? Absolute : Real).native());
}

std::optional<StringRef> pathBelow(StringRef Directory, StringRef Path) {
  if (!Path.consume_front(Directory.rtrim('/')) ||
      !(Path.empty() || Path.consume_front("/")))
    return std::nullopt;
  return Path;
}

std::optional<FileStatus> statusOf(const Twine &Path) {
  // LLVM's file_status lacks the time of the last change of status.
  struct stat Raw = {};
  if (::stat(Path.str().c_str(), &Raw) != 0)
    return std::nullopt;
  auto Nanoseconds = [](timespec T) {
    return T.tv_sec * 1000000000 + T.tv_nsec;
  };
  FileStatus Status{Nanoseconds(Raw.st_mtim), Nanoseconds(Raw.st_ctim)};
  Status.Stamp = combine(combine(Status.Modified, Status.Touched),
                         combine(Raw.st_size, Raw.st_ino));
  Status.IsRegular = S_ISREG(Raw.st_mode);
  Status.IsDirectory = S_ISDIR(Raw.st_mode);
  Status.IsExecutable = (Raw.st_mode & S_IXUSR) != 0;
  return Status;
}

bool isRegularFile(const Twine &Path) { return fs::is_regular_file(Path); }

int64_t modified(const Twine &Path) {
  return statusOf(Path).value_or(FileStatus()).Modified;
}

Strings namesIn(StringRef Folder) {
  Strings Names;
  std::error_code Code;
  for (fs::directory_iterator It(Folder, Code), End; It != End && !Code;
       It.increment(Code))
    Names.push_back(llvm::sys::path::filename(It->path()).str());
  llvm::sort(Names);
  return Names;
}

Expected<std::unique_ptr<ScratchFolder>> ScratchFolder::create() {
  llvm::SmallString<128> Path;
  if (std::error_code Code = fs::createUniqueDirectory("tia", Path))
    return failure("cannot create a temporary folder: " + Code.message() +
                   ". Free some space, or set TMPDIR.");
  return std::make_unique<ScratchFolder>(realPath(Path));
}

ScratchFolder::~ScratchFolder() {
  std::error_code Ignored;
  std::filesystem::remove_all(Path, Ignored);
}

Strings splitWords(StringRef Line) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  llvm::SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(Line, Saver, Words);
  return {Words.begin(), Words.end()};
}

std::vector<StringRef> identifiersIn(StringRef Text) {
  auto IsPart = [](char C) { return llvm::isAlnum(C) || C == '_'; };
  std::vector<StringRef> Names;
  while (!(Text = Text.drop_until(IsPart)).empty()) {
    Names.push_back(Text.take_while(IsPart));
    Text = Text.drop_while(IsPart);
  }
  return Names;
}

static void forEachDelimiter(StringRef Json, auto Visit) {
  bool IsQuoted = false;
  for (const char *At = Json.begin(); At < Json.end(); ++At)
    if (*At == '\\')
      ++At;
    else if (*At == '"')
      IsQuoted = !IsQuoted;
    else if (!IsQuoted && (*At == '[' || *At == '{' || *At == ']' ||
                           *At == '}' || *At == ','))
      Visit(At);
}

std::optional<OuterJson> parseOuterJson(StringRef Text) {
  OuterJson Result;
  std::string Outer;
  const char *From = Text.begin();
  int Depth = 0;
  forEachDelimiter(Text, [&](const char *At) {
    if (*At == '{' && ++Depth == 2)
      Outer.append(std::exchange(From, At), At);
    if (*At == '}' && Depth-- == 2) {
      Result.Inner.emplace_back(From, At + 1 - From);
      Outer += "null";
      From = At + 1;
    }
  });
  std::optional<llvm::json::Value> Value = llvm::expectedToOptional(
      llvm::json::parse(Outer.append(From, Text.end())));
  if (!Value || !Value->getAsObject())
    return std::nullopt;
  Result.Fields = std::move(*Value->getAsObject());
  return Result;
}

Expected<llvm::json::Value> parseJson(StringRef Text) {
  // LLVM recurses for each level, and takes 40 bytes for a value and 5 KB for
  // an object.
  constexpr size_t MostBytes = size_t{512} << 20, MostValues = 10000000,
                   MostObjects = 250000;
  constexpr int Deepest = 200;
  if (Text.size() > MostBytes)
    return failure("it is larger than the limit of " + Twine(MostBytes >> 20) +
                   " MiB");
  int Depth = 0, Reached = 0;
  size_t Values = 0, Objects = 0;
  forEachDelimiter(Text, [&](const char *At) {
    Objects += *At == '{';
    if (*At == ',' || *At == '[')
      ++Values;
    if (*At != ',')
      Reached = std::max(Reached, Depth += *At == '[' || *At == '{' ? 1 : -1);
  });
  if (Reached > Deepest)
    return failure("it is nested more than " + Twine(Deepest) + " deep");
  if (Values > MostValues || Objects > MostObjects)
    return failure("it is over the limit of " + Twine(MostValues) +
                   " values or " + Twine(MostObjects) + " objects");
  Text.consume_front("\ufeff");
  Expected<llvm::json::Value> Value = llvm::json::parse(Text);
  if (!Value)
    return failure("it is not JSON in UTF-8 " + toString(Value.takeError()));
  return Value;
}

Strings readDependencyFile(const Twine &Path) {
  std::string Text = readText(Path);
  Strings Files;
  std::string Word;
  auto Finish = [&] {
    if (!Word.empty() && !Word.ends_with(':'))
      Files.push_back(Word);
    Word.clear();
  };
  for (StringRef Rest = Text; !Rest.empty(); Rest = Rest.substr(1)) {
    if (Rest.starts_with("\\ ") || Rest.starts_with("\\#") ||
        Rest.starts_with("$$"))
      Word += (Rest = Rest.substr(1)).front();
    else if (llvm::isSpace(Rest.front()) || Rest.starts_with("\\\n"))
      Finish();
    else
      Word += Rest.front();
  }
  Finish();
  return Files;
}

} // namespace tia
