%% stdlib/socket/clause_socket_table.erl: the table of open sockets that inet:i/0,1,2 prints.
-module(clause_socket_table).

-export([print/2]).

%% Port numbers are always shown as numbers.
-spec print(tcp | udp | sctp, show_ports | [atom()]) -> ok.
print(Protocol, show_ports) ->
    print(Protocol, [port, module, recv, sent, owner, local_address, foreign_address, state, type]);
print(Protocol, Columns) ->
    Driver = {name, atom_to_list(Protocol) ++ "_inet"},
    Sockets = [Port || Port <- erlang:ports(), erlang:port_info(Port, name) =:= Driver],
    Rows = [
        [cell(Column, Socket, Info#{protocol => Protocol}) || Column <- Columns, Column =/= show_ports]
     || Socket <- Sockets, #{owner := _} = Info <- [inet:info(Socket)]
    ],
    print_rows([heading(Column) || Column <- Columns, Column =/= show_ports], Rows).

print_rows(_, []) ->
    ok;
print_rows(Headings, Rows) ->
    Widen = fun(Row, Widths) -> lists:zipwith(fun(Cell, Width) -> max(length(Cell), Width) end, Row, Widths) end,
    Widths = lists:foldl(Widen, [length(Heading) || Heading <- Headings], Rows),
    Pad = fun(Cell, Width) -> string:pad(Cell, Width + 1) end,
    io:put_chars([[lists:zipwith(Pad, Row, Widths), $\n] || Row <- [Headings | Rows]]).

heading(Column) ->
    lists:append(lists:join(" ", [string:titlecase(Word) || Word <- string:lexemes(atom_to_list(Column), "_")])).

cell(port, Socket, _) -> port_to_list(Socket);
cell(module, _, #{protocol := Protocol}) -> "inet_" ++ atom_to_list(Protocol);
cell(recv, _, #{counters := #{recv_oct := Bytes}}) -> integer_to_list(Bytes);
cell(sent, _, #{counters := #{send_oct := Bytes}}) -> integer_to_list(Bytes);
cell(owner, _, #{owner := Owner}) -> pid_to_list(Owner);
cell(local_address, Socket, _) -> address_text(inet:sockname(Socket));
cell(foreign_address, Socket, _) -> address_text(inet:peername(Socket));
cell(state, _, #{states := [State | _]}) -> string:uppercase(atom_to_list(State));
cell(type, _, #{protocol := tcp}) -> "STREAM";
cell(type, _, #{protocol := udp}) -> "DGRAM";
cell(_, _, _) -> "".

address_text({ok, {Ip, Port}}) when is_tuple(Ip) -> inet:ntoa(Ip) ++ ":" ++ integer_to_list(Port);
address_text({ok, {_, Path}}) -> binary_to_list(Path);
address_text({error, _}) -> "*:*".
