#include "selector/snapshot/FileKinds.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

namespace path = llvm::sys::path;

static bool isAmong(StringRef Word, StringRef List) {
  return llvm::any_of(llvm::split(List, ' '), [&](StringRef Item) {
    return Item.equals_insensitive(Word);
  });
}

static bool hasFolder(StringRef Path,
                      llvm::function_ref<bool(StringRef)> Test) {
  return llvm::any_of(llvm::split(path::parent_path(Path), '/'), Test);
}

static bool hasFolder(StringRef Path, StringRef List) {
  return hasFolder(Path, [&](StringRef Name) { return isAmong(Name, List); });
}

/// A template such as `config.h.in` is judged as its product.
static StringRef nameOf(StringRef Path) {
  StringRef Name = path::filename(Path);
  Name.consume_back(".in");
  return Name;
}

bool isBuildSystemFile(StringRef Path) {
  StringRef Name = nameOf(Path);
  return isAmong(Name, "CMakeLists.txt CMakePresets.json CMakeUserPresets.json "
                       "CMakeSettings.json Makefile GNUmakefile Makefile.am "
                       "configure configure.ac meson.build meson_options.txt "
                       "meson.options BUILD WORKSPACE WORKSPACE.bzlmod "
                       "MODULE.bazel.lock .bazelrc .bazelversion .bazelignore "
                       "BUCK SConstruct SConscript Jamfile Jamroot xmake.lua "
                       "premake5.lua Android.bp conanfile.txt conanfile.py "
                       "conan.lock vcpkg.json vcpkg-configuration.json") ||
         isAmong(path::extension(Name),
                 ".cmake .mk .ninja .bazel .bzl .gn .gni .gyp .gypi .sln "
                 ".vcxproj .vcproj .pbxproj .podspec .pc .m4");
}

bool setsUpBuild(StringRef Path) {
  StringRef Name = path::filename(Path);
  return isAmong(Name,
                 "CMakePresets.json CMakeUserPresets.json conanfile.txt "
                 "conanfile.py conandata.yml conan.lock vcpkg.json "
                 "vcpkg-configuration.json spack.yaml spack.lock flake.nix "
                 "flake.lock pixi.toml pixi.lock environment.yml") ||
         Name.ends_with(".wrap") ||
         (Name.ends_with(".cmake") && Path.contains_insensitive("toolchain"));
}

bool isSourceOrHeader(StringRef Path) {
  return isAmong(path::extension(nameOf(Path)),
                 ".c .cc .cpp .cxx .c++ .cppm .ixx .h .hh .hpp .hxx "
                 ".h++ .inl .ipp .tpp .tcc .m .mm .s .asm");
}

FileDetail inertKind(StringRef Path) {
  StringRef Name = nameOf(Path), Extension = path::extension(Name);
  if (isBuildSystemFile(Path))
    return FileDetail::OtherBuild;
  if (isSourceOrHeader(Path))
    return FileDetail::UncompiledSource;
  if (hasFolder(Path, ".github .gitlab .circleci .buildkite .azure-pipelines "
                      ".ci") ||
      Name.starts_with("azure-pipelines") ||
      isAmong(Name, ".gitlab-ci.yml .travis.yml .appveyor.yml appveyor.yml "
                    ".cirrus.yml .drone.yml Jenkinsfile codecov.yml "
                    ".codecov.yml .readthedocs.yml .readthedocs.yaml"))
    return FileDetail::CiFile;
  if (hasFolder(Path, ".vscode .idea .vs .devcontainer") ||
      Path.contains(".cache/clangd/") ||
      isAmong(Name, ".gitignore .gitattributes .gitmodules .gitkeep .mailmap "
                    ".git-blame-ignore-revs .editorconfig .clang-format "
                    ".clang-tidy .clangd .pre-commit-config.yaml CODEOWNERS "
                    "OWNERS compile_commands.json .DS_Store") ||
      isAmong(Extension, ".swp .swo .orig .rej .natvis") || Name.ends_with("~"))
    return FileDetail::Metadata;
  if (isAmong(Extension, ".md .markdown .rst .adoc .dox") ||
      hasFolder(Path, "doc docs documentation") ||
      (isAmong(Extension, " .txt") &&
       isAmong(path::stem(Name).split('-').first,
               "README LICENSE LICENCE COPYING NOTICE AUTHORS CONTRIBUTORS "
               "CONTRIBUTING CHANGELOG CHANGES NEWS TODO INSTALL Doxyfile")))
    return FileDetail::Documentation;
  return FileDetail::None;
}

static bool isPlainTestFolder(StringRef Path) {
  return hasFolder(Path, [](StringRef Name) {
    return isAmong(Name, "test tests testing unittest unittests spec specs") ||
           isAmong(Name.substr(Name.find_last_of("_-") + 1), "test tests");
  });
}

bool isInTestDataFolder(StringRef Path) {
  return hasFolder(Path, "testdata test_data test-data test_files testfiles") ||
         (isPlainTestFolder(Path) &&
          hasFolder(Path, "data fixtures golden goldens resources corpus "
                          "snapshots inputs expected baselines assets"));
}

bool isInTestFolder(StringRef Path) {
  return isPlainTestFolder(Path) || isInTestDataFolder(Path) ||
         hasFolder(Path, "fixtures golden goldens corpus snapshots");
}

} // namespace tia
