package cli

import (
	"cmp"
	"errors"
	"flag"
	"io/fs"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/internal/buildinfo"
	"github.com/tenon/tenon/internal/demo"
)

func serveCommand() *cobra.Command {
	var file string
	var useDemo bool
	var flags tenon.Flags
	cmd := &cobra.Command{
		Use:        "serve",
		Short:      "Serve a tenon.yaml on stdio or HTTP",
		SuggestFor: []string{"run", "start"},
		Example: `  tenon serve --demo
  tenon serve -f team/tenon.yaml --http 8080`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("serve takes no arguments; a configuration file goes after -f, and a port after --http")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			srv, err := loadServer(file, useDemo, nil)
			if err != nil {
				return err
			}
			return srv.Run(cmd.Context(), flags)
		},
	}
	cmd.Flags().StringVarP(&file, "file", "f", "", "the configuration `FILE` (default "+defaultConfigFile+")")
	cmd.Flags().BoolVar(&useDemo, "demo", false, "serve the built-in demo")
	shared := flag.NewFlagSet("serve", flag.ContinueOnError)
	flags.Register(shared)
	cmd.Flags().AddGoFlagSet(shared)
	_ = cmd.MarkFlagFilename("file", "yaml", "yml") // fails only for an unknown flag
	return cmd
}

// loadServer loads, in this process, the configuration that -f or --demo names. A nil log is stderr.
func loadServer(file string, useDemo bool, log *slog.Logger) (srv *config.Server, err error) {
	if useDemo && file != "" {
		return nil, errors.New("-f and --demo each name a server; give one")
	} else if useDemo {
		if file, err = demo.Install(); err != nil {
			return nil, err
		}
	}
	srv, err = config.LoadWith(cmp.Or(file, defaultConfigFile), tenon.Options{Version: buildinfo.Version(), Logger: log}, kinds()...)
	if errors.Is(err, fs.ErrNotExist) && file == "" {
		return nil, noConfigError("-f FILE or --demo")
	}
	return srv, err
}
