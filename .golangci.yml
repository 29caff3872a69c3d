version: "2"

run:
  build-tags: [interop]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, lll, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    lll:
      line-length: 120
    errcheck:
      # Output goes through streams that remember their first error.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
