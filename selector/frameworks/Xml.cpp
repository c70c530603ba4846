#include "selector/frameworks/Xml.h"
#include "support/Files.h"
#include "support/Strings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include <expat.h>

namespace tia {

StringRef XmlElement::operator[](StringRef Name) const {
  auto Found = Attributes.find(std::string_view(Name));
  return Found == Attributes.end() ? StringRef() : StringRef(Found->second);
}

const XmlElement *XmlElement::child(StringRef Wanted) const {
  auto Found = llvm::find_if(
      Children, [&](const XmlElement &E) { return E.Tag == Wanted; });
  return Found == Children.end() ? nullptr : &*Found;
}

std::vector<const XmlElement *> XmlElement::all(StringRef Wanted) const {
  std::vector<const XmlElement *> Found;
  for (const XmlElement &Child : Children)
    if (Child.Tag == Wanted)
      Found.push_back(&Child);
    else
      llvm::append_range(Found, Child.all(Wanted));
  return Found;
}

XmlElement readXml(const Twine &Path) {
  struct State {
    XML_Parser Parser = XML_ParserCreate("UTF-8");
    std::vector<XmlElement *> Open;
  };
  XmlElement Document;
  State Own{.Open = {&Document}};
  XML_SetUserData(Own.Parser, &Own);
  XML_SetStartElementHandler(
      Own.Parser, [](void *Data, const char *Tag, const char **Attributes) {
        auto &[Parser, Open] = *static_cast<State *>(Data);
        Open.push_back(&Open.back()->Children.emplace_back(XmlElement{Tag}));
        for (; *Attributes; Attributes += 2)
          Open.back()->Attributes[Attributes[0]] = Attributes[1];
        constexpr size_t Deepest = 1000;
        if (Open.size() > Deepest)
          XML_StopParser(Parser, XML_FALSE);
      });
  XML_SetEndElementHandler(Own.Parser, [](void *Data, const char *) {
    std::vector<XmlElement *> &Open = static_cast<State *>(Data)->Open;
    Open.back()->IsClosed = true;
    Open.pop_back();
  });
  XML_SetCharacterDataHandler(
      Own.Parser, [](void *Data, const char *Text, int Size) {
        static_cast<State *>(Data)->Open.back()->Text.append(Text, Size);
      });
  // Boost.Test copies the bytes of a message into its log as they are.
  std::string Text = xmlCharacters(readText(Path));
  // In an attribute, a plain tab would read as a space.
  Text = replaceAll(Text, "\t", "&#9;");
  XML_Parse(Own.Parser, Text.data(), static_cast<int>(Text.size()), XML_TRUE);
  XML_ParserFree(Own.Parser);
  return Document.Children.empty() ? XmlElement()
                                   : std::move(Document.Children.front());
}

std::string xmlCharacters(StringRef Bytes) {
  std::string Text =
      llvm::json::isUTF8(Bytes) ? Bytes.str() : llvm::json::fixUTF8(Bytes);
  std::ranges::replace_if(
      Text,
      [](unsigned char C) {
        return C < ' ' && C != '\n' && C != '\t' && C != '\r';
      },
      '?');
  return Text;
}

} // namespace tia
