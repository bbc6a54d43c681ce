package install

import (
	"iter"
	"os"
	"path/filepath"
)

// Upward yields dir and each folder above it.
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && at != filepath.Dir(at); {
			at = filepath.Dir(at)
		}
	}
}

// Absolute resolves path against dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// RealPath resolves the links in path, if it exists.
func RealPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// Below returns path relative to dir, if it is dir or lies inside it.
func Below(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Exists reports whether path names something that can be looked at.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
