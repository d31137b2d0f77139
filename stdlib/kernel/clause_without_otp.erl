%% stdlib/kernel/clause_without_otp.erl: reports for a program that was packed with --no-otp, where there is nothing to
%% format or log them with.
%%
%% Such a program must be able to start, print, load its own modules (also those with an on_load function) and end, so
%% those paths of stdlib/ call only builtins. The files in tests/stored hold them to that.
-module(clause_without_otp).

-export([has_otp/0, report/2, fatal/2]).

-define(STDERR, 2).

-spec has_otp() -> boolean().
has_otp() -> clause_code_path:source_of(io_lib) =/= none.

-spec report(string(), term()) -> ok.
report(What, Term) ->
    _ = clause_stdio:print(?STDERR, text(What, Term)),
    ok.

-spec fatal(string(), term()) -> no_return().
fatal(What, Term) -> clause_system:halt_with_message(text(What, Term)).

text(What, Term) ->
    Note = " (the program was packed without OTP's libraries)\n",
    unicode:characters_to_binary(["clause-vm: ", What, ": ", apply(erts_internal, term_to_string, [Term]), Note], utf8).
