// vm/socket/packet_terms.cpp: the terms of HTTP and TLS packets, and erlang:decode_packet/3.
#include "vm/socket/packet_terms.h"

#include <algorithm>
#include <array>
#include <climits>

#include "ports/socket/http.h"
#include "vm/context/builtin.h"
#include "vm/data/lists.h"
#include "vm/erlang_ports/port_terms.h"

namespace clause {
namespace {

using ports::PacketType;

struct NamedFormat {
  std::string_view name;
  PacketFormat format;
};

constexpr NamedFormat kNamedFormats[] = {
    {"raw", {PacketType::raw}},           {"line", {PacketType::line}},
    {"http", {PacketType::http}},         {"http_bin", {PacketType::http, true}},
    {"httph", {PacketType::http_header}}, {"httph_bin", {PacketType::http_header, true}},
    {"asn1", {PacketType::asn1}},         {"cdr", {PacketType::cdr}},
    {"sunrm", {PacketType::sunrm}},       {"fcgi", {PacketType::fcgi}},
    {"tpkt", {PacketType::tpkt}},         {"ssl_tls", {PacketType::ssl_tls}},
    {"ssl", {PacketType::ssl_tls}},
};

constexpr PacketType kNumberedTypes[] = {PacketType::raw, PacketType::length_1, PacketType::length_2,
                                         PacketType::length_4};

// Names that are delivered as atoms. A header's number is its place here, from one.
constexpr std::string_view kKnownMethods[] = {"GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS", "TRACE"};
// clang-format off
constexpr std::string_view kKnownHeaders[] = {
    "Cache-Control", "Connection", "Date", "Pragma", "Transfer-Encoding", "Upgrade", "Via", "Accept", "Accept-Charset",
    "Accept-Encoding", "Accept-Language", "Authorization", "From", "Host", "If-Modified-Since", "If-Match",
    "If-None-Match", "If-Range", "If-Unmodified-Since", "Max-Forwards", "Proxy-Authorization", "Range", "Referer",
    "User-Agent", "Age", "Location", "Proxy-Authenticate", "Public", "Retry-After", "Server", "Vary", "Warning",
    "Www-Authenticate", "Allow", "Content-Base", "Content-Encoding", "Content-Language", "Content-Length",
    "Content-Location", "Content-Md5", "Content-Range", "Content-Type", "Etag", "Expires", "Last-Modified",
    "Accept-Ranges", "Set-Cookie", "Set-Cookie2", "X-Forwarded-For", "Cookie", "Keep-Alive", "Proxy-Connection"};
// clang-format on

// From one; zero if the name is not there.
size_t place_in(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? 0 : static_cast<size_t>(found - names.begin()) + 1;
}

// A capital at the start and after each hyphen, and small letters elsewhere. A very long name is left alone.
std::string capitalise(std::string_view name) {
  constexpr size_t kLongestCapitalised = 50;
  std::string result(name);
  if (name.size() > kLongestCapitalised) return result;
  bool starts_word = true;
  for (char& letter : result) {
    letter = static_cast<char>(starts_word ? std::toupper(letter) : std::tolower(letter));
    starts_word = !starts_word && letter == '-';
  }
  return result;
}

class HttpTerms {
public:
  HttpTerms(Heap& heap, bool binaries) : heap_(heap), binaries_(binaries) {}

  Term start_line(std::string_view line) {
    const std::optional<ports::HttpStart> start = ports::parse_http_start(line);
    if (!start) return error(line);
    const Term version = heap_.tuple(Term::small(start->major), Term::small(start->minor));
    if (!start->is_request) {
      return heap_.tuple("http_response"_atom, version, Term::small(start->status), text(start->phrase));
    }
    const Term method = place_in(kKnownMethods, start->method) != 0 ? intern(start->method) : text(start->method);
    return heap_.tuple("http_request"_atom, method, target(ports::parse_http_target(start->target)), version);
  }

  Term header(std::string_view line) {
    if (ports::without_line_end(line).empty()) return "http_eoh"_atom;
    const std::optional<ports::HttpHeader> header = ports::parse_http_header(line);
    if (!header) return error(line);
    const std::string name = capitalise(header->name);
    const size_t number = place_in(kKnownHeaders, name);
    return heap_.tuple("http_header"_atom, Term::small(static_cast<int64_t>(number)),
                       number != 0 ? intern(name) : text(name), text(header->name), text(header->value));
  }

private:
  Term text(std::string_view bytes) { return make_port_data(heap_, bytes, binaries_); }
  Term error(std::string_view line) { return heap_.tuple("http_error"_atom, text(line)); }

