package doctor

import "github.com/tenon/tenon/internal/install"

// A Severity says how sure it is that a finding needs mending.
type Severity string

const (
	Error   Severity = "error"   // the model lacks a server or a tool
	Warning Severity = "warning" // that may be intended, or happens only at times
	Info    Severity = "info"
)

// A Finding is one reason for silence. Its text holds no secret that doctor knows of.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Tool     string   `json:"tool"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`

	Host   string `json:"host"`
	Server string `json:"server,omitempty"`
	Place  string `json:"place"` // a file, with a line where there is one
}

func (s *Server) add(severity Severity, rule, message, fix string) {
	s.addForTool("", severity, rule, message, fix)
}

func (s *Server) addForTool(tool string, severity Severity, rule, message, fix string) {
	if s.launch != nil {
		message, fix = install.Mask(message, s.launch.Secrets), install.Mask(fix, s.launch.Secrets)
	}
	s.Findings = append(s.Findings, Finding{rule, severity, tool, message, fix, s.Host, s.Name, s.Place})
}
