package jq

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// Parse returns valid JSON text as the plain value that [Query.Run] takes. Its
// strings share one copy of data, which on a large reply is several times
// quicker and smaller than encoding/json.
func Parse(data []byte) any { return value(gjson.ParseBytes(data)) }

func value(r gjson.Result) any {
	switch {
	case r.Type == gjson.Number:
		return json.Number(r.Raw)
	case r.IsArray():
		list := []any{}
		r.ForEach(func(_, item gjson.Result) bool {
			list = append(list, value(item))
			return true
		})
		return list
	case r.IsObject():
		object := map[string]any{}
		r.ForEach(func(key, member gjson.Result) bool {
			object[key.Str] = value(member)
			return true
		})
		return object
	}
	return r.Value()
}
