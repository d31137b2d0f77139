// vm/socket/socket_options.cpp: options that the driver keeps, and the encoding of those that the kernel keeps.
//
// Threads: under the port's lock.
#include "vm/socket/socket_options.h"

#include <cerrno>
#include <cstring>

#include "ports/socket/socket_calls.h"
#include "ports/socket/system_sockets.h"
#include "vm/data/lists.h"
#include "vm/erlang_ports/port_terms.h"
#include "vm/socket/address_terms.h"
#include "vm/socket/packet_terms.h"

namespace clause {
namespace {

using ports::SocketSettings;
using ports::system::Lingering;
using ports::system::SocketOption;

constexpr int64_t kLargestRawOption = UINT16_MAX;
constexpr size_t kLargestUdpBuffer = size_t{1} << 16;

bool is_int(Term term) { return Int::accepts(term) && term.as_small() >= 0; }
int as_int(Term term) { return static_cast<int>(term.as_small()); }

struct Setting {
  std::string_view name;
  bool (*set)(SocketSettings& settings, Term value);
  Term (*get)(const SocketSettings& settings);
  bool is_for_streams = false;
};

constexpr Setting for_streams(Setting setting) {
  setting.is_for_streams = true;
  return setting;
}

template <bool SocketSettings::* Member>
constexpr Setting flag(std::string_view name) {
  return {name,
          [](SocketSettings& settings, Term value) {
            settings.*Member = value.is_true();
            return value.is_boolean();
          },
          [](const SocketSettings& settings) { return Term::boolean(settings.*Member); }};
}

template <size_t SocketSettings::* Member, size_t Minimum = 0>
constexpr Setting size(std::string_view name) {
  return {name,
          [](SocketSettings& settings, Term value) {
            if (is_int(value)) settings.*Member = std::max(Minimum, static_cast<size_t>(value.as_small()));
            return is_int(value);
          },
          [](const SocketSettings& settings) { return Term::small(static_cast<int64_t>(settings.*Member)); }};
}

bool choose(bool& member, Term value, Term for_true, Term for_false) {
  member = value.same_word(for_true);
  return member || value.same_word(for_false);
}

bool set_packet(SocketSettings& settings, Term value) {
  const std::optional<PacketFormat> format = parse_packet_format(value);
  if (!format) return false;
  settings.packet = format->type;
  settings.http_binaries = format->http_binaries;
  return true;
}

bool set_line_delimiter(SocketSettings& settings, Term value) {
  if (is_byte(value)) settings.line_delimiter = static_cast<char>(value.as_small());
  return is_byte(value);
}

bool set_send_timeout(SocketSettings& settings, Term value) {
  settings.send_timeout = is_int(value) ? std::optional(value.as_small()) : std::nullopt;
  return (value.is_small() && value.as_small() >= 0) || value.same_word("infinity"_atom);
}

constexpr Setting kSettings[] = {
    {"active", [](SocketSettings& settings, Term value) { return set_active_mode(settings.active, value); },
     [](const SocketSettings& settings) { return active_mode_term(settings.active); }},
    {"packet", set_packet,
     [](const SocketSettings& settings) { return packet_format_term({settings.packet, settings.http_binaries}); }},
    {"mode",
     [](SocketSettings& settings, Term value) { return choose(settings.binary, value, "binary"_atom, "list"_atom); },
     [](const SocketSettings& settings) { return settings.binary ? "binary"_atom : "list"_atom; }},
    {"deliver",
     [](SocketSettings& settings, Term value) {
       return choose(settings.delivers_as_port, value, "port"_atom, "term"_atom);
     },
     [](const SocketSettings& settings) { return settings.delivers_as_port ? "port"_atom : "term"_atom; }},
    {"line_delimiter", set_line_delimiter,
     [](const SocketSettings& settings) { return Term::small(static_cast<uint8_t>(settings.line_delimiter)); }},
    for_streams({"send_timeout", set_send_timeout,
                 [](const SocketSettings& settings) {
                   return settings.send_timeout ? Term::small(*settings.send_timeout) : "infinity"_atom;
                 }}),
    flag<&SocketSettings::exit_on_close>("exit_on_close"),
    for_streams(flag<&SocketSettings::show_econnreset>("show_econnreset")),
    for_streams(flag<&SocketSettings::delay_send>("delay_send")),
    for_streams(flag<&SocketSettings::send_timeout_close>("send_timeout_close")),
    for_streams(flag<&SocketSettings::read_ahead>("read_ahead")),
    flag<&SocketSettings::debug>("debug"),
    flag<&SocketSettings::exclusiveaddruse>("exclusiveaddruse"),
    flag<&SocketSettings::non_block_send>("non_block_send"),
    size<&SocketSettings::packet_size>("packet_size"),
    size<&SocketSettings::header>("header"),
    size<&SocketSettings::buffer, 1>("buffer"),
    for_streams(size<&SocketSettings::high_watermark>("high_watermark")),
    for_streams(size<&SocketSettings::low_watermark>("low_watermark")),
    size<&SocketSettings::high_msgq_watermark, 1>("high_msgq_watermark"),
    size<&SocketSettings::low_msgq_watermark, 1>("low_msgq_watermark"),
    size<&SocketSettings::read_packets, 1>("read_packets"),
};

const Setting* find_setting(std::string_view name) {
  for (const Setting& setting : kSettings) {
    if (setting.name == name) return &setting;
  }
  return nullptr;
}

template <class Value>
std::string encode(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Value>
Value decode(std::string_view bytes) {
  Value value{};
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

std::optional<std::string> encode_ipv4(Term term) {
  if (term.same_word("any"_atom)) return std::string(4, '\0');
  std::optional<ports::SocketAddress> address = term.is_tuple_of(4) ? parse_ip_address(term) : std::nullopt;
  return address ? std::optional(std::move(address->bytes)) : std::nullopt;
}

// {Group, Interface} or {Group, Interface, InterfaceIndex}.
std::optional<std::string> encode_ipv4_membership(Term term) {
  if (!term.is_tuple_of(2) && !term.is_tuple_of(3)) return std::nullopt;
  const Tuple parts(term);
  const std::optional<std::string> group = encode_ipv4(parts[0]);
  const std::optional<std::string> interface = encode_ipv4(parts[1]);
  const Term index = parts.arity() == 3 ? parts[2] : Term::small(0);
  if (!group || !interface || !is_int(index)) return std::nullopt;
  return *group + *interface + encode(as_int(index));
}

// {Group, InterfaceIndex}.
std::optional<std::string> encode_ipv6_membership(Term term) {
  if (!term.is_tuple_of(2)) return std::nullopt;
  const Tuple parts(term);
  const std::optional<ports::SocketAddress> group = parse_ip_address(parts[0]);
  if (!group || group->family != ports::Family::ipv6 || !is_int(parts[1])) return std::nullopt;
  return group->bytes + encode(as_int(parts[1]));
}

std::optional<std::string> encode_option(SocketOption::Type type, Term value) {
  using Type = SocketOption::Type;
  if (type == Type::flag && value.is_boolean()) return encode(value.is_true() ? 1 : 0);
  if (type == Type::number && Int::accepts(value)) return encode(as_int(value));
  if (type == Type::text && is_binary(value)) return std::string(Binary(value).text());
  if (type == Type::interface_address) return encode_ipv4(value);
  if (type == Type::ipv4_membership) return encode_ipv4_membership(value);
  if (type == Type::ipv6_membership) return encode_ipv6_membership(value);
  if (type != Type::linger || !value.is_tuple_of(2)) return std::nullopt;
  const Tuple pair(value);
  if (!pair[0].is_boolean() || !is_int(pair[1])) return std::nullopt;
  return encode(Lingering{pair[0].is_true() ? 1 : 0, as_int(pair[1])});
}

Term decode_option(Heap& heap, SocketOption::Type type, std::string_view bytes) {
  using Type = SocketOption::Type;
  if (type == Type::flag) return Term::boolean(decode<int>(bytes) != 0);
  if (type == Type::number) return Term::small(decode<int>(bytes));
  if (type == Type::text) return make_binary(heap, bytes.substr(0, bytes.find('\0')));
  if (type == Type::ancillary) return ancillary_term(heap, ports::ancillary_in(ports::parse_controls(bytes)));
  if (type != Type::linger) return host_term(heap, {ports::Family::ipv4, std::string(bytes.substr(0, 4))});
  const auto value = decode<Lingering>(bytes);
  return heap.tuple(Term::boolean(value.is_on != 0), Term::small(value.seconds));
}

// {raw, Level, Number, Value}.
bool is_raw_option(Term term) {
  if (!term.is_tuple_of(4)) return false;
  const Tuple parts(term);
  return parts[0].same_word("raw"_atom) && is_int(parts[1]) && is_int(parts[2]);
}

// What a list of options asks for, gathered before any of it is applied.
class Changes {
public:
  explicit Changes(ports::Family family) : family_(family) {}
  explicit Changes(const ports::Socket& socket)
      : settings_(socket.settings()),
        family_(socket.family()),
        largest_buffer_(socket.is_stream() ? SIZE_MAX : kLargestUdpBuffer) {}

  bool add(Term option) {
    if (option.is_atom()) return choose(settings_.binary, option, "binary"_atom, "list"_atom);
    if (!option.is_tuple()) return false;
    const Tuple parts(option);
    if (is_tagged_tuple(option, "raw"_atom, 4)) return add_raw(parts[1], parts[2], parts[3]);
    if (is_tagged_pair(option, "raw"_atom) && parts[1].is_tuple_of(3)) {
      const Tuple raw(parts[1]);
      return add_raw(raw[0], raw[1], raw[2]);
    }
    return parts.arity() == 2 && parts[0].is_atom() && add_named(atom_text(parts[0]), parts[1]);
  }

  int apply(ports::Socket& socket) const {
    for (const auto& [level, number, value, refusal] : kernel_) {
      const int error = ports::system::set_option(socket.descriptor(), level, number, value);
      if (error != 0 && refusal == SocketOption::Refusal::reported) return EINVAL;
    }
    socket.configure(settings_);
    if (name_space_) socket.set_name_space(*name_space_);
    return 0;
  }

private:
  struct KernelChange {
    int level;
    int number;
    std::string value;
    SocketOption::Refusal refusal = SocketOption::Refusal::ignored;
  };

  // The level `newer` is from clause_socket:sort_options/3.
  bool add_raw(Term level, Term number, Term value) {
    if (level.same_word("newer"_atom) && number.is_atom()) return add_named(atom_text(number), value);
    if (!is_int(level) || !is_int(number) || !is_binary(value)) return false;
    kernel_.push_back({as_int(level), as_int(number), std::string(Binary(value).text())});
    return true;
  }

  bool add_named(std::string_view name, Term value) {
    if (const Setting* setting = find_setting(name)) {
      buffer_chosen_ = buffer_chosen_ || name == "buffer";
      if (!setting->set(settings_, value)) return false;
      if (name == "low_watermark")
        settings_.high_watermark = std::max(settings_.high_watermark, settings_.low_watermark);
      if (name == "high_watermark")
        settings_.low_watermark = std::min(settings_.high_watermark, settings_.low_watermark);
      if (name != "exclusiveaddruse") return true;
    }
    const SocketOption* option = ports::system::find_socket_option(name, family_);
    if (name == "exclusiveaddruse" && option == nullptr) return true;  // Only Windows has a use for it.
    if (name == "netns" && is_binary(value)) {
      name_space_ = Binary(value).text();
      return true;
    }
    if (name == "priority") settings_.has_priority = true;
    if (name == "reuseaddr") settings_.reuseaddr = value.is_true();
    std::optional<std::string> bytes = option != nullptr ? encode_option(option->type, value) : std::nullopt;
    if (!bytes) return false;
    kernel_.push_back({option->level, option->number, std::move(*bytes), option->refusal});
    if (name == "recbuf" && !buffer_chosen_ && is_int(value)) {
      settings_.buffer = std::max(settings_.buffer, std::min<size_t>(as_int(value), largest_buffer_));
    }
    return true;
  }

  SocketSettings settings_;
  ports::Family family_;
  size_t largest_buffer_ = SIZE_MAX;  // That follows from `recbuf`.
  std::vector<KernelChange> kernel_;
  std::optional<std::string> name_space_;
  bool buffer_chosen_ = false;
};

// These two give none() for a bad request, and [] for an option that the socket does not have.
Term get_raw_option(Heap& heap, const ports::Socket& socket, Tuple request) {
  std::string value;
  if (is_binary(request[3])) {
    value = Binary(request[3]).text();
  } else if (is_int(request[3]) && request[3].as_small() <= kLargestRawOption) {
    value.resize(static_cast<size_t>(request[3].as_small()));
  } else {
    return Term::none();
  }
  if (ports::system::get_option(socket.descriptor(), as_int(request[1]), as_int(request[2]), value) != 0)
    return Term::nil();
  return heap.tuple(request[0], request[1], request[2], make_binary(heap, value));
}

Term get_option(Heap& heap, const ports::Socket& socket, Term name) {
  if (is_raw_option(name)) return get_raw_option(heap, socket, Tuple(name));
  if (!name.is_atom()) return Term::none();
  if (const Setting* setting = find_setting(atom_text(name))) {
    if (setting->is_for_streams && !socket.is_stream()) return Term::nil();
    return heap.tuple(name, setting->get(socket.settings()));
  }
  if (name.same_word("netns"_atom)) {
    return socket.name_space() ? heap.tuple(name, make_binary(heap, *socket.name_space())) : Term::nil();
  }
  const SocketOption* option = ports::system::find_socket_option(atom_text(name), socket.family());
  if (option == nullptr) return Term::none();
  if (name.same_word("reuseaddr"_atom) && option->number == ports::system::kNoSuchOption) {
    return heap.tuple(name, Term::boolean(socket.settings().reuseaddr));
  }
  constexpr size_t kLongestValue = 256;
  const bool is_long = option->type == SocketOption::Type::text || option->type == SocketOption::Type::ancillary;
  std::string value(is_long ? kLongestValue : sizeof(Lingering), '\0');
  if (ports::system::get_option(socket.descriptor(), option->level, option->number, value) != 0) return Term::nil();
  return heap.tuple(name, decode_option(heap, option->type, value));
}

}  // namespace

int set_socket_options(ports::Socket& socket, Term options) {
  Changes changes(socket);
  for (; options.is_cons(); options = options.tail()) {
    if (!changes.add(options.head())) return EINVAL;
  }
  return options.is_nil() ? changes.apply(socket) : EINVAL;
}

bool is_socket_option(Term option) {
  return Changes(ports::Family::ipv4).add(option) || Changes(ports::Family::ipv6).add(option);
}

Term get_socket_options(Heap& heap, const ports::Socket& socket, Term names) {
  ListBuilder options(heap);
  for (; names.is_cons(); names = names.tail()) {
    const Term option = get_option(heap, socket, names.head());
    if (option.is_none()) return option;
    if (!option.is_nil()) options.push(option);
  }
  return names.is_nil() ? options.finish() : Term::none();
}

}  // namespace clause
