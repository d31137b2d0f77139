defmodule ShapesTest do
  use ExUnit.Case
  import ExUnit.CaptureIO

  test "prints the area of each shape" do
    output = capture_io(fn -> Shapes.CLI.main(["3x4", "r1"]) end)
    assert output =~ "height: 4}: 12 cm2\n"
    assert output =~ "radius: 1}: 3.14 cm2\n"
  end

  test "warns of anything else" do
    assert ExUnit.CaptureLog.capture_log(fn -> Shapes.CLI.main(["blob"]) end) =~ "not a shape"
  end
end
