package variables

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestPeekNeedsNoVariables(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "tenon.yaml")
	if err := errors.Join(
		os.WriteFile(path, []byte(`{name: acme, a: "${TENON_A} ${TENON_B:-b}", c: ["${TENON_C}"]}`), 0o600),
		os.WriteFile(filepath.Join(dir, DotEnv), []byte("TENON_C=c"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	got, err := Peek(path)
	want := Summary{Name: "acme", Variables: []Variable{
		{Name: "TENON_A"}, {Name: "TENON_B", Default: "b", HasDefault: true}, {Name: "TENON_C", InDotEnv: true},
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