  Term target(const ports::HttpTarget& parsed) {
    using Form = ports::HttpTarget::Form;
    if (parsed.form == Form::asterisk) return "*"_atom;
    if (parsed.form == Form::other) return text(parsed.rest);
    if (parsed.form == Form::path) return heap_.tuple("abs_path"_atom, text(parsed.rest));
    if (parsed.form == Form::other_scheme) return heap_.tuple("scheme"_atom, text(parsed.host), text(parsed.rest));
    return heap_.tuple("absoluteURI"_atom, parsed.form == Form::http ? "http"_atom : "https"_atom, text(parsed.host),
                       parsed.port != 0 ? Term::small(parsed.port) : "undefined"_atom, text(parsed.rest));
  }

  Heap& heap_;
  bool binaries_;
};

bool apply_decode_option(ports::PacketRules& rules, Term option) {
  if (!option.is_tuple_of(2)) return false;
  const Tuple pair(option);
  if (!Natural::accepts(pair[1]) || pair[1].as_small() > UINT_MAX) return false;
  const auto value = static_cast<size_t>(pair[1].as_small());
  if (pair[0].same_word("packet_size"_atom)) {
    rules.largest_body = value;
  } else if (pair[0].same_word("line_length"_atom)) {
    rules.longest_line = value;
  } else if (pair[0].same_word("line_delimiter"_atom) && rules.type == PacketType::line && value <= UINT8_MAX) {
    rules.delimiter = static_cast<char>(value);
  } else {
    return false;
  }
  return true;
}

Term decoded_packet(Heap& heap, PacketFormat format, const Binary& input, std::string_view body) {
  if (is_http(format.type)) return http_term(heap, format, body);
  if (format.type == PacketType::ssl_tls) return tls_record_term(heap, Term::nil(), body);
  return sub_binary(heap, input.term(), static_cast<size_t>(body.data() - input.text().data()), body.size());
}

Result decode_packet(Context& context, Term type, Binary input, ListElements options) {
  const std::optional<PacketFormat> format = parse_packet_format(type);
  if (!format) return context.bad_option();
  ports::PacketRules rules{format->type};
  for (const Term option : options) {
    if (!apply_decode_option(rules, option)) return badarg();
  }

  Heap& heap = context.heap;
  const ports::PacketExtent extent = ports::measure_packet(rules, input.text());
  if (extent.status == ports::PacketExtent::Status::invalid) return heap.tuple("error"_atom, "invalid"_atom);
  if (extent.status == ports::PacketExtent::Status::incomplete) {
    const auto length = static_cast<int64_t>(extent.length);
    return heap.tuple("more"_atom, length != 0 ? Term::small(length) : "undefined"_atom);
  }
  return heap.tuple("ok"_atom, decoded_packet(heap, *format, input, extent.body),
                    sub_binary(heap, input.term(), extent.length, input.size() - extent.length));
}

constexpr Builtin kBuiltins[] = {builtin<decode_packet>("erlang", "decode_packet")};
const BuiltinTable table(kBuiltins);

}  // namespace

std::optional<PacketFormat> parse_packet_format(Term name) {
  for (const PacketType type : kNumberedTypes) {
    if (name.same_word(packet_format_term({type}))) return PacketFormat{type};
  }
  for (const NamedFormat& named : kNamedFormats) {
    if (name.is_atom() && atom_text(name) == named.name) return named.format;
  }
  return std::nullopt;
}

Term packet_format_term(PacketFormat format) {
  const size_t width = ports::header_width(format.type);
  if (width != 0 || format.type == PacketType::raw) return Term::small(static_cast<int64_t>(width));
  for (const auto& [name, known] : kNamedFormats) {
    if (known.type == format.type && known.http_binaries == format.http_binaries) return intern(name);
  }
  return "undefined"_atom;
}

Term http_term(Heap& heap, PacketFormat format, std::string_view line) {
  HttpTerms terms(heap, format.http_binaries);
  return format.type == PacketType::http ? terms.start_line(line) : terms.header(line);
}

Term tls_record_term(Heap& heap, Term socket, std::string_view packet) {
  const auto byte_at = [&](size_t index) { return Term::small(static_cast<uint8_t>(packet[index])); };
  if (!ports::is_ssl2_hello(packet)) {
    return heap.tuple("ssl_tls"_atom, socket, byte_at(0), heap.tuple(byte_at(1), byte_at(2)),
                      make_binary(heap, packet.substr(5)));
  }
  // Dressed as the handshake message of a later version: its type, a length of three bytes, and the rest.
  constexpr int64_t kHandshake = 22;
  const std::string_view hello = packet.substr(3);
  std::string message = {1, 0, static_cast<char>(hello.size() >> 8), static_cast<char>(hello.size())};
  return heap.tuple("ssl_tls"_atom, socket, Term::small(kHandshake), heap.tuple(byte_at(3), byte_at(4)),
                    make_binary(heap, message.append(hello)));
}

}  // namespace clause
