#include "selector/run/Plan.h"
#include "selector/report/Text.h"
#include "support/Files.h"

namespace tia {

namespace json = llvm::json;

Expected<Selection> loadPlan(StringRef File, const Snapshot &Now,
                             History &Durations) {
  auto Bad = [&](const Twine &Why) {
    return failure(
        "the plan " + File + " cannot be used: " + Why +
        ". Make it for this build with `tia affected --format json`.");
  };
  Expected<Buffer> Bytes =
      isRegularFile(File) ? readFile(File) : failure("there is no such file");
  if (!Bytes)
    return Bad(toString(Bytes.takeError()));
  Expected<json::Value> Parsed = parseJson((*Bytes)->getBuffer());
  if (!Parsed)
    return Bad(toString(Parsed.takeError()));
  const json::Object *Top = Parsed->getAsObject();
  if (!Top || !Top->getArray("tests") || !Top->getBoolean("has_tests"))
    return Bad("it is not a selection");
  if (Top->getInteger("schema") != 1)
    return Bad("its schema is not 1");

  Selection Chosen{Top->getBoolean("run_all").value_or(false),
                   Top->getString("reason").value_or("planned").str()};
  std::multimap<TestId, size_t> Positions;
  for (const Program &P : Now.Programs)
    for (const TestCase &Test : P.Tests) {
      Positions.emplace(TestId{jsonText(P.Path).getAsString()->str(),
                               jsonText(Test.Name).getAsString()->str()},
                        Chosen.Tests.size());
      Chosen.Tests.push_back({&P, &Test, Chosen.RunAll, "planned"});
    }

  for (const json::Value &Item : *Top->getArray("tests")) {
    const json::Object *Test = Item.getAsObject();
    if (!Test || !Test->getString("program"))
      return Bad("a test lacks `program`");
    TestId Id{Test->getString("program")->str(),
              Test->getString("name").value_or("").str()};
    auto Found = llvm::make_range(Positions.equal_range(Id));
    if (Found.empty())
      return Bad("this build has no test " + Id.Name + " in " + Id.Program);
    for (size_t Position : llvm::make_second_range(Found)) {
      Chosen.Tests[Position].IsSelected = true;
      Durations[Chosen.Tests[Position].id()] = {
          Test->getBoolean("pending").value_or(false),
          static_cast<uint64_t>(
              std::clamp(Test->getNumber("seconds").value_or(0), 0.0, 1e9) *
              1e6)};
    }
  }
  // Nobody has judged a test that the planning job did not see.
  if (!Chosen.RunAll && Top->getInteger("total").value_or(0) <
                            static_cast<int64_t>(Chosen.Tests.size()))
    return Bad("it was made for fewer tests than the " +
               Twine(Chosen.Tests.size()) +
               " here; pass the same programs and labels");
  return Chosen;
}

} // namespace tia
