// bytecode/beam/beam_file.h: the chunks of a .beam file, and the tables in them. Everything here throws FormatError.
// Threads: a BeamFile never changes. The bytes that it is given must outlive it.
#pragma once

#include <optional>
#include <vector>

#include "bytecode/module_builder.h"

namespace clause::bytecode {

inline constexpr const char* kDamagedBeam = "the .beam file is damaged";

class BeamFile {
public:
  // The bytes may be gzipped.
  explicit BeamFile(Bytes bytes);
  BeamFile(const BeamFile&) = delete;
  BeamFile& operator=(const BeamFile&) = delete;

  static bool has_signature(Bytes bytes);

  std::optional<Bytes> find_chunk(std::string_view name) const;
  Bytes chunk(std::string_view name) const;

  // The OTP release whose compiler made the file; for a stripped file, the oldest that could have. At least 25.
  int otp_release() const;

  // The mode that results if this one is wanted. Counting lines takes a compiler option, and another one forces it.
  CoverageMode coverage_mode(CoverageMode wanted) const;

  // Copies into an empty builder every table that does not refer to code.
  void read_tables(ModuleBuilder& module) const;

private:
  std::array<uint8_t, 16> md5() const;

  std::vector<uint8_t> inflated_;
  std::vector<std::pair<std::string_view, Bytes>> chunks_;
};

}  // namespace clause::bytecode
