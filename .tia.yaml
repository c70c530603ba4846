ignore: ["<build>/package/**"]

# LLVM's Support library can start programs, but only these tests do.
depends:
  - tests: ["SourceHash.*", "PinnedHash.*"]
    files: ["<build>/lib/libtia*.so", "tests/data/0.1/varied*"]
  - tests: ["*"]
    files: []
