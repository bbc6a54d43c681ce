package database_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/source/database"
	"github.com/tenon/tenon/tenontest"
)

// load serves a tenon.yaml that declares tools on the source shop.
func (db *scratch) load(tools string) client {
	path := filepath.Join(db.TempDir(), "tenon.yaml")
	db.must(os.WriteFile(path, []byte("name: test\nsources:\n  shop: {type: database, connections: 1, url: "+strconv.Quote(db.url)+"}\ntools:"+tools), 0o600))
	srv, err := config.LoadWith(path, tenon.Options{Logger: slog.New(slog.DiscardHandler)}, database.Kind())
	db.must(err)
	return client{tenontest.Connect(db.TB, srv.Server, nil), srv.Server, db}
}

func TestOneEmptyAndSteps(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.shop().load(`
  get_customer:
    description: One customer.
    source: shop
    params: {id: {type: integer, description: The id}}
    sql: SELECT id, name FROM customers WHERE id = :id
    one: true
    empty: No customer has id {id}.
  cancel_order:
    description: Cancel an order.
    source: shop
    write: true
    params: {id: {type: integer, description: The id}}
    sql: DELETE FROM orders WHERE id = :id
    empty: No order has id {id}.
  orders_of:
    description: A customer's orders.
    params: {name: {type: string, description: The name}}
    steps:
      - {name: who, source: shop, one: true, sql: "SELECT id FROM customers WHERE name = :name"}
      - {name: orders, source: shop, sql: "SELECT id FROM orders WHERE customer_id = :who.id ORDER BY id"}
    select: .orders | map(.id)
`)
		if got := string(c.Call("get_customer", `{"id":1}`).OK().JSON); got != `{"id":1,"name":"Ada"}` {
			db.Errorf("got %s", got)
		}
		c.Call("get_customer", `{"id":9}`).Fails("No customer has id 9.")
		c.Call("orders_of", `{"name":"Ada"}`).OK("[10,11]")
		c.Call("cancel_order", `{"id":10}`).OK("rows_affected: 1")
		c.Call("cancel_order", `{"id":10}`).Fails("No order has id 10.")
	})
}

func TestWriteOfOneRow(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.shop().load(`
  cancel_only_order:
    description: Cancel a customer's only order.
    source: shop
    write: true
    one: true
    params: {id: {type: integer, description: The customer's id}}
    sql: DELETE FROM orders WHERE customer_id = :id RETURNING id
`)
		c.Call("cancel_only_order", `{"id":1}`).Fails("Nothing was changed")
		db.wantOrdersIntact()
		if got := string(c.Call("cancel_only_order", `{"id":2}`).OK().JSON); got != `{"id":12}` {
			db.Errorf("got %s", got)
		}
	}, lite, pg)
}
