// Remarks on lines of source, in the forms that code review services read.
#ifndef TIA_SELECTOR_REPORT_ANNOTATIONS_H
#define TIA_SELECTOR_REPORT_ANNOTATIONS_H

#include "selector/report/Text.h"

namespace tia {

struct AnnotationRule {
  StringRef Id, Title, Meaning, Remedy;
  /// Otherwise it is a mere note.
  bool IsWarning = true;
};

struct Annotation {
  const AnnotationRule *Rule = nullptr;
  std::string Message;
  /// Portable.
  std::string File;
  /// Where a single line has to stand for it.
  uint32_t Line = 0;
  uint32_t FirstLine = 0, LastLine = 0;
  /// It stays the same when lines move, and may repeat.
  std::string Identity;
};

/// The first annotations are kept if there are too many.
std::string annotationsAsSarif(ArrayRef<Annotation> All,
                               ArrayRef<AnnotationRule> Rules, Strings Notes,
                               const Workspace &Paths);
/// A Code Quality report.
std::string annotationsAsGitLab(ArrayRef<Annotation> All,
                                const Workspace &Paths);

} // namespace tia

#endif
