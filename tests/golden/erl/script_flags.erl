%% A script takes erl's flags from its %%! line, from ERL_AFLAGS, ERL_FLAGS and ERL_ZFLAGS, and from -args_file.
-module(script_flags).
-export([main/1]).

main(_) ->
    script("order", "-from line \"two words\" -eval io:put_chars(\"line\\n\") -args_file more.args",
           "show(Args), show(init:get_argument(from)), show(init:get_plain_arguments()),"
           "show(os:getenv(\"MOTTO\")), show(process_info(self(), trap_exit))"),
    ok = file:write_file("more.args", "-from 'a file' # and a comment\r\n-env MOTTO open\\ late\r\n"),
    script("settings", "-config shop -shop tills 3",
           "file:set_cwd(\"/\"), application:load({application, shop, []}),"
           "show(lists:sort(application:get_all_env(shop))), logger:info(\"open\"), logger_std_h:filesync(default)"),
    Handler = "{handler, default, logger_std_h, #{filters => [{p, {fun logger_filters:progress/2, stop}}],"
              "formatter => {logger_formatter, #{template => [level, \": \", msg, \"\\n\"]}}}}",
    ok = file:write_file("shop.config", ["[{shop, [{city, lund}]}, {kernel, [{logger_level, info}, {logger, [",
                                         Handler, "]}]}]."]),
    script("services", "-kernel start_timer true start_disk_log true shutdown_func {erlang,display}",
           "show([is_pid(whereis(Name)) || Name <- [timer_server, disk_log_server, pg]])"),
    script("patched", "-pa patches", "show(erl_tar:format_error(any))"),
    {ok, erl_tar, Beam} = compile:forms([{attribute, 1, module, erl_tar}, {attribute, 1, export, [{format_error, 1}]},
                                         {function, 1, format_error, 1,
                                          [{clause, 1, [{var, 1, '_'}], [], [{atom, 1, patched}]}]}]),
    ok = filelib:ensure_dir("patches/"),
    ok = file:write_file("patches/erl_tar.beam", Beam),
    [script("refused" ++ [Digit], Flags, "show(ran)")
     || {Digit, Flags} <- lists:zip("12345", ["+xyz", "+P 5", "-config absent", "-s no_such_module",
                                              "-kernel sync_nodes_mandatory [a@b] sync_nodes_timeout 1"])].

script(Name, Flags, Body) ->
    ok = file:write_file(Name, ["#!/usr/bin/env escript\n%%! ", Flags, "\n-mode(compile).\nmain(Args) -> _ = Args, ",
                                Body, ".\nshow(Term) -> io:format(\"~0p~n\", [Term]).\n"]).
