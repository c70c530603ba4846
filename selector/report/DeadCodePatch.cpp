// The patch as a unified diff, after a text that `git apply` passes over.
#include "selector/report/DeadCodeFormats.h"
#include "selector/report/Text.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace tia::dead {
namespace {

/// From the top of the repository, like the paths of the diff.
std::string pathInPatch(const Workspace &Paths, StringRef Portable) {
  std::string Path = Paths.absolute(Portable);
  return pathBelow(Paths.Top, Path).value_or(Portable).str();
}

std::string clauseFor(const Hindrance &Why, const Workspace &Paths) {
  auto Place = [&] {
    return pathInPatch(Paths, Why.Subject) +
           (Why.Line ? ":" + std::to_string(Why.Line) : "");
  };
  auto File = [&] { return pathInPatch(Paths, Why.Subject); };
  switch (Why.Kind) {
  case Obstacle::SharedLine:
    return "it shares a line with other code at " + Place();
  case Obstacle::Macro:
    return "its beginning or end is unclear at " + Place() +
           ", perhaps because of a macro";
  case Obstacle::Directive:
    return "it crosses an #if or holds a directive at " + Place();
  case Obstacle::Generated:
    return File() + " is generated";
  case Obstacle::Untracked:
    return "git does not track " + File();
  case Obstacle::Edited:
    return File() + " was edited since it was compiled";
  case Obstacle::SymbolicLink:
    return File() + " is read through a symbolic link";
  case Obstacle::LoneCarriageReturn:
    return File() + " has a line that ends with a lone CR";
  case Obstacle::Needed:
    return "'" + Why.Subject + "' stays and needs it";
  case Obstacle::LeavesUnused:
    return "without it, the compiler may warn that '" + Why.Subject +
           (Why.Others.empty() ? "' is unused"
                               : "' and '" + llvm::join(Why.Others, "' and '") +
                                     "' are unused");
  case Obstacle::EmptyUnit:
    return "without it, " + File() + " would declare nothing, which C forbids";
  case Obstacle::Unlisted:
    return "no list in a CMake script names it";
  case Obstacle::Named:
    return Place() + " names it";
  case Obstacle::LastSource:
    return "the list at " + Place() + " would have no source left";
  case Obstacle::Included:
    return Place() + " includes it, and may rely on the rest of it";
  case Obstacle::HoldsMore:
    return "what it includes defines more";
  }
  llvm_unreachable("unknown obstacle");
}

/// One line for each thing that stays.
Strings leftoversOf(const Patch &Plan, const Workspace &Paths) {
  Strings Lines;
  for (const auto &[F, Why] : Plan.Left)
    if (!F->IsNested || Why.Kind != Obstacle::Needed)
      Lines.push_back(pathInPatch(Paths, F->definition().File) + ":" +
                      std::to_string(F->definition().Line) + ": " +
                      nameOf(F->Kind).str() + " '" + F->Name +
                      "' stays: " + clauseFor(Why, Paths) + ".");
  for (const auto &[Path, Why] : Plan.Emptied)
    Lines.push_back(
        pathInPatch(Paths, Path) +
        ": the file is emptied, but stays: " + clauseFor(Why, Paths) + ".");
  return Lines;
}

/// As git writes it. Without the tab, a space would end the name for `patch`.
std::string quotedForGit(const Twine &Path, StringRef AfterSpace = "") {
  std::string Plain = Path.str(), Quoted;
  llvm::raw_string_ostream Out(Quoted);
  for (unsigned char C : Plain)
    if (C == '"' || C == '\\')
      Out << '\\' << C;
    else if (llvm::isPrint(C))
      Out << C;
    else
      Out << llvm::format("\\%03o", unsigned{C});
  if (Quoted != Plain)
    return '"' + Quoted + '"';
  return StringRef(Plain).contains(' ') ? Plain + AfterSpace.str() : Plain;
}

void addDiffLine(std::string &Text, char Mark, StringRef Line) {
  Text.append(1, Mark).append(Line);
  if (!Line.ends_with("\n"))
    Text += "\n\\ No newline at end of file\n";
}

std::string hunksOf(const FileEdit &Edit) {
  constexpr size_t Context = 3;
  auto Differs = [&](size_t I) {
    return Edit.Lines[I] != Edit.Replacements[I];
  };
  std::string Text;
  size_t Count = Edit.Lines.size(), Dropped = 0;
  for (size_t I = 0; I < Count; ++I) {
    if (!Differs(I))
      continue;
    size_t Begin = I - std::min(I, Context), Last = I;
    for (; I < Count && I <= Last + 2 * Context + 1; ++I)
      Last = Differs(I) ? I : Last;
    size_t End = std::min(Last + Context + 1, Count), Kept = 0;
    std::string Body;
    for (size_t At = Begin; At < End; ++At) {
      addDiffLine(Body, Differs(At) ? '-' : ' ', Edit.Lines[At]);
      if (Differs(At) && !Edit.Replacements[At].empty())
        addDiffLine(Body, '+', Edit.Replacements[At]);
      Kept += !Edit.Replacements[At].empty();
    }
    Text += ("@@ -" + Twine(Begin + 1) + "," + Twine(End - Begin) + " +" +
             Twine(Begin - Dropped + (Kept > 0)) + "," + Twine(Kept) + " @@\n" +
             Body)
                .str();
    Dropped += End - Begin - Kept;
    I = Last;
  }
  return Text;
}

std::string diffOf(const FileEdit &Edit, const Workspace &Paths) {
  std::string Path = pathInPatch(Paths, Edit.Path), Text;
  // With this header, `git apply` would take the paths from the top of a
  // repository that does not track the project, and skip them all.
  if (Paths.UsesGit) {
    Text = "diff --git " + quotedForGit("a/" + Path) + " " +
           quotedForGit("b/" + Path) + "\n";
    if (Edit.IsDeleted)
      Text += Edit.IsExecutable ? "deleted file mode 100755\n"
                                : "deleted file mode 100644\n";
  }
  return Text + "--- " + quotedForGit("a/" + Path, "\t") + "\n+++ " +
         (Edit.IsDeleted ? "/dev/null" : quotedForGit("b/" + Path, "\t")) +
         "\n" + hunksOf(Edit);
}

} // namespace

