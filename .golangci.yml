version: "2"

run:
  build-tags: [interop]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, forbidigo, gocritic, lll, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    lll:
      line-length: 120
    forbidigo:
      forbid:
        - pattern: ^slices\.Sort(ed)?(Stable)?Func$
          msg: each type costs 20 KiB of the binary; use package sorting
    errcheck:
      # Output goes through streams that remember their first error.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    rules:
      - path: _test\.go$|^examples/|^cmd/internal/(interop|release)/
        linters: [forbidigo]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
