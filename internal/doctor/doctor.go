// Package doctor reads each host's files as the host does, starts the servers
// in them as the host would, and says why one is silent.
package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/tenon/tenon/internal/install"
	"github.com/tenon/tenon/internal/terminal"
)

// atOnce is how many servers run together: few, so that they do not make each other slow.
const atOnce = 4

// Options choose what is examined. The zero value is every server of every host.
type Options struct {
	Hosts []*install.Host
	Name  string
	// StartProject starts a project's servers although the user has not
	// approved them in the host.
	StartProject bool
	// StartNothing reads the files only.
	StartNothing bool
}

// A Report holds the servers in the order of their hosts and files.
type Report struct {
	Servers []*Server
	// Files holds the findings that concern no registered server.
	Files []Finding
}

// Findings returns all of the report's findings.
func (r *Report) Findings() []Finding {
	all := append([]Finding{}, r.Files...)
	for _, s := range r.Servers {
		all = append(all, s.Findings...)
	}
	return all
}

// A Server is one entry of one host.
type Server struct {
	Host  string        `json:"host"`
	Name  string        `json:"name"`
	Scope install.Scope `json:"scope"`
	Place string        `json:"place"`
	State State         `json:"state"`
	// Tools are those that reach the model, by the names that the host gives them.
	Tools     []string  `json:"tools"`
	StartupMS int64     `json:"startup_ms,omitempty"`
	Findings  []Finding `json:"-"`
	// Failure is why it did not answer, a *client.Failure unless the run was cancelled.
	Failure error `json:"-"`

	machine install.Machine
	file    install.File
	entry   install.Entry
	launch  *install.Launch // nil if it is not to be started
	policy  policy
}

// A State says how far a server got.
type State string

const (
	NotStarted State = "not started"
	Failed     State = "failed"
	Answered   State = "answered"
)

func newServer(m install.Machine, f install.File, name string, p policy) *Server {
	return &Server{Host: f.Host.ID, Name: name, Scope: f.Scope, Place: f.Path, State: NotStarted, Tools: []string{}, machine: m, file: f, policy: p}
}

// Run examines the servers that each host would find if it started in m.Dir.
func Run(ctx context.Context, m install.Machine, opts Options) *Report {
	if len(opts.Hosts) == 0 {
		opts.Hosts = install.Hosts()
	}
	report := &Report{Servers: []*Server{}}
	for _, h := range opts.Hosts {
		r := &reader{machine: m, host: h}
		report.Servers = append(report.Servers, r.servers(opts)...)
		for _, f := range r.findings {
			if opts.Name == "" || f.Server == "" || f.Server == opts.Name {
				report.Files = append(report.Files, f)
			}
		}
	}
	var running errgroup.Group
	running.SetLimit(atOnce)
	for _, s := range report.Servers {
		if s.launch != nil && !opts.StartNothing {
			running.Go(func() error { s.start(ctx); return nil })
		}
	}
	_ = running.Wait() // none returns an error
	return report
}

// Try starts an entry that is not in its file yet.
func Try(ctx context.Context, m install.Machine, f install.File, name string, e install.Entry) *Server {
	r := &reader{machine: m, host: f.Host}
	s := newServer(m, f, name, r.policy())
	s.entry = e
	if s.prepare(); s.launch != nil {
		s.launch.Unregistered(f)
		s.start(ctx)
	}
	return s
}

// servers returns the host's entries, with what can be found without starting them.
func (r *reader) servers(opts Options) []*Server {
	p := r.policy()
	var files []*install.Contents
	for _, f := range r.host.Files(r.machine) {
		if c := r.read(f); c != nil {
			files = append(files, c)
			r.wrongKeys(c)
		}
	}
	r.ignoredFiles(files)

	var servers []*Server
	winners := map[string]*Server{}
	for i, c := range files {
		for _, name := range slices.Sorted(maps.Keys(c.Servers)) {
			if opts.Name != "" && name != opts.Name {
				continue
			}
			s := newServer(r.machine, c.File, name, p)
			s.Place = c.Place(name)
			servers = append(servers, s)
			if winner := winners[name]; winner != nil {
				s.shadowedBy(winner)
				continue
			}
			approval := p.approval(c.File, name)
			if approval == approved || approval == unknown {
				winners[name] = s
			}
			if s.decode(files[i:]) && s.enabled() {
				s.prepare()
				s.awaitApproval(approval, opts.StartProject)
			}
		}
	}
	return servers
}

func (s *Server) shadowedBy(winner *Server) {
	if s.Host == install.Codex {
		s.add(Info, "shadowed", fmt.Sprintf("the keys of the entry at %s override this one's", winner.Place), "Rename one of them if they are different servers.")
		return
	}
	s.add(Warning, "shadowed", fmt.Sprintf("the %s entry of the same name at %s is used in its place", winner.Scope, winner.Place),
		fmt.Sprintf("Rename one of them, or remove one: tenon uninstall %s --name %s --scope %s", s.Host, terminal.Quote(s.Name), winner.Scope))
}

// decode reads the entry from the first of the files. Codex lays it over those of the others.
func (s *Server) decode(files []*install.Contents) bool {
	layers := []jsontext.Value{files[0].Servers[s.Name]}
	for _, c := range files[1:] {
		if under := c.Servers[s.Name]; under != nil && s.Host == install.Codex {
			layers = slices.Insert(layers, 0, under)
		}
	}
	var err error
	if s.entry, err = s.file.Host.DecodeEntry(layers...); err != nil {
		s.invalid(err.Error(), "Correct the entry.")
	}
	return err == nil
}

func (s *Server) enabled() bool {
	if e := s.entry; s.Host == install.Codex && e.Enabled != nil && !*e.Enabled {
		s.add(Warning, "disabled", "the entry has enabled = false", "Remove that line.")
		return false
	}
	if by := s.policy.disabled(s.file, s.Name); by != "" {
		s.add(Warning, "disabled", "it is turned off by "+by, "Change that setting.")
		return false
	}
	if by := s.policy.denied(s.Name, ""); by != "" {
		s.add(Error, "denied", "all its tools are denied by "+by, "Remove or narrow that rule; a rule that allows does not outweigh it.")
	}
	return true
}

// awaitApproval keeps what a cloned repository chose from running until the user agrees.
func (s *Server) awaitApproval(a approval, asked bool) {
	h, project := s.file.Host, s.Scope == install.Project
	const anyway = "Read the entry, then run tenon doctor --start-project to start it."
	switch {
	case a == pending && project && !asked:
		s.add(Warning, "not-approved", h.Name+" is waiting for your approval, so doctor did not start it either", h.Approve+" "+anyway)
	case a == pending:
		s.add(Warning, "not-approved", h.Name+" is waiting for your approval", h.Approve)
	case a == unknown && !asked:
		s.add(Info, "not-started", "doctor cannot tell whether you approved it in "+h.Name, anyway)
	}
	switch {
	case asked, s.launch == nil:
	case project && a != approved:
		s.launch = nil
	case s.Scope == install.User && !s.policy.trusted():
		if paths := s.relativePaths(); s.followsUser() && slices.ContainsFunc(paths, s.found) {
			s.add(Info, "not-started", "it names a file of this folder, which you have not trusted in "+h.Name, anyway)
			s.launch = nil
		}
	}
}