std::string asPatch(const Patch &Plan, const Workspace &Paths) {
  if (Plan.Edits.empty())
    return "";
  std::string Text = "Delete " + counted(Plan.Deleted, "dead definition") +
                     "\n\nNo program, public header or test reaches this code, "
                     "as `tia dead-code` found.\n\n";
  // Indented, a line is code to Markdown, and no header to `git apply`.
  if (Strings Left = leftoversOf(Plan, Paths); !Left.empty()) {
    Text += "This is left to delete by hand:\n\n";
    for (const std::string &Line : Left)
      Text += "    " + printable(Line) + "\n";
    Text += "\n";
  }
  for (const FileEdit &Edit : Plan.Edits)
    Text += diffOf(Edit, Paths);
  return Text;
}

Strings notesOn(const Patch &Plan, const Workspace &Paths) {
  if (Plan.Edits.empty()) {
    Strings Notes = leftoversOf(Plan, Paths);
    Notes.emplace_back(Notes.empty()
                           ? "The patch is empty: there is no dead code, or "
                             "all of it is known."
                           : "The patch is empty: none of the dead code can be "
                             "cut cleanly.");
    return Notes;
  }
  size_t Lines = 0, Files = 0;
  for (const FileEdit &Edit : Plan.Edits) {
    Lines += llvm::count(Edit.Replacements, "");
    Files += Edit.IsDeleted;
  }
  Strings Stays;
  if (!Plan.Left.empty())
    Stays.push_back(counted(Plan.Left.size(), "dead definition"));
  if (!Plan.Emptied.empty())
    Stays.push_back(counted(Plan.Emptied.size(), "emptied file"));
  return {"The patch deletes " + counted(Plan.Deleted, "definition") + " in " +
          counted(Lines, "line") +
          (Files ? ", with " + counted(Files, "whole file") : "") + "." +
          (Stays.empty() ? ""
                         : " It leaves " + llvm::join(Stays, " and ") +
                               ", and says why at its top.")};
}

} // namespace tia::dead
