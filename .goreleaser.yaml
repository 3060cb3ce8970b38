version: 2
project_name: tp

before:
  hooks:
    - go run ./packaging/generate -extras build

builds:
  - main: ./cmd/tp
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X trapstreet/internal/cli.version={{ .Version }}"]

archives:
  - files: [LICENSE, README.md, CHANGELOG.md, docs]

nfpms:
  - package_name: trapstreet
    description: Find out which model, prompt or agent is better at your job
    maintainer: The trapstreet project
    license: MIT
    formats: [deb]
    dependencies: [git]
    recommends: [bubblewrap]
    contents:
      - {src: build/tp.bash, dst: /usr/share/bash-completion/completions/tp}
      - {src: build/tp.zsh, dst: /usr/share/zsh/vendor-completions/_tp}
      - {src: build/tp.fish, dst: /usr/share/fish/vendor_completions.d/tp.fish}
      - {src: build/*.1, dst: /usr/share/man/man1/}
      - {src: packaging/trapstreet.service, dst: /usr/lib/systemd/system/trapstreet.service}
      - {src: LICENSE, dst: /usr/share/doc/trapstreet/copyright}

snapshot:
  version_template: "0.0.0-{{ .ShortCommit }}"
