%% A file in memory reads, writes, seeks and truncates like one on disk.
-module(ram_files).
-export([main/1]).

-include("../helpers/values.hrl").

main(_) ->
    {ok, File} = file:open(["one\n", <<"two">>], [ram, read, write, binary]),
    show("read", file:read(File, 4)),
    show("write", file:write(File, "TWO!")),
    show("pread", file:pread(File, [{0, 2}, {5, 10}])),
    show("size", ram_file:get_size(File)),
    show("position", file:position(File, {eof, -1})),
    show("truncate", file:truncate(File)),
    show("contents", ram_file:get_file(File)),
    show("at the end", file:read(File, 1)),
    {ok, 0} = file:position(File, bof),
    show("copy", {file:copy(File, "copy"), file:read_file("copy")}),
    show("close", file:close(File)),
    {ok, Reader} = file:open("abc", [ram, read]),
    show("lists", file:read(Reader, 5)),
    show("read only", file:write(Reader, "x")),
    show("truncate read only", file:truncate(Reader)),
    {ok, Writer} = ram_file:open("abc", [write]),
    show("write only", {ram_file:read(Writer, 1), ram_file:pread(Writer, 0, 1)}),
    show("past the end", {ram_file:position(Writer, 5), ram_file:write(Writer, "z"), ram_file:get_file(Writer)}),
    show("allocate", {file:allocate(Writer, 0, 100), ram_file:get_size(Writer)}),
    show("closed twice", {file:close(Writer), file:close(Writer)}),
    show("not iodata", file:open(42, [ram])).
