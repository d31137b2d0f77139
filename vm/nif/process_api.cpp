// vm/nif/process_api.cpp: finding processes and ports, and sending to them.
//
// Threads: any.
#include "vm/context/trace_hooks.h"
#include "vm/data/iolists.h"
#include "vm/data/posix_error.h"
#include "vm/erlang_ports/port.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/nif/api.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/process.h"

namespace clause::nif {
namespace {

Term find_by_name(ERL_NIF_TERM name) { return term_of(name).is_atom() ? find_name(term_of(name)) : Term::none(); }

int give_pid(Term term, ErlNifPid* pid) { return term.is_local_pid() && give(term, &pid->pid); }

int give_port(Term term, ErlNifPort* port) { return term.is_local_port() && give(term, &port->port_id); }

// A dirty NIF goes on after its process has been killed, but that sends nothing more.
bool has_dead_caller(const ErlNifEnv* environment) {
  return environment != nullptr && environment->process == nullptr && !environment->pid.is_none() &&
         !is_alive(environment->pid);
}

// A dirty NIF's process is waiting, and reports the event itself.
void trace_send(const ErlNifEnv& environment, Term receiver, Term message) {
  if (environment.process != nullptr) return trace::sending(*environment.process, receiver, message);
  const auto copy = std::make_shared<const Parcel>(message);
  run_on_process(environment.pid, [receiver, copy, was_alive = is_alive(receiver)](Context* sender) {
    if (sender != nullptr) trace::sending(*sender, receiver, copy->term(), was_alive);
  });
}

// A message's own environment is spent once the message has gone.
int finish_send(bool is_sent, ErlNifEnv* message_environment) {
  if (is_sent && message_environment != nullptr && message_environment->library == nullptr) {
    enif_clear_env(message_environment);
  }
  return is_sent;
}

}  // namespace

extern "C" {

ErlNifPid* enif_self(ErlNifEnv* env, ErlNifPid* pid) { return give_pid(env->pid, pid) ? pid : nullptr; }

int enif_get_local_pid(ErlNifEnv* /*env*/, ERL_NIF_TERM term, ErlNifPid* pid) { return give_pid(term_of(term), pid); }

int enif_get_local_port(ErlNifEnv* /*env*/, ERL_NIF_TERM term, ErlNifPort* port) {
  return give_port(term_of(term), port);
}

void enif_set_pid_undefined(ErlNifPid* pid) { pid->pid = word_of("undefined"_atom); }

int enif_is_pid_undefined(const ErlNifPid* pid) { return pid->pid == word_of("undefined"_atom); }

int enif_whereis_pid(ErlNifEnv* /*env*/, ERL_NIF_TERM name, ErlNifPid* pid) {
  return give_pid(find_by_name(name), pid);
}

int enif_whereis_port(ErlNifEnv* /*env*/, ERL_NIF_TERM name, ErlNifPort* port) {
  return give_port(find_by_name(name), port);
}

int enif_is_process_alive(ErlNifEnv* /*env*/, ErlNifPid* pid) {
  return term_of(pid->pid).is_local_pid() && is_alive(term_of(pid->pid));
}

int enif_is_current_process_alive(ErlNifEnv* env) { return env->pid.is_local_pid() && is_alive(env->pid); }

int enif_is_port_alive(ErlNifEnv* /*env*/, ErlNifPort* port) { return LockedPort(term_of(port->port_id)) ? 1 : 0; }

int enif_send(ErlNifEnv* env, const ErlNifPid* receiver, ErlNifEnv* message_env, ERL_NIF_TERM message) {
  constexpr size_t kBytesPerReduction = 64;
  const Term pid = term_of(receiver->pid);
  if (!pid.is_local_pid() || has_dead_caller(env)) return 0;
  Signal* signal = Signal::message(term_of(message));
  if (env != nullptr && env->pid.is_local_pid() && trace::watches(env->pid)) {
    trace_send(*env, pid, term_of(message));
    trace::attach_token(env->pid, pid, signal);
  }
  if (env != nullptr && env->pid.is_local_pid()) signal->from = env->pid;
  if (env != nullptr && env->process != nullptr) env->process->charge(1 + signal->bytes() / kBytesPerReduction);
  return finish_send(post(pid, signal), message_env);
}

// A library cannot be suspended, so even a busy port takes its command.
int enif_port_command(ErlNifEnv* env, const ErlNifPort* receiver, ErlNifEnv* message_env, ERL_NIF_TERM message) {
  std::string bytes;
  if (has_dead_caller(env) || !append_iodata(bytes, term_of(message))) return 0;
  const LockedPort port(term_of(receiver->port_id));
  if (!port) return 0;
  if (const int error = port->driver().write(bytes)) port->close(posix_error(error));
  return finish_send(true, message_env);
}

}  // extern "C"

}  // namespace clause::nif
