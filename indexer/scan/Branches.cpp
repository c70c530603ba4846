// This reads lines and knows no block comments or strings. It errs towards
// finding a branch, which only costs precision.
#include "indexer/scan/Branches.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace tia {

/// As in `#if defined(__GNUC__) || defined(__clang__)`.
static bool isTrueForBoth(StringRef Condition) {
  return Condition.contains("defined(__GNUC__)") && Condition.contains("||") &&
         Condition.find_first_of("&!<>=?") == StringRef::npos;
}

/// Clang calls itself GCC 4, so `__GNUC__ < 4` is false for both. After is the
/// text after the name.
static bool asksAboutAncientGcc(StringRef After) {
  After = After.ltrim();
  StringRef Operator = After.take_front(After.find_first_not_of("<>=!"));
  After = After.substr(Operator.size()).ltrim();
  unsigned Version = 0;
  return !Operator.empty() && !After.consumeInteger(10, Version) &&
         After.ltrim().find_first_of("+-*/") != 0 &&
         Version < (Operator == "<" || Operator == ">=" ? 5U : 4U);
}

static bool namesCompiler(StringRef Line, ArrayRef<StringRef> Names) {
  StringRef Before;
  for (StringRef Name : Names) {
    StringRef Previous = std::exchange(Before, Name);
    // Both compilers define these, with other values.
    if ((Name == "__GNUC__" || Name == "__GNUG__") &&
        llvm::is_contained({"defined", "ifdef", "ifndef"}, Previous))
      continue;
    if (Name == "__GNUC__" &&
        asksAboutAncientGcc(Line.substr(Name.end() - Line.begin())))
      continue;
    // They share the C++ library, but each has C headers of its own.
    if (Name == "__has_include" && !Line.contains(".h>"))
      continue;
    // Clang skips these pragmas and attributes, which change what code does.
    if (Previous == "GCC"
            ? Name == "optimize" || Name == "target"
            : llvm::is_contained({"optimize", "scalar_storage_order", "copy",
                                  "symver", "hardbool"},
                                 Name.trim('_')) &&
                  (Line.contains("__attribute") || Previous == "pragma" ||
                   Previous.trim('_') == "gnu"))
      return true;
    for (StringRef Start :
         {"__clang", "__llvm__", "__GNUC", "__GNUG__", "__GCC_", "__GXX_ABI",
          "__VERSION__", "__has_", "__is_identifier", "__cpp_", "__SANITIZE_",
          "_OPENMP", "BOOST_GCC", "BOOST_CLANG", "BOOST_COMP_", "Q_CC_"})
      if (Name.starts_with(Start))
        return true;
  }
  return false;
}

/// Text must start with the opening bracket.
static StringRef afterBrackets(StringRef Text) {
  int Depth = 0;
  do {
    Depth += Text.starts_with("(") + Text.starts_with("[") -
             Text.starts_with(")") - Text.starts_with("]");
    Text = Text.substr(1);
  } while (Depth > 0 && !Text.empty());
  return Text;
}

/// Nothing, or only attributes that run no code.
static bool isDecoration(StringRef Text) {
  for (StringRef Word : {"structor", "cleanup", "alias", "ifunc", "section"})
    if (Text.contains(Word))
      return false;
  while (!(Text = Text.ltrim()).empty()) {
    if (Text.starts_with("[[") || Text.consume_front("__attribute__") ||
        Text.consume_front("__declspec"))
      Text = afterBrackets(Text.ltrim());
    else if (!Text.consume_front("inline"))
      return false;
  }
  return true;
}

/// An empty macro with a function's name would remove calls.
static bool definesDecoration(StringRef Line, StringRef Name) {
  StringRef Body = Line.substr(Name.end() - Line.begin());
  return Name == Name.upper() &&
         isDecoration(Body.starts_with("(") ? afterBrackets(Body) : Body);
}

