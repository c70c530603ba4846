#include "indexer/systems/Meson.h"
#include "indexer/systems/ExecCommand.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

Strings mesonCommand(const Workspace &Paths) {
  std::string Manifest = readText(Paths.BuildDirectory + "/build.ninja");
  auto [Before, After] = StringRef(Manifest).split(" --internal regenerate");
  Strings Words = splitWords(Before.rsplit("command = ").second);
  return After.empty() || Words.empty() || !isRegularFile(Words[0])
             ? Strings{"meson"}
             : Words;
}

/// `meson introspect` shows neither `should_fail` nor the test setups, so this
/// reads the files that `meson test` reads. It prints one line for each test.
constexpr llvm::StringLiteral MesonListing = R"python(
import collections, glob, json, os, pickle
from mesonbuild import build, coredata, mesonlib, mtest

data = build.load(os.getcwd())
setup = data.test_setups.get(data.test_setup_default_name)
with open("meson-private/meson_test_setup.dat", "rb") as file:
    tests = pickle.load(file)
excluded = getattr(setup, "exclude_suites", [])
tests = [t for t in tests if not mtest.TestHarness.test_in_suites(t, excluded)]
counts = collections.Counter((t.project_name, t.name) for t in tests)
has_wildcards = mesonlib.version_compare(coredata.version, ">=1.2.0")

def settings(variables):
    return [f"{k}={v}" for k, v in sorted(variables.get_env({}).items())]

def emulator(t):
    is_used = t.cmd_is_exe and t.is_cross_built and t.needs_exe_wrapper
    is_there = t.exe_wrapper and t.exe_wrapper.found()
    return t.exe_wrapper.get_command() if is_used and is_there else []

for t in tests:
    base = setup.env.get_env(dict(os.environ)) if setup else dict(os.environ)
    properties = {"ENVIRONMENT": settings(t.env)}
    wrapper = [str(word) for word in setup and setup.exe_wrapper or []]
    seconds = max(t.timeout or 0, 0)
    if seconds:
        properties["TIMEOUT"] = [str(seconds)]
    if not t.is_parallel:
        properties["RUN_SERIAL"] = ["ON"]
    if setup:
        properties["SETUP"] = [*settings(setup.env), *wrapper,
                               str(setup.timeout_multiplier)]
        seconds *= max(setup.timeout_multiplier, 0)
    expected = [f"{name}={getattr(t, name)}" for name in
                ("should_fail", "expected_fail", "expected_exitcode")
                if getattr(t, name, None)]
    if str(t.protocol) not in ("exitcode", "gtest"):
        expected.append(str(t.protocol))
    if expected:
        properties["EXPECTS"] = expected
    words = [*wrapper, *emulator(t), *t.fname, *t.cmd_args]
    if str(t.protocol) == "gtest":
        words.append(f"--gtest_output=xml:{os.path.join(t.workdir or '', t.name)}.xml")
    full_name = f"{t.project_name}:{t.name}"
    print(json.dumps({
        "name": t.name, "words": words, "workdir": t.workdir or "",
        "id": glob.escape(full_name) if has_wildcards else full_name,
        "env": {k: v for k, v in {**base, **t.env.get_env(base)}.items()
                if os.environ.get(k) != v or k in t.env.get_env({})},
        "properties": {k: v for k, v in properties.items() if v},
        "seconds": seconds,
        "wrapped": bool(wrapper),
        "launcher": counts[t.project_name, t.name] == 1}))
)python";

static std::optional<Entry> parseMesonEntry(StringRef Line,
                                            const Workspace &Paths) {
  std::optional<llvm::json::Value> Test =
      llvm::expectedToOptional(llvm::json::parse(Line));
  if (!Test)
    return std::nullopt;
  llvm::json::Path::Root Place;
  llvm::json::ObjectMapper Fields(*Test, Place);
  Entry Found{.Runner = RunnerKind::Meson, .HasSkipStatus = true};
  std::map<std::string, Strings> Properties;
  bool IsWrapped = false;
  if (!Fields || !Fields.map("name", Found.Name) ||
      !Fields.map("id", Found.Id) || !Fields.map("words", Found.Run.Words) ||
      !Fields.map("workdir", Found.Run.Directory) ||
      !Fields.map("env", Found.Run.Environment) ||
      !Fields.map("properties", Properties) ||
      !Fields.map("seconds", Found.TimeoutSeconds) ||
      !Fields.map("wrapped", IsWrapped) ||
      !Fields.map("launcher", Found.TakesLauncher))
    return std::nullopt;
  if (Found.Run.Directory.empty())
    Found.Run.Directory = Paths.BuildDirectory;
  Found.Properties.insert(Properties.begin(), Properties.end());
  Found.Properties["WORKING_DIRECTORY"] = {Found.Run.Directory};
  if (Strings &Words = Found.Run.Words; IsWrapped) {
    Words.erase(Words.begin(), Words.begin() + parseExecCommand(Words).Length);
    Found.Properties[SetupProgram.str()] = {Words[0]};
    Words[0] = findProgram(Words[0], Found.Run.Directory);
  }
  if (Found.has("EXPECTS"))
    Found.JudgedBy = Criterion::WholeRun;
  return Found;
}

Expected<std::vector<Entry>> readMesonEntries(const Workspace &Paths,
                                              const EntryFilter &Filter) {
  std::vector<Entry> Entries;
  if (!Filter.Labels.empty() || !Filter.ExcludedLabels.empty())
    return Entries;
  auto Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  std::string Script = (*Scratch)->Path + "/list_tests.py";
  if (Error Failed = writeAtomically(Script, MesonListing))
    return Failed;
  Command List{mesonCommand(Paths), Paths.BuildDirectory};
  List.Words.insert(List.Words.end(), {"runpython", Script});
  std::optional<std::string> Output = outputOf(List);
  bool IsSound = Output.has_value();
  for (StringRef Line : llvm::split(Output ? StringRef(*Output) : "", '\n'))
    if (std::optional<Entry> Test = parseMesonEntry(Line, Paths))
      Entries.push_back(std::move(*Test));
    else
      IsSound &= !Line.starts_with("{");
  if (!IsSound)
    return failure("Meson cannot list the tests. Run `meson test --list` in " +
                   Paths.display(Paths.portable(Paths.BuildDirectory)) +
                   " to see why.");
  if (Error Failed = filterByName(Entries, Filter))
    return Failed;
  return Entries;
}

} // namespace tia
