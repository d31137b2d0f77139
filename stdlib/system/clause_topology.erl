%% stdlib/system/clause_topology.erl: how the machine's logical processors are grouped into threads, cores, processors
%% and NUMA nodes. Reads that from Linux, from the flag +sct, and from the tree that erlang:system_info/1 gives.
-module(clause_topology).

-export([detect/0, parse/1, from_tree/1, to_tree/1]).
-export_type([topology/0, place/0]).

%% The outermost group comes first. There is always a processor; a node may hold processors, or lie inside one.
-type place() :: [{node | processor | core | thread, Id :: non_neg_integer()}].
-type topology() :: [{place(), Logical :: non_neg_integer()}].

-define(CPU_FOLDER, "/sys/devices/system/cpu/").
-define(LARGEST_ID, 65535).

%% Gives [] where the system does not tell.
-spec detect() -> topology().
detect() ->
    try
        {ok, Names} = file:list_dir(?CPU_FOLDER),
        [
            {place_in(?CPU_FOLDER ++ Name, Logical), Logical}
         || "cpu" ++ Digits = Name <- Names,
            {Logical, ""} <- [string:to_integer(Digits)],
            filelib:is_dir(?CPU_FOLDER ++ Name ++ "/topology")  % or else it is offline
        ]
    catch
        error:_ -> []
    end.

place_in(Folder, Logical) ->
    {ok, Names} = file:list_dir(Folder),
    Nodes = [{node, Id} || "node" ++ Digits <- Names, {Id, ""} <- [string:to_integer(Digits)]],
    Processor = read_id(Folder ++ "/topology/physical_package_id"),
    Nodes ++ [{processor, Processor}, {core, read_id(Folder ++ "/topology/core_id")}, {thread, Logical}].

%% Linux gives -1 for a package that it knows nothing of.
read_id(File) ->
    {ok, Text} = file:read_file(File),
    max(binary_to_integer(string:trim(Text)), 0).

%% The text is such as "L0-1t0-1c0p0:L2-3t0-1c1p0". Each letter starts a list of ids: one for each logical processor
%% of that part, or one for them all.
-spec parse(string()) -> {ok, topology()} | error.
parse(Text) ->
    try
        checked(lists:flatmap(fun parse_part/1, string:split(Text, ":", all)))
    catch
        error:_ -> error
    end.

parse_part(Text) ->
    [{logical, Logicals} | Levels] = parse_fields(Text),
    Columns = [[{Level, Id} || Id <- fit(Ids, length(Logicals))] || {Level, Ids} <- Levels],
    Add = fun(Column, Places) -> lists:zipwith(fun(Group, Place) -> [Group | Place] end, Column, Places) end,
    lists:zip(lists:foldl(Add, [[] || _ <- Logicals], Columns), Logicals).

parse_fields([]) ->
    [];
parse_fields([Letter | Text]) ->
    Level = map_get(string:to_lower(Letter), #{$l => logical, $t => thread, $c => core, $p => processor, $n => node}),
    {Ranges, Rest} = lists:splitwith(fun(Character) -> lists:member(Character, "0123456789,-") end, Text),
    [{Level, lists:flatmap(fun parse_range/1, string:split(Ranges, ",", all))} | parse_fields(Rest)].

parse_range(Text) ->
    case lists:map(fun erlang:list_to_integer/1, string:split(Text, "-")) of
        [Id] -> [Id];
        [First, Last] when First =< Last, Last =< ?LARGEST_ID -> lists:seq(First, Last);
        [First, Last] when First > Last, Last >= 0, First =< ?LARGEST_ID -> lists:seq(First, Last, -1)
    end.

fit([Id], Count) -> lists:duplicate(Count, Id);
fit(Ids, Count) when length(Ids) =:= Count -> Ids.

-spec from_tree(term()) -> {ok, topology()} | error.
from_tree(undefined) ->
    {ok, []};
from_tree(Tree) ->
    try
        checked(leaves(Tree))
    catch
        error:_ -> error
    end.

leaves({logical, Logical}) ->
    [{[], Logical}];
leaves([_ | _] = Entries) ->
    [
        {[{Level, Id} | Place], Logical}
     || {Id, Entry} <- lists:enumerate(Entries),
        {Level, Inside} <- [without_info(Entry)],
        {Place, Logical} <- leaves(Inside)
    ].

without_info({Level, [], Inside}) -> {Level, Inside};
without_info({Level, Inside}) -> {Level, Inside}.

%% Fails unless each logical processor occurs once, in a place of its own.
checked(Given) ->
    Topology = [{with_processor(Place), Logical} || {Place, Logical} <- Given],
    {Places, Logicals} = lists:unzip(Topology),
    true = lists:all(fun(Id) -> is_integer(Id) andalso Id >= 0 andalso Id =< ?LARGEST_ID end, Logicals),
    true = lists:all(fun is_nested_properly/1, Places),
    true = lists:uniq(Places) =:= Places andalso lists:uniq(Logicals) =:= Logicals,
    {ok, Topology}.

with_processor(Place) ->
    case {lists:keymember(processor, 1, Place), Place} of
        {true, _} -> Place;
        {false, [{node, _} = Node | Inside]} -> [Node, {processor, 0} | Inside];
        {false, _} -> [{processor, 0} | Place]
    end.

is_nested_properly(Place) ->
    Levels = [Level || {Level, _} <- Place],
    Fits = fun(Order) -> Levels =:= [Level || Level <- Order, lists:member(Level, Levels)] end,
    lists:any(Fits, [[node, processor, core, thread], [processor, node, core, thread]]).

-spec to_tree(topology()) -> erlang:cpu_topology().
to_tree([]) ->
    undefined;
to_tree(Topology) ->
    case lists:usort([up_to_node(Place) || {Place, _} <- Topology]) of
        [_OnlyNode] -> branches([{lists:keydelete(node, 1, Place), Logical} || {Place, Logical} <- Topology]);
        _ -> branches(Topology)
    end.

up_to_node([{node, _} = Node | _]) -> [Node];
up_to_node([Processor, {node, _} = Node | _]) -> [Processor, Node];
up_to_node(_) -> [].

%% A processor's only core is left out, and so is a core's only thread.
branches([{[], Logical} | _]) ->
    {logical, Logical};
branches(Topology) ->
    Inside = fun(Group) -> branches([{Place, Logical} || {[First | Place], Logical} <- Topology, First =:= Group]) end,
    case lists:keysort(2, lists:usort([Group || {[Group | _], _} <- Topology])) of
        [{Level, _} = Only] when Level =:= core; Level =:= thread -> Inside(Only);
        Groups -> [{Level, Inside(Group)} || {Level, _} = Group <- Groups]
    end.
