defprotocol Shapes.Shape do
  def area(shape)
end

defmodule Shapes.Rectangle do
  defstruct [:width, :height]

  defimpl Shapes.Shape do
    def area(%{width: width, height: height}), do: width * height
  end
end

defmodule Shapes.Circle do
  defstruct [:radius]

  defimpl Shapes.Shape do
    def area(%{radius: radius}), do: Float.round(:math.pi() * radius * radius, 2)
  end
end

defmodule Shapes.CLI do
  @moduledoc "Prints the area of each argument: 3x4 is a rectangle, and r2 a circle."
  require Logger

  def main(arguments) do
    unit = Application.fetch_env!(:shapes, :unit)

    arguments
    |> Enum.flat_map(&parse/1)
    |> tap(fn _ -> Logger.flush() end)
    |> Task.async_stream(&{&1, Shapes.Shape.area(&1)})
    |> Enum.each(fn {:ok, {shape, area}} -> IO.puts("#{inspect(shape)}: #{area} #{unit}") end)
  end

  defp parse(text) do
    case Regex.run(~r/^(?:(\d+)x|r)(\d+)$/, text, capture: :all_but_first) do
      ["", radius] ->
        [%Shapes.Circle{radius: String.to_integer(radius)}]

      [width, height] ->
        [%Shapes.Rectangle{width: String.to_integer(width), height: String.to_integer(height)}]

      nil ->
        Logger.warning("not a shape: #{text}")
        []
    end
  end
end
