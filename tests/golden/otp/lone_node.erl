%% A node that is not alive knows of the nodes that decoded terms name, and checks what it is asked.
-module(lone_node).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    ?SHOW("at first", nodes(known)),
    Pid = binary_to_term(<<131, 88, 119, 3, "a@b", 1:32, 0:32, 1:32>>),
    ?SHOW("known", lists:sort(nodes(known))),
    ?SHOW("others", {nodes([this, connected]), nodes([visible, hidden])}),
    ?SHOW("types", lists:sort(nodes(known, #{node_type => true}))),
    ?SHOW("still held", node(Pid)),
    Request = apply(erlang, spawn_request, [a, b, c]),
    receive
        {spawn_reply, Request, Outcome, Reason} -> ?SHOW("spawn_request(a, b, c)", {Outcome, Reason})
    end,
    ?SHOW("own cookie", erlang:set_cookie(node(), secret)),
    [
        ?SHOW("monitor_nodes", net_kernel:monitor_nodes(true, Options))
     || Options <- [[nodedown_reason, {node_type, all}], [odd], [{node_type, odd}], #{odd => 1}, #{connection_id => 1}]
    ],
    ?SHOW("localhost", lists:prefix(element(2, inet:gethostname()), net_adm:localhost())),
    ?SHOW("ping", net_adm:ping(a@b)).
