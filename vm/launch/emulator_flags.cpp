// vm/launch/emulator_flags.cpp: the table of OTP's emulator flags, with the values that each allows.
#include "vm/launch/emulator_flags.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "vm/support/machine_resources.h"

namespace clause {
namespace {

constexpr int64_t kMostSchedulers = 1024, kMostTableEntries = 134'217'727, kLargest = INT64_MAX >> 4;

struct Values {
  enum class Kind : uint8_t { none, any, listed, perhaps_listed, number };
  Kind kind;
  std::string_view listed;  // between blanks; allowed beside a number too
  int64_t least = 0, most = 0;
};

constexpr Values kNone{Values::Kind::none}, kAny{Values::Kind::any};
constexpr Values one_of(std::string_view words) { return {Values::Kind::listed, words}; }
constexpr Values perhaps(std::string_view words) { return {Values::Kind::perhaps_listed, words}; }
constexpr Values range(int64_t least, int64_t most, std::string_view words = {}) {
  return {Values::Kind::number, words, least, most};
}
constexpr Values kBoolean = one_of("true false"), kCount = range(0, kLargest);
constexpr Values kBusyWait = one_of("none very_short short medium long very_long");
constexpr Values kWakeUp = one_of("very_low low medium high very_high");
constexpr Values kBinding = one_of("u ns ts ps s nnts nnps tnnps db");
constexpr Values kBadNames = perhaps("w i e");

struct Row {
  std::string_view name;
  Values values;
};

// The VM acts on these, in vm/launch/launch.cpp and stdlib/boot/clause_flags.erl.
constexpr Row kEffective[] = {
    {"A", range(0, 1024)},
    {"B", perhaps("c d i")},
    {"C", one_of("no_time_warp single_time_warp multi_time_warp")},
    {"c", perhaps("true false")},
    {"e", kCount},
    {"fna", kBadNames},
    {"fnl", kNone},
    {"fnu", kBadNames},
    {"hmax", kCount},
    {"hmaxel", kBoolean},
    {"hmaxib", kBoolean},
    {"hmaxk", kBoolean},
    {"hmbs", kCount},
    {"hmqd", one_of("on_heap off_heap")},
    {"hms", kCount},
    {"JPcover", one_of("true false function function_counters line line_counters")},
    {"JPperf", one_of("true false dump map fp no_fp")},
    {"P", range(1024, kMostTableEntries, "legacy")},
    {"pad", kBoolean},
    {"pc", one_of("latin1 unicode")},
    {"Q", range(1024, kMostTableEntries, "legacy")},
    {"S", kAny},
    {"sbt", kBinding},
    {"sbwt", kBusyWait},
    {"sct", kAny},
    {"SDcpu", kAny},
    {"SDio", range(1, 1024)},
    {"SDPcpu", kAny},
    {"SP", kAny},
    {"ssrct", kNone},
    {"stbt", kBinding},
    {"t", range(8192, INT32_MAX)},
    {"V", kNone},
    {"W", one_of("w i e")},
    {"zdbbl", range(1, 2'097'151)},
    {"zhft", range(0, INT32_MAX, "infinity")},
    {"zosrl", range(1, kMostTableEntries)},
};

// These tune parts of OTP's runtime that Clause does not have.
constexpr Row kTuning[] = {
    {"a", range(16, 8192)},
    {"D", kNone},
    {"d", kNone},
    {"dcg", kCount},
    {"Dibpl", kBoolean},
    {"ec", kNone},
    {"hpds", kCount},
    {"IOp", kCount},
    {"IOPp", kCount},
    {"IOPt", kCount},
    {"IOs", kBoolean},
    {"IOt", kCount},
    {"JDdump", kBoolean},
    {"JMsingle", kBoolean},
    {"JPperfdirectory", kAny},
    {"K", kBoolean},
    {"L", kNone},
    {"n", one_of("s a d")},
    {"R", kCount},
    {"r", kNone},
    {"rg", kCount},
    {"sbwtdcpu", kBusyWait},
    {"sbwtdio", kBusyWait},
    {"scl", kBoolean},
    {"secio", kBoolean},
    {"sfwi", kCount},
    {"spp", kBoolean},
    {"sss", range(20, 8192)},
    {"sssdcpu", range(20, 8192)},
    {"sssdio", range(20, 8192)},
    {"sub", kBoolean},
    {"swct", one_of("very_eager eager medium lazy very_lazy")},
    {"sws", one_of("default legacy")},
    {"swt", kWakeUp},
    {"swtdcpu", kWakeUp},
    {"swtdio", kWakeUp},
    {"T", range(0, 9)},
    {"v", kNone},
    {"zdntgc", range(0, 100'000'000, "infinity")},
    {"zebwt", kAny},
};

std::optional<int64_t> integer(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

bool allows(const Values& values, std::string_view text) {
  if (values.kind == Values::Kind::any || std::ranges::count(split_at_blanks(values.listed), text) != 0) return true;
  const std::optional<int64_t> value = integer(text);
  return values.kind == Values::Kind::number && value && *value >= values.least && *value <= values.most;
}

std::string expectation(const Values& values) {
  if (values.kind == Values::Kind::any) return "a value";
  if (values.kind != Values::Kind::number) return "one of: " + std::string(values.listed);
  if (values.most == kLargest) return "a whole number";
  return "a number from " + std::to_string(values.least) + " to " + std::to_string(values.most);
}

// A value may follow the name in the same word, so the longest name counts.
const Row* row_for(std::string_view word) {
  const Row* best = nullptr;
  for (const std::span<const Row> rows : {std::span<const Row>(kEffective), std::span<const Row>(kTuning)}) {
    for (const Row& row : rows) {
      if (word.starts_with(row.name) && (best == nullptr || row.name.size() > best->name.size())) best = &row;
    }
  }
  return best;
}

// +M, then an allocator's letter and one of its many settings.
bool is_allocator_flag(std::string_view word) {
  return word.size() > 2 && word[0] == 'M' && std::string_view("BDEFHILMRSTXYZadeilu").find(word[1]) != word.npos;
}

// "A:B", "A" or ":B". What is left out is zero.
std::pair<int64_t, int64_t> pair_of(std::string_view flag, std::string_view text) {
  const size_t colon = text.find(':');
  const auto first = colon == 0 ? 0 : integer(text.substr(0, colon));
  const auto second = colon == text.npos ? 0 : integer(text.substr(colon + 1));
  if (!first || !second || std::max(std::abs(*first), std::abs(*second)) > 100 * kMostSchedulers) {
    throw FlagError(std::string(flag) + " needs a number, or two with a colon between, and not " + std::string(text));
  }
  return {*first, *second};
}

}  // namespace

size_t EmulatorFlags::take(std::span<const std::string> words) {
  const std::string_view word = std::string_view(words[0]).substr(1);
  const bool has_next = words.size() > 1 && words[1] != "--" && words[1] != "-extra";
  if (is_allocator_flag(word)) return has_next && !words[1].starts_with('+') && !words[1].starts_with('-') ? 2 : 1;
  const Row* row = row_for(word);
  if (row == nullptr) throw FlagError("unknown flag " + words[0]);

  const Values& values = row->values;
  std::string_view value = word.substr(row->name.size());
  const bool may_be_bare = values.kind == Values::Kind::none || values.kind == Values::Kind::perhaps_listed;
  const bool takes_next = value.empty() && has_next && (!may_be_bare || allows(values, words[1]));
  if (takes_next) value = words[1];
  if (value.empty() ? !may_be_bare : !allows(values, value)) {
    if (!takes_next && !value.empty() && !integer(value)) throw FlagError("unknown flag " + words[0]);
    throw FlagError("+" + std::string(row->name) + " needs " + expectation(values));
  }
  // The three flags for the encoding of names are one setting.
  if (row->name.starts_with("fn")) {
    values_["fn"] = std::string(row->name.substr(2)).append(value);
  } else if (row->name == "stbt") {
    values_["sbt"] = value;  // Neither fails where no thread can be bound.
  } else if (row >= std::begin(kEffective) && row < std::end(kEffective)) {
    values_[std::string(row->name)] = value;
  }
  return takes_next ? 2 : 1;
}

std::optional<std::string> EmulatorFlags::text(std::string_view name) const {
  const auto found = values_.find(name);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<size_t> EmulatorFlags::number(std::string_view name) const {
  const std::optional<size_t> value = integer(text(name).value_or(""));
  // OTP rounds the sizes of its tables of processes and ports up in the same way.
  return value && (name == "P" || name == "Q") ? std::bit_ceil(*value) : value;
}

std::optional<SchedulerCounts> EmulatorFlags::schedulers() const { return counts("S", "SP", available_cpus()); }

std::optional<SchedulerCounts> EmulatorFlags::dirty_schedulers(size_t normal) const {
  return counts("SDcpu", "SDPcpu", normal);
}

std::optional<SchedulerCounts> EmulatorFlags::counts(const std::string& flag, const std::string& share_flag,
                                                     size_t by_default) const {
  if (!text(flag) && !text(share_flag)) return std::nullopt;
  const auto usual = static_cast<int64_t>(by_default);
  auto [configured, online] = pair_of('+' + flag, text(flag).value_or("0"));
  // Zero is the default, and a negative number counts down from it.
  if (configured <= 0) configured = std::max(configured + usual, online);
  if (online <= 0) online = std::min(online + usual, configured);
  if (text(share_flag)) {
    const auto [share, online_share] = pair_of('+' + share_flag, *text(share_flag));
    if (share != 0) configured = configured * share / 100;
    online = online_share != 0 ? online * online_share / 100 : std::min(online, configured);
    if (share >= 0 && online_share >= 0) configured = std::max(configured, online = std::max<int64_t>(online, 1));
  }
  if (online < 1 || online > configured || configured > kMostSchedulers) {
    throw FlagError('+' + flag + ": there can be 1 to 1024 schedulers, and no more of them online than there are");
  }
  return SchedulerCounts{static_cast<size_t>(configured), static_cast<size_t>(online)};
}

}  // namespace clause
