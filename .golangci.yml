version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nolintlint, unconvert]
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
