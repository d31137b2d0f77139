# tools/clause/pack/mix_settings.exs: asks Mix about the project in the current folder. `clause pack` runs it with the
# project's own Elixir, and MIX_ENV set.
#
# Into the output folder go clause_mix_settings.beam, whose read/0 gives the configuration; `facts`, an Erlang term;
# `flags`, for the emulator; and `runtime`, the text of runtime.exs.
[build, output] = System.argv()
Mix.start()

Mix.Project.in_project(:clause, ".", fn _ ->
  project = Mix.Project.config()
  escript = project[:escript] || []
  erlang? = project[:language] == :erlang
  context = [env: Mix.env(), target: Mix.target()]
  config_path = project[:config_path]
  runtime_path = Path.join(Path.dirname(config_path), "runtime.exs")
  config = if File.regular?(config_path), do: Config.Reader.read!(config_path, context), else: []
  runtime = if File.regular?(runtime_path) and not erlang?, do: File.read!(runtime_path), else: ""

  # Code that was compiled with other values than these would disagree with its own configuration.
  Application.put_all_env(config, persistent: true)
  app_files = for name <- File.ls!(Path.join(build, "lib")), do: Path.join([build, "lib", name, "ebin", name <> ".app"])
  Enum.each(app_files, &Code.append_path(Path.dirname(&1)))

  for file <- app_files,
      {:ok, [{:application, _, properties}]} <- [:file.consult(file)],
      {:error, message} <- [Config.Provider.validate_compile_env(properties[:compile_env] || [])] do
    IO.puts(:stderr, message)
    System.halt(1)
  end

  body =
    if runtime == "" do
      Macro.escape(config)
    else
      quote do
        {:ok, _} = :application.ensure_all_started(:elixir)
        options = [imports: :disabled] ++ unquote(context)
        at_start = Config.Reader.eval!("config/runtime.exs", unquote(runtime), options)
        Config.Reader.merge(unquote(Macro.escape(config)), at_start)
      end
    end

  definition = quote(do: def(read, do: unquote(body)))
  {:module, module, beam, _} = Module.create(:clause_mix_settings, definition, file: "mix.exs")
  {:ok, {_, beam}} = :beam_lib.strip(beam)
  File.write!(Path.join(output, "#{module}.beam"), beam)

  own = if Mix.Project.umbrella?(), do: Enum.sort(Map.keys(Mix.Project.apps_paths())), else: List.wrap(project[:app])

  facts = [
    own: own,
    start: if(Keyword.has_key?(escript, :app), do: [escript[:app]], else: own),
    main_module: List.wrap(escript[:main_module]),
    language: project[:language]
  ]

  File.write!(Path.join(output, "facts"), :unicode.characters_to_binary(:io_lib.format(~c"~tp.", [facts])))
  File.write!(Path.join(output, "flags"), to_string(escript[:emu_args]))
  File.write!(Path.join(output, "runtime"), runtime)
end)
