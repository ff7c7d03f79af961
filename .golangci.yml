version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    depguard:
      rules:
        engine:
          files: ["${base-path}/engine/**"]
          deny:
            - { pkg: google.golang.org/grpc, desc: the engine is embeddable }
            - { pkg: github.com/ingotdb/ingot/gen, desc: the engine is embeddable }
            - { pkg: github.com/ingotdb/ingot/server, desc: imports point towards the engine }
            - { pkg: github.com/ingotdb/ingot/clients, desc: imports point towards the engine }
        client:
          files: ["${base-path}/clients/go/**", "!$test"]
          deny:
            - { pkg: github.com/ingotdb/ingot/server, desc: the client speaks only the wire API }
            - { pkg: github.com/ingotdb/ingot/engine, desc: the client speaks only the wire API }
        server:
          files: ["${base-path}/server/**", "!$test"]
          deny:
            - { pkg: github.com/ingotdb/ingot/clients, desc: the server does not call itself }
        unsafe:
          files: ["$all", "!${base-path}/engine/raw/**"]
          deny:
            - { pkg: unsafe, desc: unsafe code stays in engine/raw }
  exclusions:
    generated: strict
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
