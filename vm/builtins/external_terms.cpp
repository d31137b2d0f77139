// vm/builtins/external_terms.cpp: term_to_binary, binary_to_term and their kin.
#include "vm/context/yielding.h"
#include "vm/data/bitstrings.h"
#include "vm/data/external_decoder.h"
#include "vm/data/external_encoder.h"
#include "vm/data/iolists.h"
#include "vm/data/lists.h"

namespace clause {
namespace {

// Encoding or decoding a byte is about one step; copying one is far less, and compressing one far more.
constexpr size_t kCopiedBytesPerStep = 16;
constexpr size_t kStepsPerCompressedByte = 8;

bool is_small_between(Term term, int64_t lowest, int64_t highest) {
  return term.is_small() && term.as_small() >= lowest && term.as_small() <= highest;
}

bool apply_option(EncodeOptions& options, Term option) {
  constexpr int kDefaultCompression = 6, kMaxCompression = 9;
  if (option.is_tuple_of(2)) {
    const Term name = Tuple(option)[0];
    const Term value = Tuple(option)[1];
    if (name.same_word("compressed"_atom) && is_small_between(value, 0, kMaxCompression)) {
      options.compression = static_cast<int>(value.as_small());
    } else if (name.same_word("minor_version"_atom) && is_small_between(value, 0, 2)) {
      options.minor_version = static_cast<int>(value.as_small());
    } else {
      return false;
    }
  } else if (option.same_word("compressed"_atom)) {
    options.compression = kDefaultCompression;
  } else if (option.same_word("deterministic"_atom)) {
    options.deterministic = true;
  } else {
    return option.same_word("local"_atom);  // the ordinary format keeps all that this option promises
  }
  return true;
}

std::optional<EncodeOptions> parse_encode_options(Term list) {
  EncodeOptions options;
  bool is_local = false;
  for (; list.is_cons(); list = list.tail()) {
    if (!apply_option(options, list.head())) return std::nullopt;
    is_local = is_local || list.head().same_word("local"_atom);
  }
  if (!list.is_nil() || (is_local && options.deterministic)) return std::nullopt;
  return options;
}

Term in_order(Heap& heap, Term reversed) {
  Term list = Term::nil();
  for (const Term element : ListElements(reversed)) list = heap.cons(element, list);
  return list;
}

// A form of output says how to keep the output of a stretch, and how to give the result after the last.
struct AsBinary {
  static Term initial() { return Term::nil(); }
  static Term keep(Heap& heap, const ExternalEncoder& encoder, Term earlier) {
    return encoder.push_binaries(heap, earlier);
  }
  static Term finish(Context& context, const ExternalEncoder& encoder, Term earlier, int compression) {
    Heap& heap = context.heap;
    Term binary;
    if (earlier.is_nil()) {
      const NewBitstring whole = allocate_binary(heap, encoder.size());
      encoder.copy_to(whole.data);
      binary = whole.term;
    } else {
      binary = iodata_to_binary(heap, in_order(heap, keep(heap, encoder, earlier)));
    }
    const Binary plain(binary);
    charge_steps(context, plain.size() / kCopiedBytesPerStep);
    if (compression == 0) return binary;
    charge_steps(context, plain.size() * kStepsPerCompressedByte);
    const std::vector<uint8_t> compressed = compress_term(plain.bytes(), compression);
    return compressed.empty() ? binary : make_binary(heap, compressed);
  }
};

struct AsIovec : AsBinary {
  static Term finish(Context& context, const ExternalEncoder& encoder, Term earlier, int compression) {
    if (compression != 0) return context.heap.list(AsBinary::finish(context, encoder, earlier, compression));
    return in_order(context.heap, keep(context.heap, encoder, earlier));
  }
};

struct AsSize {
  static Term initial() { return Term::small(0); }
  static Term keep(Heap& /*heap*/, const ExternalEncoder& encoder, Term earlier) {
    return Term::small(earlier.as_small() + static_cast<int64_t>(encoder.size()));
  }
  static Term finish(Context& context, const ExternalEncoder& encoder, Term earlier, int /*compression*/) {
    return keep(context.heap, encoder, earlier);
  }
};

// `saved` is [] at first, and then the encoder's state.
template <detail::AtomSpelling Name, class Form>
Result encode_stretch(Context& context, Term term, Term option_list, Term saved, Term earlier) {
  const std::optional<EncodeOptions> options =
      option_list.is_nil() ? EncodeOptions() : parse_encode_options(option_list);
  if (!options) return badarg();
  ExternalEncoder encoder(context.heap, *options, saved);
  if (saved.is_nil()) encoder.start(term);
  const ExternalEncoder::Status status = encoder.run(kStretch);
  charge_steps(context, encoder.work());
  if (status == ExternalEncoder::Status::too_large) return system_limit();
  if (status == ExternalEncoder::Status::finished) return Form::finish(context, encoder, earlier, options->compression);
  return continue_with<encode_stretch<Name, Form>, "erlang", Name>(
      context, {term, option_list, encoder.save(), Form::keep(context.heap, encoder, earlier)});
}

template <detail::AtomSpelling Name, class Form>
Result encode_with(Context& context, Term term, Term options) {
  return encode_stretch<Name, Form>(context, term, options, Term::nil(), Form::initial());
}

template <detail::AtomSpelling Name, class Form>
Result encode(Context& context, Term term) {
  return encode_with<Name, Form>(context, term, Term::nil());
}

bool has_option(Term options, Term wanted) {
  for (const Term option : ListElements(options)) {
    if (option.same_word(wanted)) return true;
  }
  return false;
}

// `options` is false in binary_to_term/1. `plain` is what is being decoded, from after the version byte: the input, or
// what `compressed_size` bytes of it inflated to.
Result decode_stretch(Context& context, Term input, Term options, Term plain, Term compressed_size, Term saved) {
  const bool was_compressed = compressed_size.as_small() > 0;
  const Binary bytes(plain);
  ExternalDecoder decoder(context.heap, bytes.bytes().subspan(was_compressed ? 0 : 1), has_option(options, "safe"_atom),
                          saved);
  const size_t start = decoder.used();
  const ExternalDecoder::Status status = decoder.run(kStretch);
  charge_steps(context, std::min(decoder.used() - start, kStretch));
  if (status == ExternalDecoder::Status::unfinished) {
    return continue_with<decode_stretch, "erlang", "binary_to_term">(
        context, {input, options, plain, compressed_size, decoder.save()});
  }
  if (status == ExternalDecoder::Status::malformed) {
    if (saved.is_nil()) return badarg();
    if (options.is_false()) return badarg_in<"erlang", "binary_to_term">(context, input);
    return badarg_in<"erlang", "binary_to_term">(context, input, options);
  }
  if (!has_option(options, "used"_atom)) return decoder.result();
  const int64_t used = was_compressed ? compressed_size.as_small() : static_cast<int64_t>(decoder.used());
  return context.heap.tuple(decoder.result(), Term::small(1 + used));
}

Result start_decoding(Context& context, Term input, Term options) {
  if (!is_binary(input)) return badarg();
  const BitView bits = BitView::of(input);
  Term plain = bits.start % 8 == 0 ? stable_bitstring(context.heap, input) : make_bitstring(context.heap, bits);
  const Binary aligned(plain);
  const std::span<const uint8_t> bytes = aligned.bytes();
  if (bytes.empty() || bytes[0] != kExternalVersion) return badarg();
  size_t compressed_size = 0;
  if (is_compressed_term(bytes.subspan(1))) {
    plain = inflate_term(context.heap, bytes.subspan(1), compressed_size);
    if (plain.is_none()) return badarg();
    charge_steps(context, BitView::of(plain).size / 8);
  }
  return decode_stretch(context, input, options, plain, Term::small(static_cast<int64_t>(compressed_size)),
                        Term::nil());
}

Result decode(Context& context, Term input) { return start_decoding(context, input, Term::boolean(false)); }

Result decode_with(Context& context, Term input, Term options) {
  Term rest = options;
  while (rest.is_cons() && (rest.head().same_word("safe"_atom) || rest.head().same_word("used"_atom)))
    rest = rest.tail();
  if (!rest.is_nil()) return context.bad_option();
  return start_decoding(context, input, options);
}

constexpr Builtin kBuiltins[] = {
    builtin<encode<"term_to_binary", AsBinary>>("erlang", "term_to_binary"),
    builtin<encode_with<"term_to_binary", AsBinary>>("erlang", "term_to_binary"),
    builtin<encode<"term_to_iovec", AsIovec>>("erlang", "term_to_iovec"),
    builtin<encode_with<"term_to_iovec", AsIovec>>("erlang", "term_to_iovec"),
    builtin<encode<"external_size", AsSize>>("erlang", "external_size"),
    builtin<encode_with<"external_size", AsSize>>("erlang", "external_size"),
    builtin<decode>("erlang", "binary_to_term"),
    builtin<decode_with>("erlang", "binary_to_term"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
