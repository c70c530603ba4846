// What the frameworks that report in XML have in common.
#ifndef TIA_SELECTOR_FRAMEWORKS_XMLFRAMEWORK_H
#define TIA_SELECTOR_FRAMEWORKS_XMLFRAMEWORK_H

#include "selector/frameworks/Framework.h"
#include "selector/frameworks/Xml.h"

namespace tia {

class XmlFramework : public Framework {
public:
  ArrayRef<StringRef> harmfulVariables() const override { return {}; }
  std::vector<CaseResult> run(const CaseRun &Request) const final;

protected:
  /// Makes the program leave its report in Folder.
  virtual Strings reportArguments(const std::string &Folder) const = 0;
  /// The cases that ended, whether they were asked for or not.
  virtual CaseResults readResults(const std::string &Folder) const = 0;

  using ListReader = llvm::function_ref<std::optional<Listing>(
      const Outcome &, const std::string &File)>;
  /// Runs a listing. `@FILE@` in an argument stands for a temporary file, which
  /// is passed to Read.
  static Expected<Listing> listWith(Command Run, const Strings &Arguments,
                                    ListReader Read);

  /// The failed checks below Case, for people.
  static std::string describeFailures(const XmlElement &Case);
  static uint64_t microseconds(StringRef Seconds);

private:
  /// Adds a result for each of Names that ended, and in any case if there is
  /// only one.
  void runOnce(const CaseRun &Request, const Strings &Names,
               CaseResults &Results) const;
};

/// Finds a test's roots by its name, or by how its name begins.
class RootsByName : public RootFinder {
public:
  TestRoots find(StringRef Test) const override;

  llvm::StringMap<std::vector<NodeId>> Names;
  llvm::StringMap<std::vector<NodeId>> Prefixes;
};

} // namespace tia

#endif
