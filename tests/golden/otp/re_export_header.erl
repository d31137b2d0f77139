%% An exported pattern has the header that OTP's re:import/1 asks for. Elixir 1.19 stores ~r literals in that form.
%% otp: 28
%% Across the two VMs:  clause-vm re_export_header.erl write F;  escript re_export_header.beam read F
-module(re_export_header).
-export([main/1]).
main(["write", File]) ->
    {ok, Exported} = re:compile("^a+$", [export]),
    ok = file:write_file(File, term_to_binary(Exported));
main(["read", File]) ->
    {ok, Bytes} = file:read_file(File),
    io:format("~p~n", [re:run("aaa", re:import(binary_to_term(Bytes)))]);
main([]) ->
    {ok, {Tag, Header, Source, _, _}} = re:compile("^a+$", [export]),
    io:format("~p ~p ~p ~p~n", [Tag, binary:part(Header, 0, min(8, byte_size(Header))), byte_size(Header), Source]).
