// Reads the reports that test programs write.
#ifndef TIA_SELECTOR_FRAMEWORKS_XML_H
#define TIA_SELECTOR_FRAMEWORKS_XML_H

#include "support/Basics.h"
#include <map>

namespace tia {

struct XmlElement {
  std::string Tag;
  std::map<std::string, std::string, std::less<>> Attributes;
  /// Its own text, without that of its children.
  std::string Text;
  std::vector<XmlElement> Children;
  /// False if the file ends or breaks inside it.
  bool IsClosed = false;

  /// Empty if there is no such attribute.
  StringRef operator[](StringRef Name) const;
  /// The first child with this tag, or null.
  const XmlElement *child(StringRef Wanted) const;
  /// All elements with this tag below it, in order, but none inside those.
  std::vector<const XmlElement *> all(StringRef Wanted) const;
};

/// The root element, as far as the file is sound: a program that crashes leaves
/// half a report.
XmlElement readXml(const Twine &Path);

/// Replaces what no XML file may hold.
std::string xmlCharacters(StringRef Bytes);

} // namespace tia

#endif
