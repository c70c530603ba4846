// A checksum and the size of the large arrays, eight bytes each; those arrays;
// and the fields of FlatLayer (Fields.h).
#include "selector/graph/LayerCodec.h"
#include "indexer/record/Fields.h"

namespace tia {

static void fields(auto &Visit, Is<Layer::StartUpItem> auto &S) {
  Visit(S.Id, S.Detail, S.CanBeConfined, S.IsShared);
}

namespace {

constexpr size_t HeaderSize = 2 * sizeof(Hash);

struct FlatCopy {
  PartId Id = 0;
  Hash Copy = 0;
};
void fields(auto &Visit, Is<FlatCopy> auto &C) { Visit(C.Id, C.Copy); }

struct FlatSection {
  StringRef Name;
  std::vector<PartId> Entries;
};
void fields(auto &Visit, Is<FlatSection> auto &S) { Visit(S.Name, S.Entries); }

struct FlatLayer {
  /// Of the large arrays.
  std::vector<uint32_t> Sizes;
  std::vector<StringRef> Texts;
  std::vector<FlatCopy> MoreCopies;
  std::vector<FlatSection> Sections;
  /// What points into the binary is in the binary's order.
  std::vector<Hash> Scopes;
  std::vector<PartId> Registrations, SymbolMarkers, FileDeclarations;
};

void allFields(auto &Visit, auto &Flat, auto &Own) {
  Visit(Flat.Sizes, Flat.Texts, Flat.MoreCopies, Flat.Sections, Flat.Scopes,
        Flat.Registrations, Flat.SymbolMarkers, Flat.FileDeclarations,
        Own.StartUp, Own.CompositionRoots, Own.Unhashables, Own.Slots,
        Own.Warnings, Own.LoadsModules);
}

/// That of the strictest alignment comes first.
void forEachArray(auto &Own, auto Visit) {
  Visit(Own.Parts);
  for (auto *Links : {&Own.Edges, &Own.Users}) {
    Visit(Links->Starts);
    Visit(Links->Items);
  }
}

void pointInto(const Binary &Code, const FlatLayer &Flat, Layer &Result) {
  for (auto [Unit, Scope] : llvm::zip_equal(Code.Units, Flat.Scopes)) {
    Result.Units.push_back({Scope, Unit.get()});
    for (const Registration &Registered : Unit->Registrations)
      Result.Registrations.emplace_back(
          &Registered, Flat.Registrations[Result.Registrations.size()]);
    for (const Marker &Declared : Unit->Markers) {
      size_t Next = Result.FileDeclarations.size();
      if (Declared.Kind == MarkerKind::Symbol)
        Result.SymbolMarkers.push_back(
            {Flat.SymbolMarkers[Result.SymbolMarkers.size()], &Declared,
             Unit.get()});
      // Only the first marker with each pattern has a declaration.
      else if (Next < Flat.FileDeclarations.size() &&
               Result.Parts[Flat.FileDeclarations[Next]].Key ==
                   nodeKey(NodeKind::Declaration, hashOf(Declared.Argument),
                           scopeOf(Declared)))
        Result.FileDeclarations.emplace_back(Flat.FileDeclarations[Next],
                                             cantFail(globOf(Declared)));
    }
  }
}

} // namespace

std::string encodeLayer(const Layer &Content, Hash Key) {
  FlatLayer Flat{.Texts = Content.Texts};
  uint64_t Size = 0;
  forEachArray(Content, [&]<class T>(const SharedArray<T> &Items) {
    Flat.Sizes.push_back(Items.size());
    Size += Items.size() * sizeof(T);
  });
  for (const auto &[Id, Copies] : Content.MoreCopies)
    for (Hash Copy : Copies)
      Flat.MoreCopies.push_back({Id, Copy});
  for (const auto &[Name, Entries] : Content.Sections)
    Flat.Sections.push_back({Name, Entries});
  for (const Layer::UnitScope &In : Content.Units)
    Flat.Scopes.push_back(In.Key);
  for (const Layer::SymbolMarker &Declared : Content.SymbolMarkers)
    Flat.SymbolMarkers.push_back(Declared.From);
  llvm::append_range(Flat.Registrations,
                     llvm::make_second_range(Content.Registrations));
  llvm::append_range(Flat.FileDeclarations,
                     llvm::make_first_range(Content.FileDeclarations));

  FieldWriter Out;
  Out.Bytes.reserve(Size + Size / 4);
  Out(Hash{0}, Size);
  forEachArray(Content, [&]<class T>(const SharedArray<T> &Items) {
    Out.Bytes += StringRef(reinterpret_cast<const char *>(Items.data()),
                           Items.size() * sizeof(T));
  });
  allFields(Out, Flat, Content);
  llvm::support::endian::write64le(
      Out.Bytes.data(),
      combine(Key, hashOf(StringRef(Out.Bytes).substr(sizeof(Hash)))));
  return std::move(Out.Bytes);
}

std::optional<Layer> decodeLayer(Buffer File, Hash Key, const Binary &Code) {
  StringRef Bytes = File->getBuffer();
  Hash Checksum = 0;
  uint64_t Size = 0;
  FieldReader Header(Bytes);
  Header(Checksum, Size);
  if (Checksum != combine(Key, hashOf(Bytes.substr(sizeof(Hash)))))
    return std::nullopt;
  FlatLayer Flat;
  Layer Result;
  FieldReader In(Bytes.substr(HeaderSize + Size));
  allFields(In, Flat, Result);
  BufferOwner Owner = std::move(File);
  const char *Next = Bytes.data() + HeaderSize;
  auto Count = Flat.Sizes.begin();
  forEachArray(Result, [&]<class T>(SharedArray<T> &Items) {
    Items = {{reinterpret_cast<const T *>(Next), *Count++}, Owner};
    Next += Items.size() * sizeof(T);
  });
  Result.Texts = std::move(Flat.Texts);
  for (auto [Id, Copy] : Flat.MoreCopies)
    Result.MoreCopies[Id].push_back(Copy);
  for (auto &[Name, Entries] : Flat.Sections)
    Result.Sections[Name] = std::move(Entries);
  pointInto(Code, Flat, Result);
  return Result;
}

} // namespace tia
