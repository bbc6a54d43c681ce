package jq

import (
	"encoding/json"
	"errors"
	"math/big"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/itchyny/gojq"
)

const (
	// maxWork bounds the steps of one instruction that pairs each part of one
	// value with each part of another.
	maxWork    = 2e9
	maxDigits  = 2000
	maxPattern = 2000
)

// A cost refuses one operation on input v, if it would be too dear.
type cost func(m *meter, v any, args []any) error

// check is the function that guarded programs call.
func check(v any, args []any) any {
	m, name := args[0].(*meter), args[1].(string)
	if text, ok := v.(string); ok && name == "copy" {
		// A replacement is joined once for each match. Copies let the meter see that coming.
		return strings.Clone(text)
	}
	if _, refuse := costOf(name); refuse != nil {
		if err := refuse(m, v, args[2:]); err != nil {
			m.stop(err)
			return err
		}
	}
	return v
}

// costOf returns the check of an operator or a function. For a builtin whose
// arguments are all values, arities has bit n set if it can take n of them.
func costOf(name string) (arities int, c cost) {
	const none, one, two = 1, 2, 4
	switch name {
	case "tostring", "tojson", "sort", "unique", "min", "max", "add", "from_entries":
		return none, wholeInput
	case "flatten":
		return none | one, wholeInput
	case "format", "bsearch":
		return one, wholeInput
	case "delpaths":
		return one, func(m *meter, _ any, args []any) error { return m.fits(float64(m.weigh(args[0]))) }
	case "contains", "inside", "indices", "index", "rindex":
		return one, func(m *meter, v any, args []any) error { return m.pairwise(v, args[0]) }
	case "join":
		return one, func(m *meter, v any, args []any) error {
			return m.fits(float64(m.weigh(v)) + length(v)*float64(m.weigh(args[0])-nodeWeight))
		}
	case "explode":
		return none, func(m *meter, v any, _ []any) error { return m.fits(length(v) * nodeWeight) }
	case "strftime", "strflocaltime": // one directive can be padded to 1,024 bytes
		return one, func(m *meter, _ any, args []any) error { return m.fits(length(args[0]) * 256) }
	case "transpose":
		return none, transposeCost
	case "tonumber", "fromjson":
		return none, digitsCost
	case "jn", "yn":
		return two, func(_ *meter, _ any, args []any) error {
			order, _ := gojq.ToFloat64(args[0])
			return work(order * order)
		}
	case "split":
		return one | two, func(m *meter, v any, args []any) error {
			if len(args) == 1 {
				return m.split(v, args[0])
			}
			return m.match(v, args, true)
		}
	case "test", "match", "capture", "sub":
		return one | two, func(m *meter, v any, args []any) error { return m.match(v, args, false) }
	case "scan", "splits", "gsub":
		return one | two, func(m *meter, v any, args []any) error { return m.match(v, args, true) }
	case "getpath":
		return one, func(m *meter, _ any, args []any) error { return m.path(args[0]) }
	case "setpath":
		return two, func(m *meter, _ any, args []any) error { return m.path(args[0]) }
	case "path":
		return 0, func(m *meter, v any, _ []any) error { return m.path(v) }
	case "key":
		return 0, func(_ *meter, v any, _ []any) error { return keyCost(v) }
	case "compare":
		return 0, func(m *meter, _ any, args []any) error {
			if !container(args[0]) || !container(args[1]) {
				return nil
			}
			return m.fits(float64(m.weigh(args[1])))
		}
	case "+":
		return 0, func(m *meter, _ any, args []any) error { return m.fits(breadth(args[0]) + breadth(args[1])) }
	case "-":
		return 0, func(m *meter, _ any, args []any) error { return m.pairwise(args[0], args[1]) }
	case "*":
		return 0, productCost
	case "/":
		return 0, func(m *meter, _ any, args []any) error { return m.split(args[0], args[1]) }
	}
	return 0, nil
}

func (m *meter) fits(size float64) error {
	if size >= tooHeavy || !m.allow(int(size)) {
		return errSize
	}
	return nil
}

func work(steps float64) error {
	if steps > maxWork {
		return errWork
	}
	return nil
}

