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
        path-except: ^sim/

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
