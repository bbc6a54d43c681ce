package catalog

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/internal/yamlfile"
)

// A parsed is what one file holds.
type parsed struct {
	services []*service
	faults   []string
	broken   bool // it could not be read to its end
}

// parse reads a file's services. In a folder, most other files are not meant
// for us, so only entities and lists whose entries have an owner count.
func parse(name string, data []byte, inFolder bool) parsed {
	var p parsed
	data = textfile.Decode(data)
	if inFolder && !bytes.Contains(data, []byte("backstage.io/")) && !bytes.Contains(bytes.ToLower(data), []byte("owner")) &&
		!strings.Contains(name, "catalog") {
		return p
	}
	if !inFolder && len(bytes.TrimSpace(data)) == 0 { // as while an editor saves it
		return parsed{faults: []string{name + ": the file is empty"}, broken: true}
	}
	if !gjson.ValidBytes(data) {
		if plain, err := hujson.Standardize(bytes.Clone(data)); err == nil { // JSON with comments or trailing commas
			data = plain
		}
	}
	if gjson.ValidBytes(data) {
		p.document(name, gjson.ParseBytes(data), inFolder)
		return p
	}
	documents, err := yamlfile.Parse(data)
	for _, document := range documents {
		p.document(fmt.Sprintf("%s:%d", name, document.Line), gjson.ParseBytes(yamlfile.AppendJSON(nil, document)), inFolder)
	}
	if err != nil {
		p.faults, p.broken = append(p.faults, fmt.Sprintf("%s:%v", name, err)), true
	}
	return p
}

func (p *parsed) document(place string, document gjson.Result, inFolder bool) {
	list := document
	for key, value := range document.ForEach {
		if k := fieldKey(key.Str); k == "services" || k == "items" && value.IsArray() {
			list = value
		}
	}
	switch {
	case isEntity(document):
		p.add(place, entity(document))
	case document.IsObject() && document.Get("name").Type == gjson.String && list.Raw == document.Raw:
		if s := plainService(document); !inFolder || s.owner != "" {
			p.add(place, s)
		}
	case list.IsArray() || list.IsObject() && !inFolder:
		number := 0
		for key, entry := range list.ForEach {
			number++
			p.entry(fmt.Sprintf("%s, entry %d", place, number), key.Str, entry, inFolder)
		}
	case !inFolder:
		p.faults, p.broken = append(p.faults, place+": this is not a list of services"), true
	}
}

// entry reads one item of a list, or one member of a mapping from names to services.
func (p *parsed) entry(place, key string, entry gjson.Result, inFolder bool) {
	if isEntity(entry) {
		p.add(place, entity(entry))
		return
	}
	s := &service{}
	if entry.IsObject() {
		if s = plainService(entry); s.name == "" {
			s.name = key
		}
	}
	if !inFolder || s.owner != "" {
		p.add(place, s)
	}
}

func (p *parsed) add(place string, s *service) {
	if s == nil {
		return
	}
	if s.place = place; s.name == "" {
		p.faults = append(p.faults, place+": it has no name, so it is left out")
	} else {
		p.services = append(p.services, s)
	}
}
