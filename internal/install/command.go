package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func (w *writer) command() {
	var line []string
	switch {
	case len(w.Command) > 0:
		line = append(line, w.program(w.Command[0]))
		for _, arg := range w.Command[1:] {
			line = append(line, w.argument(arg))
		}
		if w.anchored {
			line = append([]string{w.tenon(), "launch", anchorFlag, w.anchor(), "--"}, line...)
			w.notef("The entry goes through tenon launch, which finds the project's top folder in any clone, so teammates need tenon too.")
		}
	case w.Config != "":
		config := Absolute(w.machine.Dir, w.Config)
		if _, inside := w.inProject(config); w.file.Scope == Project && !inside {
			w.failf("%s is outside the project %s, so a teammate would not have it; move it in, or use --scope user", config, w.file.Root)
		}
		line = []string{w.tenon(), "serve", "-f", w.path(config)}
		if w.anchored {
			line = append(line, anchorFlag, w.anchor())
		}
	default:
		line = []string{w.tenon(), "serve", "--demo"}
	}
	w.entry.Command, w.entry.Args = line[0], line[1:]
	if w.host.Typed {
		w.entry.Type = "stdio"
	}
}

// tenon returns the command that runs this program. Its name on the PATH is
// preferred, since that outlasts an upgrade by a package manager.
func (w *writer) tenon() string {
	onPath, err := exec.LookPath("tenon")
	switch {
	case err == nil && w.file.Scope == Project:
		return "tenon"
	case err == nil && RealPath(onPath) == RealPath(w.Tenon):
		return onPath
	case strings.Contains(w.Tenon, string(filepath.Separator)+"go-build"):
		w.failf(`this tenon is a temporary build from "go run"; install it with "go install ./cmd/tenon", and run that`)
	case w.file.Scope == Project:
		w.notef("tenon is not on your PATH, so the entry has its full path, which a teammate will not have. Before you commit the file, put tenon on the PATH and repeat this with --force.")
	}
	return w.Tenon
}

// anchorFlag makes tenon serve and tenon launch change to a project's top folder.
const anchorFlag = "--project"

// anchor returns the value of --project, which ProjectRoot reads.
func (w *writer) anchor() string { return w.host.projectFile + ":" + w.Name }

// program returns the first word of the command as the entry must have it.
func (w *writer) program(name string) string {
	switch {
	case strings.Contains(name, "${"):
		return w.translate(name)
	case filepath.Base(name) != name:
		return w.path(Absolute(w.machine.Dir, name))
	case w.file.Scope == Project:
		return name
	}
	found, err := exec.LookPath(name)
	if err != nil {
		return name // the trial says so
	}
	// A script such as npx looks for its interpreter beside it, on the PATH.
	if path := w.host.desktopPath(w.machine); path != "" && w.Env["PATH"] == "" && !slices.Contains(filepath.SplitList(path), filepath.Dir(found)) {
		put(&w.entry.Env, "PATH", filepath.Dir(found)+string(os.PathListSeparator)+path)
	}
	return found
}

// argument returns an argument as the entry must have it.
func (w *writer) argument(arg string) string {
	flag, path := SplitPath(arg)
	mount := ""
	if i := strings.Index(path, ":"); i > 0 && path[0] == '.' { // a container's volume, ./data:/data
		path, mount = path[:i], path[i:]
	}
	if full := Absolute(w.machine.Dir, path); path != "" && Exists(full) {
		return flag + w.path(full) + mount
	}
	// The trial may start here, and so cannot show that the entry fails elsewhere.
	if word, _, _ := strings.Cut(arg, "."); word != "" && filepath.Base(word) == word && (Exists(Absolute(w.machine.Dir, word)) || Exists(Absolute(w.machine.Dir, word+".py"))) {
		w.notef("%s stays a plain word, so it finds nothing of this folder when %s starts the server in another. Write a path as ./%s, and install a module.", arg, w.host.Name, word)
	}
	return w.translate(arg)
}

// SplitPath splits an argument such as --config=./a.json before its path. The
// path is "" if the argument is a plain word, which may be a module, a package
// or a subcommand even when a file has that name.
func SplitPath(arg string) (flag, path string) {
	if path = arg; strings.HasPrefix(arg, "-") {
		_, path, _ = strings.Cut(arg, "=")
	}
	if !strings.ContainsAny(path, `./\`) || strings.Contains(path, "://") {
		path = ""
	}
	return strings.TrimSuffix(arg, path), path
}

func (w *writer) inProject(path string) (string, bool) {
	return Below(w.file.Root, filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path)))
}

// path spells an absolute path for the entry's scope.
func (w *writer) path(path string) string {
	rel, inside := w.inProject(path)
	switch {
	case w.file.Scope != Project:
		return path
	case !inside:
		w.notef("%s is outside the project, so a teammate may not have it.", path)
		return path
	case w.host.variables == editor:
		return strings.TrimSuffix("${workspaceFolder}/"+rel, "/.")
	}
	w.anchored = true
	return strings.TrimSuffix("./"+rel, "/.")
}

// ProjectRoot returns the nearest folder, from dir upward, whose host's file
// registers a server. The anchor names both: ".mcp.json:acme". If there is no
// such folder, the result is dir.
func ProjectRoot(dir, anchor string) (string, error) {
	path, name, _ := strings.Cut(anchor, ":")
	hosts := Hosts()
	i := slices.IndexFunc(hosts, func(h *Host) bool { return h.projectFile == path })
	if i < 0 || path == "" || name == "" {
		return "", fmt.Errorf("--project takes a host's file and a server in it, such as .mcp.json:acme, not %q", anchor)
	}
	for root := range Upward(dir) {
		if contents, err := hosts[i].ProjectFile(root).Read(); err == nil && contents.Servers[name] != nil {
			return root, nil
		}
	}
	return dir, nil
}

// anchorAt returns where the command has the anchorFlag, or -1.
func (l *Launch) anchorAt() int {
	i := slices.Index(l.Command, anchorFlag)
	if i < 2 || i+1 == len(l.Command) || l.Command[1] != "serve" && l.Command[1] != "launch" || !strings.Contains(l.Command[i+1], ":") {
		return -1
	}
	return i
}

// Anchored reports whether the command finds the project's top folder by itself.
func (l *Launch) Anchored() bool { return l.anchorAt() >= 0 }

// Unregistered adapts the launch of an entry that is not in f yet, and so
// cannot lead its command to the project's top folder.
func (l *Launch) Unregistered(f File) {
	if i := l.anchorAt(); i >= 0 && f.Root != "" {
		l.Command, l.Dir = slices.Delete(l.Command, i, i+2), f.Root
	}
}
