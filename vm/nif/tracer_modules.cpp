// vm/nif/tracer_modules.cpp: calls a tracer's NIFs, with an environment that belongs to no process.
//
// Threads: whichever has an event to report.
#include "vm/nif/tracer_modules.h"

#include <map>

#include "vm/nif/library.h"
#include "vm/trace/tracers.h"

namespace clause::nif {
namespace {

class NativeTracer final : public trace::TracerModule {
public:
  NativeTracer(const Module& module, Library& library, const std::deque<Nif>& nifs)
      : status_(module.status), library_(library) {
    library.retain();
    for (const Nif& nif : nifs) {
      if (nif.flags == 0) bodies_[{nif.function.name.bits(), nif.function.arity}] = nif.body;
    }
  }
  NativeTracer(const NativeTracer&) = delete;
  NativeTracer& operator=(const NativeTracer&) = delete;
  ~NativeTracer() override { library_.release(); }

  bool has(Term function, size_t arity) const { return bodies_.contains({function.bits(), arity}); }
  bool is_current() const override { return !status_->superseded; }

  Term call(Heap& heap, Term function, std::span<const Term> arguments) override {
    const auto found = bodies_.find({function.bits(), arguments.size()});
    if (found == bodies_.end()) return Term::none();
    ErlNifEnv environment{heap, &library_};
    const ForeignCall foreign(environment);
    const Term result =
        term_of(found->second(&environment, static_cast<int>(arguments.size()), words_of(heap, arguments)));
    return result.is_none() ? "discard"_atom : result;
  }

private:
  const std::shared_ptr<ModuleStatus> status_;
  Library& library_;
  std::map<std::pair<uint64_t, size_t>, Body> bodies_;
};

}  // namespace

std::shared_ptr<void> offer_as_tracer(const Module& module, Library& library, const std::deque<Nif>& nifs) {
  auto tracer = std::make_shared<NativeTracer>(module, library, nifs);
  if (!tracer->has("enabled"_atom, 3) || !tracer->has("trace"_atom, 5)) return nullptr;
  trace::offer_tracer_module(module.name(), tracer);
  return {tracer.get(), [name = module.name(), tracer](void*) { trace::withdraw_tracer_module(name, tracer.get()); }};
}

}  // namespace clause::nif
