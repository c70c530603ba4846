#include "selector/select/Incomparable.h"
#include "indexer/platform/Loader.h"

namespace tia {

/// Whether the same text went into both, as far as tia can see.
static bool hasSameInputs(const Binary &A, const Binary &B) {
  return llvm::equal(A.Units, B.Units,
                     [](const auto &X, const auto &Y) {
                       return X->Files == Y->Files && X->Options == Y->Options;
                     }) &&
         llvm::equal(A.Foreign, B.Foreign, [](const auto &X, const auto &Y) {
           return X.Content == Y.Content;
         });
}

static std::optional<Reason> unseenLinkChange(const Changes &Delta,
                                              const Binary &Base,
                                              const Binary &Current) {
  bool HasOtherBytes = Base.Content != Current.Content;
  if (HasOtherBytes && !Current.Unexplained.empty())
    return Reason{Current.Linked.Source == LinkSource::None
                      ? Cause::UnexplainedCodeOfUnknownLink
                      : Cause::UnexplainedCode,
                  Current.Path, Use::Direct, Current.Unexplained};
  if (Current.Linked.Source == LinkSource::Command)
    return std::nullopt;
  if (auto Script = Delta.changedFile({FileClass::BuildScript}))
    return Script->usedAs(Use::MayAffectLink, Current.Path);
  if (HasOtherBytes && hasSameInputs(Base, Current))
    return Reason{Cause::BinaryChanged, Current.Path, Use::MayAffectLink,
                  Current.Path};
  return std::nullopt;
}

std::optional<Reason> whyIncomparable(const Changes &Delta,
                                      const ProgramPair &Pair) {
  const Program &Base = Pair.Base, &Current = Pair.Current;
  if (Base.isScript() != Current.isScript())
    return Reason{Cause::OtherKindOfFile, Current.Path};
  for (const auto &B : Base.Binaries)
    if (!B->Problem.empty())
      return Reason{Cause::Problem, B->Problem};
  // At a base revision, every unit of it may be missing.
  if (Base.Problem.empty() && !Base.isScript() &&
      Base.Binaries.front()->Units.empty() !=
          Current.Binaries.front()->Units.empty())
    return Reason{Cause::NewProgram, Current.Path};
  if (Strings Was = compilersOf(Base), Is = compilersOf(Current); Was != Is)
    return Reason{.Kind = Cause::OtherCompiler, .Base = Was, .Current = Is};
  for (const auto &B : Current.Binaries)
    for (const auto &Old : Base.Binaries)
      if (withoutVersion(Old->Path) == withoutVersion(B->Path) &&
          !B->Units.empty())
        if (auto Why = unseenLinkChange(Delta, *Old, *B))
          return Why;
  return std::nullopt;
}

} // namespace tia