func wholeInput(m *meter, v any, _ []any) error { return m.fits(float64(m.weigh(v))) }

func (m *meter) pairwise(a, b any) error {
	x, y := float64(m.weigh(a)), float64(m.weigh(b))
	if err := m.fits(max(x, y)); err != nil {
		return err
	}
	return work(x * y / nodeWeight / nodeWeight)
}

func (m *meter) split(v, separator any) error {
	text, _ := v.(string)
	sep, _ := separator.(string)
	return m.fits(float64(strings.Count(text, sep)) * nodeWeight)
}

// path bounds the arrays that setting a path would create.
func (m *meter) path(v any) error {
	steps, _ := v.([]any)
	if len(steps) > maxDepth {
		return errSize
	}
	size := 0.0
	for _, step := range steps {
		if err := keyCost(step); err != nil {
			return err
		}
		if index, _ := gojq.ToFloat64(step); index > 0 {
			size += index * nodeWeight
		}
	}
	return m.fits(size)
}

func keyCost(key any) error {
	if _, ok := key.([]any); ok {
		return errors.New("cannot index with an array; use indices(...)")
	}
	return nil
}

func transposeCost(m *meter, v any, _ []any) error {
	rows, _ := v.([]any)
	widest := 0.0
	for _, row := range rows {
		widest = max(widest, length(row))
	}
	return m.fits(widest * length(rows) * nodeWeight)
}

// digitsCost refuses numbers so long that parsing them would be slow.
func digitsCost(_ *meter, v any, _ []any) error {
	text, _ := v.(string)
	run := 0
	for i := range len(text) {
		if run++; text[i] < '0' || text[i] > '9' {
			run = 0
		} else if run > maxDigits {
			return errSize
		}
	}
	return nil
}

func productCost(m *meter, _ any, args []any) error {
	for i, v := range args {
		switch v := v.(type) {
		case string:
			if times, _ := gojq.ToFloat64(args[1-i]); times > 0 {
				return m.fits(times * length(v))
			}
		case map[string]any:
			return m.fits(float64(m.weigh(args[1])))
		case *big.Int, json.Number:
			if m.weigh(v) > maxDigits {
				return errSize
			}
		}
	}
	return nil
}

// match bounds a regular expression: its size times that of the text, and the
// number of matches times the groups in each.
func (m *meter) match(v any, args []any, all bool) error {
	if both, ok := args[0].([]any); ok && len(both) > 0 {
		args = both
	}
	text, _ := v.(string)
	pattern, _ := args[0].(string)
	if len(pattern) > maxPattern {
		return errWork
	}
	if len(args) > 1 {
		flags, _ := args[1].(string)
		all = all || strings.Contains(flags, "g")
		if strings.Contains(flags, "i") {
			pattern = "(?i)" + pattern
		}
		if strings.Contains(flags, "m") {
			pattern = "(?s)" + pattern
		}
	}
	size := len(pattern)
	if strings.Contains(pattern, "{") && len(text)*size > maxWork/1e4 { // a count repeats up to 1,000 times
		if tree, err := syntax.Parse(pattern, syntax.Perl); err == nil {
			if program, err := syntax.Compile(tree.Simplify()); err == nil {
				size = len(program.Inst)
			}
		}
	}
	if err := work(length(text) * float64(size) * 10); err != nil {
		return err
	}
	each := 8 * nodeWeight * (1 + strings.Count(pattern, "("))
	if !all || m.fits(length(text)*float64(each)) == nil {
		return nil
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil // gojq reports it
	}
	return m.fits(float64(len(re.FindAllStringIndex(text, m.maxSize/each+1)) * each))
}

func container(v any) bool {
	switch v.(type) {
	case []any, map[string]any:
		return true
	}
	return false
}

func length(v any) float64 {
	switch v := v.(type) {
	case string:
		return float64(len(v))
	case []any:
		return float64(len(v))
	case map[string]any:
		return float64(len(v))
	}
	return 0
}

// breadth is the weight of v without what its members hold.
func breadth(v any) float64 {
	if container(v) {
		return length(v) * nodeWeight
	}
	return length(v)
}
