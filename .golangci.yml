version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errchkjson
    - errname
    - errorlint
    - exhaustive
    - fatcontext
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nilnil
    - noctx
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - sloglint
    - testifylint
    - thelper
    - tparallel
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    depguard:
      # A rule's allow list makes exceptions to its deny list: the longer prefix wins,
      # and a trailing $ matches one package exactly.
      rules:
        platform:
          list-mode: lax
          files: ["${base-path}/platform/**"]
          deny:
            - pkg: github.com/hotboard/hotboard/modules
              desc: platform knows nothing of the business
            - pkg: github.com/hotboard/hotboard/app
              desc: app wires platform, not the other way round
        modules:
          list-mode: lax
          files: ["${base-path}/modules/**"]
          deny:
            - pkg: github.com/hotboard/hotboard/app
              desc: app wires the modules, not the other way round
            - pkg: github.com/IBM/sarama
              desc: modules reach Kafka through the bus
            - pkg: github.com/ThreeDotsLabs/watermill-kafka
              desc: modules reach Kafka through the bus
        article:
          list-mode: lax
          files: ["${base-path}/modules/article/**"]
          deny: &other-modules
            - pkg: github.com/hotboard/hotboard/modules
              desc: modules know each other only by their event packages
          allow:
            - github.com/hotboard/hotboard/modules/article
            - github.com/hotboard/hotboard/modules/behavior/behaviorevent$
            - github.com/hotboard/hotboard/modules/hotness/hotnessevent$
        behavior:
          list-mode: lax
          files: ["${base-path}/modules/behavior/**"]
          deny: *other-modules
          allow:
            - github.com/hotboard/hotboard/modules/article/articleevent$
            - github.com/hotboard/hotboard/modules/behavior
            - github.com/hotboard/hotboard/modules/hotness/hotnessevent$
        hotness:
          list-mode: lax
          files: ["${base-path}/modules/hotness/**"]
          deny: *other-modules
          allow:
            - github.com/hotboard/hotboard/modules/article/articleevent$
            - github.com/hotboard/hotboard/modules/behavior/behaviorevent$
            - github.com/hotboard/hotboard/modules/hotness
        events-use-only-the-standard-library:
          list-mode: strict
          files: ["${base-path}/modules/*/*event/*.go", "!$test"]
          allow: [$gostd]
        product:
          list-mode: lax
          files: ["${base-path}/main.go", "${base-path}/app/**", "${base-path}/modules/**", "!$test", "!${base-path}/app/apptest/**", "!${base-path}/app/model/**"]
          deny:
            - pkg: github.com/hotboard/hotboard/platform/testenv
              desc: test servers stay out of the binary
    errcheck:
      exclude-functions:
        - (github.com/jackc/pgx/v5.Tx).Rollback # deferred, and a no-op after Commit
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
        - G104 # errcheck's job
        - G115 # flags every integer conversion
        - G204 # starting programs by a computed path is how servers are launched
        - G304 # as is opening files in a folder that the operator names
        - G404 # math/rand is for jitter and generated traffic; keys use crypto/rand
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test:
        begin: false # it takes the bodies given to EachShape for helpers

  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$
        linters: [gosec]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/hotboard/hotboard]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-serial-runners: true
