version: "2"
run:
  build-tags: [interop, killpoints, bench, soak]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, gocritic, misspell, nilerr, nolintlint, revive, unconvert, usestdlibvars, wastedassign]
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^net\.(Dialer|Dial|DialTimeout)$|^tls\.Dial$|^http\.(DefaultClient|DefaultTransport|Get|Post|ProxyFromEnvironment)$', msg: "outgoing connections go through package egress"}
    misspell:
      # SAP's own spellings.
      ignore-rules: [adresse, ende, oder, sie, als, ist]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way; docs/architecture.md draws the layers.
    depguard:
      rules:
        api:
          files: ["**/api/*.go"]
          list-mode: lax
          allow: [github.com/spile-hq/spile/api$]
          deny: &ours
            - {pkg: github.com/spile-hq/spile, desc: "against the direction of imports in docs/architecture.md"}
        batch:
          files: ["**/server/batch/**", "!$test"]
          list-mode: lax
          allow: [github.com/spile-hq/spile/api, github.com/spile-hq/spile/server/batch]
          deny: *ours
        connector-and-format:
          files: ["**/server/connector/**", "**/server/format/**", "!**/*test/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spile-hq/spile/api
            - github.com/spile-hq/spile/server/batch
            - github.com/spile-hq/spile/server/connector
            - github.com/spile-hq/spile/server/format
          deny: *ours
        sap:
          files: ["**/server/sap/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/spile-hq/spile/api
            - github.com/spile-hq/spile/server/batch
            - github.com/spile-hq/spile/server/connector
            - github.com/spile-hq/spile/server/format
            - github.com/spile-hq/spile/server/sap
          deny: *ours
        sources-and-sinks:
          files: ["**/server/source/**", "**/server/sink/**", "!**/*test/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spile-hq/spile/api
            - github.com/spile-hq/spile/server/batch
            - github.com/spile-hq/spile/server/connector
            - github.com/spile-hq/spile/server/format
            - github.com/spile-hq/spile/server/sap
            - github.com/spile-hq/spile/server/sink
            - github.com/spile-hq/spile/server/source
          deny: *ours
        engine:
          files: ["**/server/engine/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/spile-hq/spile/api
            - github.com/spile-hq/spile/server/batch
            - github.com/spile-hq/spile/server/connector
            - github.com/spile-hq/spile/server/engine
          deny:
            - {pkg: github.com/spile-hq/spile, desc: "the engine knows only connector and batch"}
            - {pkg: github.com/jackc/pgx, desc: "the engine runs without Postgres"}
            - {pkg: net/http, desc: "the engine runs without HTTP"}
        store:
          files: ["**/server/store/**", "!**/*test/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spile-hq/spile/api
            - github.com/spile-hq/spile/migrations
            - github.com/spile-hq/spile/server/batch
            - github.com/spile-hq/spile/server/connector
            - github.com/spile-hq/spile/server/schedule
            - github.com/spile-hq/spile/server/store
          deny: *ours
        jobs-and-auth:
          files: ["**/server/jobs/**", "**/server/auth/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/spile-hq/spile/api
            - github.com/spile-hq/spile/server/batch
            - github.com/spile-hq/spile/server/connector
            - github.com/spile-hq/spile/server/engine
            - github.com/spile-hq/spile/server/jobs
            - github.com/spile-hq/spile/server/schedule
            - github.com/spile-hq/spile/server/store
          deny: *ours
        monitoring:
          files: ["**/server/alert/**", "**/server/metrics/**", "**/server/retention/**", "!**/*test/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spile-hq/spile/api
            - github.com/spile-hq/spile/server/connector
            - github.com/spile-hq/spile/server/store
          deny: *ours
        service:
          files: ["**/server/service/**", "!**/*test/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/spile-hq/spile/server/console, desc: "interfaces call the service, not the reverse"}
            - {pkg: github.com/spile-hq/spile/server/rest, desc: "interfaces call the service, not the reverse"}
            - {pkg: github.com/spile-hq/spile/views, desc: "interfaces call the service, not the reverse"}
        interfaces:
          files: ["**/server/console/**", "**/server/rest/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/spile-hq/spile/api
            - github.com/spile-hq/spile/server/auth
            - github.com/spile-hq/spile/server/connector
            - github.com/spile-hq/spile/server/service
            - github.com/spile-hq/spile/static
            - github.com/spile-hq/spile/views
          deny: *ours
        views:
          files: ["**/views/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/spile-hq/spile/api
            - github.com/spile-hq/spile/server/connector
            - github.com/spile-hq/spile/static
            - github.com/spile-hq/spile/views
          deny: *ours
        wiring:
          files: ["**/server/*.go", "**/server/inbound/**", "**/server/service/**", "!**/*test/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/spile-hq/spile/server/sandbox, desc: "only cmd and tests import the sandbox"}
            - {pkg: github.com/spile-hq/spile/server/sink, desc: "only cmd wires sinks"}
            - {pkg: github.com/spile-hq/spile/server/source, desc: "only cmd wires sources"}
  exclusions:
    generated: lax
    presets: [std-error-handling]
    rules:
      # Only the guard itself, tests and the fetch of Postgres from a fixed address dial on their own.
      - {path: '_test\.go$|test/|^server/(connector/egress|interop|bench|sandbox|store/localpg)/', linters: [forbidigo]}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/spile-hq/spile]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
