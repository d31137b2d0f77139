%% Native records, which came with OTP 29.
-module(stored_records).
-export([cases/0]).

-include("stored.hrl").

-if(?OTP_RELEASE >= 29).

-export_record([point]).
-record #point{x = 0, y = {default, 1.5}}.
-record #named{name}.

cases() ->
    Point = ?ID(#point{x = ?ID(1)}),
    [?CASE(record_fields, {Point#point.x, Point#point.y, Point#_.x, Point#?MODULE:point.x}),
     ?CASE(record_update, kind(Point#point{y = ?ID(2)})),
     ?CASE(record_clauses, [kind(Term) || Term <- ?ID([Point, #named{name = n}, {point, 0, 0}])]),
     ?CASE(record_access, [external(Term) || Term <- ?ID([#?MODULE:point{x = 7}, #named{name = n}, 1])]),
     ?CASE(record_export, [records:is_exported(Term) || Term <- ?ID([Point, #named{name = n}])]),
     ?CASE(not_a_record, ?TRY((?ID(atom))#point.x))].

kind(#point{x = X, y = Y}) -> {point, X, Y};
kind(#named{name = Name}) -> {named, Name};
kind(_) -> other.

external(#?MODULE:point{x = X}) -> X;
external(Term) when is_record(Term) -> another_record;
external(_) -> no_record.

-else.

cases() -> [].

-endif.
