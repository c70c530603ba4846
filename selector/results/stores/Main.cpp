// ../Transfer.h says what this program does.
#include "selector/results/stores/Stores.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <csignal>

using namespace tia;

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory throws.
int main(int Count, char **Arguments) {
  for (int Signal : {SIGPIPE, SIGXFSZ})
    std::signal(Signal, SIG_IGN);
  Transfer Job;
  Login Secrets;
  std::string Encoded;
  if (Count != 2 || !fromBytes(readText(Arguments[1]), Job) ||
      !llvm::tryGetFromHex(std::getenv("TIA_REMOTE_LOGIN"), Encoded) ||
      !fromBytes(Encoded, Secrets)) {
    llvm::errs() << "This program is a part of tia.\n";
    return 1;
  }
  for (auto [Scheme, Run] : Stores)
    if (Scheme == Job.Scheme)
      Job.Problem = toString(Run(Job, Secrets));
  if (Job.Writes)
    Job.Entries.clear();
  llvm::outs() << toBytes(Job);
}
