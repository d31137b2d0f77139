// tests/unit/ports/flow_test.cpp: framing, and the thresholds that bound a port's input, output and task.
#include <catch2/catch.hpp>
#include <random>
#include <string>
#include <vector>

#include "ports/flow_control.h"
#include "ports/framer.h"
#include "ports/input_queue.h"

namespace clause::ports {
namespace {

using Message = std::pair<LineEnd, std::string>;
using Messages = std::vector<Message>;

// Feeds the pieces through an input queue and a framer, as a port does.
Messages frame_pieces(Framing framing, const std::vector<std::string>& pieces) {
  Framer framer(framing);
  InputQueue queue;
  Messages messages;
  const auto take = [&](const Frame& frame) {
    messages.emplace_back(frame.line_end, frame.payload);
    queue.consume(frame.length);
  };
  for (const std::string& piece : pieces) {
    queue.push(piece);
    queue.refill();
    while (const auto frame = framer.first_frame(queue.view())) take(*frame);
    queue.settle(true);
  }
  while (const auto rest = framer.unterminated_rest(queue.view())) take(*rest);
  return messages;
}

std::vector<std::string> split_randomly(const std::string& input, std::mt19937& random) {
  std::vector<std::string> pieces;
  const size_t longest = 1 + random() % 12;
  for (size_t start = 0; start < input.size(); start += pieces.back().size()) {
    pieces.push_back(input.substr(start, 1 + random() % longest));
  }
  return pieces;
}

std::string random_text(std::string_view alphabet, size_t size, std::mt19937& random) {
  std::string text(size, ' ');
  for (char& letter : text) letter = alphabet[random() % alphabet.size()];
  return text;
}

// The rule for lines, written without regard to speed.
Messages expected_lines(std::string input, size_t limit) {
  Messages messages;
  while (!input.empty()) {
    const size_t line_feed = input.find('\n');
    const bool terminated = line_feed != std::string::npos;
    std::string line = input.substr(0, line_feed);
    input.erase(0, line.size() + 1);
    if (terminated && line.ends_with('\r')) line.pop_back();
    for (; line.size() > limit; line.erase(0, limit)) messages.emplace_back(LineEnd::noeol, line.substr(0, limit));
    messages.emplace_back(terminated ? LineEnd::eol : LineEnd::noeol, line);
  }
  return messages;
}

TEST_CASE("Any split of the input gives the same lines") {
  std::mt19937 random(Catch::rngSeed());
  for (int round = 0; round < 5000; ++round) {
    const size_t limit = 1 + random() % 6;
    const std::string input = random_text("abc\r\n", random() % 40, random);
    CAPTURE(limit, input);
    REQUIRE(frame_pieces({Framing::Kind::line, limit}, split_randomly(input, random)) == expected_lines(input, limit));
  }
}

TEST_CASE("Any split of the input gives the same packets, and drops a partial one") {
  std::mt19937 random(Catch::rngSeed());
  const size_t width = GENERATE(1, 2, 4);
  for (int round = 0; round < 1000; ++round) {
    Messages expected;
    std::string input;
    for (size_t count = 1 + random() % 6; count > 0; --count) {
      const std::string payload = random_text({"\0\1\n\xff", 4}, random() % (width == 1 ? 20 : 300), random);
      input.append(PacketHeader::make(width, payload.size()).value().view()).append(payload);
      expected.emplace_back(LineEnd::none, payload);
    }
    if (random() % 2 == 0) {
      input.resize(input.size() - 1 - random() % (width + expected.back().second.size()));
      expected.pop_back();
    }
    REQUIRE(frame_pieces({Framing::Kind::packet, width}, split_randomly(input, random)) == expected);
  }
}

TEST_CASE("Input is counted without packet headers, however it is split") {
  std::mt19937 random(Catch::rngSeed());
  const std::string input("\0\3abc\0\0\0\1d\1\0ef", 14);
  for (int round = 0; round < 100; ++round) {
    InputQueue queue;
    queue.count_packets(2);
    for (const std::string& piece : split_randomly(input, random)) queue.push(piece);
    REQUIRE(queue.total_read() == 6);
  }
}

TEST_CASE("A length must fit its header") {
  CHECK(PacketHeader::make(1, 255));
  CHECK_FALSE(PacketHeader::make(1, 256));
  CHECK_FALSE(PacketHeader::make(2, 65536));
  CHECK(PacketHeader::make(4, 0xffffffff));
  CHECK_FALSE(PacketHeader::make(4, 0x100000000));
}

TEST_CASE("Reading stops above 64 KiB and resumes below 32 KiB") {
  InputQueue queue;
  CHECK(queue.push(std::string(65536, 'x')));
  CHECK_FALSE(queue.push("x"));
  REQUIRE(queue.refill());
  queue.consume(65537 - 32768);
  CHECK_FALSE(queue.settle(false));
  queue.consume(1);
  CHECK(queue.settle(false));
  CHECK_FALSE(queue.settle(false));  // Reading is resumed only once.
  CHECK(queue.push(std::string(65536 - 32767, 'x')));
  CHECK_FALSE(queue.push("x"));
}

TEST_CASE("An incomplete frame does not count towards the bound on reading") {
  InputQueue queue;
  for (int round = 1; round <= 3; ++round) {
    CHECK_FALSE(queue.push(std::string(70000, 'x')));
    queue.refill();
    CHECK(queue.view().size() == size_t{70000} * round);
    CHECK(queue.settle(true));
  }
}

TEST_CASE("A port is busy from its high limit until under its low one") {
  const BusyLimits limits;
  CHECK_FALSE(limits.is_busy(8191, false));
  CHECK(limits.is_busy(8192, false));
  CHECK(limits.is_busy(4096, true));
  CHECK_FALSE(limits.is_busy(4095, true));

  const BusyLimits swapped{.low = 100, .high = 10};
  CHECK(swapped.is_busy(10, true));
  CHECK_FALSE(swapped.is_busy(9, true));
  CHECK_FALSE(BusyLimits::disabled().is_busy(size_t{1} << 40, false));
}

TEST_CASE("A task delivers messages until it has spent 4,000 reductions") {
  const auto [bytes, expected] =
      GENERATE(table<size_t, int>({{0, 40}, {63, 40}, {6400, 20}, {65536, 4}, {1 << 20, 1}}));
  TaskBudget budget;
  int messages = 0;
  for (; !budget.exhausted(); ++messages) budget.charge_message(bytes);
  CHECK(messages == expected);
}

TEST_CASE("Active counts add up, and their end is announced once") {
  ActiveMode mode;
  REQUIRE(mode.set(ActiveMode::Kind::counted, 1));
  REQUIRE(mode.set(ActiveMode::Kind::counted, 1));
  CHECK_FALSE(mode.set(ActiveMode::Kind::counted, ActiveMode::kMaximumCount));
  mode.count_message();
  CHECK(mode.wants_data());
  CHECK_FALSE(mode.take_passive_notice());
  mode.count_message();
  CHECK_FALSE(mode.wants_data());
  CHECK(mode.take_passive_notice());
  CHECK_FALSE(mode.take_passive_notice());
}

}  // namespace
}  // namespace clause::ports
