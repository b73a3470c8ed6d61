version: "2"

linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, forbidigo, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    depguard:
      rules:
        sim-is-below-ui:
          files: ["**/sim/**"]
          deny:
            - { pkg: sagasim/ui, desc: imports run from ui to sim }
        the-checks-only-watch:
          files: ["**/sim/{kernel,saga,fault,network,node,txn,service,coordinator,protocol,tables}/*.go"]
          deny:
            - { pkg: sagasim/sim/check, desc: nothing that is checked may read the checks' memory }
        scenarios-and-store-stand-alone:
          files: ["**/scenarios/**", "**/store/**", "!$test"]
          deny:
            - { pkg: sagasim/, desc: scenarios and store import nothing of the project }
        sqlite:
          files: ["$all", "!**/store/**"]
          deny:
            - { pkg: github.com/mattn/go-sqlite3, desc: only store imports SQLite }
        toml:
          files: ["$all", "!**/scenarios/**"]
          deny:
            - { pkg: github.com/pelletier/go-toml, desc: only scenarios imports TOML }
        charm:
          files: ["$all", "!**/ui/**"]
          deny:
            - { pkg: github.com/charmbracelet, desc: only ui imports the Charm libraries }
        network:
          files: ["$all", "!**/ui/live/**", "!$test"]
          deny:
            - { pkg: net/http, desc: only ui/live opens a connection }
            - { pkg: github.com/jackc, desc: only ui/live opens a connection }
        early:
          files: ["**/ui/cli/early/*.go"]
          list-mode: strict
          allow: [syscall]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTicker|NewTimer)$
          msg: a run must not depend on the wall clock
        - pattern: ^rand\.(N|Int.*|Uint.*|Float.*|ExpFloat64|NormFloat64|Perm|Shuffle|Seed|Read|Reader|Text)$
          msg: randomness must come from the scenario's seed
        - pattern: ^scenarios\.(Orchestration|Choreography|RoutingSlip|TwoPhase|ThreePhase|Direct|Monolith)$
          msg: ask for a protocol's traits, and not its name
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: error-return
        - name: indent-error-flow
        - name: receiver-naming
  exclusions:
    rules:
      - linters: [forbidigo]
        text: wall clock|scenario's seed
        path-except: ^sim/
      - linters: [forbidigo]
        text: protocol's traits
        path: ^(sim/protocol|scenarios)/|_test\.go$

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
