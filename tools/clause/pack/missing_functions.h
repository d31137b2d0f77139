// tools/clause/pack/missing_functions.h: finds the library functions that cannot work on Clause.
//
// A function cannot work if Clause lacks it, or if every way through it that ends in success calls one that cannot.
// One that only may make such a call is taken to work: most of OTP has paths for distribution, tracing and debugging.
#pragma once

#include <functional>

#include "bytecode/archive.h"
#include "tools/clause/pack/reach.h"

namespace clause::pack {

class MissingFunctions {
public:
  // Gives the image of one of OTP's or Elixir's modules, or no bytes.
  using FindModule = std::function<Bytes(std::string_view name)>;

  explicit MissingFunctions(FindModule find_module);

  // The function that Clause lacks and that the call comes to, or nothing. One that OTP lacks too does not count.
  std::string needed_by(const Call& call) { return outcome_of(call).missing; }
  // Whether the VM has the function whatever is packed.
  bool is_built_in(const Call& call) const;
  bool is_replaced(std::string_view module) const { return replacements_.has_module(module); }

private:
  struct Outcome {
    bool returns = true;
    std::string missing;
  };

  const bytecode::ModuleImage* open(Bytes bytes);
  Outcome outcome_of(const Call& call);
  Outcome outcome_of(const bytecode::ModuleImage& image, uint32_t function);
  Outcome follow_paths(const bytecode::ModuleImage& image, const bytecode::FunctionBody& body, const Call& own);

  FindModule find_module_;
  const bytecode::Archive replacements_;
  std::set<Call> builtins_;
  std::map<const uint8_t*, bytecode::ModuleImage> images_;
  std::map<std::pair<const bytecode::ModuleImage*, uint32_t>, Outcome> outcomes_;
  int depth_ = 0;
};

}  // namespace clause::pack
