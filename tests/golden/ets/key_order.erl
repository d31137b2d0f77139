%% An ordered_set sorts keys of every type as `<` does, and a partly bound key finds what a whole scan finds.
-module(key_order).
-export([main/1]).

-include("../helpers/results.hrl").

main(_) ->
    Simple = simple_keys(),
    Keys = Simple ++ [{A, B} || A <- Simple, B <- Simple] ++ [[A | B] || A <- Simple, B <- Simple],
    Table = ets:new(table, [ordered_set]),
    [ets:insert_new(Table, {Key}) || Key <- Keys],
    Objects = ets:tab2list(Table),
    fact("keys", length(Objects)),
    fact("sorted", [Key || {Key} <- Objects] == lists:usort(Keys)),
    fact("not found", [Key || Key <- Keys, ets:lookup(Table, Key) /= [{Key}]]),
    Patterns = [{A, '_'} || A <- Simple] ++ [[A | '_'] || A <- Simple] ++ [{'_', 1}, ['_'], {{'_'}, a}],
    Specs = [[{{Pattern}, [], ['$_']}] || Pattern <- Patterns],
    Unions = lists:zipwith(fun erlang:'++'/2, Specs, tl(Specs) ++ [hd(Specs)]),
    fact("ranges that differ", [Spec || Spec <- Specs ++ Unions, not agrees(Table, Objects, Spec)]),
    Numbers = ets:new(table, [ordered_set]),
    ets:insert(Numbers, [{1, integer}, {{2.0}, float}, {1.0, float}]),
    fact("equal keys", {ets:tab2list(Numbers), ets:lookup(Numbers, {2}), ets:match(Numbers, {1, '$1'})}),
    fact("between keys", {ets:next(Numbers, 1.5), ets:prev(Numbers, a), ets:prev(Numbers, 1)}),
    ets:delete_object(Numbers, {1, float}),
    fact("delete_object", ets:tab2list(Numbers)).

simple_keys() ->
    Integers = [Sign * N || Sign <- [1, -1], N <- [0, 1, 255, 256, 257, 1 bsl 47, (1 bsl 60) - 1, 1 bsl 60, 1 bsl 70]],
    Floats = [0.5, -0.5, 1.0, 255.5, -256.0, -256.5, float(1 bsl 60), -float(1 bsl 60), 1.0e30, -1.0e30],
    Atoms = ['', a, 'a\0', 'a\0b', ab, abcdefgh, abcdefghi, 'é'],
    <<_:3, Unaligned/bits>> = binary:copy(<<200>>, 100),
    Bits = [<<>>, <<0:1>>, <<0>>, <<1>>, <<1, 5>>, <<1, 1:1>>, <<"abcdefgh">>, <<"abcdefghi">>, Unaligned],
    Tuples = [{}, {1}, {1.5}, erlang:make_tuple(30, b), erlang:make_tuple(31, b), erlang:make_tuple(32, a)],
    Integers ++ Floats ++ Atoms ++ Bits ++ Tuples ++ [[], [1], #{}, #{a => 1}, self(), make_ref(), fun main/1].

agrees(Table, Objects, Spec) ->
    Expected = ets:match_spec_run(Objects, ets:match_spec_compile(Spec)),
    Reversed = lists:reverse(Expected),
    Found = [ets:select(Table, Spec), drain(ets:select(Table, Spec, 9))],
    Backwards = [ets:select_reverse(Table, Spec), drain(ets:select_reverse(Table, Spec, 9))],
    {Found, Backwards} =:= {[Expected, Expected], [Reversed, Reversed]}.

drain('$end_of_table') -> [];
drain({Found, Continuation}) -> Found ++ drain(ets:select(Continuation)).
