version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nolintlint
    - rowserrcheck
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - (*os.File).Close # only where nothing was written; writers check it themselves
        - (io.Closer).Close
        - (*database/sql.Rows).Close
        - os.Remove
        - os.RemoveAll
  exclusions:
    generated: strict

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - trapstreet
