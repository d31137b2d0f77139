#include "tests/fuzz/targets.h"

#include <cstdio>
#include <cstdlib>
#include <string>

#include "bytecode/archive.h"
#include "bytecode/disassembler.h"
#include "ports/framer.h"
#include "vm/data/bitstrings.h"
#include "vm/data/compare.h"
#include "vm/data/external_format.h"
#include "vm/data/hash.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/ets/match_spec.h"
#include "vm/exec/machine.h"
#include "vm/socket/packet_terms.h"

namespace clause::fuzz {
namespace {

using bytecode::Bytes;

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", promise);
  std::abort();
}

void check_term(Heap& heap, Term term) {
  std::vector<uint8_t> encoded;
  require(encode_external(encoded, term), "a term can be encoded");
  const Term copy = decode_external(heap, encoded);
  require(!copy.is_none() && same(copy, term), "a term survives a round trip");
  require(compare_keys(copy, term) == 0 && hash_term(copy) == hash_term(term), "the same terms compare and hash alike");
}

void read_image(Bytes bytes) {
  const bytecode::ModuleImage image(bytes);
  bytecode::disassemble_module(image);
  for (const Bytes literal : image.literals) external_term(literal);
}

void read_archive(Bytes bytes) {
  const bytecode::Archive archive(bytes);
  archive.main_module();
  archive.applications();
  for (const std::string_view name : archive.module_names()) read_image(archive.find_module(name).value_or(Bytes()));
  for (const std::string_view path : archive.names(bytecode::Section::files)) archive.find_file(path);
}

// The frames of the input when it arrives `step` bytes at a time.
std::vector<std::pair<std::string_view, ports::LineEnd>> frames(ports::Framing framing, std::string_view input,
                                                                size_t step) {
  std::vector<std::pair<std::string_view, ports::LineEnd>> found;
  ports::Framer framer(framing);
  size_t start = 0;
  for (size_t end = 0; end < input.size();) {
    end = std::min(end + step, input.size());
    while (const auto frame = framer.first_frame(input.substr(start, end - start))) {
      require(frame->length > 0 && frame->length <= end - start, "a frame lies within the input");
      found.emplace_back(frame->payload, frame->line_end);
      start += frame->length;
    }
  }
  return found;
}

bool read_socket_packets(const ports::PacketRules& rules, std::string_view input) {
  Heap heap;
  const size_t size = input.size();
  while (!input.empty()) {
    const ports::PacketExtent extent = ports::measure_packet(rules, input);
    if (extent.status != ports::PacketExtent::Status::complete) break;
    require(extent.length > 0 && extent.length <= input.size(), "a packet lies within the input");
    require(extent.body.size() <= extent.length, "a body lies within its packet");
    if (is_http(rules.type)) check_term(heap, http_term(heap, {rules.type, size % 2 == 0}, extent.body));
    if (rules.type == ports::PacketType::ssl_tls) check_term(heap, tls_record_term(heap, Term::nil(), extent.body));
    input.remove_prefix(extent.length);
  }
  return input.size() < size;
}

// Makes terms by reading choices; past the end of the input, every choice is the first.
class Grammar {
public:
  Grammar(Heap& heap, Bytes choices) : heap_(heap), choices_(choices) {}

  Term specification() {
    ListBuilder clauses(heap_);
    for (size_t count = 1 + choose(3); count > 0; --count) {
      const Term head = choose(2) == 0 ? heap_.tuple("$1"_atom, "$2"_atom) : term(kDeepest);
      const Term guards = choose(2) == 0 ? Term::nil() : heap_.list(term(kDeepest));
      clauses.push(choose(32) == 1 ? head : heap_.tuple(head, guards, heap_.list(term(kDeepest))));
    }
    return clauses.finish();
  }

  Term object() {
    const Term key = term(2);
    return heap_.tuple(key, term(2));
  }

private:
  static constexpr int kDeepest = 4;

  size_t choose(size_t count) { return next_ < choices_.size() ? choices_[next_++] % count : 0; }

