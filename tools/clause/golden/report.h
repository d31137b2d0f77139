// tools/clause/golden/report.h: the results of golden cases as text: differences for people, JUnit XML for tools.
//
// Threads: no shared state.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clause::golden {

enum class Verdict { passed, failed, skipped };

// One case in one mode.
struct Result {
  std::string group;
  std::string name;
  Verdict verdict = Verdict::passed;
  std::string detail;
  double seconds = 0;
};

// The first lines that differ, numbered, with a little context. Unprintable bytes are escaped.
std::string describe_difference(std::string_view expected, std::string_view actual);

// The first few lines of a text, each behind `margin`.
std::string excerpt(std::string_view text, std::string_view margin);

// "N passed, N failed, N skipped".
std::string summarise(const std::vector<Result>& results);
size_t count_verdicts(const std::vector<Result>& results, Verdict verdict);
std::string junit_report(const std::vector<Result>& results);

}  // namespace clause::golden
