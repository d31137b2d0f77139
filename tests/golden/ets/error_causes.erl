%% A refused call changes nothing, and carries the cause from which OTP explains it.
%% otp: 29
-module(error_causes).
-export([main/1]).

main(_) ->
    ets:new(set, [named_table]),
    ets:new(bag, [bag, named_table]),
    ets:new(hidden, [private, named_table]),
    ets:insert(set, {key, 1, atom}),
    lists:foreach(fun attempt/1, [
        {lookup, [missing, key]},
        {lookup, [1, key]},
        {info, ["set"]},
        {info, [set, colour]},
        {info, [missing, colour]},
        {new, [set, [named_table]]},
        {new, [other, [{keypos, 0}]]},
        {new, [other, [set | bag]]},
        {new, [other, [{heir, none, data}]]},
        {rename, [set, bag]},
        {insert, [set, {}]},
        {insert, [set, [{other}, atom]]},
        {insert_new, [set, [{other}, {key}]]},
        {lookup_element, [set, other, 1]},
        {lookup_element, [set, key, 4, default]},
        {lookup_element, [set, other, 4, default]},
        {next, [set, other]},
        {slot, [set, -1]},
        {update_counter, [set, other, 1]},
        {update_counter, [set, key, [{2, 1}, {3, 1}]]},
        {update_counter, [set, key, [{2, 1}, {1, 1}]]},
        {update_counter, [set, key, {4, 1}]},
        {update_counter, [set, key, {2, 1, 2}]},
        {update_counter, [set, key, 1, {}]},
        {update_counter, [set, other, 1, {other, atom}]},
        {update_counter, [bag, key, 1]},
        {update_element, [set, key, [{2, new}, {1, new}]]},
        {update_element, [set, key, [{2, new}, bad]]},
        {update_element, [set, other, {2, new}]},
        {update_element, [set, other, {2, new}, atom]},
        {update_element, [bag, key, {2, new}]},
        {select, [set, [{'_', [], []}]]},
        {select, [set, [{'_', [], [true]}], 0]},
        {select, [not_a_continuation]},
        {select_replace, [bag, [{'_', [], ['$_']}]]},
        {setopts, [set, [{protection, public}, {keypos, 2}]]},
        {safe_fixtable, [set, perhaps]}
    ]),
    {_, Monitor} = spawn_monitor(fun() ->
        lists:foreach(fun attempt/1, [
            {insert, [set, {other}]},
            {delete, [set]},
            {select_delete, [set, [{{'_'}, [], [true]}]]},
            {setopts, [set, {heir, none}]},
            {first, [hidden]},
            {info, [hidden, size]}
        ])
    end),
    receive
        {'DOWN', Monitor, process, _, normal} -> io:format("left: ~0p~n", [ets:tab2list(set)])
    end.

attempt({Function, Arguments}) ->
    Result =
        try
            apply(ets, Function, Arguments)
        catch
            error:Reason:Stack ->
                [{ets, _, _, Location} | _] = Stack,
                {error_info, #{module := Explainer} = Info} = lists:keyfind(error_info, 1, Location),
                {Reason, maps:get(cause, Info, none), maps:keys(Explainer:format_error(Reason, Stack))}
        end,
    io:format("~s ~0p: ~0p~n", [Function, Arguments, Result]).
