//// A test without gleeunit, so that it runs without a network.

import greeter

@external(erlang, "io", "put_chars")
fn print(text: String) -> Nil

pub fn main() -> Nil {
  let assert "Hello, Ada!\n" = greeter.greeting("Ada")
  print("1 passed\n")
}
