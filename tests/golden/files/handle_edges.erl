%% Odd arguments and rarely used operations on open files and on names.
%% otp: 29
%% no-windows: it needs /proc, and names that are not Unicode
-module(handle_edges).
-export([main/1]).

-include_lib("kernel/include/file.hrl").

-include("../helpers/values.hrl").

main(_) ->
    [exercise(Modes) || Modes <- [[], [raw]]],
    show("bad encoding", file:open("a", [{encoding, klingon}])),
    {ok, Folder} = file:open(".", [raw, directory]),
    show("directory", {file:sync(Folder), file:read(Folder, 1), file:close(Folder)}),
    show("empty name", {file:read_file(""), file:list_dir(""), file:read_file_info("")}),
    show("binary within a list", file:read_file([<<"a">>])),
    ok = file:write_file(<<"raw", 255>>, "x"),
    ok = file:make_symlink(<<"raw", 255>>, "link"),
    show("undecodable", {lists:sort(element(2, file:list_dir_all("."))), file:read_link("link"),
                         file:read_link_all("link")}),
    show("bad time scale", file:read_file_info("a", [{time, martian}])),
    ok = file:write_file_info("a", #file_info{atime = 5}, [{time, posix}]),
    {ok, #file_info{atime = Accessed, mtime = Modified}} = file:read_file_info("a", [{time, universal}]),
    show("times", {Accessed, Modified}),
    show("copy a part", {file:copy("a", {"b", [append]}, 3), file:copy("a", {"b", [append]}, 0), file:read_file("b")}),
    Large = binary:copy(<<"0123456789">>, 300000),
    ok = file:write_file("large", Large),
    show("large", {file:copy("large", "b"), file:read_file("b") =:= {ok, Large}}),
    show("size unknown in advance", byte_size(element(2, file:read_file("/proc/self/status"))) > 0).

exercise(Modes) ->
    ok = file:write_file("a", <<2:32, 8:32, "xyz">>),
    {ok, File} = file:open("a", [read, write, binary | Modes]),
    show("pread of nothing", file:pread(File, 1, 0)),
    show("negative offset", {file:pread(File, -1, 1), file:pwrite(File, -1, "x")}),
    show("named offset", file:pread(File, {eof, -2}, 5)),
    show("more than there is", file:pread(File, 9, 100000000)),
    show("bad position", {file:position(File, middle), file:position(File, {cur, 1.5})}),
    show("indirect", {file:ipread_s32bu_p32bu(File, 0, infinity), file:ipread_s32bu_p32bu(File, 0, 1)}),
    show("advise", {file:advise(File, 0, 0, sequential), file:allocate(File, 0, 4)}),
    show("info", (element(2, file:read_file_info(File)))#file_info.size),
    show("failing list", file:pwrite(File, [{8, "X"}, {-1, "Y"}])),
    show("close", file:close(File)).
