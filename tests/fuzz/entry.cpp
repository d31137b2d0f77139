// tests/fuzz/entry.cpp: libFuzzer's way into a target. It is compiled once for each.
#include "tests/fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  clause::fuzz::CLAUSE_FUZZ_TARGET({data, size});
  return 0;
}
