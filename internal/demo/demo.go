// Package demo holds the built-in demo server's files.
package demo

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// ConfigFile is the demo's configuration, among its files.
const ConfigFile = "tenon.yaml"

//go:embed files
var embedded embed.FS

// Files returns the demo's folder.
func Files() fs.FS {
	files, _ := fs.Sub(embedded, "files") // fails only for an invalid name
	return files
}

// Install brings the user's copy of the demo up to date, and returns the path of
// its configuration. Files that are not the demo's own, such as its notes, stay.
func Install() (string, error) {
	base, err := os.UserCacheDir()
	if err == nil {
		dir := filepath.Join(base, "tenon", "demo")
		if err = update(dir); err == nil {
			return filepath.Join(dir, ConfigFile), nil
		}
	}
	// Some hosts pass no HOME, and some containers have one that is read-only.
	dir, tempErr := os.MkdirTemp("", "tenon-demo-")
	if tempErr != nil {
		return "", errors.Join(err, tempErr)
	}
	return filepath.Join(dir, ConfigFile), update(dir)
}

func update(dir string) error {
	return fs.WalkDir(Files(), ".", func(name string, entry fs.DirEntry, err error) error {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err != nil || entry.IsDir() {
			return errors.Join(err, os.MkdirAll(target, 0o700))
		}
		want, err := fs.ReadFile(Files(), name)
		if have, _ := os.ReadFile(target); err != nil || bytes.Equal(have, want) {
			return err
		}
		return atomic.WriteFile(target, bytes.NewReader(want))
	})
}
