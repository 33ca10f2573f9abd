// Package pgcluster creates and runs a PostgreSQL cluster with the programs installed on
// this machine. The embedded database and the tests' server are both built on it.
package pgcluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hotboard/hotboard/platform/internal/child"
)

// Superuser is the role that owns a cluster. Whoever can reach the server is trusted.
const Superuser = "hotboard"

// StopGrace is how long a shutdown, with its final checkpoint, may take.
const StopGrace = 2 * time.Minute

// fastShutdown rolls back open transactions, writes a checkpoint and exits.
const fastShutdown = syscall.SIGINT

// Config describes a cluster.
type Config struct {
	// Dir holds the cluster and is created if absent. The caller must be its only user:
	// a server that an earlier Start left running there is stopped.
	Dir string
	// Settings are server settings. They override the defaults.
	Settings map[string]string
	// SocketDir, if set, is an empty folder for the Unix socket. It is given to the server's account.
	SocketDir string
	// Log, if set, receives each line of the server's log.
	Log func(line string)
}

// defaults suit a small server that mostly writes. Durability stays as PostgreSQL ships it: on.
func defaults() map[string]string {
	return map[string]string{
		"listen_addresses": "",
		"shared_buffers":   "256MB",
		"work_mem":         "16MB",
		// Each checkpoint makes every hot page be logged whole again, so keep them apart.
		"max_wal_size":       "2GB",
		"checkpoint_timeout": "15min",
		// Queue and counter tables turn over many times a minute.
		"autovacuum_naptime":           "10s",
		"autovacuum_vacuum_cost_limit": "1000",
		"random_page_cost":             "1.1",
		// Compiling a short query, or starting workers for it, takes longer than running it.
		// Workers also need more shared memory than a container has by default.
		"jit":                             "off",
		"max_parallel_workers_per_gather": "0",
		"log_line_prefix":                 "",
	}
}

// Start runs the cluster in cfg.Dir and returns once it accepts connections.
// ctx bounds the start only.
func Start(ctx context.Context, cfg Config) (*child.Process, error) {
	if _, err := os.Lstat(cfg.Dir); errors.Is(err, fs.ErrNotExist) {
		if err := create(ctx, cfg); err != nil {
			return nil, fmt.Errorf("create the database in %s: %w", cfg.Dir, err)
		}
	}
	c, err := open(ctx, cfg.Dir)
	if err != nil {
		return nil, fmt.Errorf("open the database in %s: %w", cfg.Dir, err)
	}
	defer c.folder.Close()

	if err := c.claim(ctx); err != nil {
		return nil, fmt.Errorf("recover the database in %s: %w", cfg.Dir, err)
	}
	return c.serve(ctx, cfg)
}

// cluster is a data folder and the means to run PostgreSQL's programs on it.
type cluster struct {
	folder  *os.File
	bin     string
	account *syscall.Credential // nil unless this process is root
}

func open(ctx context.Context, dir string) (*cluster, error) {
	major, err := majorVersionOf(dir)
	if err != nil {
		return nil, err
	}
	account, err := ownerOf(dir)
	if err != nil {
		return nil, err
	}
	return newCluster(ctx, dir, major, account)
}

func newCluster(ctx context.Context, dir string, major int, account *syscall.Credential) (*cluster, error) {
	bin, err := findPrograms(ctx, candidates(), major, account)
	if err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	return &cluster{folder: folder, bin: bin, account: account}, nil
}

// create builds the cluster beside cfg.Dir and renames it into place, so that an
// interrupted first start never leaves half a cluster there.
func create(ctx context.Context, cfg Config) error {
	parent, prefix := filepath.Dir(cfg.Dir), filepath.Base(cfg.Dir)+".unfinished-"
	entries, err := os.ReadDir(parent)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name())) // only costs space if it stays
		}
	}

	stage, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)

	if err := initdb(ctx, stage, cfg.Settings["fsync"] != "off"); err != nil {
		return err
	}
	if err := os.Rename(stage, cfg.Dir); err != nil {
		return err
	}
	return syncDir(parent)
}

func initdb(ctx context.Context, dir string, durable bool) error {
	account, err := serviceAccount()
	if err != nil {
		return err
	}
	c, err := newCluster(ctx, dir, anyVersion, account)
	if err != nil {
		return err
	}
	defer c.folder.Close()

	if err := c.own(dir); err != nil {
		return err
	}
	args := []string{"--username", Superuser, "--auth", "trust", "--encoding", "UTF8", "--locale", "C", "--data-checksums"}
	if !durable {
		args = append(args, "--no-sync")
	}
	return child.Run(c.command(ctx, "initdb", args), child.Options{StopSignal: syscall.SIGKILL, Account: account})
}

// syncDir makes a rename in dir survive a power cut.
func syncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

func (c *cluster) serve(ctx context.Context, cfg Config) (*child.Process, error) {
	if cfg.SocketDir != "" {
		if err := c.own(cfg.SocketDir); err != nil {
			return nil, err
		}
	}
	settings := defaults()
	maps.Copy(settings, cfg.Settings)
	settings["unix_socket_directories"] = cfg.SocketDir

	var args []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		args = append(args, "-c", name+"="+settings[name])
	}
	cmd := c.command(context.WithoutCancel(ctx), "postgres", args)
	server, err := child.Start(cmd, child.Options{StopSignal: fastShutdown, Account: c.account, Log: cfg.Log})
	if err != nil {
		return nil, err
	}
	ready := func() bool {
		state := c.readPidFile()
		return state.pid == server.Pid() && state.ready
	}
	if err = c.recordPid(server.Pid()); err == nil {
		err = server.Await(ctx, ready)
	}
	if err != nil {
		_ = server.Stop(StopGrace) // err already says what went wrong
		return nil, err
	}
	return server, nil
}

// command prepares one of PostgreSQL's programs. It inherits the open data folder as
// descriptor 3, and with it the lock that claim took.
func (c *cluster) command(ctx context.Context, program string, args []string) *exec.Cmd {
	dir := c.folder.Name()
	if c.account != nil && runtime.GOOS == "linux" {
		// The account may be barred from the folders above, as it is from /root. Through the
		// descriptor it reaches this folder without passing them, so none has to be opened up.
		dir = "/proc/self/fd/3"
	}
	cmd := isolatedCommand(ctx, filepath.Join(c.bin, program), append([]string{"-D", dir}, args...)...)
	cmd.ExtraFiles = []*os.File{c.folder}
	return cmd
}

// isolatedCommand keeps our environment from the program: it holds secrets, and the
// locale and PG variables in it would change the cluster.
func isolatedCommand(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	cmd.Dir = "/"
	return cmd
}
