package grep

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxStates bounds an automaton's memory. Past it, it forgets and starts again.
const maxStates = 2000

// An automaton runs a compiled expression with one look-up for each
// character, by remembering every step that it has worked out. A state is
// named by the offset of its row in table.
type automaton struct {
	program *syntax.Prog
	table   []int32            // for each state, the state after each byte
	wide    map[[2]int32]int32 // the state after a state and a character outside ASCII
	states  []state
	known   map[string]int32
}

// A state is a set of instructions that wait for a character.
type state struct {
	waiting []uint32
	after   rune // stands for the character before: -1 (none), 'a' (of a word) or ' '
}

const (
	row       = 256
	lineStart = 0  // the first state
	unknown   = -1 // in the table: not worked out yet
	matched   = -2
)

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program}
	a.forget()
	return a
}

func (a *automaton) forget() {
	a.table, a.states = a.table[:0], a.states[:0]
	a.wide, a.known = map[[2]int32]int32{}, map[string]int32{}
	a.intern(state{after: -1})
}

// scan returns an offset in the first line of text that may match, or len(text).
func (a *automaton) scan(text []byte) int {
	at := int32(lineStart)
	for i := 0; i < len(text); {
		for table := a.table; i < len(text); i++ {
			next := table[int(at)+int(text[i])]
			if next < 0 {
				break
			}
			at = next
		}
		if i == len(text) {
			break
		}
		r, size := utf8.DecodeRune(text[i:])
		if at = a.follow(at, r); at == matched {
			return i
		}
		i += size
	}
	if len(text) > 0 && text[len(text)-1] != '\n' && a.follow(at, '\n') == matched {
		return len(text) - 1
	}
	return len(text)
}

// follow returns the state after r, working it out if need be.
func (a *automaton) follow(at int32, r rune) int32 {
	if r >= utf8.RuneSelf {
		if next, ok := a.wide[[2]int32{at, r}]; ok {
			return next
		}
	} else if next := a.table[at+r]; next != unknown {
		return next
	}
	from := a.states[at/row]
	if len(a.states) >= maxStates || len(a.wide) >= maxStates*64 {
		a.forget()
		at = a.intern(from)
	}
	next := a.step(from, r)
	if r >= utf8.RuneSelf {
		a.wide[[2]int32{at, r}] = next
	} else {
		a.table[at+r] = next
	}
	return next
}

// step works out the state after r. A carriage return may end a line or be
// part of one, so it is tried both ways.
func (a *automaton) step(from state, r rune) int32 {
	if r == '\n' || r == '\r' {
		if _, found := a.advance(from, -1); found {
			return matched
		} else if r == '\n' {
			return lineStart
		}
	}
	waiting, found := a.advance(from, r)
	if found {
		return matched
	}
	if syntax.IsWordChar(r) {
		return a.intern(state{waiting, 'a'})
	}
	return a.intern(state{waiting, ' '})
}

// advance feeds r, or -1 for the end of the line, to a state's instructions
// and to a match that begins here. It reports whether a match ends before r.
func (a *automaton) advance(from state, r rune) (waiting []uint32, found bool) {
	context := syntax.EmptyOpContext(from.after, r)
	seen := make([]bool, len(a.program.Inst))
	stack := append(slices.Clip(from.waiting), uint32(a.program.Start))
	for len(stack) > 0 {
		pc := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				stack = append(stack, inst.Out)
			}
		default:
			if r >= 0 && inst.MatchRune(r) {
				waiting = append(waiting, inst.Out)
			}
		}
	}
	slices.Sort(waiting)
	return slices.Compact(waiting), false
}

func (a *automaton) intern(s state) int32 {
	key := []byte{byte(s.after)}
	for _, pc := range s.waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	at, ok := a.known[string(key)]
	if !ok {
		at = int32(len(a.table))
		a.known[string(key)] = at
		a.states = append(a.states, s)
		for range row {
			a.table = append(a.table, unknown)
		}
	}
	return at
}
