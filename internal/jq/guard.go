package jq

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/itchyny/gojq"
)

// Names that begin with an underscore are refused in a program, which keeps it
// away from these and from the unguarded functions inside gojq.
const (
	meterVariable = "$_meter"
	checkFunction = "_check" // _check($_meter; NAME; ARGUMENT...) passes its input on
)

// guard returns the program with a check ahead of every costly instruction.
// Functions are guarded by defining them anew around the program; operators
// and other syntax become calls of such definitions.
func guard(program *gojq.Query) (*gojq.Query, error) {
	if program.Meta != nil || len(program.Imports) > 0 {
		return nil, errors.New("a jq program cannot use modules here")
	}
	g := guarder{seen: map[string]bool{}}
	g.walk(reflect.ValueOf(program))
	if g.err != nil || g.prelude.Len() == 0 {
		return program, g.err
	}
	guarded, err := gojq.Parse(g.prelude.String() + " .")
	if err != nil {
		return nil, err
	}
	guarded.Term = &gojq.Term{Type: gojq.TermTypeQuery, Query: program}
	return guarded, nil
}

type guarder struct {
	prelude strings.Builder
	seen    map[string]bool
	err     error
}

// walk rewrites a syntax tree from the leaves up. Reflection reaches every
// node, whatever kinds a later gojq adds.
func (g *guarder) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			g.walk(v.Index(i))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			for i := range v.Elem().NumField() {
				g.walk(v.Elem().Field(i))
			}
			g.rewrite(v.Interface())
		}
	}
}

func (g *guarder) rewrite(node any) {
	switch n := node.(type) {
	case *gojq.FuncDef:
		for _, name := range append([]string{n.Name}, n.Args...) {
			g.reserve(strings.TrimPrefix(name, "$"))
		}
	case *gojq.Func:
		if n.Name == meterVariable {
			g.reserve(meterVariable[1:])
		}
		g.reserve(n.Name)
		g.function(n.Name, len(n.Args))
	case *gojq.Query:
		g.operator(n)
	case *gojq.Index:
		if n.Start != nil && !n.IsSlice && !literal(n.Start) {
			n.Start = g.pipe(n.Start, "key")
		}
	case *gojq.PatternObject:
		if n.KeyQuery != nil {
			n.KeyQuery = g.pipe(n.KeyQuery, "key")
		}
	case *gojq.String:
		for i, part := range n.Queries {
			if part.Term.Str == nil {
				n.Queries[i] = group(g.pipe(part, "tostring"))
			}
		}
	case *gojq.Term:
		if n.Type == gojq.TermTypeFormat && n.Str == nil {
			format := &gojq.Query{Term: &gojq.Term{Type: n.Type, Format: n.Format}}
			n.Type, n.Format = gojq.TermTypeQuery, ""
			n.Query = &gojq.Query{Left: g.checker("tostring"), Op: gojq.OpPipe, Right: format}
		}
	}
}

func (g *guarder) reserve(name string) {
	if strings.HasPrefix(name, "_") && g.err == nil {
		g.err = fmt.Errorf("%s: names that begin with _ are reserved", name)
	}
}

// define adds a definition to the prelude, once. In it, "check(" stands for
// the start of a call of the check function.
func (g *guarder) define(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if !g.seen[text] {
		g.seen[text] = true
		g.prelude.WriteString(strings.ReplaceAll(text, "check(", checkFunction+"("+meterVariable+"; ") + "\n")
	}
}

