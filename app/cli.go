// Package app is the hotboard program: its commands and settings, and the
// wiring that makes one service of the modules.
package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Serve       serveCommand       `cmd:"" help:"Migrate the database and serve the API."`
	Demo        demoCommand        `cmd:"" help:"Serve generated articles and traffic from a throwaway database."`
	Import      importCommand      `cmd:"" help:"Load a file into a running server."`
	Export      exportCommand      `cmd:"" help:"Print articles or statistics as CSV or NDJSON."`
	Backup      backupCommand      `cmd:"" help:"Write the embedded database to a new file, also while it is serving."`
	Restore     restoreCommand     `cmd:"" help:"Put a backup in the place of the embedded database."`
	AdminKey    adminKeyCommand    `cmd:"" help:"Make a new admin key, straight in the database, in case all are lost."`
	DeadLetters deadLettersCommand `cmd:"" help:"List, inspect, replay or discard the records that could not be handled."`
	Bench       benchCommand       `cmd:"" help:"Load a server that you own and measure it. This writes data."`
	OpenAPI     openAPICommand     `cmd:"" name:"openapi" help:"Print the OpenAPI document."`
	Version     versionCommand     `cmd:"" help:"Print the version."`
}

// A console is where a command prints. Results go to out and logs to err.
type console struct{ out, err io.Writer }

// Main runs a command line and returns its exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	paceCollector()

	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := newParser(&commands{}, kong.Writers(stdout, stderr)).Parse(args)
	if err != nil {
		err = errors.New(strings.Replace(redactArguments(err.Error(), args), "--key=KEY", "--key=KEY (or HOTBOARD_KEY)", 1))
	} else {
		command.BindTo(ctx, (*context.Context)(nil))
		err = command.Run(console{stdout, stderr})
	}
	if err != nil {
		fmt.Fprintln(stderr, "hotboard:", redact(err.Error()))
		return 1
	}
	return 0
}

func newParser(grammar any, options ...kong.Option) *kong.Kong {
	return kong.Must(grammar, append(options,
		kong.Name("hotboard"), kong.Description("hotboard tells a content site what is hot right now."), kong.DefaultEnvars("HOTBOARD"),
	)...)
}

type openAPICommand struct{}

func (openAPICommand) Run(to console) error {
	encoder := json.NewEncoder(to.out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(new(App).newAPI().OpenAPI())
}

type versionCommand struct{}

func (versionCommand) Run(to console) error {
	_, err := fmt.Fprintln(to.out, "hotboard", version(), runtime.Version())
	return err
}

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Version
	}
	return "unknown"
}

// Remote names a running server, for the commands that call its API.
type Remote struct {
	URL string `default:"http://127.0.0.1:8080" help:"The server."`
	Key string `required:"" placeholder:"KEY" help:"A key for it."`
}
