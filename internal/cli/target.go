package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"github.com/tenon/tenon/internal/client"
)

const defaultConfigFile = "tenon.yaml"

// targetFlags are the ways to name a server, the same for every command.
type targetFlags struct {
	file    string
	demo    bool
	url     string
	headers []string
	tools   string
}

// register adds -f, --demo, --url and --header to cmd.
func (f *targetFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.file, "file", "f", "", "the server's configuration `FILE` (default "+defaultConfigFile+")")
	flags.BoolVar(&f.demo, "demo", false, "use the built-in demo server")
	flags.StringVar(&f.url, "url", "", "use the MCP server at this `URL`")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "send this `'NAME: VALUE'` to --url; repeatable")
	_ = cmd.MarkFlagFilename("file", "yaml", "yml") // fails only for an unknown flag
}

// registerSaved adds --tools, for the commands that need only a listing.
func (f *targetFlags) registerSaved(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.tools, "tools", "", "use the tools/list result saved in this `FILE`")
}

// configFile returns the tenon.yaml that the flags name, or "" if they name another kind of server.
func (f *targetFlags) configFile(command []string) string {
	if f.demo || f.url != "" || f.tools != "" || len(command) > 0 {
		return ""
	}
	return cmp.Or(f.file, defaultConfigFile)
}

// resolve returns the server that the flags, or the command after "--", name.
// For a configuration file and for the demo, that is this executable's serve.
func (f *targetFlags) resolve(command []string) (client.Target, error) {
	var named []string
	for _, way := range []struct {
		name string
		used bool
	}{{"-f", f.file != ""}, {"--demo", f.demo}, {"--url", f.url != ""}, {"--tools", f.tools != ""}, {"-- COMMAND", len(command) > 0}} {
		if way.used {
			named = append(named, way.name)
		}
	}
	switch {
	case len(named) > 1:
		return client.Target{}, fmt.Errorf("%s each name a server; give one", strings.Join(named, " and "))
	case len(f.headers) > 0 && f.url == "":
		return client.Target{}, errors.New("--header needs --url")
	case f.url != "":
		if !strings.HasPrefix(f.url, "http://") && !strings.HasPrefix(f.url, "https://") {
			return client.Target{}, errors.New("--url must start with http:// or https://")
		}
		header, err := parseHeaders(f.headers)
		return client.Target{URL: f.url, Header: header}, err
	case f.tools != "":
		return client.Target{ToolsFile: f.tools}, nil
	case len(command) > 0:
		return client.Target{Command: command}, nil
	}
	self, err := os.Executable()
	if err != nil {
		return client.Target{}, err
	}
	if f.demo {
		return client.Target{Command: []string{self, "serve", "--demo"}, Own: true}, nil
	}
	file := f.configFile(nil)
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) && f.file == "" {
		return client.Target{}, noConfigError("-f FILE, --demo, --url URL or -- COMMAND")
	} else if err != nil {
		return client.Target{}, fmt.Errorf("%s: %w", file, errors.Unwrap(err))
	}
	return client.Target{Command: []string{self, "serve", "-f", file}, Own: true}, nil
}

func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			// Not quoted, since it is likely to hold a token.
			return nil, fmt.Errorf(`--header number %d is not of the form "Name: value"`, i+1)
		}
		header.Add(name, value)
	}
	return header, nil
}

// connect resolves the server and connects to it. Its error carries the exit code.
func (f *targetFlags) connect(ctx context.Context, command []string, opts client.Options) (*client.Client, error) {
	target, err := f.resolve(command)
	if err != nil {
		return nil, err
	}
	c, err := client.Connect(ctx, target, opts)
	return c, requestError(err)
}

// requestError gives an error from package client its exit code.
func requestError(err error) error {
	if failure, ok := errors.AsType[*client.Failure](err); ok {
		if failure.Target.Own && failure.Exited && failure.ExitCode == exitUsage {
			return &exitError{exitUsage, errors.New(failure.Stderr)} // the configuration's mistakes
		}
		return &exitError{exitConnect, failure}
	}
	if _, ok := errors.AsType[*client.RPCError](err); ok {
		return &exitError{exitFailed, err}
	}
	switch {
	case errors.Is(err, context.Canceled):
		return &exitError{code: exitInterrupted}
	case errors.Is(err, context.DeadlineExceeded):
		return &exitError{exitFailed, errors.New("the server did not answer within --timeout; the request was cancelled")}
	}
	return err
}
