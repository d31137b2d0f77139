%% stdlib/terminal/clause_terminal_port.erl: the terminal as OTP 25's user_drv knows it: a port with numbered
%% operations. open_port/2 and port_control/3 call this module for it, and a process of its own serves each port.
-module(clause_terminal_port).

-export([open/0, control/2]).
%% Builtins.
-export([open_to/1, is_seeded/0]).

-define(STDOUT, 1).
-define(PUT, 0).
-define(MOVE, 1).
-define(INSERT, 2).
-define(DELETE, 3).
-define(BEEP, 4).
-define(PUT_AND_CONFIRM, 5).
-define(WINDOW_SIZE, (16#018b0900 + 100)).
-define(GET_UNICODE, (16#018b0900 + 101)).
-define(SET_UNICODE, (16#018b0900 + 102)).
-define(WHOLE_LINE, 16#7fffffff).

%% A caller that gets no port starts OTP's plain `user`, so the name is freed either way.
-spec open() -> port().
open() ->
    ok = clause_terminal:take_over(),
    clause_terminal:can_edit() orelse error(einval),
    Owner = self(),
    ?MODULE:open_to(spawn(fun() -> await_first_command(Owner) end)).

-spec control(integer(), iodata()) -> [byte()].
control(?WINDOW_SIZE, _) ->
    {Columns, Rows} = prim_tty:size_or_default(),
    binary_to_list(<<Columns:32/native, Rows:32/native>>);
control(?GET_UNICODE, _) ->
    [case clause_terminal:unicode() of true -> 1; false -> 0 end];
control(?SET_UNICODE, Flag) ->
    Old = control(?GET_UNICODE, []),
    ok = clause_terminal:set_unicode(iolist_to_binary(Flag) =/= <<0>>),
    Old;
control(_, _) ->
    error(badarg).

%% rebar3 opens the port and closes it, only to learn whether it can.
await_first_command(Owner) ->
    receive
        {Port, command, Command} ->
            ok = clause_terminal:attach(keys, fun(Input) -> Owner ! {Port, as_from_port(Input)} end),
            obey(Command, Port, Owner),
            ok = clause_terminal:read(always),
            serve(Port, Owner);
        {_, closed} ->
            ok
    end.

serve(Port, Owner) ->
    receive
        {Port, command, Command} ->
            obey(Command, Port, Owner),
            serve(Port, Owner);
        {Port, closed} ->
            ok = clause_terminal:read(none),
            clause_terminal:attach(lines, fun(_) -> ok end)
    end.

as_from_port({data, Keys}) -> {data, binary_to_list(Keys)};
as_from_port(eof) -> eof.

obey(<<?PUT_AND_CONFIRM, Text/binary>>, Port, Owner) -> clause_terminal:show(overwrite(Text), {Owner, {Port, ok}});
obey(Command, _, _) -> clause_terminal:show(requests(Command), none).

requests(<<?PUT, Text/binary>>) -> overwrite(Text);
requests(<<?MOVE, Count:16/signed>>) -> [{move, Count}];
requests(<<?INSERT, Text/binary>>) -> [{insert, Text}];
requests(<<?DELETE, Count:16/signed>>) -> [{delete, Count}];
requests(<<?BEEP>>) -> [beep];
requests(_) -> [].

%% Output, prompts and typed text all come as this. Whatever follows the last line break can still be edited.
overwrite(Text) ->
    case binary:matches(Text, [<<"\n">>, <<"\r">>]) of
        [] ->
            [{insert_over, Text}];
        [{First, _} | _] = Breaks ->
            {Last, _} = lists:last(Breaks),
            <<Start:First/binary, Lines:(Last + 1 - First)/binary, Rest/binary>> = Text,
            [{insert_over, Start}, {move, ?WHOLE_LINE}, new_prompt, {putc, Lines}, {insert, Rest}]
    end.

%%% Builtins

%% The server is sent {Port, command, Bytes} for each command, and at last {Port, closed}.
-spec open_to(Server :: pid()) -> port().
open_to(_Server) -> erlang:nif_error(undefined).

-spec is_seeded() -> boolean().
is_seeded() -> erlang:nif_error(undefined).
