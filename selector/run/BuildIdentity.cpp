#include "selector/run/BuildIdentity.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Path.h"
#include <set>

namespace tia {

/// The linker's build id outlasts `strip`.
static std::string binaryId(StringRef Path) {
  std::optional<Buffer> File = llvm::expectedToOptional(readFile(Path));
  if (!File)
    return "";
  auto Object = llvm::expectedToOptional(
      llvm::object::ObjectFile::createObjectFile(**File));
  StringRef Id =
      Object ? llvm::toStringRef(llvm::object::getBuildID(Object->get())) : "";
  return llvm::utohexstr(hashOf(Id.empty() ? (*File)->getBuffer() : Id), true);
}

static std::string entryId(const Entry &Via, const Workspace &Paths) {
  Strings Parts = {Via.Name, llvm::sys::path::filename(Via.Run.Words[0]).str()};
  llvm::append_range(
      Parts,
      ArrayRef(Via.Run.Words).drop_front().drop_back(Via.Arguments.size()));
  // These two vary with the filter and with the machine.
  for (const auto &[Name, Values] : Via.Properties)
    if (Name != "DEPENDS" && Name != "PRESET_ENVIRONMENT")
      Parts.push_back(Name + "=" + llvm::join(Values, ";"));
  for (std::string &Part : Parts)
    Part = Paths.portableText(Part);
  return llvm::utohexstr(hashOf(Parts) >> 16, true);
}

llvm::json::Object identifyBuild(const Snapshot &Current,
                                 const Workspace &Paths) {
  auto Text = [](StringRef Bytes) {
    return llvm::json::isUTF8(Bytes) ? Bytes.str() : llvm::json::fixUTF8(Bytes);
  };
  llvm::json::Object Binaries;
  for (const Binary *B : binariesOf(Current))
    if (B->Kind != BinaryKind::Archive && !B->Path.starts_with('/'))
      Binaries[Text(B->Path)] = binaryId(Paths.absolute(B->Path));
  std::set<std::string> Entries;
  llvm::json::Array Arguments;
  for (const Program &P : Current.Programs)
    for (const Entry &Via : P.Entries) {
      Entries.insert(entryId(Via, Paths));
      if (Arguments.empty())
        for (const std::string &Word : Via.Arguments)
          Arguments.push_back(Text(Paths.portableText(Word)));
    }
  return llvm::json::Object{{"binaries", std::move(Binaries)},
                            {"entries", llvm::join(Entries, " ")},
                            {"arguments", std::move(Arguments)}};
}

std::string buildDifference(const llvm::json::Object &Planned,
                            const llvm::json::Object &Present) {
  std::set<StringRef> Others;
  // A binary that only one side has shows in the entries, if it matters.
  const llvm::json::Object *Known = Planned.getObject("binaries");
  for (const auto &[Path, Id] : *Present.getObject("binaries"))
    if (!Known || (Known->get(Path) && *Known->get(Path) != Id))
      Others.insert(Path);
  if (!Others.empty())
    return Others.begin()->str();
  std::set<StringRef> Entries;
  for (StringRef Id :
       llvm::split(Planned.getString("entries").value_or(""), ' '))
    Entries.insert(Id);
  for (StringRef Id : llvm::split(*Present.getString("entries"), ' '))
    if (!Entries.contains(Id))
      return "a test's command or properties";
  return "";
}

} // namespace tia
