// vm/compression/zstd_builtins.cpp: the contexts and dictionaries of the module zstd. Each step does a bounded piece of
// the work, so the loop in Erlang can be preempted.
//
// Threads: only the process that made a context may use it. A dictionary never changes, and any process may use it.
#define ZSTD_STATIC_LINKING_ONLY  // for frame headers and for reading parameters
#include <zstd.h>

#include <algorithm>
#include <climits>

#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/integers.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/references.h"

namespace clause {
namespace {

constexpr size_t kStepBytes = size_t{128} * 1024;
constexpr size_t kBytesPerReduction = 16;

constexpr std::pair<std::string_view, ZSTD_cParameter> kCompressionParameters[] = {
    {"compressionLevel", ZSTD_c_compressionLevel},
    {"windowLog", ZSTD_c_windowLog},
    {"hashLog", ZSTD_c_hashLog},
    {"chainLog", ZSTD_c_chainLog},
    {"searchLog", ZSTD_c_searchLog},
    {"minMatch", ZSTD_c_minMatch},
    {"targetLength", ZSTD_c_targetLength},
    {"strategy", ZSTD_c_strategy},
    {"targetCBlockSize", ZSTD_c_targetCBlockSize},
    {"enableLongDistanceMatching", ZSTD_c_enableLongDistanceMatching},
    {"ldmHashLog", ZSTD_c_ldmHashLog},
    {"ldmMinMatch", ZSTD_c_ldmMinMatch},
    {"ldmBucketSizeLog", ZSTD_c_ldmBucketSizeLog},
    {"ldmHashRateLog", ZSTD_c_ldmHashRateLog},
    {"contentSizeFlag", ZSTD_c_contentSizeFlag},
    {"checksumFlag", ZSTD_c_checksumFlag},
    {"dictIDFlag", ZSTD_c_dictIDFlag},
};

// Parameters and frames can ask for gigabytes.
constexpr ZSTD_customMem kAllocator = {[](void* /*state*/, size_t bytes) { return allocate_if_fits(bytes); },
                                       [](void* /*state*/, void* block) { std::free(block); }, nullptr};

// Exactly one of the two is set.
struct Dictionary final : Resource {
  std::shared_ptr<ZSTD_CDict> for_compressing;
  std::shared_ptr<ZSTD_DDict> for_decompressing;
};

// At most one of the two contexts is set; neither once closed.
struct Codec final : Resource {
  explicit Codec(Term pid) : owner(pid) { weight = kStepBytes; }
  ~Codec() override { close(); }
  void close() {
    ZSTD_freeCCtx(std::exchange(compressor, nullptr));
    ZSTD_freeDCtx(std::exchange(decompressor, nullptr));
    dictionary.reset();
  }

