//// Greets each argument. It has no dependencies, so that it builds without a network.

type Characters

@external(erlang, "init", "get_plain_arguments")
fn arguments() -> List(Characters)

@external(erlang, "unicode", "characters_to_binary")
fn to_string(characters: Characters) -> String

@external(erlang, "io", "put_chars")
fn print(text: String) -> Nil

pub fn main() -> Nil {
  case arguments() {
    [] -> panic as "nobody to greet"
    names -> greet(names)
  }
}

pub fn greeting(name: String) -> String {
  "Hello, " <> name <> "!\n"
}

fn greet(names: List(Characters)) -> Nil {
  case names {
    [] -> Nil
    [name, ..rest] -> {
      print(greeting(to_string(name)))
      greet(rest)
    }
  }
}
