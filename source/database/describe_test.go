package database_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestSchemaMap(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.serve(options{})
		c.Call("describe_schema", nil).OK("no tables")
		db.shop().exec("CREATE VIEW names AS SELECT name FROM customers")
		c.Call("describe_schema", nil).OK("total: 3", "customers(id ", " PK, name ", " -> customers.id, placed ", "view names(name ")
		c.Call("describe_schema", `{"table":"order"}`).Fails("Did you mean orders?")
		c.Call("describe_schema", `{"table":"names"}`).OK("kind: view")
		for _, words := range []string{"quantities", "quant", "when was it placed?"} {
			c.Call("describe_schema", map[string]string{"search": words}).OK("total: 1", "orders(")
		}
		c.Call("describe_schema", `{"search":"costumers"}`).OK("Nothing matches", "Did you mean customers?")
	})
}

func TestDescribeTable(t *testing.T) {
	each(t, func(db *scratch) {
		db.shop().exec(strings.Split(db.pick(
			`CREATE TABLE parcels ( -- What was sent
				order_id INTEGER REFERENCES orders, n INTEGER,
				state TEXT NOT NULL DEFAULT 'packed' CHECK (state IN ('packed', 'lost')), -- Where it is
				PRIMARY KEY (n, order_id))`,
			`CREATE TYPE state AS ENUM ('packed', 'lost');
			CREATE TABLE parcels (order_id INTEGER REFERENCES orders, n INTEGER, state state NOT NULL DEFAULT 'packed', PRIMARY KEY (n, order_id));
			COMMENT ON TABLE parcels IS 'What was sent'; COMMENT ON COLUMN parcels.state IS 'Where it is'`,
			`CREATE TABLE parcels (order_id INTEGER, n INTEGER, state ENUM('packed', 'lost') NOT NULL DEFAULT 'packed' COMMENT 'Where it is',
				PRIMARY KEY (n, order_id), FOREIGN KEY (order_id) REFERENCES orders (id)) COMMENT 'What was sent'`), ";")...)
		db.exec("CREATE UNIQUE INDEX one_a_day ON orders (customer_id, placed)")
		c := db.serve(options{})
		c.Call("describe_schema", `{"table":"ORDERS"}`).OK("approximate_rows: 3", `primary_key: ["id"]`, "orders(customer_id) -> customers(id)",
			"parcels(order_id) -> orders(id)", "one_a_day UNIQUE (customer_id, placed)", "CHECK (", "> 0")
		c.Call("describe_schema", `{"table":"customers"}`).OK("UNIQUE (name)")
		c.Call("describe_schema", `{"table":"parcels"}`).OK("comment: What was sent", "Where it is", "packed", "lost", `primary_key: ["n","order_id"]`, "approximate_rows: 0")
		c.Call("describe_schema", `{"search":"sent"}`).OK("parcels(")
	})
}

func TestNamesAreSpeltForAQuery(t *testing.T) {
	each(t, func(db *scratch) {
		table, column := db.pick(`"order"`, `"Order"`, "`order`"), db.pick(`"unit ""price"""`, `"unit ""price"""`, "`unit ``price```")
		db.exec("CREATE TABLE " + table + " (" + column + " INTEGER)")
		c := db.serve(options{})
		c.Call("describe_schema", nil).OK(table + "(" + column)
		c.Call("describe_schema", `{"table":"order"}`).OK("approximate_rows: 0")
		c.Call("describe_schema", map[string]string{"table": table}).OK()
	})
}

func TestBrokenViewHidesNothing(t *testing.T) {
	each(t, func(db *scratch) {
		db.shop().exec("CREATE VIEW broken AS SELECT id FROM orders", "DROP TABLE orders")
		db.serve(options{}).Call("describe_schema", nil).OK("view broken", "customers(")
	}, lite, my)
}

func TestThousandsOfTables(t *testing.T) {
	each(t, func(db *scratch) {
		schemas := []string{"", "", "", ""}
		if db.engine == pg {
			schemas = []string{"", "billing.", "crm.", "stock."}
			db.exec("CREATE SCHEMA billing; CREATE SCHEMA crm; CREATE SCHEMA stock", "CREATE TABLE billing.twin (); CREATE TABLE crm.twin ()")
		}
		db.exec(db.pick("BEGIN", "", ""))
		for i := range 2000 {
			// Views are far quicker for MySQL to make than tables.
			db.exec(fmt.Sprintf(db.pick("CREATE TABLE %sledger_%d (id INT, amount INT)", "CREATE TABLE %sledger_%d (id INT, amount INT)",
				"CREATE VIEW %sledger_%d AS SELECT 1 AS id, 2 AS amount"), schemas[i%4], i))
		}
		db.exec("CREATE TABLE "+schemas[3]+"warehouse_moves (id INT, shipped_at DATE)", db.pick("COMMIT", "", ""))
		c := db.serve(options{})
		r := c.Call("describe_schema", nil).OK("total: 200", "Pass search", "next_offset", db.pick("", `"billing":501`, ""))
		if len(r.Text) > 8000 {
			db.Errorf("the first page has %d characters", len(r.Text))
		}
		c.Call("describe_schema", `{"search":"shipping"}`).OK("total: 1\n", schemas[3]+"warehouse_moves(")
		c.Call("describe_schema", `{"table":"warehouse_moves"}`).OK("shipped_at")
		c.query("SELECT * FROM warehouse_move").Fails("Did you mean " + schemas[3] + "warehouse_moves?")
		if db.engine == pg {
			c.Call("describe_schema", `{"table":"twin"}`).Fails("billing.twin, crm.twin")
			c.Call("describe_schema", `{"search":"crm"}`).OK("total: 501")
		}
	})
}
