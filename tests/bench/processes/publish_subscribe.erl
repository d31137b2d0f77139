%% One-to-many messaging: four publishers hand events to a broker, a gen_server that sends each
%% one on to the 100 subscribers of its topic. Publishers wait until a batch has been read.
%% Size: batches of 20 events from each publisher.
-module(publish_subscribe).
-behaviour(gen_server).
-export([main/1]).
-export([init/1, handle_call/3, handle_cast/2]).

-define(SIZE, 120).
-define(TOPICS, 4).
-define(SUBSCRIBERS, 100).
-define(BATCH, 20).

main([]) ->
    main([integer_to_list(?SIZE)]);
main([Size]) ->
    Start = erlang:monotonic_time(microsecond),
    Checksum = run(list_to_integer(Size)),
    Elapsed = erlang:monotonic_time(microsecond) - Start,
    io:format("checksum ~w~nelapsed_us ~w~n", [Checksum, Elapsed]).

run(Batches) ->
    {ok, Broker} = gen_server:start_link(?MODULE, [], []),
    Parent = self(),
    Topics = lists:seq(1, ?TOPICS),
    Subscribers = [subscribe(Broker, Topic) || Topic <- Topics, _ <- lists:seq(1, ?SUBSCRIBERS)],
    Publishers = [spawn_link(fun() -> publish(Broker, Topic, Batches), Parent ! {self(), done} end)
                  || Topic <- Topics],
    [receive {Publisher, done} -> ok end || Publisher <- Publishers],
    [Subscriber ! {report, Parent} || Subscriber <- Subscribers],
    lists:sum([receive {Subscriber, Sum} -> Sum end || Subscriber <- Subscribers]).

subscribe(Broker, Topic) ->
    Subscriber = spawn_link(fun() -> listen(0) end),
    ok = gen_server:call(Broker, {subscribe, Topic, Subscriber}),
    Subscriber.

listen(Sum) ->
    receive
        {event, _Topic, #{id := Id, user := {_, Name}, tags := Tags, body := Body}} ->
            listen(Sum + Id + byte_size(Name) + length(Tags) + byte_size(Body));
        {event, _Topic, {flush, Publisher}} ->
            Publisher ! flushed,
            listen(Sum);
        {report, Parent} ->
            Parent ! {self(), Sum}
    end.

publish(_, _, 0) ->
    ok;
publish(Broker, Topic, Batch) ->
    [gen_server:cast(Broker, {publish, Topic, event(Batch * ?BATCH + N)}) || N <- lists:seq(1, ?BATCH)],
    gen_server:cast(Broker, {publish, Topic, {flush, self()}}),
    [receive flushed -> ok end || _ <- lists:seq(1, ?SUBSCRIBERS)],
    publish(Broker, Topic, Batch - 1).

%% One body in four is long enough to be shared, and not copied.
event(Id) ->
    Text = integer_to_binary(Id),
    #{id => Id,
      user => {Id rem 1000, <<"user-", Text/binary>>},
      tags => [{tag, N} || N <- lists:seq(0, Id rem 5)],
      body => binary:copy(Text, case Id rem 4 of 0 -> 100; _ -> 8 end)}.

init([]) ->
    {ok, #{}}.

handle_call({subscribe, Topic, Subscriber}, _From, Topics) ->
    {reply, ok, maps:update_with(Topic, fun(Others) -> [Subscriber | Others] end, [Subscriber], Topics)}.

handle_cast({publish, Topic, Event}, Topics) ->
    lists:foreach(fun(Subscriber) -> Subscriber ! {event, Topic, Event} end, maps:get(Topic, Topics)),
    {noreply, Topics}.
