%% A native record that is named with its module can be made, matched and updated only if it is exported.
%% otp: 29
-module(exported_records).
-export([main/1, id/1]).
-export_record([open]).

-define(ID(X), ?MODULE:id(X)).

-record #open{x = 0, y}.
-record #closed{x = 0}.

main(_) ->
    Open = ?ID(#open{y = 1}),
    Closed = ?ID(#closed{}),
    show("made", fun() -> #exported_records:open{y = ?ID(2)} end),
    show("made without a value", fun() -> #exported_records:open{x = ?ID(2)} end),
    show("made with an unknown field", fun() -> #exported_records:open{y = 1, z = ?ID(2)} end),
    show("made though not exported", fun() -> #exported_records:closed{x = ?ID(2)} end),
    show("made in no module", fun() -> #no_such_module:open{x = ?ID(2)} end),
    show("updated", fun() -> Open#exported_records:open{x = 5} end),
    show("matched", fun() -> [kind(Term) || Term <- ?ID([Open, Closed, {open, 0, 1}])] end).

kind(#exported_records:open{y = Y}) -> {open, Y};
kind(#exported_records:closed{x = X}) -> {closed, X};
kind(#_{x = X}) -> {any_record, X};
kind(_) -> other.

show(Label, Fun) ->
    io:format("~s: ~p~n", [Label, try Fun() catch error:Reason -> {error, Reason} end]).

id(X) -> X.
