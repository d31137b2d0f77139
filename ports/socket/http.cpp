// ports/socket/http.cpp: parsing of start lines, headers and request targets, as lenient as OTP's.
#include "ports/socket/http.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "ports/socket/packet_types.h"

namespace clause::ports {
namespace {

constexpr auto kTokenCharacters = [] {
  std::array<bool, 256> table{};
  for (size_t code = '!'; code < 0x80; ++code) table[code] = true;
  for (const char separator : std::string_view("()<>@,;:\\\"/[]?={}")) table[static_cast<uint8_t>(separator)] = false;
  return table;
}();

bool is_token(char character) { return kTokenCharacters[static_cast<uint8_t>(character)]; }
bool is_blank(char character) { return character == ' ' || character == '\t'; }
bool is_digit(char character) { return character >= '0' && character <= '9'; }

class Scanner {
public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }

  template <class Predicate>
  std::string_view take_while(Predicate accepts) {
    size_t count = 0;
    while (count < rest_.size() && accepts(rest_[count])) ++count;
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  bool skip(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  bool skip_in_any_case(std::string_view prefix) {
    const auto folded = [](unsigned char letter) { return std::tolower(letter); };
    if (!std::ranges::equal(rest_.substr(0, prefix.size()), prefix, {}, folded, folded)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  bool skip_blanks() { return !take_while(is_blank).empty(); }

  // Gives false, and zero, if there is no digit.
  bool number(uint32_t& value) {
    const std::string_view digits = take_while(is_digit);
    value = 0;
    for (const char digit : digits) value = value * 10 + static_cast<uint32_t>(digit - '0');
    return !digits.empty();
  }

  bool version(HttpStart& start) { return skip("HTTP/") && number(start.major) && skip(".") && number(start.minor); }

private:
  std::string_view rest_;
};

std::optional<HttpStart> parse_status_line(Scanner scanner) {
  HttpStart start;
  if (!scanner.version(start) || !scanner.skip_blanks()) return std::nullopt;
  scanner.number(start.status);
  if (!scanner.at_end() && !scanner.skip_blanks()) return std::nullopt;
  start.phrase = scanner.rest();
  return start;
}

std::optional<HttpStart> parse_request_line(Scanner scanner) {
  HttpStart start{.is_request = true, .method = scanner.take_while(is_token)};
  if (start.method.empty() || !scanner.skip_blanks()) return std::nullopt;
  start.target = scanner.take_while([](char character) { return !is_blank(character); });
  scanner.skip_blanks();
  if (start.target.empty() || (!scanner.at_end() && !scanner.version(start))) return std::nullopt;
  return start;
}

HttpTarget parse_absolute_target(HttpTarget::Form form, Scanner scanner) {
  const std::string_view authority = scanner.take_while([](char character) { return character != '/'; });
  HttpTarget target{form, scanner.at_end() ? "/" : scanner.rest(), authority};
  const size_t bracket = authority.starts_with('[') ? authority.find(']') : std::string_view::npos;
  const size_t colon = authority.find(':', bracket == std::string_view::npos ? 0 : bracket);
  if (colon == std::string_view::npos) return target;
  target.host = authority.substr(0, colon);
  Scanner port(authority.substr(colon + 1));
  if (port.number(target.port) && !port.at_end()) target.port = 0;
  return target;
}

}  // namespace

std::optional<HttpStart> parse_http_start(std::string_view line) {
  const Scanner scanner(without_line_end(line));
  return line.starts_with("HTTP/") ? parse_status_line(scanner) : parse_request_line(scanner);
}

std::optional<HttpHeader> parse_http_header(std::string_view line) {
  Scanner scanner(without_line_end(line));
  const std::string_view name = scanner.take_while(is_token);
  if (!scanner.skip(":")) return std::nullopt;
  scanner.skip_blanks();
  return HttpHeader{name, scanner.rest()};
}

HttpTarget parse_http_target(std::string_view target) {
  using Form = HttpTarget::Form;
  if (target == "*") return {Form::asterisk};
  if (target.size() == 1 || target.starts_with('/')) return {Form::path, target};
  Scanner scanner(target);
  if (scanner.skip_in_any_case("http://")) return parse_absolute_target(Form::http, scanner);
  if (scanner.skip_in_any_case("https://")) return parse_absolute_target(Form::https, scanner);
  const size_t colon = target.find(':');
  if (colon == std::string_view::npos) return {Form::other, target};
  return {Form::other_scheme, target.substr(colon + 1), target.substr(0, colon)};
}

}  // namespace clause::ports
