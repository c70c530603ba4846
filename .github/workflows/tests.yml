name: Tests
on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: 0 3 * * *
jobs:
  test:
    runs-on: ubuntu-24.04
    container: ${{ vars.BUILD_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - run: CC=clang-19 CXX=clang++-19 CFLAGS=-fplugin=libtia.so CXXFLAGS=-fplugin=libtia.so cmake -B build -G Ninja
      - run: cmake --build build
      - run: tia ${{ github.event_name == 'schedule' && 'audit' || 'run' }} -j 4
        env:
          TIA_REMOTE: ${{ secrets.TIA_REMOTE }}
