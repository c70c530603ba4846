// A runner that the settings describe. It writes no report that tia knows, so
// each case has a process of its own, and its exit status is the verdict.
#include "selector/frameworks/Common.h"
#include "support/Strings.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {
namespace {

class RootsByFunction : public RootFinder {
public:
  RootsByFunction(StringRef Function, const CodeView &Code)
      : Function(Function), Code(Code) {}

  TestRoots find(StringRef Test) const override {
    std::string Name = Test.str();
    for (char &C : Name)
      C = llvm::isAlnum(C) || C == ':' ? C : '_';
    TestRoots Own{Code.functionsNamed(replaceAll(Function, CaseName, Name))};
    for (NodeId Root : Own.Nodes)
      for (NodeId User : Code.usersOf(Root))
        Own.TableEdges.emplace_back(User, Root);
    return Own;
  }

private:
  StringRef Function;
  const CodeView &Code;
};

class HomeMade : public Framework {
public:
  explicit HomeMade(DeclaredRunner Own)
      : Declared(std::move(Own)), Name("own runner, " + Declared.Function) {}

  /// A snapshot has only this to find the declaration by.
  StringRef name() const override { return Name; }
  bool isUsedBy(const Program &) const override { return false; }
  bool knows(RegistrationKind) const override { return false; }
  bool restartsItself() const override { return true; }
  std::optional<uint32_t> statusOfSoloSkip() const override {
    return Declared.SkipStatus;
  }

  /// Nobody knows what other arguments mean.
  std::optional<Command> unfiltered(const Command &Run) const override {
    if (Run.Words.size() > 1 && !caseNamedBy(Run))
      return std::nullopt;
    Command Result = Run;
    Result.Words.resize(1);
    return Result;
  }

  Expected<Listing> list(const Command &Run) const override {
    return listWith(Run, Declared.List, readListing, /*DropErrorOutput=*/true);
  }

  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    std::optional<std::string> Only = caseNamedBy(Run);
    if (!Only)
      return Strings(All.begin(), All.end());
    return All.contains(*Only) ? Strings{*Only} : Strings();
  }

  std::unique_ptr<RootFinder> indexRoots(ArrayRef<TestRoot>,
                                         const CodeView &Code) const override {
    return std::make_unique<RootsByFunction>(Declared.Function, Code);
  }

  std::vector<Strings> perProcess(const Strings &Names,
                                  const Strings &) const override {
    return oneByOne(Names);
  }

  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &) const override {
    Command Result = Run;
    Result.Words.resize(1);
    for (const std::string &Word : Declared.Run)
      Result.Words.push_back(replaceAll(Word, CaseName, Names.front()));
    return Result;
  }

  Expected<Listing> matchedBy(const Command &, const Strings &Names,
                              const std::string &) const override {
    return Listing(Names.begin(), Names.end());
  }

  /// An entry that is judged by more than its exit status runs as it is.
  std::optional<ReportingCommand>
  withReport(const Entry &Via, const Command &Run,
             const std::string &) const override {
    if (Via.JudgedBy != Criterion::ExitStatus || caseNamedBy(Via.Run))
      return std::nullopt;
    return ReportingCommand{.Words = Run.Words, .ReadsOutput = true};
  }

  CaseReport readReport(const std::string &) const override { return {}; }

private:
  /// The first word of each line.
  static std::optional<Listing> readListing(const Outcome &End,
                                            const std::string &) {
    Listing Names;
    for (StringRef Line : llvm::split(End.Output, '\n'))
      if (StringRef Word = llvm::getToken(Line).first; !Word.empty())
        Names.emplace(Word);
    return End.succeeded() && !Names.empty() ? std::optional(Names)
                                             : std::nullopt;
  }

  /// If the arguments of Run are those that run one case.
  std::optional<std::string> caseNamedBy(const Command &Run) const {
    if (Run.Words.size() != Declared.Run.size() + 1)
      return std::nullopt;
    for (auto [Word, Own] :
         llvm::zip(Declared.Run, llvm::drop_begin(Run.Words))) {
      auto [Before, After] = StringRef(Word).split(CaseName);
      if (StringRef Case = Own;
          Before != Word && Case.consume_front(Before) &&
          Case.consume_back(After) &&
          narrowed(Run, {Case.str()}, "").Words == Run.Words)
        return Case.str();
    }
    return std::nullopt;
  }

  const DeclaredRunner Declared;
  const std::string Name;
};

} // namespace

std::shared_ptr<const Framework>
homeMadeRunner(const DeclaredRunner &Declared) {
  return std::make_shared<HomeMade>(Declared);
}

} // namespace tia
