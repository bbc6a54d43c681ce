package files_test

import (
	"go/build"
	"path/filepath"
	"testing"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/files"
	"github.com/tenon/tenon/tenontest"
)

// BenchmarkGoSourceTree times whole calls, the client's share included.
func BenchmarkGoSourceTree(b *testing.B) {
	withoutIndex := source.Env{Picked: []string{"read_file"}}
	src, err := files.New(withoutIndex, files.Config{Path: filepath.Join(build.Default.GOROOT, "src")})
	if err != nil {
		b.Fatal(err)
	}
	client := tenontest.Serve(b, src)
	for _, call := range []struct{ name, tool, with string }{
		{"read", "read_file", `{"path": "sort/sort.go"}`},
		{"list", "list_directory", `{"path": "net/http"}`},
		{"glob", "find_files", `{"pattern": "**/sort.go"}`},
		{"grep text", "grep_files", `{"pattern": "ErrShortWrite"}`},
		{"grep classes", "grep_files", `{"pattern": "[A-Z]{24}[0-9]{4}"}`},
	} {
		b.Run(call.name, func(b *testing.B) {
			for b.Loop() {
				if got := client.Call(call.tool, call.with); got.IsError {
					b.Fatal(got.Text)
				}
			}
		})
	}
}
