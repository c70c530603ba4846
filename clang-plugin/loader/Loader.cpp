// libtia.so: opens the plugin that was built for the running Clang.
//
// A plugin for another major version crashes the compiler, sometimes while it
// loads. So this file uses nothing of LLVM but one C function, by name.
#include <cstdio>
#include <dlfcn.h>
#include <filesystem>
#include <string>

__attribute__((constructor)) static void loadPlugin() {
  using GetVersion = void (*)(unsigned *, unsigned *, unsigned *);
  auto Version =
      reinterpret_cast<GetVersion>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  Dl_info Self;
  if (!Version || !dladdr(reinterpret_cast<void *>(&loadPlugin), &Self)) {
    std::fputs("tia: warning: this compiler is too old for tia, or does not "
               "support plugins: nothing is recorded, so all tests will run.\n",
               stderr);
    return;
  }
  unsigned Major = 0, Minor = 0, Patch = 0;
  Version(&Major, &Minor, &Patch);
  std::error_code Ignored;
  std::filesystem::path Plugin =
      std::filesystem::canonical(Self.dli_fname, Ignored)
          .replace_filename("libtia-clang" + std::to_string(Major) + ".so");
  if (!dlopen(Plugin.c_str(), RTLD_NOW | RTLD_LOCAL))
    std::fprintf(stderr,
                 "tia: warning: no plugin for Clang %u (%s): nothing is "
                 "recorded, so all tests will run. Build tia with "
                 "-DTIA_EXTRA_LLVM_VERSIONS=%u.\n",
                 Major, dlerror(), Major);
}
