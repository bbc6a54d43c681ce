package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source/files/internal/edit"
)

type writeArgs struct {
	Path      string `json:"path" desc:"Relative to the folder. Missing directories are made"`
	Content   string `json:"content" desc:"The whole text of the file"`
	Overwrite bool   `json:"overwrite,omitzero" desc:"Replace the file if it exists"`
}

func (f *files) writeTool() tenon.Tool {
	return tool(f, tenon.Tool{
		Name: "write_file", Idempotent: true,
		Description: "Create a text file in {folder}; returns its size." + f.see("To change part of a file, use %s.", "edit_file"),
	}, f.write)
}

func (f *files) write(ctx context.Context, args writeArgs) (string, error) {
	defer f.index.Touch()
	replaced, err := f.folder.Write(ctx, args.Path, []byte(args.Content), args.Overwrite)
	if errors.Is(err, fs.ErrExist) {
		return "", tenon.Errorf("%v, and was left as it is. To replace all of it, pass overwrite: true.%s", err, f.see("To change a part, use %s.", "edit_file"))
	}
	verb := "Created"
	if replaced {
		verb = "Replaced"
	}
	return fmt.Sprintf("%s %s (%d bytes).", verb, inLine(args.Path), len(args.Content)), err
}

type editArgs struct {
	Path  string        `json:"path" desc:"Relative to the folder"`
	Edits []replacement `json:"edits" desc:"Made in order, each on the result of the one before" minItems:"1" maxItems:"200"`
}

type replacement struct {
	Old string `json:"old" desc:"Exact text that occurs once in the file"`
	New string `json:"new" desc:"The text to put in its place"`
}

func (f *files) editTool() tenon.Tool {
	return tool(f, tenon.Tool{
		Name:        "edit_file",
		Description: "Replace passages of a text file in {folder}; returns a diff. If one edit fails, none is made.",
	}, f.edit)
}

func (f *files) edit(ctx context.Context, args editArgs) (diff string, err error) {
	defer f.index.Touch()
	replacements := make([]edit.Replacement, len(args.Edits))
	for i, r := range args.Edits {
		replacements[i] = edit.Replacement(r)
	}
	err = f.folder.Edit(ctx, args.Path, func(before []byte) (after []byte, err error) {
		if after, diff, err = edit.Apply(inLine(args.Path), before, replacements); err != nil {
			return nil, tenon.Errorf("%v. The file was left as it is.", err)
		}
		return after, ctx.Err()
	})
	return cmp.Or(diff, "No line changed."), err
}

type moveArgs struct {
	From string `json:"from" desc:"A file or directory, relative to the folder"`
	To   string `json:"to" desc:"Its whole new path. Missing directories are made"`
}

func (f *files) moveTool() tenon.Tool {
	return tool(f, tenon.Tool{
		Name:        "move_file",
		Description: "Move or rename a file or directory in {folder}; returns the new path. Use it instead of writing a copy. It never replaces anything.",
	}, f.move)
}

func (f *files) move(ctx context.Context, args moveArgs) (string, error) {
	defer f.index.Touch()
	err := f.folder.Move(ctx, args.From, args.To)
	if errors.Is(err, fs.ErrExist) {
		return "", tenon.Errorf("%v, so nothing was moved. Choose another name, or move that one away first.", err)
	}
	return fmt.Sprintf("Moved %s to %s.", inLine(args.From), inLine(args.To)), err
}
