%% stdlib/distribution/clause_epmd_command.erl: the command epmd, which serves as the port mapper, or asks the one on
%% this host.
-module(clause_epmd_command).

-export([start/0]).

-include("clause_epmd.hrl").

-define(ANSWER_MILLISECONDS, 5000).
-define(USAGE,
    "usage: epmd [-d] [-daemon] [-port N] [-address LIST] [-relaxed_command_check] [-packet_timeout SECONDS]\n"
    "       epmd [-port N] -names | -started | -kill | -stop NAME"
).

-spec start() -> no_return().
start() ->
    Defaults = #{
        command => serve,
        is_verbose => false,
        port => number("ERL_EPMD_PORT", os:getenv("ERL_EPMD_PORT", "4369")),
        is_relaxed => os:getenv("ERL_EPMD_RELAXED_COMMAND_CHECK") =/= false
    },
    {Command, Settings} = maps:take(command, parse(init:get_plain_arguments(), Defaults)),
    run(Command, Settings),
    halt(0).

parse([], Settings) -> Settings;
parse(["-names" | Rest], Settings) -> parse(Rest, Settings#{command := names});
parse(["-started" | Rest], Settings) -> parse(Rest, Settings#{command := started});
parse(["-kill" | Rest], Settings) -> parse(Rest, Settings#{command := kill});
parse(["-stop", Name | Rest], Settings) -> parse(Rest, Settings#{command := {stop, Name}});
parse(["-port", Number | Rest], Settings) -> parse(Rest, Settings#{port := number("-port", Number)});
parse(["-address", List | Rest], Settings) -> parse(Rest, Settings#{addresses => List});
parse(["-relaxed_command_check" | Rest], Settings) -> parse(Rest, Settings#{is_relaxed := true});
parse(["-packet_timeout", Seconds | Rest], Settings) ->
    parse(Rest, Settings#{patience => 1000 * number("-packet_timeout", Seconds)});
parse([Flag | Rest], Settings) when Flag =:= "-d"; Flag =:= "-debug" -> parse(Rest, Settings#{is_verbose => true});
%% vm/launch has acted on this.
parse(["-daemon" | Rest], Settings) -> parse(Rest, Settings);
parse(_, _) -> fail(?USAGE, []).

number(Source, Text) ->
    case string:to_integer(Text) of
        {Number, ""} when Number > 0, Number < 65536 -> Number;
        _ -> fail("epmd: ~ts takes a number from 1 to 65535", [Source])
    end.

run(serve, #{port := Port} = Settings) ->
    {IsVerbose, Server} = maps:take(is_verbose, Settings),
    Announce = fun() -> IsVerbose andalso io:format(standard_error, "epmd: listening on port ~w~n", [Port]) end,
    {error, Reason} = clause_epmd_server:serve(Server#{may_end => true}, Announce),
    fail("epmd: cannot listen on port ~w: ~ts", [Port, inet:format_error(Reason)]);
run(names, Settings) ->
    case ask(<<?NAMES>>, Settings) of
        <<Port:32, Lines/binary>> -> io:format("epmd: up and running on port ~w with data:~n~ts", [Port, Lines]);
        _ -> fail("epmd: no response from local epmd", [])
    end;
run(started, Settings) ->
    ask(<<?NAMES>>, Settings);
run(kill, Settings) ->
    case ask(<<?KILL>>, Settings) of
        <<"OK">> -> io:put_chars("Killed\n");
        _ -> refused("Killing not allowed - living nodes in database.")
    end;
run({stop, Name}, Settings) ->
    case ask([?STOP, unicode:characters_to_binary(Name)], Settings) of
        <<"STOPPED">> -> io:put_chars("STOPPED\n");
        <<"NOEXIST">> -> refused("epmd: local epmd responded with <NOEXIST>");
        _ -> refused("epmd: local epmd responded with <>")
    end.

%% The answer is all that comes before the connection closes.
ask(Request, #{port := Port}) ->
    case gen_tcp:connect(?LOOPBACK, Port, [binary, {active, false}], ?ANSWER_MILLISECONDS) of
        {ok, Socket} ->
            _ = gen_tcp:send(Socket, [<<(iolist_size(Request)):16>>, Request]),
            read_all(Socket, <<>>);
        {error, _} ->
            fail("epmd: Cannot connect to local epmd", [])
    end.

read_all(Socket, Answer) ->
    case gen_tcp:recv(Socket, 0, ?ANSWER_MILLISECONDS) of
        {ok, More} -> read_all(Socket, <<Answer/binary, More/binary>>);
        {error, _} -> Answer
    end.

%% Scripts look for these words on standard output.
-spec refused(string()) -> no_return().
refused(Text) ->
    io:format("~s~n", [Text]),
    halt(1).

-spec fail(io:format(), list()) -> no_return().
fail(Format, Arguments) ->
    io:format(standard_error, Format ++ "~n", Arguments),
    halt(1).
