package cli

import (
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/catalog"
	"github.com/tenon/tenon/source/database"
	"github.com/tenon/tenon/source/files"
	"github.com/tenon/tenon/source/notes"
	"github.com/tenon/tenon/source/rest"
)

// kinds returns the types of source that this binary serves.
func kinds() []source.Kind {
	return []source.Kind{
		catalog.Kind(),
		files.Kind(),
		notes.Kind(),
		rest.Kind(),
		database.Kind(),
	}
}
