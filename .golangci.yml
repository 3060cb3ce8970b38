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
        below-cli:
          files: ["!$test", "**/internal/{server,client,ui,author,runner,score,solvers,env,provider,task,workspace,config,gitsrc,wire,model,rank,report,stats,base}/**"]
          deny:
            - pkg: trapstreet/internal/cli$
        below-server:
          files: ["!$test", "**/internal/{client,ui,author,runner,score,solvers,env,provider,task,workspace,config,gitsrc,wire,model,rank,report,stats,base}/**"]
          deny:
            - pkg: trapstreet/internal/server
        below-client:
          files: ["!$test", "**/internal/{ui,author,runner,score,solvers,env,provider,task,workspace,config,gitsrc,wire,model,rank,report,stats,base}/**"]
          deny:
            - pkg: trapstreet/internal/client
        below-ui:
          files: ["!$test", "**/internal/{author,runner,score,solvers,env,provider,task,workspace,config,gitsrc,wire,model,rank,report,stats,base}/**"]
          deny:
            - pkg: trapstreet/internal/ui
        below-author:
          files: ["!$test", "**/internal/{runner,score,solvers,env,provider,task,workspace,config,gitsrc,wire,model,rank,report,stats,base}/**"]
          deny:
            - pkg: trapstreet/internal/author
        below-runner:
          files: ["!$test", "**/internal/{score,solvers,env,provider,task,workspace,config,gitsrc,wire,model,rank,report,stats,base}/**"]
          deny:
            - pkg: trapstreet/internal/runner
        below-score:
          files: ["!$test", "**/internal/{solvers,env,provider,task,workspace,config,gitsrc,wire,model,rank,report,stats,base}/**"]
          deny:
            - pkg: trapstreet/internal/score
        below-solvers:
          files: ["!$test", "**/internal/{env,provider,task,workspace,config,gitsrc,wire,model,rank,report,stats,base}/**"]
          deny:
            - pkg: trapstreet/internal/solvers
        below-env:
          files: ["!$test", "**/internal/{provider,task,workspace,config,gitsrc,wire,model,rank,report,stats,base}/**"]
          deny:
            - pkg: trapstreet/internal/env
        below-provider:
          files: ["!$test", "**/internal/{task,workspace,config,gitsrc,wire,model,rank,report,stats,base}/**"]
          deny:
            - pkg: trapstreet/internal/provider
        below-disk:
          files: ["!$test", "**/internal/{wire,model,rank,report,stats,base}/**"]
          deny:
            - pkg: trapstreet/internal/task
            - pkg: trapstreet/internal/workspace
            - pkg: trapstreet/internal/config
            - pkg: trapstreet/internal/gitsrc
        below-data:
          files: ["!$test", "**/internal/base/**"]
          deny:
            - pkg: trapstreet/internal/wire
            - pkg: trapstreet/internal/model
            - pkg: trapstreet/internal/rank
            - pkg: trapstreet/internal/report
            - pkg: trapstreet/internal/stats
        # Nothing above env knows what the sandbox is.
        any-environment:
          files: ["!$test", "!**/internal/env/**"]
          deny:
            - pkg: trapstreet/internal/env/bwrap
        # Only the plan, which chooses them, and the verifier know of the cases' own containers.
        any-case:
          files: ["!$test", "!**/internal/env/**", "!**/internal/runner/plan/**", "!**/internal/score/verifier/**"]
          deny:
            - pkg: trapstreet/internal/env/caseenv
            - pkg: trapstreet/internal/score/verifier
        # The format depends on nothing that is made from it.
        format-alone:
          files: ["!$test", "**/internal/report/*.go"]
          deny:
            - pkg: trapstreet/internal/report/
        # A plan knows nothing of the runs that are made from it.
        plan-before-runs:
          files: ["!$test", "**/internal/runner/plan/**"]
          deny:
            - pkg: trapstreet/internal/runner$
        # Pages and exports do not reach the scheduler.
        showing-runs-nothing:
          files: ["!$test", "**/internal/ui/**", "!**/internal/ui/term/**"]
          list-mode: lax
          allow: [trapstreet/internal/author/labels]
          deny:
            - pkg: trapstreet/internal/author
            - pkg: trapstreet/internal/runner
            - pkg: trapstreet/internal/score
            - pkg: trapstreet/internal/env
            - pkg: trapstreet/internal/ui/term
        # The rules do not depend on how they are asked or shown.
        rules-and-storage:
          files: ["**/server/hub/**", "**/server/boards/**", "**/server/memory/**", "**/server/store/**", "**/server/repos/**"]
          deny:
            - pkg: trapstreet/internal/server/api
            - pkg: trapstreet/internal/server/web
            - pkg: trapstreet/internal/server/site
            - pkg: trapstreet/internal/server/worker
            - pkg: trapstreet/internal/ui
        # Statuses belong to site.
        hub-without-http:
          files: ["**/server/hub/**"]
          deny:
            - pkg: net/http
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
