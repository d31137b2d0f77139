%% stdlib/kernel/clause_parameters.erl: the parameters of the application kernel that OTP's own modules do not act on.
%%
%% Kernel starts before the program whenever a flag may have set one, so until it runs all have their defaults.
-module(clause_parameters).

-export([get/2, fix_command_shell/0, command_shell/1, take_effect/0, read_descriptor/1, kept_descriptor/2]).

-spec get(atom(), term()) -> term().
get(Key, Default) ->
    case clause_services:is_started(kernel) of
        true ->
            try
                application:get_env(kernel, Key, Default)
            catch
                %% The applications have stopped, and their table is gone.
                error:badarg -> Default
            end;
        false ->
            Default
    end.

%% For kernel's start. A running program cannot change the shell of os:cmd/1.
-spec fix_command_shell() -> ok.
fix_command_shell() ->
    case application:get_env(kernel, os_cmd_shell) of
        {ok, Shell} -> persistent_term:put({?MODULE, os_cmd_shell}, Shell);
        undefined -> ok
    end.

-spec command_shell(string()) -> string().
command_shell(Default) -> persistent_term:get({?MODULE, os_cmd_shell}, Default).

%% Starting kernel also reads the configuration files, so a mistake in one shows at once.
-spec take_effect() -> ok.
take_effect() ->
    case [Flag || Flag <- [kernel, config, configfd, name, sname], clause_flags:occurrences(Flag) =/= []] of
        [] ->
            ok;
        _ ->
            ready = clause_services:ensure(kernel),
            set_encoding(?MODULE:get(standard_io_encoding, undefined)),
            %% dist_ac must hear of every node that connects.
            {Early, Late} = lists:partition(fun({_, Id, _, _}) -> Id =:= dist_ac end, wanted_children()),
            lists:foreach(fun start/1, Early),
            clause_node:boot(),
            lists:foreach(fun start/1, Late)
    end.

set_encoding(undefined) ->
    ok;
set_encoding(Encoding) when Encoding =:= latin1; Encoding =:= unicode ->
    ok = io:setopts(user, [{encoding, Encoding}]);
set_encoding(Other) ->
    clause_boot:fail("standard_io_encoding must be latin1 or unicode, and is ~0tp", [Other]).

wanted_children() ->
    IsSet = fun(Key) -> ?MODULE:get(Key, undefined) =/= undefined end,
    IsOn = fun(Key) -> ?MODULE:get(Key, false) =:= true end,
    HasDistAc = ?MODULE:get(start_dist_ac, IsSet(distributed)) =:= true,
    Rows = [
        {HasDistAc, kernel_sup, dist_ac, dist_ac, []},
        {HasDistAc orelse IsSet(sync_nodes_timeout), kernel_sup, kernel_config, kernel_config, []},
        {IsOn(start_boot_server), kernel_safe_sup, boot_server, erl_boot_server, [?MODULE:get(boot_server_slaves, [])]},
        {IsOn(start_disk_log), kernel_safe_sup, disk_log_server, disk_log_server, []},
        {IsOn(start_disk_log), kernel_safe_sup, disk_log_sup, disk_log_sup, []},
        {IsOn(start_pg), kernel_safe_sup, pg, pg, []},
        {IsOn(start_timer), kernel_sup, timer_server, timer, []},
        {IsOn(start_compile_server), kernel_sup, erl_compile_server, erl_compile_server, []}
    ],
    [{Supervisor, Id, Module, Arguments} || {true, Supervisor, Id, Module, Arguments} <- Rows].

start({Supervisor, Id, Module, Arguments}) ->
    Type = case Id of
               disk_log_sup -> supervisor;
               _ -> worker
           end,
    Child = #{id => Id, start => {Module, start_link, Arguments}, type => Type},
    case clause_services:add_to_kernel(Supervisor, Child) of
        {ok, _} -> ok;
        {error, {Reason, _}} -> clause_boot:fail("kernel's ~w could not start: ~0tp", [Id, Reason])
    end.

%%% -configfd

-spec read_descriptor(non_neg_integer()) -> term().
read_descriptor(Descriptor) ->
    Configuration =
        case clause_flags:first(kept_flag(Descriptor), none) of
            none -> parse(Descriptor, read_to_end(open_port({fd, Descriptor, Descriptor}, [in, binary, eof]), []));
            Kept -> binary_to_term(base64:decode(Kept))
        end,
    init:set_configfd(Descriptor, Configuration),
    Configuration.

%% The flag by which what a descriptor held reaches the VM that a restart makes.
-spec kept_descriptor(non_neg_integer(), term()) -> [string()].
kept_descriptor(Descriptor, Configuration) ->
    [[$- | atom_to_list(kept_flag(Descriptor))], base64:encode_to_string(term_to_binary(Configuration, [compressed]))].

kept_flag(Descriptor) -> list_to_atom("kept_configfd_" ++ integer_to_list(Descriptor)).

read_to_end(Port, Pieces) ->
    receive
        {Port, {data, Piece}} ->
            read_to_end(Port, [Pieces, Piece]);
        {Port, eof} ->
            unlink(Port),
            port_close(Port),
            iolist_to_binary(Pieces);
        {'EXIT', Port, _} ->
            iolist_to_binary(Pieces)
    end.

parse(Descriptor, Text) ->
    try
        {ok, Tokens, _} = erl_scan:string(unicode:characters_to_list(Text)),
        {ok, Configuration} = erl_parse:parse_term(Tokens),
        true = is_list(Configuration),
        Configuration
    catch
        error:_ ->
            Message = "clause-vm: -configfd ~w: it must hold one list, and a full stop",
            erlang:halt(lists:flatten(io_lib:format(Message, [Descriptor])), [{flush, false}])
    end.
