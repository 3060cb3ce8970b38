version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - rowserrcheck
    - unconvert
    - unparam
  settings:
    # The layers of docs/architecture.md: each may import only itself and those below.
    depguard:
      rules:
        server:
          files: ["!$test", "**/internal/server/**", "**/internal/viewer/**", "**/internal/client/**"]
          deny:
            - pkg: trapstreet/internal/cli
        showing:
          files: ["!$test", "**/internal/pages/**", "**/internal/render/**", "**/internal/wire/**", "**/internal/markdown/**"]
          deny:
            - pkg: trapstreet/internal/cli
            - pkg: trapstreet/internal/server
            - pkg: trapstreet/internal/viewer
            - pkg: trapstreet/internal/client
        running:
          files: ["!$test", "**/internal/runner/**", "**/internal/author/**", "**/internal/judges/**", "**/internal/shapes/**", "**/internal/llm/**", "**/internal/schema/**"]
          deny:
            - pkg: trapstreet/internal/cli
            - pkg: trapstreet/internal/server
            - pkg: trapstreet/internal/viewer
            - pkg: trapstreet/internal/client
            - pkg: trapstreet/internal/pages
            - pkg: trapstreet/internal/render
            - pkg: trapstreet/internal/wire
            - pkg: trapstreet/internal/markdown
        machinery:
          files: ["!$test", "**/internal/meter/**", "**/internal/prices/**", "**/internal/workspace/**", "**/internal/config/**", "**/internal/gitsrc/**", "**/internal/proc/**", "**/internal/sandbox/**"]
          deny:
            - pkg: trapstreet/internal/cli
            - pkg: trapstreet/internal/server
            - pkg: trapstreet/internal/viewer
            - pkg: trapstreet/internal/client
            - pkg: trapstreet/internal/pages
            - pkg: trapstreet/internal/render
            - pkg: trapstreet/internal/wire
            - pkg: trapstreet/internal/markdown
            - pkg: trapstreet/internal/runner
            - pkg: trapstreet/internal/author
            - pkg: trapstreet/internal/judges
            - pkg: trapstreet/internal/shapes
            - pkg: trapstreet/internal/llm
            - pkg: trapstreet/internal/schema
        data:
          files: ["!$test", "**/internal/report/**", "**/internal/rank/**", "**/internal/model/**", "**/internal/stats/**"]
          deny:
            - pkg: trapstreet/internal/cli
            - pkg: trapstreet/internal/server
            - pkg: trapstreet/internal/viewer
            - pkg: trapstreet/internal/client
            - pkg: trapstreet/internal/pages
            - pkg: trapstreet/internal/render
            - pkg: trapstreet/internal/wire
            - pkg: trapstreet/internal/markdown
            - pkg: trapstreet/internal/runner
            - pkg: trapstreet/internal/author
            - pkg: trapstreet/internal/judges
            - pkg: trapstreet/internal/shapes
            - pkg: trapstreet/internal/llm
            - pkg: trapstreet/internal/schema
            - pkg: trapstreet/internal/meter
            - pkg: trapstreet/internal/prices
            - pkg: trapstreet/internal/workspace
            - pkg: trapstreet/internal/config
            - pkg: trapstreet/internal/gitsrc
            - pkg: trapstreet/internal/proc
            - pkg: trapstreet/internal/sandbox
        helpers:
          files: ["!$test", "**/internal/jsonval/**", "**/internal/words/**", "**/internal/textfile/**", "**/internal/filehash/**", "**/internal/filelock/**", "**/internal/retry/**"]
          deny:
            - pkg: trapstreet/internal/cli
            - pkg: trapstreet/internal/server
            - pkg: trapstreet/internal/viewer
            - pkg: trapstreet/internal/client
            - pkg: trapstreet/internal/pages
            - pkg: trapstreet/internal/render
            - pkg: trapstreet/internal/wire
            - pkg: trapstreet/internal/markdown
            - pkg: trapstreet/internal/runner
            - pkg: trapstreet/internal/author
            - pkg: trapstreet/internal/judges
            - pkg: trapstreet/internal/shapes
            - pkg: trapstreet/internal/llm
            - pkg: trapstreet/internal/schema
            - pkg: trapstreet/internal/meter
            - pkg: trapstreet/internal/prices
            - pkg: trapstreet/internal/workspace
            - pkg: trapstreet/internal/config
            - pkg: trapstreet/internal/gitsrc
            - pkg: trapstreet/internal/proc
            - pkg: trapstreet/internal/sandbox
            - pkg: trapstreet/internal/report
            - pkg: trapstreet/internal/rank
            - pkg: trapstreet/internal/model
            - pkg: trapstreet/internal/stats
        rules-and-storage:
          files: ["**/server/hub/**", "**/server/store/**", "**/server/repos/**"]
          deny:
            - pkg: trapstreet/internal/server/api
            - pkg: trapstreet/internal/server/web
            - pkg: trapstreet/internal/server/site
            - pkg: trapstreet/internal/server/grading
            - pkg: trapstreet/internal/pages
            - pkg: trapstreet/internal/render
    errcheck:
      exclude-functions:
        - (*os.File).Close # only where nothing was written; writers check it themselves
        - (io.Closer).Close
        - (net.Conn).Close
        - (net.Listener).Close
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
