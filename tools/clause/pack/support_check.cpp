// tools/clause/pack/support_check.cpp: words the warnings.
#include "tools/clause/pack/support_check.h"

#include "tools/clause/pack/missing_functions.h"

namespace clause::pack {

namespace {

void add_to(std::string& list, const std::string& item) { list.append(list.empty() ? "" : ", ").append(item); }

Bytes image_of(std::string_view module, const Program& program, const Linker& linker) {
  if (const Package* package = program.package_of(module)) return package->modules.find(module)->second.image;
  for (const auto& [name, package] : linker.applications()) {
    if (const auto found = package->modules.find(module); found != package->modules.end()) return found->second.image;
  }
  return {};
}

}  // namespace

void warn_of_missing_support(const Calls& calls, const Program& program, const Linker& linker, const Library& library,
                             const Library& left_out) {
  MissingFunctions functions([&](std::string_view module) { return image_of(module, program, linker); });
  for (const auto& [module, made] : calls) {
    const std::string name(module);
    if (functions.is_replaced(name)) continue;
    std::map<std::string, std::string> by_need;  // under "" those that are missing themselves
    std::string unpacked;
    std::string graphical;
    for (const Call& call : made) {
      if (const std::string missing = functions.needed_by(call); !missing.empty()) {
        add_to(by_need[missing == call.name() ? "" : missing], call.name());
      }
      if (const std::string_view application = library.application_of(call.module);
          is_graphical(application) && !linker.needs(application)) {
        add_to(graphical, call.name());
      }
      if (!left_out.application_of(call.module).empty() && !functions.is_built_in(call) &&
          image_of(call.module, program, linker).empty()) {
        add_to(unpacked, call.name());
      }
    }
    for (const auto& [need, list] : by_need) {
      warn(name + " calls " + list + (need.empty() ? "" : ", and so " + need) + ", which Clause lacks");
    }
    if (!graphical.empty()) warn(name + " calls " + graphical + ", but graphical applications are left out");
    if (!unpacked.empty()) warn(name + " calls " + unpacked + ", which --no-otp leaves out");
  }
}

}  // namespace clause::pack