/// What one line other than a condition does.
static Conditional effectOf(StringRef Line, StringRef Directive,
                            ArrayRef<StringRef> Names) {
  Conditional Own;
  bool IsHarmless = Directive == "pragma" && Names.size() > 1 &&
                    (Names[1] == "once" || Names[1] == "warning" ||
                     (Names.size() > 2 && Names[2] == "diagnostic"));
  Own.HasEffect = !IsHarmless && Directive != "error" && Directive != "warning";
  Own.NamesCompiler = Own.HasEffect && namesCompiler(Line, Names);
  bool IsMacro = Directive == "define" || Directive == "undef";
  if (IsMacro && Names.size() > 1) {
    Own.Defines.push_back(Names[1].str());
    Own.Asks.assign(Names.begin() + 2, Names.end());
  }
  Own.MayCall = Own.NamesCompiler ||
                (Own.HasEffect &&
                 !(Own.Defines.empty() ? isDecoration(Line)
                                       : definesDecoration(Line, Names[1])));
  // As in `#define REGISTER(x) static Registrar r(x);`.
  if (Own.MayCall)
    Own.HasCode = IsMacro ? Line.contains(';') ||
                                llvm::is_contained(Names, "static") ||
                                Line.contains("structor")
                          : Directive.empty() || Directive == "include";
  return Own;
}

std::vector<Conditional> findConditionals(StringRef Text) {
  std::vector<Conditional> Found;
  std::vector<size_t> Open;
  Text.consume_front("\xEF\xBB\xBF");
  for (uint32_t Next = 1; !Text.empty();) {
    uint32_t Number = Next;
    std::string Joined;
    for (bool Continues = true; Continues; ++Next) {
      StringRef Part;
      std::tie(Part, Text) = Text.split('\n');
      Continues = (Part = Part.rtrim()).consume_back("\\");
      Joined += Part;
    }
    StringRef Line = StringRef(Joined).trim();
    if (!Line.contains('"') && !Line.contains("*/"))
      Line = Line.split("//").first;
    if (Line.empty() || Line.starts_with("//"))
      continue;
    std::vector<StringRef> Names = identifiersIn(Line);
    StringRef Directive =
        Line.starts_with("#") && !Names.empty() ? Names.front() : "";

    if (Directive.starts_with("if")) {
      Open.push_back(Found.size());
      Found.push_back({Number});
    }
    if (Open.empty() ||
        !(Directive.starts_with("if") || Directive.starts_with("el") ||
          Directive == "endif")) {
      Conditional Own = effectOf(Line, Directive, Names);
      for (size_t Outer : Open) {
        Found[Outer].HasEffect |= Own.HasEffect;
        Found[Outer].HasCode |= Own.HasCode;
        Found[Outer].MayCall |= Own.MayCall;
        llvm::append_range(Found[Outer].Defines, Own.Defines);
      }
      Own.Line = Number;
      Own.IsOneLine = true;
      // The line itself is the same for both compilers.
      Own.HasCode = false;
      if (Own.NamesCompiler || !Own.Asks.empty())
        Found.push_back(std::move(Own));
    } else if (Directive == "endif") {
      Open.pop_back();
    } else if (Directive != "else" && !isTrueForBoth(Line)) {
      Conditional &Group = Found[Open.back()];
      Group.NamesCompiler |= namesCompiler(Line, Names);
      for (StringRef Name : ArrayRef(Names).drop_front())
        Group.Asks.push_back(Name.str());
    }
  }
  return Found;
}

// A macro that such a branch defines carries the difference to where it is
// asked about: `#if HAVE_FAST_PATH`.
Branching findBranching(ArrayRef<ScannedFile> Files, const Strings &Differing) {
  Branching Result;
  llvm::StringSet<> Macros;
  Macros.insert(Differing.begin(), Differing.end());
  const llvm::StringSet<> Predefined = Macros;
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const ScannedFile &File : Files)
      for (const Conditional &Group : File.Conditionals) {
        if (!Group.HasEffect || !(Group.NamesCompiler ||
                                  llvm::any_of(Group.Asks, [&](StringRef Name) {
                                    // A macro that only uses an attribute's
                                    // macro passes nothing on.
                                    return (Group.IsOneLine && !Result.MayCall
                                                ? Predefined
                                                : Macros)
                                        .contains(Name);
                                  })))
          continue;
        Grew |= Group.MayCall && !std::exchange(Result.MayCall, true);
        if (Result.File.empty()) {
          Result.File = File.Path;
          Result.Line = Group.Line;
        }
        if (Group.HasCode &&
            !llvm::is_contained(Result.FilesWithCode, File.Path))
          Result.FilesWithCode.push_back(File.Path);
        for (const std::string &Name : Group.Defines)
          Grew |= Macros.insert(Name).second;
      }
  return Result;
}

} // namespace tia
