version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - lll
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions: # what cannot be acted on: a complaint that fails to print, and clean-up
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*os.File).Close
        - os.Remove
        - os.RemoveAll
    gocognit:
      min-complexity: 30
    lll:
      line-length: 120 # a tab counts as one
    misspell:
      ignore-rules: [hdinsight]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard: # the layers of docs/architecture.md
      rules:
        cluster:
          files: ["**/cluster/**", "**/policies/**"]
          allow: [$gostd]
        loader:
          files: ["**/loader/**"]
          deny:
            - pkg: github.com/kafvet/kafvet/audit
            - pkg: github.com/kafvet/kafvet/policies
            - pkg: github.com/kafvet/kafvet/report
        # Each stage of the loader imports no later one. The first two know nothing of Kafka.
        source:
          files: ["${base-path}/loader/internal/source/**"]
          deny:
            - pkg: github.com/kafvet/kafvet/loader/internal/render
            - pkg: github.com/kafvet/kafvet/loader/internal/format
            - pkg: github.com/kafvet/kafvet/loader/internal/assign
            - pkg: github.com/kafvet/kafvet/loader/internal/resolve
            - pkg: github.com/kafvet/kafvet/cluster
            - pkg: github.com/kafvet/kafvet/internal/catalog
        render:
          files: ["${base-path}/loader/internal/render/**"]
          deny:
            - pkg: github.com/kafvet/kafvet/loader/internal/format
            - pkg: github.com/kafvet/kafvet/loader/internal/assign
            - pkg: github.com/kafvet/kafvet/loader/internal/resolve
            - pkg: github.com/kafvet/kafvet/cluster
            - pkg: github.com/kafvet/kafvet/internal/catalog
        format:
          files: ["${base-path}/loader/internal/format/**"]
          deny:
            - pkg: github.com/kafvet/kafvet/loader/internal/assign
            - pkg: github.com/kafvet/kafvet/loader/internal/resolve
        assign:
          files: ["${base-path}/loader/internal/assign/**"]
          deny:
            - pkg: github.com/kafvet/kafvet/loader/internal/resolve
        # Only the loader's list names a format, and only source opens an input.
        formats:
          files: ["${base-path}/loader/internal/**", "!$test"]
          deny:
            - pkg: github.com/kafvet/kafvet/loader/internal/format/
        inputs:
          files: ["${base-path}/loader/internal/render/**", "${base-path}/loader/internal/format/**", "${base-path}/loader/internal/assign/**", "${base-path}/loader/internal/resolve/**", "${base-path}/loader/internal/serverlog/**", "${base-path}/loader/internal/sniff/**", "!$test", "!**/formattest/**", "!**/render/helm/run.go"]
          deny:
            - pkg: os
        audit:
          files: ["${base-path}/audit/**", "!**/example_test.go"]
          deny:
            - pkg: github.com/kafvet/kafvet/loader
            - pkg: github.com/kafvet/kafvet/report
        report:
          files: ["**/report/**"]
          deny:
            - pkg: github.com/kafvet/kafvet/loader
            - pkg: github.com/kafvet/kafvet/policies
        internal:
          files: ["${base-path}/internal/**", "!${base-path}/internal/maintenance/**", "!**/internal/clitest/**", "!**/internal/reporttest/**"]
          deny:
            - pkg: github.com/kafvet/kafvet/audit
            - pkg: github.com/kafvet/kafvet/loader
            - pkg: github.com/kafvet/kafvet/policies
            - pkg: github.com/kafvet/kafvet/report

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/kafvet/kafvet]
