package schema

import (
	"encoding/json"
	"reflect"
	"testing"
)

// FuzzCheck holds the checker to the schema library: what it lets through is valid, and stays as it is if checked again.
func FuzzCheck(f *testing.F) {
	const rules = `{"type":"object","required":["id"],"additionalProperties":false,"properties":{
		"id":{"type":"integer","minimum":1},
		"ratio":{"type":"number","exclusiveMaximum":1,"default":0.5},
		"flag":{"type":"boolean"},
		"code":{"type":"string","maxLength":3,"pattern":"^[a-z0-9]*$"},
		"level":{"enum":["low","high"]},
		"tags":{"type":"array","maxItems":3,"uniqueItems":true,"items":{"type":"string"}},
		"either":{"anyOf":[{"type":"integer"},{"type":"array","items":{"type":"boolean"}}]},
		"inner":{"type":"object","additionalProperties":false,"properties":{"n":{"type":["integer","null"]}}}}}`
	var s, reference Schema
	if json.Unmarshal([]byte(rules), &s) != nil || json.Unmarshal([]byte(rules), &reference) != nil {
		f.Fatal("the schema does not parse")
	}
	input, err := Compile(&s)
	if err != nil {
		f.Fatal(err)
	}
	library, err := reference.Resolve(nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(`{"id":"7","ratio":"1e-3","flag":"true","code":12,"level":"","tags":"[\"a\",1]","either":"[true]","inner":{"n":null}}`)
	f.Add(`{"id":4.8e7,"either":3}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		given, err := Parse([]byte(arguments))
		if err != nil {
			return
		}
		args, faults := input.Check(given)
		if len(faults) > 0 {
			return
		}
		if again, faults := input.Check(args); len(faults) > 0 || !reflect.DeepEqual(again, args) {
			t.Fatalf("%v became %v, %v", args, again, faults)
		}
		if err := library.Validate(args); err != nil {
			t.Fatalf("%s was let through as %v: %v", arguments, args, err)
		}
	})
}

func FuzzCompile(f *testing.F) {
	f.Add(`{"properties":{"a[b]":{"$ref":"#/$defs/n"},"c":{"oneOf":[{"const":1},{"type":"null"}]}},"$defs":{"n":{"items":{"$ref":"#/$defs/n"}}},"anyOf":[{"required":["c"]}]}`, `{"c":1}`)
	f.Fuzz(func(t *testing.T, rules, arguments string) {
		var s Schema
		if json.Unmarshal([]byte(rules), &s) != nil {
			return
		}
		input, err := Compile(&s)
		if err != nil {
			return
		}
		if listing := input.Listing(); listing.Type != "object" || listing.AnyOf != nil || !json.Valid(listing.JSON()) {
			t.Fatalf("the listing is %s", listing.JSON())
		}
		if given, err := Parse([]byte(arguments)); err == nil {
			if args, faults := input.Check(given); args == nil && faults == nil {
				t.Fatal("neither arguments nor faults")
			}
		}
	})
}
