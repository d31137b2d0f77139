defmodule Shapes.MixProject do
  use Mix.Project

  def project, do: [app: :shapes, version: "1.0.0", escript: [main_module: Shapes.CLI]]
  def application, do: [extra_applications: [:logger]]
end
