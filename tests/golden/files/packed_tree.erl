%% The packed applications are files that can be read but not changed.
%% clause-only: OTP keeps its applications on disk
-module(packed_tree).
-export([main/1]).

-include_lib("kernel/include/file.hrl").

-include("../helpers/values.hrl").

main(_) ->
    Kernel = code:lib_dir(kernel),
    Header = filename:join(Kernel, "include/file.hrl"),
    {ok, Contents} = file:read_file(Header),
    {ok, #file_info{type = Type, access = Access, size = Size}} = file:read_file_info(Header),
    show("info", {Type, Access, Size =:= byte_size(Contents)}),
    show("wildcard", filelib:wildcard("include/fi*.hrl", Kernel)),
    show("dots", file:read_file(Kernel ++ "//ebin/./../include/file.hrl") =:= {ok, Contents}),
    {ok, File} = file:open(Header, [read, binary]),
    show("open", file:pread(File, 10, 20) =:= {ok, binary:part(Contents, 10, 20)}),
    {ok, [{application, Name, _}]} = file:consult(filename:join(Kernel, "ebin/kernel.app")),
    show("consult", Name),
    show("loader", erl_prim_loader:get_file(Header) =:= {ok, Contents, Header}),
    show("errors", [file:read_file(Kernel), file:list_dir(Header), file:read_file(Header ++ "/x"),
                    file:read_file(Header ++ "x")]),
    show("changes", lists:usort([file:write_file(Header, ""), file:delete(Header), file:open(Header, [append]),
                                 file:make_dir(Kernel ++ "/new")])),
    show("copy out", file:copy(Header, "copy") =:= {ok, Size}).