// function guards one builtin. Those that gojq writes in jq call its other
// builtins directly, so the ones that take a filter are guarded here by hand.
func (g *guarder) function(name string, arity int) {
	params := func(names ...string) string {
		if arity == 0 {
			return ""
		}
		return "(" + strings.Join(names[:arity], "; ") + ")"
	}
	wrap := func(head, body string) {
		g.define("def _%[1]s%[2]s: %[1]s%[2]s; def %[1]s%[3]s: %[4]s;", name, params("a", "b", "c"), head, body)
	}
	switch fmt.Sprintf("%s/%d", name, arity) {
	case "sort_by/1", "group_by/1", "unique_by/1", "min_by/1", "max_by/1":
		g.define(`def %[1]s(f): _%[1]s(map([f]) | check("sort"));`, name)
	case "add/1":
		g.define(`def add(f): [f] | check("add") | add;`)
	case "IN/1":
		wrap("(a)", `_IN(a | check("sort"))`)
	case "IN/2":
		wrap("(a; b)", `_IN(a; b | check("sort"))`)
	case "INDEX/1":
		wrap("(a)", `_INDEX(a | check("tostring"))`)
	case "INDEX/2":
		wrap("(a; b)", `_INDEX(a; b | check("tostring"))`)
	case "JOIN/2":
		wrap("(a; b)", `_JOIN(a; b | check("key"))`)
	case "JOIN/3":
		wrap("(a; b; c)", `_JOIN(a; b; c | check("key"))`)
	case "JOIN/4":
		g.define(`def _JOIN(a; b; c; d): JOIN(a; b; c; d); def JOIN(a; b; c; d): _JOIN(a; b; c | check("key"); d);`)
	case "nth/1":
		wrap("(a)", `_nth(a | check("key"))`)
	case "pick/1":
		wrap("(a)", `_pick(getpath(path(a) | check("path")))`)
	case "fromstream/1":
		wrap("(a)", `_fromstream(a | check("setpath"; .[0]))`)
	case "sub/2", "gsub/2":
		wrap("($a; b)", `check("`+name+`"; $a) | _`+name+`($a; b | check("copy"))`)
	case "sub/3", "gsub/3":
		wrap("($a; b; $c)", `check("`+name+`"; $a; $c) | _`+name+`($a; b | check("copy"); $c)`)
	default:
		if arities, _ := costOf(name); arities&(1<<arity) != 0 {
			values := params("$a", "$b")
			args := strings.TrimSuffix(strings.Replace(values, "(", "; ", 1), ")")
			wrap(values, fmt.Sprintf(`check(%q%s) | _%s%s`, name, args, name, values))
		}
	}
}

func (g *guarder) operator(q *gojq.Query) {
	replace := func(body string) {
		name := fmt.Sprintf("_op%d", q.Op)
		g.define("def %s(a; b): %s;", name, body)
		*q = gojq.Query{FuncDefs: q.FuncDefs, Term: call(name, q.Left, q.Right).Term}
	}
	switch op := q.Op.String; q.Op {
	case gojq.OpEq, gojq.OpNe, gojq.OpLt, gojq.OpLe, gojq.OpGt, gojq.OpGe:
		if !literal(q.Left) && !literal(q.Right) {
			replace(`b as $b | a as $a | check("compare"; $a; $b) | $a ` + op() + ` $b`)
		}
	case gojq.OpAdd, gojq.OpSub, gojq.OpMul, gojq.OpDiv:
		replace(fmt.Sprintf(`b as $b | a as $a | check(%[1]q; $a; $b) | $a %[1]s $b`, op()))
	case gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateMul, gojq.OpUpdateDiv:
		replace(fmt.Sprintf(`b as $b | getpath(path(a) | check("path")) |= (check(%[1]q; .; $b) | . %[1]s $b)`, op()[:1]))
	case gojq.OpAssign, gojq.OpModify, gojq.OpUpdateMod, gojq.OpUpdateAlt:
		replace(`getpath(path(a) | check("path")) ` + op() + ` b`)
	}
}

// pipe returns q followed by the named check.
func (g *guarder) pipe(q *gojq.Query, name string) *gojq.Query {
	return &gojq.Query{Left: group(q), Op: gojq.OpPipe, Right: g.checker(name)}
}

// checker returns a call of the named check. It goes through a definition, so
// that a variable of the program cannot stand in for the meter.
func (g *guarder) checker(name string) *gojq.Query {
	g.define(`def _as_%[1]s: check(%[1]q);`, name)
	return call("_as_" + name)
}

func call(name string, args ...*gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

func group(q *gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeQuery, Query: q}}
}

// literal reports whether q is a scalar that is written out.
func literal(q *gojq.Query) bool {
	if q.Term == nil || len(q.Term.SuffixList) > 0 {
		return false
	}
	switch q.Term.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber, gojq.TermTypeString:
		return true
	}
	return false
}
