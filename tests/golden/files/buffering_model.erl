%% Random reads, writes and seeks give what a plain model gives, under every kind of buffering.
-module(buffering_model).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    [show(io_lib:format("~w", [Modes]), run(Modes))
     || Modes <- [[], [raw], [raw, {read_ahead, 7}], [raw, {delayed_write, 50, 1}],
                  [{read_ahead, 64}, {delayed_write, 20, 60000}], [raw, read_ahead, delayed_write]]].

run(Modes) ->
    rand:seed(exsss, 1),
    _ = file:delete("a"),
    {ok, File} = file:open("a", [read, write, binary | Modes]),
    Step = fun(_, Model) -> step(rand:uniform(20), File, Model) end,
    {Contents, _} = lists:foldl(Step, {<<>>, 0}, lists:seq(1, 1500)),
    {file:pread(File, 0, 100000) =:= {ok, Contents}, byte_size(Contents), file:close(File)}.

step(Choice, File, {Contents, Position}) when Choice =< 6 ->
    Text = text(),
    ok = file:write(File, Text),
    {overwrite(Contents, Position, Text), Position + byte_size(Text)};
step(Choice, File, {Contents, Position}) when Choice =< 10 ->
    Size = rand:uniform(30),
    Part = part(Contents, Position, Size),
    expect(Part, file:read(File, Size)),
    {Contents, Position + byte_size(Part)};
step(Choice, File, {Contents, Position}) when Choice =< 14 ->
    Line = case binary:split(part(Contents, Position, byte_size(Contents)), <<"\n">>) of
               [Text, _] -> <<Text/binary, "\n">>;
               [Rest] -> Rest
           end,
    expect(Line, file:read_line(File)),
    {Contents, Position + byte_size(Line)};
step(Choice, File, {Contents, Position}) when Choice =< 17 ->
    Target = rand:uniform(byte_size(Contents) + 1) - 1,
    {ok, Target} = file:position(File, {cur, Target - Position}),
    {Contents, Target};
step(18, File, {Contents, Position}) ->
    Text = text(),
    ok = file:pwrite(File, Position div 2, Text),
    {ok, Position} = file:position(File, Position),
    {overwrite(Contents, Position div 2, Text), Position};
step(19, File, {Contents, Position}) ->
    expect(part(Contents, Position div 2, 9), file:pread(File, Position div 2, 9)),
    {ok, Position} = file:position(File, Position),
    {Contents, Position};
step(20, File, {Contents, Position}) ->
    {ok, Position} = file:position(File, cur),
    ok = file:truncate(File),
    {binary:part(Contents, 0, Position), Position}.

text() ->
    << <<(lists:nth(rand:uniform(6), "abcde\n"))>> || _ <- lists:seq(1, rand:uniform(40)) >>.

part(Contents, Position, Size) ->
    binary:part(Contents, Position, min(Size, byte_size(Contents) - Position)).

overwrite(Contents, Position, Text) ->
    End = min(Position + byte_size(Text), byte_size(Contents)),
    <<Contents:Position/binary, Text/binary, (part(Contents, End, byte_size(Contents)))/binary>>.

expect(<<>>, eof) -> ok;
expect(Bytes, {ok, Bytes}) -> ok.
