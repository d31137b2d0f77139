%% Keeps a count for each word.
-module(wordcount_server).

-behaviour(gen_server).

-export([start_link/0, add/1, top/1]).
-export([init/1, handle_call/3, handle_cast/2]).

-type counts() :: #{string() => pos_integer()}.

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

-spec add(string()) -> ok.
add(Word) -> gen_server:cast(?MODULE, {add, Word}).

-spec top(pos_integer()) -> [{string(), pos_integer()}].
top(Limit) -> gen_server:call(?MODULE, {top, Limit}).

-spec init([]) -> {ok, counts()}.
init([]) -> {ok, #{}}.

-spec handle_cast({add, string()}, counts()) -> {noreply, counts()}.
handle_cast({add, Word}, Counts) -> {noreply, maps:update_with(Word, fun(Count) -> Count + 1 end, 1, Counts)}.

-spec handle_call({top, pos_integer()}, gen_server:from(), counts()) -> {reply, list(), counts()}.
handle_call({top, Limit}, _From, Counts) ->
    Ranked = lists:sort([{-Count, Word} || {Word, Count} <- maps:to_list(Counts)]),
    {reply, [{Word, -Negated} || {Negated, Word} <- lists:sublist(Ranked, Limit)], Counts}.
