package engine

// A Table is a table or view. Every name in it is spelt as a query must spell
// it: quoted if need be, and with its schema unless that is searched by default.
type Table struct {
	Name    string
	Schema  string // "" if the engine has only one
	Bare    string // the name alone, unquoted
	Kind    string // "table", "view", "materialized view", ...
	Comment string
	Rows    int64 // an estimate; -1 if there is none

	Columns     []Column
	PrimaryKey  []string
	ForeignKeys []ForeignKey

	Indexes []Index
	Checks  []string
}

// A Column is a column of a [Table].
type Column struct {
	Name    string
	Type    string
	NotNull bool
	Default string // an SQL expression, or how the value is generated
	Comment string
	Values  []string // of an enum
}

// A ForeignKey says that Columns hold values of the Targets in Table.
type ForeignKey struct {
	Columns []string
	Table   string
	Targets []string
}

// An Index is an index of a [Table] other than its primary key.
type Index struct {
	Name   string
	Unique bool
	On     string // the columns or expressions in parentheses, and any condition
}
