%% A fun works whenever the code that made it is loaded, even if that is a later copy.
-module(funs_across_loads).
-export([main/1]).

main(_) ->
    First = beam(1),
    load(First),
    Fun = adder:make(10),
    Stored = term_to_binary(Fun),
    io:format("hot: ~p~n", [lists:sum([Fun(N) || N <- lists:seq(1, 5000)])]),
    load(First),
    show("same code", Fun),
    load(beam(2)),
    show("other code", Fun),
    load(First),
    show("first code again", Fun),

    code:delete(adder),
    code:purge(adder),
    Restored = binary_to_term(Stored),
    show("no code", Restored),
    ok = file:write_file("adder.beam", First),
    true = code:add_patha("."),
    show("code on the path", Restored).

beam(Step) ->
    Texts = ["-module(adder).", "-export([make/1]).",
             "make(Base) -> fun(N) -> Base + N + " ++ integer_to_list(Step) ++ " end."],
    {ok, adder, Beam} = compile:forms([form(Text) || Text <- Texts]),
    Beam.

form(Text) ->
    {ok, Tokens, _} = erl_scan:string(Text),
    {ok, Form} = erl_parse:parse_form(Tokens),
    Form.

load(Beam) ->
    {module, adder} = code:load_binary(adder, "adder.beam", Beam),
    code:purge(adder).

show(Label, Fun) ->
    Result =
        try
            Fun(100)
        catch
            error:{badfun, _} -> badfun;
            error:undef -> undef
        end,
    io:format("~s: ~p~n", [Label, Result]).
