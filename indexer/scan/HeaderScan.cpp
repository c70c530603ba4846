#include "indexer/scan/HeaderScan.h"
#include "support/Files.h"
#include "support/Process.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ThreadPool.h"

namespace tia {

Strings wordsWithoutOutputs(const CompileStep &Step) {
  Strings All = expandResponseFiles(Step.Words, Step.Directory), Kept;
  for (size_t I = 0; I < All.size(); ++I) {
    StringRef Word = All[I];
    if (llvm::is_contained({"-o", "-MF", "-MT", "-MQ", "-MJ"}, Word))
      ++I;
    else if (Word != "-c" && !Word.starts_with("-o") &&
             !Word.starts_with("-M") && !Word.starts_with("-Wp,-M") &&
             !Word.ltrim('-').starts_with("save-temps"))
      Kept.push_back(Word.str());
  }
  return Kept;
}

static Strings scanOne(const CompileStep &Step, const std::string &File) {
  Command Scan{wordsWithoutOutputs(Step), Step.Directory};
  // Neither a precompiled header nor the plugin need be built yet. CMake also
  // names the header's text.
  if (auto Flag = llvm::find(Scan.Words, "-include-pch");
      Scan.Words.end() - Flag > 2 && Flag[-1] == "-Xclang")
    Scan.Words.erase(Flag - 1, Flag + 3);
  llvm::erase_if(Scan.Words,
                 [](StringRef Word) { return Word.ends_with("libtia.so"); });
  Scan.Words.insert(Scan.Words.end(), {"-w", "-M", "-MF", File});
  return outputOf(Scan) ? readDependencyFile(File) : Strings();
}

std::vector<Strings> scanHeaders(ArrayRef<const CompileStep *> Steps,
                                 Workspace &Paths, unsigned Jobs) {
  std::vector<Strings> Found(Steps.size());
  if (auto Scratch = llvm::expectedToOptional(ScratchFolder::create())) {
    llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Jobs));
    for (size_t I = 0; I < Steps.size(); ++I)
      Pool.async([&, I] {
        Found[I] = scanOne(*Steps[I], (*Scratch)->Path + "/" + llvm::utostr(I));
      });
  }
  for (auto [Step, Files] : llvm::zip(Steps, Found))
    for (std::string &File : Files)
      File = Paths.canonical(Step->Directory, File);
  return Found;
}

} // namespace tia
