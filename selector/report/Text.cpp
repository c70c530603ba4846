#include "selector/report/Text.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

namespace tia {

namespace json = llvm::json;

std::string markdownText(StringRef Text) {
  constexpr size_t Longest = 2000;
  std::string Safe;
  for (char C : printable(Text.take_front(Longest))) {
    if (StringRef("\\`*_[]<>|~&#!$:@").contains(C))
      Safe += '\\';
    Safe += C;
  }
  return Safe;
}

std::string counted(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

std::string asClause(StringRef Message) { return Message.rtrim('.').str(); }

std::string durationText(double Seconds) {
  if (Seconds < 1)
    return llvm::formatv("{0:f0} ms", Seconds * 1000);
  if (Seconds < 100)
    return llvm::formatv("{0:f1} s", Seconds);
  auto Whole = static_cast<uint64_t>(Seconds);
  return llvm::formatv("{0} min {1} s", Whole / 60, Whole % 60);
}

std::string location(const Workspace &Paths, StringRef File, uint32_t Line) {
  return File.empty() ? "" : Paths.display(File) + ":" + std::to_string(Line);
}

std::string label(const Workspace &Paths, const Decision &Test) {
  return Test.Test->Name.empty() ? Paths.display(Test.Owner->Path)
                                 : Test.Test->Name;
}

std::string binaryLabel(const Workspace &Paths, const Decision &Test) {
  return Test.Owner->isScript() && Test.Owner->Path.starts_with('/')
             ? label(Paths, Test)
             : Paths.display(Test.Owner->Path);
}

json::Value jsonText(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

json::Array jsonTexts(const Strings &Texts) {
  json::Array Items;
  for (const std::string &Text : Texts)
    Items.push_back(jsonText(Text));
  return Items;
}

static void forEachField(const Workspace &Paths, const Decision &Test,
                         auto Visit) {
  const std::string &Name = Test.Test->Name;
  Visit("binary", jsonText(binaryLabel(Paths, Test)));
  Visit("name", Name.empty() ? nullptr : jsonText(Name));
}

json::Object jsonTest(const Workspace &Paths, const Decision &Test) {
  json::Object Item;
  forEachField(Paths, Test, [&](StringRef Name, json::Value Value) {
    Item[Name] = std::move(Value);
  });
  return Item;
}

void writeTest(json::OStream &Out, const Workspace &Paths,
               const Decision &Test) {
  forEachField(Paths, Test, [&](StringRef Name, const json::Value &Value) {
    Out.attribute(Name, Value);
  });
}

void writeSeconds(json::OStream &Out, uint64_t Microseconds) {
  // LLVM would print a microsecond as 9.9999999999999995e-07.
  Out.attributeBegin("seconds");
  Out.rawValue(
      llvm::formatv("{0:F6}", static_cast<double>(Microseconds) / 1e6).str());
  Out.attributeEnd();
}

std::string jsonDocument(json::Object Top) {
  return jsonDocument(std::move(Top), "", nullptr);
}

std::string jsonDocument(json::Object Top, StringRef ListName,
                         llvm::function_ref<void(json::OStream &)> WriteItems) {
  Top["schema"] = 1;
  std::set<StringRef> Names;
  for (const auto &Field : Top)
    Names.insert(Field.first);
  if (WriteItems)
    Names.insert(ListName);
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  // Strings are written character by character.
  Stream.SetBufferSize(1 << 16);
  json::OStream Out(Stream, 2);
  Out.object([&] {
    for (StringRef Name : Names)
      if (const json::Value *Value = Top.get(Name))
        Out.attribute(Name, *Value);
      else
        Out.attributeArray(Name, [&] { WriteItems(Out); });
  });
  (Stream << '\n').flush();
  return Text;
}

} // namespace tia
