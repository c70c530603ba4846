#include "indexer/record/Names.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Support/Allocator.h"

namespace tia {
namespace {

constexpr size_t LongestMangled = 4096, LongestDemangled = 65536;

/// An allocator for LLVM's parser of mangled names. It adds up roughly how long
/// each node would be in print, where a node appears once for each mention.
class MeasuringAllocator {
public:
  using Node = llvm::itanium_demangle::Node;

  template <class T, class... Ts> T *makeNode(Ts &&...Parts) {
    size_t Length = (size_t{1} + ... + lengthOf(Parts));
    T *Made = new (Memory.Allocate<T>()) T(std::forward<Ts>(Parts)...);
    Lengths[Made] = std::min(Length, LongestDemangled);
    return Made;
  }
  void *allocateNodeArray(size_t Count) {
    return static_cast<void *>(Memory.Allocate<Node *>(Count));
  }

  template <class T> size_t lengthOf([[maybe_unused]] const T &Part) const {
    size_t Length = 0;
    if constexpr (std::is_convertible_v<T, const Node *>)
      Length = Lengths.lookup(Part);
    else if constexpr (std::is_same_v<T, std::string_view>)
      Length = Part.size();
    else if constexpr (std::is_same_v<T, llvm::itanium_demangle::NodeArray>)
      for (const Node *Element : Part)
        Length += lengthOf(Element);
    return Length;
  }

private:
  llvm::BumpPtrAllocator Memory;
  llvm::SmallDenseMap<const Node *, size_t, 64> Lengths;
};

/// A mangled name refers back to its own parts, so a few bytes can double it:
///
///   using T1 = Pair<int, int>; using T2 = Pair<T1, T1>; ... void f(T40);
bool wouldFillPages(StringRef Mangled) {
  constexpr size_t Harmless = 80;
  if (Mangled.size() <= Harmless)
    return false;
  llvm::itanium_demangle::ManglingParser<MeasuringAllocator> Parser(
      Mangled.begin(), Mangled.end());
  return Parser.ASTAllocator.lengthOf(Parser.parse()) >= LongestDemangled;
}

std::string demangleIfShort(StringRef Name) {
  // The demangler recurses, and nobody reads a name this long.
  if (Name.size() > LongestMangled || wouldFillPages(Name))
    return Name.take_front(LongestMangled).str();
  std::string Text = llvm::demangle(Name);
  for (size_t At = 0; (At = Text.find("[abi:", At)) != std::string::npos;)
    Text.erase(At, std::min(Text.find(']', At), Text.size()) + 1 - At);
  return Text;
}

} // namespace

std::string readableName(StringRef Recorded) {
  // The plugin adds `#2` to the second of two local symbols with one name.
  StringRef Whole = Recorded.split('#').first;
  auto [Name, Variable] = Whole.split(':');
  if (!Name.starts_with("__cxx_global_") || Variable.empty())
    return demangleIfShort(Whole);
  return (Name.contains("dtor") ? "the destruction of "
                                : "the initialiser of ") +
         demangleIfShort(Variable);
}

} // namespace tia
