// Package catalog serves a service catalog: a JSON or YAML list of services, or
// a folder tree of Backstage entity files.
package catalog

import (
	"context"
	"errors"
	"os"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
)

// Config is a catalog source's keys in tenon.yaml.
type Config struct {
	Path string `json:"path" desc:"A JSON or YAML list of services, or a folder of Backstage entity files"`
}

// Kind returns the source type "catalog".
func Kind() source.Kind { return source.NewKind("catalog", New) }

// New returns a source with the tools find_service, describe_service and
// list_services. It reads the catalog again whenever that has changed.
func New(env source.Env, config Config) (*source.Instance, error) {
	if config.Path == "" {
		return nil, source.Mistakef("path", "name the catalog's file or folder")
	}
	s := &store{path: env.Path(config.Path), log: env.Log()}
	if _, err := os.Stat(s.path); err != nil {
		return nil, source.Mistakef("path", "cannot read %s: %v", s.path, errors.Unwrap(err))
	}
	src := env.NewSource("catalog")
	src.Tools = tools{env, s}.all()
	src.Open = func(ctx context.Context) error {
		_, err := s.current(ctx)
		return err
	}
	src.Ping = src.Open
	src.Check = func(ctx context.Context) (problems []tenon.Problem) {
		if x, err := s.current(ctx); err == nil {
			for _, fault := range x.faults {
				problems = append(problems, tenon.Problem{Rule: "catalog-entry", Warning: true, Message: fault, Fix: "Correct it, or remove it from the catalog."})
			}
		}
		return problems
	}
	return &source.Instance{Source: src}, nil
}