  const Term owner;
  ZSTD_CCtx* compressor = nullptr;
  ZSTD_DCtx* decompressor = nullptr;
  std::shared_ptr<const void> dictionary;  // The library only refers to it.
};

Term error_text(Heap& heap, size_t code) { return make_binary(heap, std::string_view(ZSTD_getErrorName(code))); }

Result outcome(Context& context, size_t code, Term value = "ok"_atom) {
  if (ZSTD_isError(code) == 0) return value;
  return context.error(context.heap.tuple("zstd_error"_atom, error_text(context.heap, code)));
}

template <class Action>
Result with_codec(Context& context, Term handle, Action action) {
  auto* codec = resource_of<Codec>(handle);
  if (codec == nullptr) return badarg();
  if (!codec->owner.same_word(context.id)) return fail("not_on_controlling_process"_atom);
  if (codec->compressor == nullptr && codec->decompressor == nullptr) return badarg();
  return action(*codec);
}

struct Int {
  static bool accepts(Term term) { return term.is_small() && term.as_small() >= INT_MIN && term.as_small() <= INT_MAX; }
  explicit Int(Term term) : value(static_cast<int>(term.as_small())) {}
  int value;
};

Result new_codec(Context& context, Boolean compresses) {
  auto* codec = new Codec(context.id);
  const Term handle = make_resource(context.heap, codec);
  if (compresses.value) {
    codec->compressor = ZSTD_createCCtx_advanced(kAllocator);
  } else {
    codec->decompressor = ZSTD_createDCtx_advanced(kAllocator);
  }
  return codec->compressor != nullptr || codec->decompressor != nullptr ? Result(handle) : system_limit();
}

Result close_codec(Context& context, Term handle) {
  return with_codec(context, handle, [](Codec& codec) {
    codec.close();
    return "ok"_atom;
  });
}

Result reset_codec(Context& context, Term handle) {
  return with_codec(context, handle, [&](Codec& codec) {
    return outcome(context, codec.compressor != nullptr ? ZSTD_CCtx_reset(codec.compressor, ZSTD_reset_session_only)
                                                        : ZSTD_DCtx_reset(codec.decompressor, ZSTD_reset_session_only));
  });
}

// Runs the action that fits the codec, with the parameter of that name.
template <class ForCompressor, class ForDecompressor>
Result with_parameter(Context& context, Term handle, Term key, ForCompressor compressing,
                      ForDecompressor decompressing) {
  return with_codec(context, handle, [&](Codec& codec) {
    if (codec.decompressor != nullptr && key.same_word("windowLogMax"_atom)) {
      return decompressing(codec.decompressor, ZSTD_d_windowLogMax);
    }
    for (const auto& [name, parameter] : kCompressionParameters) {
      if (codec.compressor != nullptr && key.is_atom() && atom_text(key) == name)
        return compressing(codec.compressor, parameter);
    }
    return context.error(context.heap.tuple("badarg"_atom, context.heap.tuple("invalid_key"_atom, key)));
  });
}

Result set_number(Context& context, Term handle, Term key, Int value) {
  const auto set_with = [&](auto set) {
    return [&, set](auto* codec, auto parameter) { return outcome(context, set(codec, parameter, value.value)); };
  };
  return with_parameter(context, handle, key, set_with(ZSTD_CCtx_setParameter), set_with(ZSTD_DCtx_setParameter));
}

Result get_number(Context& context, Term handle, Term key) {
  const auto get_with = [&](auto get) {
    return [&, get](auto* codec, auto parameter) {
      int value = 0;
      const size_t code = get(codec, parameter, &value);
      return outcome(context, code, Term::small(value));
    };
  };
  return with_parameter(context, handle, key, get_with(ZSTD_CCtx_getParameter), get_with(ZSTD_DCtx_getParameter));
}

Result pledge_size(Context& context, Term handle, Natural size) {
  return with_codec(context, handle, [&](Codec& codec) {
    if (codec.compressor == nullptr) return badarg();
    return outcome(context, ZSTD_CCtx_setPledgedSrcSize(codec.compressor, size.value));
  });
}

Result load_dictionary(Context& context, Term handle, Binary bytes) {
  return with_codec(context, handle, [&](Codec& codec) {
    return outcome(context, codec.compressor != nullptr
                                ? ZSTD_CCtx_loadDictionary(codec.compressor, bytes.data(), bytes.size())
                                : ZSTD_DCtx_loadDictionary(codec.decompressor, bytes.data(), bytes.size()));
  });
}

Result use_dictionary(Context& context, Term handle, Term dictionary_handle) {
  const auto* dictionary = resource_of<Dictionary>(dictionary_handle);
  return with_codec(context, handle, [&](Codec& codec) {
    const bool compresses = codec.compressor != nullptr;
    if (dictionary == nullptr || compresses != (dictionary->for_compressing != nullptr)) return badarg();
    const size_t code = compresses ? ZSTD_CCtx_refCDict(codec.compressor, dictionary->for_compressing.get())
                                   : ZSTD_DCtx_refDDict(codec.decompressor, dictionary->for_decompressing.get());
    if (ZSTD_isError(code) == 0 && compresses) codec.dictionary = dictionary->for_compressing;
    if (ZSTD_isError(code) == 0 && !compresses) codec.dictionary = dictionary->for_decompressing;
    return outcome(context, code);
  });
}

// The level is `none` for decompressing.
Result new_dictionary(Context& context, Binary bytes, Term level) {
  auto* dictionary = new Dictionary;
  dictionary->weight = bytes.size();
  const Term handle = make_resource(context.heap, dictionary);
  context.charge(bytes.size() / kBytesPerReduction);
  if (Int::accepts(level)) {
    dictionary->for_compressing.reset(ZSTD_createCDict(bytes.data(), bytes.size(), Int(level).value), ZSTD_freeCDict);
  } else if (level.same_word("none"_atom)) {
    dictionary->for_decompressing.reset(ZSTD_createDDict(bytes.data(), bytes.size()), ZSTD_freeDDict);
  }
  return dictionary->for_compressing || dictionary->for_decompressing ? Result(handle) : badarg();
}

// Of a dictionary, the bytes of one, or a frame.
Result dictionary_id(Context& /*context*/, Term subject) {
  if (const auto* dictionary = resource_of<Dictionary>(subject)) {
    return Term::small(dictionary->for_compressing ? ZSTD_getDictID_fromCDict(dictionary->for_compressing.get())
                                                   : ZSTD_getDictID_fromDDict(dictionary->for_decompressing.get()));
  }
  if (!Binary::accepts(subject)) return badarg();
  const Binary bytes(subject);
  const unsigned of_frame = ZSTD_getDictID_fromFrame(bytes.data(), bytes.size());
  return Term::small(of_frame != 0 ? of_frame : ZSTD_getDictID_fromDict(bytes.data(), bytes.size()));
}

Result frame_header(Context& context, Binary frame) {
  Heap& heap = context.heap;
  ZSTD_frameHeader header{};
  const size_t code = ZSTD_getFrameHeader(&header, frame.data(), frame.size());
  if (ZSTD_isError(code) != 0) return heap.tuple("error"_atom, error_text(heap, code));
  if (code > 0) return heap.tuple("error"_atom, make_binary(heap, std::string_view("Frame header is incomplete")));
  const Term type = header.frameType == ZSTD_frame ? "ZSTD_frame"_atom : "ZSTD_skippableFrame"_atom;
  return heap.tuple(type, Term::small(header.headerSize), make_unsigned(heap, header.frameContentSize),
                    make_unsigned(heap, header.windowSize), Term::small(header.blockSizeMax),
                    Term::small(header.dictID), Term::boolean(header.checksumFlag != 0));
}

// Gives {continue | done, Rest, Output}. The directive applies once the last of the input is in.
Result step(Context& context, Term handle, Binary input, Natural directive) {
  if (directive.value > ZSTD_e_end) return badarg();
  return with_codec(context, handle, [&](Codec& codec) {
    Heap& heap = context.heap;
    const auto room = std::make_unique_for_overwrite<uint8_t[]>(kStepBytes);
    ZSTD_inBuffer in{input.data(), std::min(input.size(), kStepBytes), 0};
    ZSTD_outBuffer out{room.get(), kStepBytes, 0};
    size_t code = 0;
    bool has_more = false;
    if (codec.compressor != nullptr) {
      const auto now = in.size == input.size() ? ZSTD_EndDirective(directive.value) : ZSTD_e_continue;
      code = ZSTD_compressStream2(codec.compressor, &out, &in, now);
      has_more = now != ZSTD_e_continue && code != 0;
    } else {
      // Each call stops at the end of a frame.
      do {
        code = ZSTD_decompressStream(codec.decompressor, &out, &in);
      } while (code == 0 && in.pos < in.size && out.pos < out.size);
      has_more = out.pos == out.size && code != 0;
    }
    context.charge((in.pos + out.pos) / kBytesPerReduction);
    const Term status = has_more || in.pos < input.size() ? "continue"_atom : "done"_atom;
    return outcome(context, code,
                   heap.tuple(status, sub_binary(heap, input.term(), in.pos, input.size() - in.pos),
                              make_binary(heap, std::span<const uint8_t>(room.get(), out.pos))));
  });
}

Result output_limit(Context& context) { return make_unsigned(context.heap, decompression_limit()); }

constexpr Builtin kBuiltins[] = {
    builtin<output_limit>("zstd", "output_limit"),
    builtin<new_codec>("zstd", "new_codec"),
    builtin<close_codec>("zstd", "close_codec"),
    builtin<reset_codec>("zstd", "reset_codec"),
    builtin<set_number>("zstd", "set_number"),
    builtin<get_number>("zstd", "get_number"),
    builtin<pledge_size>("zstd", "pledge_size"),
    builtin<load_dictionary>("zstd", "load_dictionary"),
    builtin<use_dictionary>("zstd", "use_dictionary"),
    builtin<new_dictionary>("zstd", "new_dictionary"),
    builtin<dictionary_id>("zstd", "dictionary_id"),
    builtin<frame_header>("zstd", "frame_header"),
    builtin<step>("zstd", "step"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
