// Package buildinfo says which build of tenon is running.
package buildinfo

import (
	"runtime"
	"runtime/debug"
	"strings"
)

// Module is tenon's module path.
const Module = "github.com/tenon/tenon"

// version is set by the release build, with -ldflags -X.
var version string

// Info describes a build. Commit and Date are empty when the build was made
// outside a checkout.
type Info struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Date     string `json:"date,omitempty"` // of the commit
	Modified bool   `json:"modified,omitempty"`
	Go       string `json:"go"`
	OS       string `json:"os"`
	Arch     string `json:"arch"`
}

// Version returns the release's version without a leading "v", or else the
// one that the Go tool stamped on the module, or else "devel".
func Version() string {
	if version != "" {
		return strings.TrimPrefix(version, "v")
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(build.Deps, &build.Main) {
			if m.Path == Module && strings.HasPrefix(m.Version, "v") {
				return m.Version[1:]
			}
		}
	}
	return "devel"
}

// Read describes the running build.
func Read() Info {
	info := Info{Version: Version(), Go: runtime.Version(), OS: runtime.GOOS, Arch: runtime.GOARCH}
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return info
	}
	for _, s := range build.Settings {
		switch s.Key {
		case "vcs.revision":
			info.Commit = s.Value
		case "vcs.time":
			info.Date = s.Value
		case "vcs.modified":
			info.Modified = s.Value == "true"
		}
	}
	return info
}
