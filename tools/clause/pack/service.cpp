// tools/clause/pack/service.cpp: gives the flags and the variables that each tool's start script would.
#include "tools/clause/pack/service.h"

#include "vm/code/library.h"

namespace clause::pack {

namespace {

std::string in_tree(const std::string& path) { return std::string(kPackedRoot) + '/' + path; }

std::string flag(const std::string& name, const std::string& value) { return " -" + name + " \"" + value + '"'; }

std::string variable_or(const std::string& name, const std::string& fallback) {
  return "${" + name + ":-" + fallback + '}';
}

void describe_mix_release(Program& program, const std::string& action) {
  const Service& service = program.service;
  const std::string folder = in_tree(service.folder);
  std::string variables = "RELEASE_ROOT=" + std::string(kPackedRoot) + "\nRELEASE_VSN=" + service.version + '\n';
  variables += "REL_VSN_DIR=" + folder + '\n';
  const std::pair<std::string, std::string> defaults[] = {
      {"RELEASE_NAME", service.name}, {"RELEASE_PROG", service.name}, {"RELEASE_NODE", service.name},
      {"RELEASE_MODE", "embedded"},   {"RELEASE_TMP", "/tmp"},        {"RELEASE_SYS_CONFIG", folder + "/sys"}};
  for (const auto& [name, value] : defaults) variables += name + '=' + variable_or(name, value) + '\n';
  program.properties["variables"] = variables;
  if (program.loose.files.contains(service.folder + "/env.sh")) {
    program.properties["environment_script"] = folder + "/env.sh";
  }
  const auto config = program.loose.files.find(service.config);
  if (config == program.loose.files.end()) throw std::runtime_error("the release has no sys.config");
  if (bytecode::as_text(config->second.contents).find("RUNTIME_CONFIG=true") != std::string_view::npos) {
    program.properties["rewrites_config"] = "true";
  }
  const std::string common =
      "-noshell" + flag("config", "${RELEASE_SYS_CONFIG}") + flag("boot_var RELEASE_LIB", in_tree("lib"));
  program.properties["erl_args"] = common + flag("boot", folder + "/start") + flag("mode", "${RELEASE_MODE}") + action;
  program.properties["eval_args"] = common + flag("boot", folder + "/start_clean") + " -s elixir start_cli";
  program.properties["vm_args"] =
      variable_or("RELEASE_VM_ARGS", service.vm_args.empty() ? "" : in_tree(service.vm_args));
}

}  // namespace

void describe_start(Program& program, const std::string& action) {
  const Service& service = program.service;
  if (service.is_from_mix) return describe_mix_release(program, action);
  std::string flags = "-noshell";
  if (service.has_boot_script) flags += flag("boot", in_tree(service.folder + "/start"));
  if (service.is_embedded()) flags += flag("mode", variable_or("CODE_LOADING_MODE", "embedded"));
  if (!service.config.empty())
    flags += flag("config", variable_or("RELX_CONFIG_PATH", in_tree(service.folder + "/sys")));
  if (service.config.ends_with(".src")) program.properties["config_template"] = service.config;
  if (!service.vm_args.empty()) program.properties["vm_args"] = variable_or("VMARGS_PATH", in_tree(service.vm_args));
  program.properties["erl_args"] = flags + action;
  program.properties.erase("flags");
}

}  // namespace clause::pack
