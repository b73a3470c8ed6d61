# The benchmarks' peers are programs of their own, so the product's rules on imports do not hold for them.
version: "2"

linters:
  default: standard
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
