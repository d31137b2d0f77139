// tools/clause/support/targets.h: the systems that a standalone executable can be made for, and where their VMs lie.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

namespace clause {

struct Target {
  std::string_view name;
  std::string_view system;  // These two as bytecode/shared_library.h has them.
  std::string_view processor;

  bool operator==(const Target&) const = default;
};

inline constexpr std::array<Target, 4> kTargets{{{"linux-x86_64", "Linux", "x86-64"},
                                                 {"linux-aarch64", "Linux", "AArch64"},
                                                 {"windows-x86_64", "Windows", "x86-64"},
                                                 {"macos-aarch64", "macOS", "AArch64"}}};

// The empty name is that of this machine. Throws std::runtime_error for an unknown one.
const Target& target_named(std::string_view name);

// Linux has a static VM too, which can load no NIF. Throws std::runtime_error if the VM has not been built.
std::filesystem::path vm_for(const Target& target, bool loads_nifs);

}  // namespace clause
