ignore: ["<build>/package/**"]

# LLVM's Support library can start programs, but only these tests do.
depends:
  - tests: ["SourceHash.*"]
    files: ["<build>/lib/libtia*.so"]
  - tests: ["*"]
    files: []
