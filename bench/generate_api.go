//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
)

const apiSource = `sources: {api: {type: rest, url: "$api", openapi: "$openapi", mode: search, write: true}}`

// collection is the three operations on one kind of thing, given its name and some prose.
const collection = `
"/%[1]s": {
  "get": {"operationId": "list_%[1]s", "summary": "List all %[1]s", "description": %[2]q,
    "parameters": [{"name": "limit", "in": "query", "description": %[2]q, "schema": {"type": "integer"}}],
    "responses": {"200": {"description": "The list", "content": {"application/json": {"schema":
      {"type": "object", "properties": {"data": {"type": "array", "items": {"$ref": "#/components/schemas/thing"}}}}}}}}},
  "post": {"operationId": "create_%[1]s", "summary": "Create %[1]s", "description": %[2]q,
    "requestBody": {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/thing"}}}},
    "responses": {"201": {"description": "Created"}}}},
"/%[1]s/{id}": {
  "get": {"operationId": "get_%[1]s", "summary": "Get one of the %[1]s", "description": %[2]q,
    "parameters": [{"name": "id", "in": "path", "required": true, "schema": {"type": "integer"}}],
    "responses": {"200": {"description": "The item", "content": {"application/json": {"schema": {"$ref": "#/components/schemas/thing"}}}}}}}`

// generateAPI writes a document of n operations, and serves lists of n items.
func generateAPI(_ context.Context, w *workload, n int) error {
	prose := newWriter()
	paths := []string{fmt.Sprintf(collection, "messages", prose.words(40))}
	for i := 1; i < n/3; i++ {
		paths = append(paths, fmt.Sprintf(collection, word(i), prose.words(40)))
	}
	document := `{"openapi": "3.0.3", "info": {"title": "Bench", "version": "1"}, "paths": {` + strings.Join(paths, ",") + `},
"components": {"schemas": {"thing": {"type": "object", "properties": {
  "id": {"type": "integer", "readOnly": true}, "title": {"type": "string"}, "body": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}}}}}}}`
	return errors.Join(
		w.write("api.json", document),
		w.configure(apiSource, map[string]string{"openapi": w.path("api.json"), "api": w.serveAPI(n), "thing": "messages", "items": strconv.Itoa(n)}))
}

// serveAPI starts the upstream on loopback, and returns its address.
func (w *workload) serveAPI(n int) string {
	prose := newWriter()
	items := make([]string, n+1)
	for i := range items {
		items[i] = fmt.Sprintf(`{"id":%d,"title":%q,"body":%q,"tags":[%q,%q]}`, i, prose.words(4), prose.words(30), prose.words(1), prose.words(1))
	}
	list := `{"has_more":false,"data":[` + strings.Join(items, ",") + `]}`
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := items[0]
		if r.Method == http.MethodGet && strings.Count(r.URL.Path, "/") == 1 {
			reply = list
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply) // a failure shows in the caller's result
	}))
	w.close = func() error {
		api.Close()
		return nil
	}
	return api.URL
}
