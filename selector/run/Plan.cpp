#include "selector/run/Plan.h"
#include "selector/run/BuildIdentity.h"
#include "support/Files.h"

namespace tia {

namespace json = llvm::json;

Expected<Selection> loadPlan(StringRef File, const Snapshot &Current,
                             const Workspace &Paths, History &Durations) {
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
                   Reason{Cause::Quoted,
                          Top->getString("reason").value_or("planned").str()}};
  auto Spelled = [](StringRef Text) {
    return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
  };
  std::multimap<TestId, size_t> Positions;
  for (const Program &P : Current.Programs)
    for (const TestCase &Test : P.Tests) {
      Positions.emplace(TestId{Spelled(P.Path), Spelled(Test.Name)},
                        Chosen.Tests.size());
      Chosen.Tests.push_back({&P, &Test, Chosen.RunAll, {Cause::Planned}});
    }

  for (const json::Value &Item : *Top->getArray("tests")) {
    const json::Object *Test = Item.getAsObject();
    if (!Test || !Test->getString("program"))
      return Bad("a test lacks `program`");
    TestId Id{Test->getString("program")->str(),
              Test->getString("name").value_or("").str()};
    auto Found = llvm::make_range(Positions.equal_range(Id));
    // A parameter may be named after the time or the process.
    if (size_t Slash = Id.Name.rfind('/');
        Found.empty() && Slash != std::string::npos)
      Found = {
          Positions.lower_bound({Id.Program, Id.Name.substr(0, Slash) + "/"}),
          Positions.lower_bound({Id.Program, Id.Name.substr(0, Slash) + "0"})};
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

  // Plans of the first release do not say which build they are for.
  const json::Object *Planned = Top->getObject("build");
  if (!Planned)
    return Chosen;
  json::Object Present = identifyBuild(Current, Paths);
  if (std::string What = buildDifference(*Planned, Present); !What.empty())
    return Bad("it was made for another build, which differs in " + What);
  if (const json::Value *Arguments = Planned->get("arguments");
      !Arguments || *Arguments != *Present.get("arguments")) {
    Chosen.selectAll();
    Chosen.RunAll = true;
    Chosen.Summary = {Cause::PlanHasOtherArguments};
  }
  return Chosen;
}

} // namespace tia
