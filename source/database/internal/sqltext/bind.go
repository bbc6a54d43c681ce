package sqltext

import (
	"strconv"
	"strings"
)

// Bind replaces each :name with the engine's placeholder, and returns the
// values in the placeholders' order. No value ever becomes part of the text.
//
// A []any that stands alone after IN is matched item by item; anywhere else it
// is one value. The function value is given a name without its colon.
func (s Statement) Bind(value func(name string) any) (sql string, args []any) {
	var out strings.Builder
	done := 0
	replace := func(from, to int, with string) {
		out.WriteString(s.Text[done:s.Tokens[from].Start])
		out.WriteString(with)
		done = s.Tokens[to].End()
	}
	placeholder := func(v any) string {
		if args = append(args, v); s.Dialect == Postgres {
			return "$" + strconv.Itoa(len(args)) + " "
		}
		return "? "
	}
	shared := map[string]string{}
	for i, t := range s.Tokens {
		if t.Kind != Param {
			continue
		}
		v := value(t.Text[1:])
		list, isList := v.([]any)
		in, last := s.inList(i)
		switch {
		case s.Tokens.At(i+1).Is("is") && s.testsNull(i):
			// PostgreSQL cannot infer a type here, and only presence matters.
			if v != nil {
				v = "given"
			}
			replace(i, i, "CAST("+placeholder(v)+"AS CHAR)")
		case in >= 0 && isList && s.Dialect == Postgres:
			if s.Tokens.At(in - 1).Is("not") {
				replace(in-1, last, " <> ALL("+placeholder(list)+")")
			} else {
				replace(in, last, " = ANY("+placeholder(list)+")")
			}
		case in >= 0 && isList && len(list) == 0 && s.Dialect == MySQL:
			replace(in, last, "IN (SELECT NULL FROM DUAL WHERE FALSE)")
		case in >= 0:
			if !isList {
				list = []any{v}
			}
			marks := make([]string, len(list))
			for n, item := range list {
				marks[n] = placeholder(item)
			}
			replace(in, last, "IN ("+strings.Join(marks, ",")+")")
		case s.Dialect == Postgres:
			// One placeholder for a name, so that GROUP BY can repeat an expression.
			if shared[t.Text] == "" {
				shared[t.Text] = placeholder(v)
			}
			replace(i, i, shared[t.Text])
		default:
			replace(i, i, placeholder(v))
		}
	}
	return out.String() + s.Text[done:], args
}

// inList returns the first and last token of "IN (:p)" or "IN :p" around the
// param at i, or -1 and -1.
func (s Statement) inList(i int) (first, last int) {
	ts := s.Tokens
	switch {
	case ts.At(i-2).Is("in") && ts.At(i-1).Is("(") && ts.At(i+1).Is(")"):
		first, last = i-2, i+1
	case ts.At(i - 1).Is("in"):
		first, last = i-1, i
	default:
		return -1, -1
	}
	// IN is a separator in position(a IN b).
	for j, depth := first-1, 0; j >= 0 && !ts[j].Is("where", "and", "or"); j-- {
		if ts[j].Is(")") {
			depth++
		} else if ts[j].Is("(") {
			if depth--; depth < 0 {
				if ts.At(j - 1).Is("position") {
					return -1, -1
				}
				break
			}
		}
	}
	return first, last
}

// testsNull reports whether the param at i is the whole operand of IS [NOT] NULL.
func (s Statement) testsNull(i int) bool {
	ts := s.Tokens
	return (ts.At(i+2).Is("null") || ts.At(i+2).Is("not") && ts.At(i+3).Is("null")) &&
		ts.At(i-1).Is("(", ",", "select", "where", "and", "or", "not", "when", "on", "having")
}
