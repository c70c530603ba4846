#include "selector/run/Launch.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

namespace {

struct FlatPath {
  std::string Path;
  PathUse Use;
};

void fields(auto &Visit, Is<FlatPath> auto &P) {
  Visit(P.Path, P.Use.State, P.Use.IsRead, P.Use.IsLoaded, P.Use.IsWritten,
        P.Use.IsLoaders, P.Use.IsLeft, P.Use.Modified);
}

struct FlatListing {
  std::string Folder;
  Strings Names;
};

void fields(auto &Visit, Is<FlatListing> auto &L) { Visit(L.Folder, L.Names); }

struct FlatProbes {
  Hash Unit = 0;
  std::string Bytes;
};

void fields(auto &Visit, Is<FlatProbes> auto &P) { Visit(P.Unit, P.Bytes); }

/// The maps and sets of Observed, as lists.
struct FlatObserved {
  std::vector<FlatPath> Paths;
  std::vector<FlatListing> Listed;
  Strings Started, Restarted;
  std::vector<FlatProbes> Units;
};

void endFields(auto &Visit, auto &End, auto &Flat) {
  Visit(End.ExitCode, End.Signal, End.TimedOut, End.Microseconds,
        End.StartError, End.WatchError, End.Seen.Gap,
        End.Seen.AsksAboutProcessor, Flat.Paths, Flat.Listed, Flat.Started,
        Flat.Restarted, Flat.Units);
}

} // namespace

std::string encodeStepEnd(const StepEnd &End) {
  const Observed &Seen = End.Seen;
  FlatObserved Flat{{},
                    {},
                    {Seen.Started.begin(), Seen.Started.end()},
                    {Seen.Restarted.begin(), Seen.Restarted.end()}};
  for (const auto &[Path, Use] : Seen.Paths)
    Flat.Paths.push_back({Path, Use});
  for (const auto &[Folder, Names] : Seen.Listed)
    Flat.Listed.push_back({Folder, Names});
  for (const auto &[Unit, Probes] : Seen.Units)
    Flat.Units.push_back(
        {Unit, {reinterpret_cast<const char *>(Probes.data()), Probes.size()}});
  FieldWriter Out;
  endFields(Out, End, Flat);
  return std::move(Out.Bytes);
}

std::optional<StepEnd> decodeStepEnd(StringRef Bytes) {
  StepEnd End;
  FlatObserved Flat;
  FieldReader In(Bytes);
  endFields(In, End, Flat);
  if (!In.succeeded())
    return std::nullopt;
  Observed &Seen = End.Seen;
  for (auto &[Path, Use] : Flat.Paths)
    Seen.Paths.emplace_hint(Seen.Paths.end(), std::move(Path), Use);
  for (auto &[Folder, Names] : Flat.Listed)
    Seen.Listed[Folder] = std::move(Names);
  Seen.Started.insert(Flat.Started.begin(), Flat.Started.end());
  Seen.Restarted.insert(Flat.Restarted.begin(), Flat.Restarted.end());
  for (const auto &[Unit, Probes] : Flat.Units)
    Seen.addProbes(
        Unit, {reinterpret_cast<const Probe *>(Probes.data()), Probes.size()});
  return End;
}

std::string jobKey(StringRef Directory, const Strings &Words) {
  return llvm::utohexstr(combine(hashOf(Directory), hashOf(Words)));
}

} // namespace tia
