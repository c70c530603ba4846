#include "selector/select/ResultKeys.h"
#include "support/Parallel.h"

namespace tia {

static void fields(auto &Visit, Is<FunctionSet> auto &S) {
  Visit(S.File, S.Functions);
}

/// For each name, a hash of its own part and of all the names that it needs,
/// however indirectly.
static llvm::StringMap<Digest>
withAllNeeded(const llvm::StringMap<Digest> &Own,
              const llvm::StringMap<Strings> &Needs) {
  llvm::StringMap<Digest> Sums;
  llvm::StringSet<> Entered;
  // With a stack, since a chain can be very long.
  std::vector<std::pair<StringRef, bool>> Stack;
  for (StringRef Name : Needs.keys())
    Stack.emplace_back(Name, false);
  while (!Stack.empty()) {
    auto [Name, IsReady] = Stack.back();
    Stack.pop_back();
    auto Needed = Needs.find(Name);
    ArrayRef<std::string> Names;
    if (Needed != Needs.end())
      Names = Needed->second;
    if (IsReady) {
      Digest Sum = Own.lookup(Name);
      for (const std::string &Other : Names)
        Sum += Sums.lookup(Other);
      Sums[Name] = Digest::of({Sum.Low, Sum.High});
    } else if (Entered.insert(Name).second) {
      Stack.emplace_back(Name, true);
      for (const std::string &Other : Names)
        Stack.emplace_back(Other, false);
    }
  }
  return Sums;
}

/// Of the binaries whose links are unknown. Nothing if there are none, or if
/// something else is unknown too.
static std::optional<Digest> bytesOfUnknownLinks(const Program &Subject) {
  std::vector<Hash> Contents;
  for (const auto &B : Subject.Binaries) {
    bool IsUnknown =
        !B->Units.empty() && B->Linked.Source != LinkSource::Command;
    if (!B->Problem.empty() || (IsUnknown && !B->Content))
      return std::nullopt;
    if (IsUnknown)
      Contents.push_back(B->Content);
  }
  if (Contents.empty() || !Subject.Problem.empty())
    return std::nullopt;
  return Digest::of(Contents);
}

std::vector<std::vector<ResultKey>> resultKeys(const Snapshot &Current,
                                               Fingerprinter &Prints) {
  llvm::StringMap<Digest> Commands;
  llvm::StringMap<Strings> Needs;
  for (const Program &P : Current.Programs) {
    for (const Entry &Via : P.Entries)
      if (!Via.Prerequisites.empty())
        llvm::append_range(Needs[Via.Name], Via.Prerequisites);
    for (const TestCase &Test : P.Tests)
      for (uint32_t Index : Test.Entries)
        Commands[P.Entries[Index].Name] +=
            Digest::of({hashOf(P.Path), hashOf(Test.Name), Test.Invocation});
  }
  llvm::StringMap<Digest> OfEntries = withAllNeeded(Commands, Needs);

  std::vector<std::vector<ResultKey>> Keys(Current.Programs.size());
  constexpr size_t MostGraphs = 8;
  inParallel(Keys.size(), MostGraphs, [&](size_t I) {
    const Program &P = Current.Programs[I];
    if (P.Tests.empty())
      return;
    std::vector<Fingerprint> Own = Prints.ofTests(P);
    std::optional<Digest> Bytes = bytesOfUnknownLinks(P);
    llvm::StringMap<Digest> Cases;
    llvm::StringMap<Strings> CaseNeeds;
    for (auto [Test, Print] : llvm::zip(P.Tests, Own)) {
      Cases[Test.Name] += Print.Value;
      if (!Test.Prerequisites.empty())
        CaseNeeds[Test.Name] = Test.Prerequisites;
    }
    llvm::StringMap<Digest> OfCases = withAllNeeded(Cases, CaseNeeds);
    for (auto [Test, Print] : llvm::zip(P.Tests, Own)) {
      ResultKey &Key = Keys[I].emplace_back(ResultKey{Print.Value, {}, Print});
      for (const std::string &Name : Test.Prerequisites)
        Key.OfPrerequisites += OfCases.lookup(Name);
      for (uint32_t Index : Test.Entries)
        for (const std::string &Name : P.Entries[Index].Prerequisites)
          Key.OfPrerequisites += OfEntries.lookup(Name);
      Key.Value += Key.OfPrerequisites;
      Key.Value += Bytes.value_or(Digest());
      Key.IsTrusted = Print.isTrusted() || (Bytes && Print.IsHashable);
    }
  });
  return Keys;
}

std::vector<FunctionSet> enteredSets(StringRef Entered) {
  std::vector<FunctionSet> All;
  if (!fromBytes(Entered, All))
    All.clear();
  return All;
}

std::vector<NodeId> TracedKeys::rootsOf(ArrayRef<size_t> Tests) const {
  std::vector<NodeId> Roots;
  for (size_t Position : Tests)
    Roots.push_back(Code.Tests[Position]);
  return Roots;
}

Strings TracedKeys::enteredIn(ArrayRef<size_t> Tests,
                              ArrayRef<const ProbesByUnit *> Runs) {
  std::vector<EnteredFunctions> Entered(Tests.size());
  Traced.observe(rootsOf(Tests), Runs, Entered);
  Strings Encoded;
  for (const EnteredFunctions &Own : Entered) {
    std::vector<FunctionSet> All;
    for (const auto &[File, Functions] : Own)
      llvm::append_range(All.emplace_back(FunctionSet{File.str()}).Functions,
                         llvm::make_first_range(Functions));
    Encoded.push_back(toBytes(All));
  }
  return Encoded;
}

std::vector<std::optional<Digest>> TracedKeys::of(ArrayRef<size_t> Tests,
                                                  ArrayRef<StringRef> Entered) {
  std::vector<Trace> Traces(Tests.size());
  for (auto [Own, Bytes] : llvm::zip(Traces, Entered))
    for (FunctionSet &Set : enteredSets(Bytes))
      Own.Entered.push_back(&*Sets.insert(std::move(Set)).first);
  std::vector<std::optional<Digest>> Found;
  for (auto [Position, Sum] : llvm::zip(
           Tests,
           Traced.digests(rootsOf(Tests),
                          llvm::to_vector(llvm::map_range(
                              Traces, [](const Trace &T) { return &T; })))))
    if (Found.emplace_back(); Sum.IsHashable && Keys[Position].Print.IsComplete)
      (Found.back() = Digest::of({Sum.Portable, Sum.Local})).value() +=
          Keys[Position].OfPrerequisites;
  for (const Leaf &Own : Prints.leavesOf(Subject, &Code, Tests))
    for (auto [Bit, Key] : llvm::enumerate(Found))
      if (Key && Own.Kind != LeafKind::Code && (Own.Tests & Walk::bit(Bit)))
        Key = Own.IsHashable ? std::optional(*Key += Own.Value) : std::nullopt;
  return Found;
}

} // namespace tia