  Term one_of(std::initializer_list<const char*> names) { return intern(names.begin()[choose(names.size())]); }

  Term leaf() {
    switch (choose(8)) {
      case 1: return Term::small(static_cast<int64_t>(choose(8)) - 2);
      case 2: return one_of({"true", "false", "_", "$_", "$$", "$0", "$100000000", "$100000001"});
      case 3: return choose(2) == 0 ? heap_.floating(1e300) : make_unsigned(heap_, UINT64_MAX);
      case 4: return choose(2) == 0 ? Term::nil() : make_binary(heap_, std::string(choose(100), 'x'));
      default: return one_of({"$1", "$2"});
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than kDeepest.
  Term term(int depth) {
    const size_t shape = depth == 0 ? 0 : choose(12);
    if (shape < 3) return leaf();
    const Term first = term(depth - 1);
    if (shape == 3) return heap_.tuple(choose(2) == 0 ? heap_.tuple(first) : first);
    if (shape < 6) {
      return heap_.tuple(one_of({"const", "not", "abs", "hd", "tl", "length", "size", "round", "float", "bnot", "-",
                                 "is_map", "map_size", "byte_size", "node", "andalso", "or"}),
                         first);
    }
    const Term second = term(depth - 1);
    switch (shape) {
      case 6: return heap_.cons(first, second);
      case 7: return make_map(heap_, first, second);
      case 8: return heap_.tuple(one_of({"is_record", "binary_part", "orelse", "and"}), first, second, leaf());
      default:
        return heap_.tuple(one_of({"andalso", "orelse", "xor", "element", "map_get", "is_map_key", "+", "*", "div",
                                   "rem", "bsl", "band", "<", "==", "=/=", "max", "binary_part"}),
                           first, second);
    }
  }

  Heap& heap_;
  Bytes choices_;
  size_t next_ = 0;
};

struct LoneContext final : Context {
  LoneContext() {
    static Machine only_machine;
    machine = &only_machine;
  }
  void visit_roots(RootVisitor& /*visitor*/) override {}
  bool survives_collection() override { return true; }
  NurseryBounds nursery_bounds() const override { return {}; }
};

}  // namespace

bool beam(Bytes input) {
  try {
    read_image(bytecode::lower_beam(input));
    return true;
  } catch (const bytecode::FormatError&) {
    return false;
  }
}

bool cbc(Bytes input) {
  try {
    (bytecode::Archive::has_signature(input) ? read_archive : read_image)(input);
    return true;
  } catch (const bytecode::FormatError&) {
    return false;
  }
}

bool external_term(Bytes input) {
  Heap heap;
  const Term term = decode_external(heap, input);
  if (!term.is_none()) check_term(heap, term);
  return !term.is_none();
}

bool packets(Bytes input) {
  if (input.size() < 2) return false;
  const size_t kind = input[0];
  const size_t limit = input[1];
  const std::string_view stream = bytecode::as_text(input.subspan(2));
  for (const ports::Framing framing : {ports::Framing{ports::Framing::Kind::packet, size_t{1} << kind % 3},
                                       ports::Framing{ports::Framing::Kind::line, limit + 1}}) {
    require(frames(framing, stream, stream.size()) == frames(framing, stream, 1 + kind % 5),
            "frames do not depend on how the bytes arrive");
  }
  const auto type = static_cast<ports::PacketType>(kind % (static_cast<size_t>(ports::PacketType::http_header) + 1));
  return read_socket_packets({type, limit % 2 == 0 ? 0 : limit, limit % 3 == 0 ? 0 : limit}, stream);
}

bool match_spec(Bytes input) {
  LoneContext context;
  Grammar grammar(context.heap, input);
  const ets::MatchSpec spec(grammar.specification());
  if (!spec.error.empty()) return false;
  for (const auto results : {ets::Matcher::Results::kept, ets::Matcher::Results::borrowed}) {
    const Term result = ets::Matcher(context, spec, results).run(grammar.object());
    if (!result.is_none()) check_term(context.heap, result);
  }
  return true;
}

}  // namespace clause::fuzz
