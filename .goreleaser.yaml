# Builds an archive and a Claude Desktop bundle for each system, in dist/:
#   goreleaser release --snapshot --clean
version: 2
project_name: tenon

builds:
  - main: ./cmd/tenon
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: ["-s -w -X github.com/tenon/tenon/internal/buildinfo.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: sh release/mcpb.sh "{{ .Path }}" {{ .Os }} {{ .Version }} dist/tenon_{{ .Version }}_{{ .Os }}_{{ .Arch }}.mcpb

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, README*, docs/*]

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.mcpb

release:
  draft: true
  extra_files:
    - glob: dist/*.mcpb
