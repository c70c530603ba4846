#include "selector/frameworks/Common.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

/// In seconds.
static double listingTimeout() {
  double Seconds = 0;
  const char *Chosen = std::getenv("TIA_LIST_TIMEOUT");
  return Chosen && llvm::to_float(Chosen, Seconds) && Seconds > 0 ? Seconds
                                                                  : 60;
}

TestRoots RootsByName::find(StringRef Test) const {
  TestRoots Result{Names.lookup(Test)};
  for (size_t Length = 1; Length < Test.size(); ++Length)
    llvm::append_range(Result.Nodes, Prefixes.lookup(Test.take_front(Length)));
  return Result;
}

Expected<Listing> listWith(Command Run, const Strings &Arguments,
                           ListReader Read, bool DropErrorOutput) {
  auto Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  std::string File = (*Scratch)->Path + "/list";
  for (StringRef Word : Arguments) {
    bool NamesFile = Word.consume_back("@FILE@");
    Run.Words.push_back(NamesFile ? Word.str() + File : Word.str());
  }
  std::string Output;
  constexpr size_t MostOutput = size_t{256} << 20;
  auto Keep = [&](StringRef Chunk) {
    if (Output.size() < MostOutput)
      Output += Chunk;
  };
  Expected<Outcome> Result =
      runProcess(Run, {.TimeoutSeconds = listingTimeout(),
                       .DropErrorOutput = DropErrorOutput,
                       .OnOutput = Keep});
  if (!Result)
    return Result.takeError();
  Result->Output = std::move(Output);
  if (std::optional<Listing> Names = Read(*Result, File)) {
    Names->EndedCleanly |= Result->succeeded();
    llvm::StringSet<> Seen;
    for (StringRef Name : *Names)
      if (!Seen.insert(Name.lower()).second)
        Names->Homonyms.insert(Name.lower());
    return std::move(*Names);
  }
  return failure("it " + Result->describe() + " without a complete answer to " +
                 Arguments.front());
}

StringRef variableOf(const Command &Run, const char *Name) {
  auto Own = Run.Environment.find(Name);
  if (Own == Run.Environment.end())
    return std::getenv(Name);
  const std::optional<std::string> &Value = Own->second;
  return Value ? StringRef(*Value) : StringRef();
}

std::vector<const Registration *>
notesOn(StringRef Framework, RegistrationKind Kind, const Program &Subject) {
  std::vector<const Registration *> Found;
  for (const auto &B : Subject.Binaries)
    for (const auto &Unit : B->Units)
      for (const Registration &R : Unit->Registrations)
        if (R.Kind == Kind && R.Suite == Framework)
          Found.push_back(&R);
  return Found;
}

std::vector<Strings> oneByOne(const Strings &Names) {
  std::vector<Strings> Parts;
  Parts.reserve(Names.size());
  for (const std::string &Name : Names)
    Parts.push_back({Name});
  return Parts;
}

std::string describeFailures(const XmlElement &Case) {
  std::string Text;
  for (const XmlElement &Part : Case.Children) {
    if (Part.Tag == "TestingTime" || Part["success"] == "true")
      continue;
    StringRef File = Part["filename"].empty() ? Part["file"] : Part["filename"];
    if (!File.empty())
      Text += (File + ":" + Part["line"] + ": " + Part.Tag + " " +
               Part["name"] + Part["type"] + "\n")
                  .str();
    if (StringRef Own = StringRef(Part.Text).trim(); !Own.empty())
      Text += "  " + Own.str() + "\n";
    Text += describeFailures(Part);
  }
  return Text;
}

uint64_t microseconds(StringRef Seconds) {
  double Value = 0;
  llvm::to_float(Seconds, Value);
  return static_cast<uint64_t>(std::clamp(Value, 0.0, 1e9) * 1e6);
}

} // namespace tia
