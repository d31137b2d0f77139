%% Tests, lists, tuples, funs, maps, floats and literals.
-module(stored_data).
-export([cases/0, kind/1, order/2, select/1, shape/1, ends/1, swapped/3, updated/1, fields/1, floats/2, ranged/1]).
-export([difference/2, overwritten/2]).

-include("stored.hrl").

-record(box, {width, height, depth}).

cases() ->
    Terms = [true, a, 1, 1.5, [], [1], {}, #{}, <<1>>, <<1:1>>, fun kind/1, self(), list_to_port("#Port<0.1>"),
             make_ref()],
    [?CASE(types, [kind(Term) || Term <- Terms]),
     ?CASE(numbers_and_lists, [group(Term) || Term <- ?ID([1, 1.5, [], [1], a])]),
     ?CASE(order, [order(Left, Right) || {Left, Right} <- ?ID([{1, 2}, {2, 1}, {1, 1}, {1, 1.0}])]),
     ?CASE(difference, [difference(Left, Right) || {Left, Right} <- ?ID([{1, 2}, {1, 1.0}, {1, 1}, {a, b}])]),
     ?CASE(select, [select(Value) || Value <- ?ID([a, b, 1, -2, 1 bsl 70, 2.5, other])]),
     ?CASE(shapes, [shape(Value) || Value <- ?ID([{1}, {1, 2}, {1, 2, 3}, {1, 2, 3, 4}])]),
     ?CASE(lists, {ends([1, 2, 3]), head(?ID([a])), tail(?ID([a | b]))}),
     ?CASE(swapped, swapped(a, b, 3)),
     ?CASE(tuples, {updated(#box{width = 1, height = 2, depth = 3}), ?TRY(updated(?ID(none)))}),
     ?CASE(overwritten, overwritten({1, 2, 3}, new)),
     ?CASE(funs, [called(Fun) || Fun <- ?ID([adder(?ID(1), ?ID(2)), fun erlang:abs/1, fun ?MODULE:order/2])]),
     ?CASE(maps, {fields(#{a => 1, b => 2}), fields(#{c => 1, d => 2}), ?TRY(fields(?ID(#{})))}),
     ?CASE(floats, {floats(3.0, 2), ?TRY(floats(1.0, 0))}),
     ?CASE(hints, [ranged(Value) || Value <- ?ID([-1, 300, 1 bsl 64])]),
     ?CASE(integers, ?ID([(1 bsl 59) - 1, 1 bsl 59, -(1 bsl 59), -(1 bsl 59) - 1, -(1 bsl 100)])),
     ?CASE(literals, ?ID({"text", [1 | 2], <<"bytes">>, <<5:3>>, 'π', -0.25, 1.0e100, 70000, {[{}]}})),
     ?CASE(literal_map, map_get({key}, ?ID(#{{key} => [value], 1 => 2})))].

kind(Term) when is_boolean(Term) -> boolean;
kind(Term) when is_atom(Term) -> atom;
kind(Term) when is_integer(Term) -> integer;
kind(Term) when is_float(Term) -> float;
kind([]) -> nil;
kind([_ | _]) -> cons;
kind(Term) when is_tuple(Term) -> tuple;
kind(Term) when is_map(Term) -> map;
kind(Term) when is_binary(Term) -> binary;
kind(Term) when is_bitstring(Term) -> bitstring;
kind(Term) when is_function(Term) -> function;
kind(Term) when is_pid(Term) -> pid;
kind(Term) when is_port(Term) -> port;
kind(Term) when is_reference(Term) -> reference.

group(Term) when is_number(Term) -> number;
group(Term) when is_list(Term) -> list;
group(_) -> other.

order(Left, Right) ->
    [if Left < Right -> less; true -> no end,
     if Left >= Right -> not_less; true -> no end,
     if Left == Right -> equal; true -> no end,
     if Left /= Right -> not_equal; true -> no end,
     if Left =:= Right -> same; true -> no end,
     if Left =/= Right -> not_same; true -> no end].

difference(Left, Right) when is_number(Left), Left /= Right -> not_equal;
difference(Left, Right) when is_number(Right), Left =/= Right -> not_same;
difference(_, _) -> other.

select(a) -> 1;
select(b) -> 2;
select(1) -> 3;
select(-2) -> 4;
select(1 bsl 70) -> 5;
select(2.5) -> 6;
select(_) -> 0.

shape({A}) -> A;
shape({_, B}) -> B;
shape({_, _, C}) -> C;
shape(_) -> other.

ends([Head | Tail]) -> [Tail | Head].

head([Head | _]) -> Head.

tail([_ | Tail]) -> Tail.

swapped(Left, Right, 0) -> {Left, Right};
swapped(Left, Right, Count) -> swapped(Right, Left, Count - 1).

updated(Box) -> Box#box{width = ?ID(10), depth = ?ID(30)}.

overwritten({_, _, _} = Tuple, Value) -> setelement(1, setelement(3, Tuple, Value), Value).

adder(First, Second) -> fun(Value) -> Value + First * Second end.

called(Fun) when is_function(Fun, 1) -> {Fun(-5)};
called(Fun) -> Fun(1, 2).

fields(#{a := A, b := B} = Map) -> map_get(a, Map#{a := B, b := A});
fields(#{c := _, d := _} = Map) -> map_size(Map#{e => 3, ?ID(f) => 4});
fields(Map) -> Map#{missing := 1}.

floats(Float, Number) when is_float(Float) -> -((Float + 1.5) * (Float - 0.5) / Number).

ranged(Value) ->
    Byte = Value band 255,
    Byte * Byte + (Byte bsr 1).
