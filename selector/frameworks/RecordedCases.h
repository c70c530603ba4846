// The common part of the frameworks whose cases come from the records, since
// their programs cannot list them.
#ifndef TIA_SELECTOR_FRAMEWORKS_RECORDEDCASES_H
#define TIA_SELECTOR_FRAMEWORKS_RECORDEDCASES_H

#include "selector/frameworks/Common.h"

namespace tia {

class RecordedCases : public Framework {
public:
  bool isUsedBy(const Program &Subject) const override;
  std::string whyRunsWhole() const override { return Obstacle; }
  Strings casesWithin() const override {
    return IsComplete ? Strings(Listed.begin(), Listed.end()) : Strings();
  }
  bool knows(RegistrationKind Other) const override { return Other == Kind; }
  Expected<Listing> list(const Command &) const override { return Listed; }
  std::optional<Strings> casesOf(const Command &,
                                 const Listing &All) const override {
    return Strings(All.begin(), All.end());
  }
  std::unique_ptr<RootFinder> indexRoots(ArrayRef<TestRoot> Roots,
                                         const CodeView &) const override;
  Expected<Listing> matchedBy(const Command &, const Strings &Names,
                              const std::string &) const override {
    return Listing(Names.begin(), Names.end());
  }

protected:
  explicit RecordedCases(RegistrationKind Kind) : Kind(Kind) {}

  /// Fills in Listed. Gives false if the plugin could not follow all cases.
  bool readCases(const Program &Subject);
  /// "suite/name", or "name" if some case of that name has no known suite.
  std::string nameOf(StringRef Suite, StringRef Name) const;

  Listing Listed;
  std::string Obstacle;

private:
  RegistrationKind Kind;
  bool IsComplete = false;
  llvm::StringSet<> WithoutSuite;
};

} // namespace tia

#endif
