%% stdlib/script/clause_repl.erl: runs OTP's shell for `clause repl`, and takes the place of clause_stdin: all input
%% comes from that program's line editor, over a socket, in packets with a four-byte length.
%%
%% This side sends a prompt. The editor ends its answer with one of `L` and the line, `E` (the input has ended) or `C`
%% (Ctrl-C). Before that it may send `T` and the text before the cursor, to which the reply is the text to insert and
%% then the choices, a line for each. At other times it sends `I` for Ctrl-C.
-module(clause_repl).

-export([run/1]).

-define(STDOUT, 1).
-define(STDERR, 2).

-spec run(Descriptor :: non_neg_integer()) -> no_return().
run(Descriptor) ->
    %% The terminal sends Ctrl-C to this process too.
    ok = os:set_signal(sigint, ignore),
    true = code:add_pathz("."),
    Port = open_port({fd, Descriptor, Descriptor}, [{packet, 4}, binary, eof]),
    Input = clause_io_protocol:new_input(fun(_) -> ask(Port) end, fun(Prompt, _) -> put(prompt, Prompt) end),
    clause_stdio:read_through(self()),
    loop(Port, start_shell(), Input).

%% The flag leaves Ctrl-G, which needs OTP's own terminal driver, out of the greeting.
start_shell() ->
    Shell = shell:start(true, false),
    _ = monitor(process, Shell),
    Shell.

loop(Port, Shell, Input) ->
    receive
        {io_request, From, Tag, Request} when is_pid(From) ->
            {Reply, Next} = serve(Request, is_for_command(From, Shell), Shell, Input),
            From ! {io_reply, Tag, Reply},
            loop(Port, Shell, Next);
        {configure, Binary, Encoding} ->
            loop(Port, Shell, clause_io_protocol:configure(Binary, Encoding, Input));
        {Port, {data, <<"I">>}} ->
            exit(Shell, interrupt),
            loop(Port, Shell, Input);
        {Port, eof} ->
            halt(1);
        {'DOWN', _, process, Shell, _} ->
            loop(Port, start_shell(), Input);
        _ ->
            loop(Port, Shell, Input)
    end.

%% The shell has a child that reads each command, and another, which evaluates it, that may read too.
is_for_command(From, Shell) ->
    case process_info(From, [parent, current_stacktrace]) of
        [{parent, Shell}, {current_stacktrace, Frames}] -> lists:all(fun is_reading_frame/1, Frames);
        _ -> false
    end.

is_reading_frame({shell, Function, _, _}) -> string:find(atom_to_list(Function), "get_command") =/= nomatch;
is_reading_frame({Module, _, _, _}) -> Module =:= io.

%% Ctrl-C drops a command that is being typed, and interrupts one that is waiting for input.
serve(Request, IsForCommand, Shell, Input) ->
    erase(prompt),
    try clause_io_protocol:read(Request, Input) of
        {_, {eof, _}, _} when IsForCommand -> halt(0);
        {_, eof, _} when IsForCommand -> halt(0);
        {_, Reply, Next} -> {Reply, Next}
    catch
        throw:cancelled ->
            {_, Emptied} = clause_io_protocol:take_back(Input),
            case IsForCommand of
                true ->
                    serve(Request, IsForCommand, Shell, Emptied);
                false ->
                    exit(Shell, interrupt),
                    {{error, interrupted}, Emptied}
            end
    end.

ask(Port) ->
    Prompt = case get(prompt) of
                 undefined -> "";
                 Given -> io_lib:format_prompt(Given, unicode)
             end,
    ok = clause_stdio:await_written(?STDOUT),
    ok = clause_stdio:await_written(?STDERR),
    port_command(Port, unicode:characters_to_binary(Prompt)),
    await_answer(Port).

await_answer(Port) ->
    receive
        {Port, {data, <<"L", Line/binary>>}} ->
            {ok, Line};
        {Port, {data, <<"E">>}} ->
            eof;
        {Port, {data, <<"C">>}} ->
            throw(cancelled);
        {Port, {data, <<"T", Text/binary>>}} ->
            port_command(Port, lists:join($\n, complete(Text))),
            await_answer(Port);
        {Port, {data, <<"I">>}} ->
            %% The command ended before Ctrl-C could stop it.
            await_answer(Port);
        {Port, eof} ->
            halt(1)
    end.

%% Completes the name of a module or, after a colon, of one of its functions.
complete(Text) ->
    {match, [Module, Start]} = re:run(Text, "(?:(\\w{1,255}):)?(\\w*)$", [{capture, [1, 2], binary}]),
    case lists:usort([Name || Name <- names_in(Module), string:prefix(Name, Start) =/= nomatch]) of
        [] ->
            [];
        [First | _] = Choices ->
            Common = binary:longest_common_prefix(Choices),
            [binary_part(First, byte_size(Start), Common - byte_size(Start)) | Choices]
    end.

names_in(<<>>) ->
    [unicode:characters_to_binary([Name, $:]) || {Name, _, _} <- code:all_available()];
names_in(Name) ->
    case code:ensure_loaded(binary_to_atom(Name, latin1)) of
        {module, Module} -> [<<(atom_to_binary(Export))/binary, "(">> || {Export, _} <- Module:module_info(exports)];
        {error, _} -> []
    end.
