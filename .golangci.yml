version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - revive
  exclusions:
    paths:
      - (^|/)testdata/
    presets:
      # Printing to a terminal, and closing or removing during clean-up.
      - std-error-handling

formatters:
  enable:
    - gofmt
  exclusions:
    paths:
      - (^|/)testdata/

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
