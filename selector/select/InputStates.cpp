#include "selector/select/InputStates.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>
#include <fstream>

namespace tia {

bool InputStates::isIgnored(StringRef Path) const {
  if (Path.starts_with("/"))
    return Path == "/etc/ld.so.cache";
  // Python looks at the source of each compiled module, and that counts.
  return llvm::any_of(llvm::split(Path, '/'),
                      [](StringRef Name) {
                        return Name == ".tia" || Name == "__pycache__";
                      }) ||
         Graphs.Places.isTraceMap(Path) ||
         llvm::any_of(Graphs.Config.Ignore, [&](const Glob &Files) {
           return Graphs.Places.matches(Files, Path);
         });
}

Hash InputStates::listingState(const Input &Folder,
                               const Strings &Names) const {
  std::string Place = Paths.absolute(Folder.Name);
  Hash State = Absent;
  for (const std::string &Name : Names) {
    std::string Path = joinPath(Place, Name), Portable = Paths.portable(Path);
    if (llvm::binary_search(Folder.Unlisted, Name) || Name == "__pycache__" ||
        isIgnored(Portable))
      continue;
    State = combine(State, hashOf(Name));
    // `readdir` gives the type too, with no further call. It is asked for only
    // in the project, since interpreters list large folders of the system.
    namespace fs = llvm::sys::fs;
    if (fs::file_type Type = Portable.starts_with('/')
                                 ? fs::file_type::regular_file
                                 : fs::get_file_type(Path, /*Follow=*/false);
        Type != fs::file_type::regular_file)
      State = combine(State, static_cast<Hash>(Type));
  }
  return State;
}

/// Of the first processor, without its number and its speed.
static Hash processorState() {
  std::ifstream File(ProcessorInput.str());
  Hash State = InputStates::Absent;
  for (std::string Line; std::getline(File, Line) && !Line.empty();)
    if (startsWithAny(Line, {"vendor_id", "cpu family", "model", "flags",
                             "Features", "CPU implementer", "CPU part", "isa"}))
      State = combine(State, hashOf(Line));
  return State;
}

Hash InputStates::fileState(const Input &Own) {
  namespace fs = llvm::sys::fs;
  if (Own.Name == PlaceInput)
    return hashOf(Strings{realPath(Paths.Top + "/.."),
                          pathBelow(Paths.Top, Paths.BuildDirectory)
                              ? ""
                              : realPath(Paths.BuildDirectory + "/..")});
  if (Own.Name == ProcessorInput) {
    static const Hash Processor = processorState();
    return Own.Kind == Aspect::Content ? Processor : combine(Absent, 0);
  }
  std::string Path = Paths.absolute(Own.Name);
  fs::file_status Status;
  if (fs::status(Path, Status, /*follow=*/false))
    return Absent;
  Hash State = combine(Absent, static_cast<Hash>(Status.type()));
  if (std::error_code Code; fs::is_symlink_file(Status))
    return combine(State,
                   hashOf(Paths.portableText(
                       std::filesystem::read_symlink(Path, Code).native())));
  if (Own.Kind == Aspect::Existence)
    return State;
  // The other bits vary with each machine's umask.
  State = combine(State, Status.permissions() & fs::owner_all);
  // No run has such an input, but an entry of a shared store can name anything,
  // and to read there may block or have an effect.
  if (!fs::is_regular_file(Status) ||
      startsWithAny(realPath(Path), {"/proc/", "/sys/"}))
    return State;
  return combine(State, Own.Kind == Aspect::Status
                            ? Status.getSize()
                            : Memos.hashOfFile(Path, statusOf(Path)));
}

Hash InputStates::stateOf(const Input &Own) {
  auto [Known, IsNew] = States.try_emplace({Own.Kind, Own.Name, Own.Unlisted});
  if (!IsNew)
    return Known->second;
  if (Own.Kind == Aspect::Listing)
    return Known->second = listingState(Own, namesIn(Paths.absolute(Own.Name)));
  if (Own.Kind != Aspect::Code)
    return Known->second = fileState(Own);

  const Program *Used = Current.find(Own.Name);
  if (!Used || Used->isScript())
    return Known->second = Absent;
  Hash State = stateOf({Aspect::Existence, Own.Name});
  if (const Fingerprint &Whole = Prints.ofProgram(*Used); Whole.isTrusted())
    State = combine(State, combine(Whole.Value.Low, Whole.Value.High));
  else
    for (const auto &B : Used->Binaries)
      State = combine(State, stateOf({Aspect::Content, B->Path}));
  return Known->second = State;
}

const llvm::BitVector &InputStates::namedBy(StringRef Path) {
  auto [Known, IsNew] = ByFile.try_emplace(Path, Environment.Names.size());
  // What the runtimes ask for is among those that always count.
  if (IsNew && !isRuntimeLibrary(Path) && !isFrameworkFile(Path) &&
      Path != ProcessorInput)
    Known->second = Environment.namedInFile(Paths.absolute(Path));
  if (IsNew && Path.starts_with("/"))
    Known->second.reset(Environment.ofSession());
  return Known->second;
}

const llvm::BitVector &InputStates::namedBy(const Program &Code) {
  auto [Known, IsNew] = ByProgram.try_emplace(&Code, Environment.Names.size());
  if (IsNew)
    for (const auto &B : Code.Binaries)
      (Known->second |= namedBy(B->Path)) |= Environment.namedInLiterals(*B);
  return Known->second;
}

std::vector<Input> InputStates::variablesOf(const Inputs &Used,
                                            const Program &Owner,
                                            const TestCase &Test) {
  std::vector<const Entry *> Entries;
  Entries.reserve(Test.Entries.size());
  for (uint32_t Index : Test.Entries)
    Entries.push_back(&Owner.Entries[Index]);
  llvm::BitVector Counted = Environment.alwaysRead();
  if (Used.ReadsVariables) {
    Counted |= namedBy(Owner);
    for (const Entry *Via : Entries)
      Counted |= Environment.namedIn(llvm::join(Via->Run.Words, " "));
    for (const Input &Own : Used.Items)
      if (Own.Kind == Aspect::Content)
        Counted |= namedBy(Own.Name);
      else if (const Program *Code =
                   Own.Kind == Aspect::Code ? Current.find(Own.Name) : nullptr)
        Counted |= namedBy(*Code);
    // The C library searches it for `execvp` and `system`.
    if (Graphs.escapesOf(Owner).has(Escape::Programs))
      Counted |= Environment.namedIn("PATH");
  }
  std::vector<Input> Found;
  for (unsigned Position : Counted.set_bits())
    if (const std::string &Name = Environment.Names[Position];
        std::optional<Hash> State = Environment.hashOf(Name, Entries, Paths))
      Found.push_back({Aspect::Variable, Name, {}, *State});
  return Found;
}

const std::vector<Input> &
InputStates::changesIn(const std::shared_ptr<const Inputs> &Used,
                       const Program &Owner, const TestCase &Test) {
  auto [Known, IsNew] = Changes.try_emplace({Used, &Owner, Test.Entries});
  std::vector<Input> &Changed = Known->second;
  if (!IsNew)
    return Changed;
  std::vector<Input> Were;
  for (const Input &Own : Used->Items)
    if (Own.Kind == Aspect::Variable)
      Were.push_back(Own);
    else if (!isIgnored(Own.Name) && stateOf(Own) != Own.State)
      return Changed = {Own};
  std::ranges::set_symmetric_difference(Were, variablesOf(*Used, Owner, Test),
                                        std::back_inserter(Changed));
  return Changed;
}

} // namespace tia
