//go:build linux

package main

import (
	"context"
	"fmt"
	"strings"
)

const databaseSource = `sources: {shop: {type: database, url: "$url", write: true}}
tools:
  get_order:
    description: Get one order.
    params: {id: {type: integer, description: Its id}}
    sql: SELECT * FROM bench_orders WHERE id = :id
    one: true
`

func generateSQLite(ctx context.Context, w *workload, rows int) error {
	w.vars["sqlite"] = w.path("shop.db")
	if err := w.write("shop.db", ""); err != nil { // an empty file is an empty database
		return err
	}
	return generateTables(ctx, w, rows, "sqlite:shop.db")
}

// generateTables makes one table of orders, and an empty table for each thousand of its rows.
func generateTables(ctx context.Context, w *workload, rows int, url string) error {
	const batch = 1000
	err := w.configure(databaseSource, map[string]string{
		"url": url, "table": "bench_orders", "column": "customer", "order": "77",
		"one_row": "SELECT * FROM bench_orders WHERE id = 77", "row_text": "customer77@",
	})
	if err != nil {
		return err
	}
	var drop []string
	create := []string{"CREATE TABLE bench_orders (id integer PRIMARY KEY, customer varchar(80), state varchar(10), placed date, items integer, total decimal(12,2), note text)"}
	prose := newWriter()
	for i := range rows / batch {
		values := make([]string, batch)
		for j := range values {
			id := i*batch + j
			values[j] = fmt.Sprintf("(%d, 'customer%[1]d@shop.example', '%s', '2026-%02d-%02d', %d, %d.%02d, '%s')",
				id, []string{"paid", "shipped", "open"}[id%3], 1+id%12, 1+id%28, 1+id%5, prose.IntN(500), prose.IntN(100), prose.words(4))
		}
		table := "bench_" + word(i)
		drop = append(drop, "DROP TABLE IF EXISTS "+table)
		create = append(create, "INSERT INTO bench_orders VALUES "+strings.Join(values, ","),
			"CREATE TABLE "+table+" (id integer PRIMARY KEY, order_id integer REFERENCES bench_orders (id), name varchar(80), made date)")
	}
	drop = append(drop, "DROP TABLE IF EXISTS bench_orders")
	w.close = func() error { return execute(context.WithoutCancel(ctx), w, drop) }
	return execute(ctx, w, append(drop[:len(drop):len(drop)], create...))
}

func execute(ctx context.Context, w *workload, statements []string) error {
	s, err := startLibrary(ctx, w)
	if err != nil {
		return err
	}
	defer s.stop()
	for _, sql := range statements {
		if _, err := s.callTool("run_statement", fmt.Sprintf(`{"sql":%q}`, sql), ""); err != nil {
			return err
		}
	}
	return nil
}
