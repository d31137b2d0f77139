// tools/clause/golden/report.cpp: a short diff that looks only a little way ahead, and the JUnit report.
#include "tools/clause/golden/report.h"

#include <algorithm>
#include <cstdio>

namespace clause::golden {
namespace {

using Lines = std::vector<std::string_view>;

constexpr size_t kShownLines = 30;
constexpr size_t kShownColumns = 200;
constexpr size_t kLookAhead = 50;

// Each line keeps its line feed, so that a missing last one is a difference.
Lines split_lines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return lines;
}

// Escaping all but ASCII shows differences of encoding, and keeps the XML report well formed.
std::string printable(std::string_view line, size_t first_column = 0) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  line.remove_prefix(std::min(first_column, line.size()));
  std::string text = first_column ? "..." : "";
  for (const unsigned char byte : line.substr(0, kShownColumns)) {
    char escaped[8];
    std::snprintf(escaped, sizeof escaped, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02X", byte);
    text += escaped;
  }
  return line.size() > kShownColumns ? text + "..." : text;
}

std::string numbered(char mark, const Lines& lines, size_t index, size_t first_column = 0) {
  char margin[32];
  std::snprintf(margin, sizeof margin, "%5zu %c ", index + 1, mark);
  return margin + printable(lines[index], first_column) + (lines[index].ends_with('\n') ? "\n" : " (no line feed)\n");
}

struct Gap {
  size_t removed;
  size_t added;
};

// The fewest lines to skip on the two sides until they agree again; one on each if they do not soon.
Gap gap_at(const Lines& expected, size_t left, const Lines& actual, size_t right) {
  if (left == expected.size()) return {0, 1};
  if (right == actual.size()) return {1, 0};
  for (size_t total = 1; total <= kLookAhead; ++total) {
    for (size_t removed = 0; removed <= total; ++removed) {
      const size_t i = left + removed;
      const size_t j = right + total - removed;
      if (i < expected.size() && j < actual.size() && expected[i] == actual[j]) return {removed, total - removed};
    }
  }
  return {1, 1};
}

// Where to start showing two long lines so that their first difference is in view.
size_t first_column_to_show(std::string_view left, std::string_view right) {
  const size_t common = std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first - left.begin();
  return common < kShownColumns ? 0 : common - kShownColumns / 4;
}

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    switch (letter) {
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '&': escaped += "&amp;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string attribute(const std::string& name, const std::string& value) {
  return " " + name + "=\"" + xml_escaped(value) + "\"";
}

}  // namespace

std::string describe_difference(std::string_view expected_text, std::string_view actual_text) {
  const Lines expected = split_lines(expected_text);
  const Lines actual = split_lines(actual_text);
  Lines::size_type left = 0;
  Lines::size_type right = 0;
  std::vector<std::string> shown;
  bool after_common_line = false;
  while ((left < expected.size() || right < actual.size()) && shown.size() <= kShownLines) {
    if (left < expected.size() && right < actual.size() && expected[left] == actual[right]) {
      after_common_line = true;
      ++left;
      ++right;
      continue;
    }
    if (after_common_line) shown.push_back(numbered(' ', expected, left - 1));
    after_common_line = false;
    const Gap gap = gap_at(expected, left, actual, right);
    const size_t column = gap.removed == 1 && gap.added == 1 ? first_column_to_show(expected[left], actual[right]) : 0;
    for (size_t i = 0; i < gap.removed; ++i) shown.push_back(numbered('-', expected, left++, column));
    for (size_t i = 0; i < gap.added; ++i) shown.push_back(numbered('+', actual, right++, column));
  }
  std::string text = "output differs (- expected, + actual):\n";
  for (size_t i = 0; i < std::min(shown.size(), kShownLines); ++i) text += shown[i];
  return shown.size() > kShownLines ? text + "      ...\n" : text;
}

std::string excerpt(std::string_view text, std::string_view margin) {
  Lines lines = split_lines(text);
  lines.resize(std::min(lines.size(), kShownLines));
  std::string shown;
  for (const std::string_view line : lines) shown += std::string(margin) + printable(line) + "\n";
  return shown;
}

size_t count_verdicts(const std::vector<Result>& results, Verdict verdict) {
  return std::ranges::count_if(results, [&](const Result& result) { return result.verdict == verdict; });
}

std::string summarise(const std::vector<Result>& results) {
  const auto count = [&](Verdict verdict) { return std::to_string(count_verdicts(results, verdict)); };
  return count(Verdict::passed) + " passed, " + count(Verdict::failed) + " failed, " + count(Verdict::skipped) +
         " skipped";
}

std::string junit_report(const std::vector<Result>& results) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite" + attribute("name", "golden") +
                    attribute("tests", std::to_string(results.size())) +
                    attribute("failures", std::to_string(count_verdicts(results, Verdict::failed))) +
                    attribute("skipped", std::to_string(count_verdicts(results, Verdict::skipped))) + ">\n";
  for (const Result& result : results) {
    xml += "  <testcase" + attribute("classname", result.group) + attribute("name", result.name) +
           attribute("time", std::to_string(result.seconds)) + ">";
    if (result.verdict == Verdict::failed) xml += "<failure>" + xml_escaped(result.detail) + "</failure>";
    if (result.verdict == Verdict::skipped) xml += "<skipped" + attribute("message", result.detail) + "/>";
    xml += "</testcase>\n";
  }
  return xml + "</testsuite>\n";
}

}  // namespace clause::golden
