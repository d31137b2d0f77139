// ports/socket/http.h: the parts of HTTP/1's start lines and headers. Every view points into the line that was parsed.
//
// Threads: pure functions.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace clause::ports {

struct HttpStart {
  bool is_request = false;
  uint32_t major = 0;  // A request without a version is of HTTP/0.9.
  uint32_t minor = 9;
  std::string_view method;
  std::string_view target;
  uint32_t status = 0;
  std::string_view phrase;
};

struct HttpHeader {
  std::string_view name;
  std::string_view value;
};

struct HttpTarget {
  enum class Form : uint8_t { asterisk, path, http, https, other_scheme, other };

  Form form;
  std::string_view rest;  // The path, or what follows another scheme.
  std::string_view host;  // Or that scheme.
  uint32_t port = 0;      // Zero if none is given.
};

// Both take a line with its end, and give nothing for a malformed one.
std::optional<HttpStart> parse_http_start(std::string_view line);
std::optional<HttpHeader> parse_http_header(std::string_view line);

HttpTarget parse_http_target(std::string_view target);

}  // namespace clause::ports
