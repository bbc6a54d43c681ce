package doctor

import (
	"cmp"

	"github.com/tenon/tenon/internal/install"
)

type codexPolicy struct {
	opaquePolicy
	trusts bool
}

func (r *reader) codexPolicy() codexPolicy {
	m, user := r.machine, r.userFile()
	level := func(dir string) string { return user.Get(projectKey(dir) + "trust_level").Str }
	return codexPolicy{trusts: cmp.Or(level(m.Checkout()), level(m.Repository()), level(m.Dir)) == "trusted"}
}

func (p codexPolicy) trusted() bool { return p.trusts }

func (p codexPolicy) approval(f install.File, _ string) approval {
	if f.Scope == install.Project && !p.trusts {
		return pending
	}
	return approved
}
