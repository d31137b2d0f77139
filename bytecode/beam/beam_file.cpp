// bytecode/beam/beam_file.cpp: reads each table in every form that OTP 22 to 29 have given it.
#include "bytecode/beam/beam_file.h"

// The EVP interface would start OpenSSL's providers, which takes longer than lowering a module.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>

#include <algorithm>
#include <cstdio>

#include "bytecode/beam/beam_code.h"
#include "bytecode/byte_stream.h"
#include "bytecode/external_term.h"
#include "bytecode/foreign_file.h"
#include "bytecode/inflate.h"

namespace clause::bytecode {

namespace {

void read_atoms(ByteReader in, ModuleBuilder& module) {
  // From OTP 28, a negative count says that lengths are compact numbers instead of bytes.
  const int64_t count = static_cast<int32_t>(in.word());
  for (int64_t i = 0; i < std::abs(count); ++i) {
    module.append_atom(as_text(in.take(count < 0 ? read_compact_number(in) : in.byte())));
  }
}

void read_imports(ByteReader in, ModuleBuilder& module) {
  for (uint32_t count = in.word(); count > 0; --count) {
    module.imports.push_back({in.word() - 1, in.word() - 1, in.word()});
  }
}

void read_literals(ByteReader in, ModuleBuilder& module) {
  std::vector<uint8_t> inflated;
  if (in.word() != 0) {
    inflated = inflate_all(in.rest(), Wrapping::zlib);
    in = ByteReader(inflated, kDamagedBeam);
  }
  for (uint32_t count = in.word(); count > 0; --count) module.append_literal(in.take(in.word()));
}

void read_locations(ByteReader in, ModuleBuilder& module) {
  if (in.word() != 0) return;  // an unknown version: the code runs without line numbers
  in.take(8);                  // flags, and the number of line instructions
  uint32_t location_count = in.word();
  const uint32_t file_count = in.word();
  if (file_count >= UINT16_MAX) in.fail();
  uint32_t file = 0;
  while (location_count > 0) {
    // An item tagged as an atom names the file of the lines after it.
    const BeamOperand item = read_compact(in, module);
    if (item.tag == BeamTag::atom || item.tag == BeamTag::nil) {
      if (item.value >= file_count && item.tag == BeamTag::atom) in.fail();
      file = item.tag == BeamTag::nil ? 0 : static_cast<uint32_t>(item.value + 1);
    } else {
      module.add_location(file, item.tag == BeamTag::integer ? static_cast<uint32_t>(item.value) : 0);
      --location_count;
    }
  }
  module.files.push_back(module.atom_at(0) + ".erl");
  for (uint32_t i = 0; i < file_count; ++i) module.files.emplace_back(as_text(in.take(in.big_endian(2))));
}

// Each version starts with a bit for each kind. Versions 1 and 2 have one more, the third, for match contexts; from
// version 2, the three bits above the kinds say whether a minimum, a maximum and a unit follow.
TypeHint read_hint(ByteReader& in, uint32_t version) {
  auto bits = static_cast<uint32_t>(in.big_endian(2));
  if (version <= 2) bits = (bits & 3) | (bits & ~3U) >> 1;
  const int kind_count = version >= 4 ? 13 : 12;
  TypeHint hint{.kinds = static_cast<uint16_t>(bits & ((1U << kind_count) - 1))};

  // A compiler from before native records means to include them when it says "anything else".
  constexpr uint16_t kAnythingElse = TypeHint::kFun | TypeHint::kPid | TypeHint::kPort | TypeHint::kReference;
  if (version < 4 && (hint.kinds & kAnythingElse) == kAnythingElse) hint.kinds |= TypeHint::kNativeRecord;

  const auto bound = [&] { return static_cast<int64_t>(in.big_endian(8)); };
  if (version == 1) {
    const int64_t minimum = bound();
    const int64_t maximum = bound();
    return minimum <= maximum ? TypeHint{hint.kinds, 1, minimum, maximum} : hint;
  }
  const uint32_t extras = bits >> kind_count;
  if ((extras & 1) != 0) hint.minimum = bound();
  if ((extras & 2) != 0) hint.maximum = bound();
  if ((extras & 4) != 0) hint.unit = in.byte() + 1;
  return hint;
}

void read_hints(ByteReader in, ModuleBuilder& module) {
  const uint32_t version = in.word();
  if (version < 1 || version > 4) return;  // hints are optional
  const uint32_t count = in.word();
  for (uint32_t i = 0; i < count; ++i) {
    const TypeHint hint = read_hint(in, version);
    if (i != 0) module.hints.push_back(hint);
  }
}

// Each definition is written as an instruction: name, whether exported, then a list of fields and defaults.
void read_records(ByteReader in, ModuleBuilder& module) {
  if (in.word() != 0) throw FormatError("the module's native records need a newer Clause");
  const uint32_t count = in.word();
  in.word();
  const auto atom = [&] {
    const BeamOperand operand = read_compact(in, module);
    if (operand.tag != BeamTag::atom) in.fail();
    return static_cast<uint32_t>(operand.value);
  };
  for (uint32_t i = 0; i < count; ++i) {
    in.byte();
    RecordDefinition record{atom(), module.atom_at(atom()) == "true"};
    const BeamOperand list = read_compact(in, module);
    if (list.tag != BeamTag::list) in.fail();
    for (int64_t field = 0; field < list.value / 2; ++field) {
      const uint32_t name = atom();
      const BeamOperand initial = read_compact(in, module);
      record.fields.push_back({name, initial.tag == BeamTag::number ? Operand{} : to_constant(initial)});
    }
    module.records.push_back(std::move(record));
  }
}

// Compile info is a list of pairs, of which the first is the version of the compiler application.
int release_of_compiler(Bytes compile_info) {
  TermScanner scanner(compile_info);
  scanner.next();
  scanner.next();
  const auto key = scanner.next();
  if (!key || as_text(key->bytes) != "version") return 0;
  const auto value = scanner.next();
  int major = 0;
  int minor = 0;
  if (!value || std::sscanf(std::string(as_text(value->bytes)).c_str(), "%3d.%3d", &major, &minor) != 2) return 0;
  if (major >= 9) return major + 19;
  if (major == 8 && minor >= 3) return minor >= 5 ? 27 : 26;
  return 0;
}

// A sound file is as long as it says. One that is not, and has a CR before each LF, has had them added.
bool has_converted_line_ends(std::string_view text, size_t stated_size) {
  size_t line_feed = text.size() == stated_size ? std::string_view::npos : text.find('\n');
  if (line_feed == std::string_view::npos) return false;
  while (line_feed != std::string_view::npos && text[line_feed - 1] == '\r') line_feed = text.find('\n', line_feed + 1);
  return line_feed == std::string_view::npos;
}

}  // namespace

bool BeamFile::has_signature(Bytes bytes) { return as_text(bytes).starts_with("FOR1") || is_gzipped(bytes); }

BeamFile::BeamFile(Bytes bytes) {
  if (is_gzipped(bytes)) {
    inflated_ = inflate_all(bytes, Wrapping::gzip);
    bytes = inflated_;
  }
  if (!as_text(bytes).starts_with("FOR1")) refuse_foreign_file(bytes, ".beam");
  ByteReader file(bytes.subspan(4), "the .beam file is truncated");
  const size_t size_of_rest = file.word();
  if (has_converted_line_ends(as_text(bytes), 8 + size_of_rest)) refuse_converted_file(".beam");
  ByteReader in(file.take(size_of_rest), kDamagedBeam);
  if (as_text(in.take(4)) != "BEAM") in.fail();
  while (!in.at_end()) {
    const std::string_view name = as_text(in.take(4));
    const uint32_t size = in.word();
    chunks_.emplace_back(name, in.take(size));
    if (!in.at_end()) in.take((4 - size % 4) % 4);
  }
}

std::optional<Bytes> BeamFile::find_chunk(std::string_view name) const {
  for (const auto& [chunk_name, contents] : chunks_) {
    if (chunk_name == name) return contents;
  }
  return {};
}

Bytes BeamFile::chunk(std::string_view name) const {
  if (const auto contents = find_chunk(name)) return *contents;
  if (name == "AtU8" && find_chunk("Atom")) throw FormatError("the module was compiled before OTP 20: recompile it");
  throw FormatError(std::string(kDamagedBeam) + ": it has no " + std::string(name) + " chunk");
}

int BeamFile::otp_release() const {
  constexpr int kReleaseOfHintVersion[] = {25, 25, 26, 27, 29};
  int release = 25;
  if (const auto hints = find_chunk("Type")) {
    release = kReleaseOfHintVersion[std::min(ByteReader(*hints, kDamagedBeam).word(), 4U)];
  }
  if (ByteReader(chunk("AtU8"), kDamagedBeam).byte() >= 0x80) release = std::max(release, 28);
  if (const auto info = find_chunk("CInf")) release = std::max(release, release_of_compiler(*info));
  return release;
}

void BeamFile::read_tables(ModuleBuilder& module) const {
  const auto read_optional = [&](std::string_view name, void (*read)(ByteReader, ModuleBuilder&)) {
    if (const auto contents = find_chunk(name)) read(ByteReader(*contents, kDamagedBeam), module);
  };
  read_atoms(ByteReader(chunk("AtU8"), kDamagedBeam), module);
  read_imports(ByteReader(chunk("ImpT"), kDamagedBeam), module);
  read_optional("LitT", read_literals);
  read_optional("Line", read_locations);
  read_optional("Type", read_hints);
  read_optional("Recs", read_records);
  module.attributes = find_chunk("Attr").value_or(Bytes());
  module.compile_info = find_chunk("CInf").value_or(Bytes());
  module.md5 = md5();
}

CoverageMode BeamFile::coverage_mode(CoverageMode wanted) const {
  constexpr uint32_t kMarksLines = 1, kForcesLineCounters = 2;
  uint32_t flags = 0;
  if (const auto lines = find_chunk("Line")) {
    ByteReader in(*lines, kDamagedBeam);
    if (in.word() == 0) flags = in.word();
  }
  if ((flags & kForcesLineCounters) != 0) return CoverageMode::line_counters;
  return wanted >= CoverageMode::line && (flags & kMarksLines) == 0 ? CoverageMode::none : wanted;
}

std::array<uint8_t, 16> BeamFile::md5() const {
  MD5_CTX state;
  MD5_Init(&state);
  for (const std::string_view name : {"AtU8", "Code", "StrT", "ImpT", "ExpT", "FunT", "LitT", "Meta", "Recs", "DbgB"}) {
    Bytes contents = find_chunk(name).value_or(Bytes());
    std::vector<uint8_t> copy;
    if (name == "FunT") {
      // The last word of each lambda is derived from this sum, so it counts as zero.
      constexpr size_t kLambdaSize = 24;
      copy.assign(contents.begin(), contents.end());
      for (size_t i = kLambdaSize; i + 4 <= copy.size(); i += kLambdaSize) std::fill_n(&copy[i], 4, 0);
      contents = copy;
    }
    MD5_Update(&state, contents.data(), contents.size());
  }
  std::array<uint8_t, 16> sum{};
  MD5_Final(sum.data(), &state);
  return sum;
}

}  // namespace clause::bytecode
