package sqltext

import (
	"reflect"
	"strings"
	"testing"
)

func TestOnlyParamsInCodeAreBound(t *testing.T) {
	for _, test := range []struct {
		dialect Dialect
		sql     string
		want    []any
	}{
		{SQLite, `SELECT [:no], ":no", '\', :a, 'it''s :no' -- :no`, []any{"a"}},
		{Postgres, `SELECT x::text, :a::int, y[i:n], $t$ :no $$ $t$, E'\' :no', /* /* :no */ :no */ :b.c, :a`, []any{"a", "b.c"}},
		{Postgres, "SELECT E'a'\n'\\' :no', j ? 'k', f(x := :a) -- :no\r, :b", []any{"a", "b"}},
		{MySQL, "SELECT '\\' :no', `:no`, 1--:a, @v := :a # :no\n, :b -- :no", []any{"a", "a", "b"}},
	} {
		statements, err := Split(test.dialect, test.sql)
		if err != nil {
			t.Fatalf("%s: %v", test.sql, err)
		}
		if _, got := statements[0].Bind(func(name string) any { return name }); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: bound %q, want %q", test.sql, got, test.want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, sql := range []string{"SELECT :a; ;", "x NOT IN (:a) AND :b IS NULL", "/*!*/ /**/ /*+'*/", "$a$;$a$ U&\"a\" E'\\''", "CHECK (( [a] `b` 1.e5 \\N"} {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		for _, dialect := range []Dialect{SQLite, Postgres, MySQL} {
			Checks(dialect, sql)
			statements, _ := Split(dialect, sql)
			for _, s := range statements {
				for _, token := range s.Tokens {
					if token.Is(";") || len(token.Name()) > len(token.Text) || s.Text[token.Start:token.End()] != token.Text {
						t.Fatalf("%q has the token %+v", s.Text, token)
					}
				}
				const value = "\x00" // which no SQL holds
				if bound, _ := s.Bind(func(string) any { return []any{value} }); strings.Contains(bound, value) {
					t.Fatalf("a value was written into %q", bound)
				}
			}
		}
	})
}
