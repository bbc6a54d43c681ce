package openapi

import (
	"fmt"
	"hash/crc32"
	"strings"
)

// Snake returns a name in snake case: getHTTPStatus and get-http.status both
// give get_http_status.
func Snake(name string) string {
	lower := func(i int) bool { return i < len(name) && name[i] >= 'a' && name[i] <= 'z' }
	upper := func(i int) bool { return name[i] >= 'A' && name[i] <= 'Z' }
	var out []byte
	for i := range len(name) {
		c := name[i]
		switch {
		case upper(i):
			plural := lower(i+1) && name[i+1] == 's' && !lower(i+2) // listIDs
			if i > 0 && (!upper(i-1) || lower(i+1) && !plural) {
				out = append(out, ' ')
			}
			c += 'a' - 'A'
		case !lower(i) && (c < '0' || c > '9'):
			c = ' '
		}
		out = append(out, c)
	}
	return strings.Join(strings.Fields(string(out)), "_")
}

// Fit shortens a name to limit bytes, the same way each time. Names that
// differ stay different.
func Fit(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	return fmt.Sprintf("%s_%06x", strings.TrimRight(name[:limit-7], "_"), crc32.ChecksumIEEE([]byte(name))>>8)
}

func nameOperations(operations []*Operation) {
	uses := map[string]int{}
	for _, o := range operations {
		method, name := strings.ToLower(o.Method), Snake(o.ID)
		if name == "" {
			name = Snake(method + " " + strings.ReplaceAll(o.Path, "{", " by "))
		} else if name[0] <= '9' {
			name = method + "_" + name
		}
		for o.Name = name; uses[o.Name] > 0; o.Name = fmt.Sprintf("%s_%d", name, uses[name]) {
			uses[name]++
		}
		uses[o.Name]++
	}
}
