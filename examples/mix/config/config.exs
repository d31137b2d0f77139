import Config

config :shapes, unit: "cm2"
config :logger, :default_formatter, format: "[$level] $message\n", colors: [enabled: false]
