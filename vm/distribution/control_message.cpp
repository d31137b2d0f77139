// vm/distribution/control_message.cpp: the forms of control messages.
#include "vm/distribution/control_message.h"

#include <string_view>

namespace clause::distribution {
namespace {

struct Form {
  Operation operation;
  // A letter for each element after the first, which take_field() explains. A last `+` stands for the payload.
  std::string_view fields;
};

std::optional<Form> form_of(int64_t code) {
  using enum Operation;
  switch (const auto operation = static_cast<Operation>(code >= 0 && code <= UINT8_MAX ? code : 0)) {
    case node_link: return {{operation, ""}};
    case link:
    case old_unlink: return {{operation, "Fp"}};
    case unlink:
    case unlink_acknowledged: return {{operation, "iFp"}};
    case group_leader: return {{operation, "fp"}};
    case monitor:
    case demonitor: return {{operation, "Fmr"}};
    case down: return {{down, "_prc"}};
    case payload_down: return {{down, "_pr+"}};
    case send: return {{send, "_p+"}};
    case traced_send: return {{send, "_pt+"}};
    case send_with_sender: return {{send, "fp+"}};
    case traced_send_with_sender: return {{send, "fpt+"}};
    case send_to_name: return {{send, "f_n+"}};
    case traced_send_to_name: return {{send, "f_nt+"}};
    case send_to_alias: return {{send, "fa+"}};
    case traced_send_to_alias: return {{send, "fat+"}};
    case exit: return {{exit, "Fpc"}};
    case traced_exit: return {{exit, "Fptc"}};
    case payload_exit: return {{exit, "Fp+"}};
    case traced_payload_exit: return {{exit, "Fpt+"}};
    case exit2: return {{exit2, "fpc"}};
    case traced_exit2: return {{exit2, "fptc"}};
    case payload_exit2: return {{exit2, "fp+"}};
    case traced_payload_exit2: return {{exit2, "fpt+"}};
    case spawn_request: return {{spawn_request, "rFp3_+"}};
    case traced_spawn_request: return {{spawn_request, "rFp3_t+"}};
    case spawn_reply: return {{spawn_reply, "rpbo"}};
    case traced_spawn_reply: return {{spawn_reply, "rpbot"}};
    default: return std::nullopt;
  }
}

// Keeps the field in its place, and gives whether it is of the right type.
bool take_field(char letter, Term field, Arrival& arrival) {
  const auto keep = [field](Term& place, bool is_valid) {
    place = field;
    return is_valid;
  };
  switch (letter) {
    case 'f': return keep(arrival.from, field.is_pid());
    case 'F': return keep(arrival.from, field.is(Kind::external_pid));
    case 'p': return keep(arrival.to, field.is_pid());
    case 'n': return keep(arrival.to, field.is_atom());
    case 'a': return keep(arrival.to, field.is_reference());
    case 'm': return keep(arrival.to, field.is_pid() || field.is_atom());
    case 'r': return keep(arrival.identifier, field.is_reference());
    case 'i': return keep(arrival.identifier, field.is_integer());
    case 'c': return keep(arrival.content, true);
    case 'o': return keep(arrival.content, field.is(Kind::external_pid) || field.is_atom());
    case 't': return keep(arrival.token, true);
    case '3': return field.is_tuple_of(3);
    case 'b': arrival.flags = field.is_small() ? field.as_small() : 0; return field.is_small();
    default: return true;
  }
}

// {Operation, Flags, From, To}, and then the token if the flags say so. Later releases may add elements.
std::optional<Arrival> parse_flagged(Tuple fields, Term payload) {
  Arrival arrival{.operation = Operation::send, .content = payload};
  if (fields.arity() < 4 || payload.is_none() || !take_field('b', fields[1], arrival)) return std::nullopt;
  const auto has = [&](int64_t flag) { return (arrival.flags & flag) != 0; };
  const char destination = has(kToAlias) ? 'a' : has(kToName) ? 'n' : 'p';
  if (!take_field('f', fields[2], arrival) || !take_field(destination, fields[3], arrival)) return std::nullopt;
  if (has(kWithToken) && fields.arity() > 4) arrival.token = fields[4];
  if (has(kIsExit)) arrival.operation = Operation::exit2;
  return arrival;
}

}  // namespace

std::optional<Arrival> parse_signal(Term control, Term payload) {
  if (!control.is_tuple() || Tuple(control).arity() == 0 || !Tuple(control)[0].is_small()) return std::nullopt;
  const Tuple fields(control);
  if (fields[0].same_word(code_of(Operation::flagged_signal))) return parse_flagged(fields, payload);
  const std::optional<Form> form = form_of(fields[0].as_small());
  if (!form || form->fields.ends_with('+') == payload.is_none()) return std::nullopt;
  if (fields.arity() != form->fields.size() + (payload.is_none() ? 1 : 0)) return std::nullopt;
  Arrival arrival{.operation = form->operation, .content = payload, .control = control};
  for (size_t index = 1; index < fields.arity(); ++index) {
    if (!take_field(form->fields[index - 1], fields[index], arrival)) return std::nullopt;
  }
  return arrival;
}

}  // namespace clause::distribution
