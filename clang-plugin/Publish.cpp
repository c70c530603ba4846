#include "clang-plugin/Publish.h"
#include "indexer/record/RecordCodec.h"
#include "indexer/record/Section.h"
#include "indexer/store/Index.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace tia {

static std::string absolute(StringRef Path) {
  SmallString<256> Result(Path);
  if (!sys::fs::make_absolute(Result))
    sys::path::remove_dots(Result, /*remove_dot_dot=*/true);
  return Result.str().str();
}

static Error store(const Record &Result, StringRef Object, StringRef Bytes) {
  Expected<Index> Store = Index::open(indexPath(Result.BuildDirectory));
  if (!Store)
    return Store.takeError();
  return Store->putRecord(Object, absolute(Result.mainFile()),
                          cantFail(splitFrames(Bytes)).front());
}

void publish(Record &Result, llvm::Module &Unit, StringRef ObjectFile) {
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
  consumeError(store(Result, Object, *Bytes));
}

} // namespace tia
