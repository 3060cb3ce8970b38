version: "2"

linters:
  default: standard
  disable:
    - govet # CI runs go vet itself
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - modernize
    - nolintlint
    - predeclared
    - rowserrcheck
    - unconvert
    - unparam
  settings:
    # The layers of docs/architecture.md: each rule bars one to all that lie below it.
    depguard:
      rules:
        below-data:
          files: ["!$test", "**/internal/{jsonval,words,paths,textfile,filehash,filelock,retry}/**"]
          deny:
            - pkg: trapstreet/internal/report
            - pkg: trapstreet/internal/rank
            - pkg: trapstreet/internal/model
            - pkg: trapstreet/internal/stats
        below-machinery:
          files: ["!$test", "**/internal/{jsonval,words,paths,textfile,filehash,filelock,retry,report,rank,model,stats}/**"]
          deny:
            - pkg: trapstreet/internal/meter
            - pkg: trapstreet/internal/prices
            - pkg: trapstreet/internal/workspace
            - pkg: trapstreet/internal/config
            - pkg: trapstreet/internal/gitsrc
            - pkg: trapstreet/internal/proc
            - pkg: trapstreet/internal/sandbox
        below-running:
          files: ["!$test", "**/internal/{jsonval,words,paths,textfile,filehash,filelock,retry,report,rank,model,stats,meter,prices,workspace,config,gitsrc,proc,sandbox}/**"]
          deny:
            - pkg: trapstreet/internal/runner
            - pkg: trapstreet/internal/author
            - pkg: trapstreet/internal/judges
            - pkg: trapstreet/internal/shapes
            - pkg: trapstreet/internal/llm
            - pkg: trapstreet/internal/schema
        below-showing:
          files: ["!$test", "**/internal/{jsonval,words,paths,textfile,filehash,filelock,retry,report,rank,model,stats,meter,prices,workspace,config,gitsrc,proc,sandbox,runner,author,judges,shapes,llm,schema}/**"]
          deny:
            - pkg: trapstreet/internal/pages
            - pkg: trapstreet/internal/render
            - pkg: trapstreet/internal/wire
            - pkg: trapstreet/internal/markdown
        below-server:
          files: ["!$test", "**/internal/{jsonval,words,paths,textfile,filehash,filelock,retry,report,rank,model,stats,meter,prices,workspace,config,gitsrc,proc,sandbox,runner,author,judges,shapes,llm,schema,pages,render,wire,markdown}/**"]
          deny:
            - pkg: trapstreet/internal/server
            - pkg: trapstreet/internal/viewer
            - pkg: trapstreet/internal/client
        below-commands:
          files: ["!$test", "**/internal/{jsonval,words,paths,textfile,filehash,filelock,retry,report,rank,model,stats,meter,prices,workspace,config,gitsrc,proc,sandbox,runner,author,judges,shapes,llm,schema,pages,render,wire,markdown,server,viewer,client}/**"]
          deny:
            - pkg: trapstreet/internal/cli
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
