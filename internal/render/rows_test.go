package render

import "testing"

func TestRowsAsText(t *testing.T) {
	rows := `[[1,"a,]\"b\\",null],[[1,[2]],{"k":["}"],"l":2},""],[]]`
	want := "x\n1\ta,]\"b\\\tnull\n[1,[2]]\t{\"k\":[\"}\"],\"l\":2}\t\"\"\n"
	if got := textOf(`{"columns":["x"],"rows":`+rows+`}`, []string{"x"}, nil, Options{}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
