// tests/fuzz/write_seeds.cpp: `fuzz-seeds FOLDER` writes each target's seeds to FOLDER/TARGET, for libFuzzer.
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "tests/fuzz/seeds.h"

int main(int count, char** words) {
  if (count != 2) {
    std::fputs("usage: fuzz-seeds FOLDER\n", stderr);
    return 2;
  }
  for (const auto& [target, inputs] : clause::fuzz::make_seeds()) {
    const std::filesystem::path folder = std::filesystem::path(words[1]) / target;
    std::filesystem::create_directories(folder);
    for (size_t index = 0; index < inputs.size(); ++index) {
      if (!(std::ofstream(folder / ("seed-" + std::to_string(index))) << inputs[index] << std::flush)) return 1;
    }
  }
  return 0;
}
