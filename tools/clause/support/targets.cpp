// tools/clause/support/targets.cpp: another target's VM lies in lib/clause/targets/NAME, laid out as its package is.
#include "tools/clause/support/targets.h"

#include <stdexcept>

#include "bytecode/shared_library.h"
#include "vm/code/otp.h"

namespace clause {

const Target& target_named(std::string_view name) {
  std::string names;
  for (const Target& target : kTargets) {
    const bool is_own = target.system == "Linux" && target.processor == bytecode::own_processor();
    if (name.empty() ? is_own : name == target.name) return target;
    names.append(names.empty() ? "" : ", ").append(target.name);
  }
  throw std::runtime_error("--target " + std::string(name) + ": not one of " + names);
}

std::filesystem::path vm_for(const Target& target, bool loads_nifs) {
  const bool is_own = target == target_named("");
  const std::filesystem::path prefix =
      is_own ? installation_prefix() : installation_prefix() / "lib/clause/targets" / target.name;
  const bool is_static = target.system == "Linux" && !loads_nifs;
  const std::filesystem::path vm = prefix / (is_static                    ? "lib/clause/clause-vm-static"
                                             : target.system == "Windows" ? "bin/clause-vm.exe"
                                                                          : "bin/clause-vm");
  if (is_own || std::filesystem::exists(vm)) return vm;
  const std::string name(target.name);
  throw std::runtime_error("the VM for " + name + " has not been built; run `tools/cross " + name +
                           "` in Clause's source folder, or unpack its package as " + prefix.string());
}

}  // namespace clause
