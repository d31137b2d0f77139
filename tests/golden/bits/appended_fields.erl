%% Appending one integer at a time, of every width and either byte order, gives what joining the fields gives. Earlier
%% versions of the bitstring keep their value.
-module(appended_fields).
-export([main/1]).

main(_) ->
    Values = [Sign * (N * 7919 bsl (N rem 45)) || N <- lists:seq(0, 150), Sign <- [1, -1]],
    Orders = [{big, fun big/3}, {little, fun little/3}],
    [io:format("~w ~w~n", [Name, [Width || Width <- lists:seq(0, 66), not agrees(Append, Width, Values)]])
     || {Name, Append} <- Orders],
    io:format("~w~n", [erlang:phash2([<< <<Value:Width/little>> || Value <- Values>> || Width <- lists:seq(1, 64)])]).

agrees(Append, Width, Values) ->
    Step = fun(Value, [Last | _] = Earlier) -> [Append(Last, Value, Width) | Earlier] end,
    Versions = lists:reverse(lists:foldl(Step, [<<>>], Values)),
    Fields = [Append(<<>>, Value, Width) || Value <- Values],
    Versions =:= [list_to_bitstring(lists:sublist(Fields, Count)) || Count <- lists:seq(0, length(Fields))].

big(Bits, Value, Width) -> <<Bits/bits, Value:Width>>.

little(Bits, Value, Width) -> <<Bits/bits, Value:Width/little>>.
