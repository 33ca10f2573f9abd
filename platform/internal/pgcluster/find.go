package pgcluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/hotboard/hotboard/platform/internal/child"
)

const (
	oldestVersion = 15
	anyVersion    = 0
)

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// candidates lists the folders that may hold PostgreSQL's programs, the preferred first.
// scripts/need looks in the same places.
func candidates() []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin",         // Debian, Ubuntu
		"/usr/pgsql-*/bin",                  // RHEL, Fedora
		"/usr/libexec/postgresql*",          // Alpine
		"/opt/homebrew/opt/postgresql*/bin", // Homebrew
		"/usr/local/opt/postgresql*/bin",    // Homebrew on Intel
		"/usr/local/pgsql/bin",              // built from source
	} {
		matches, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		slices.Reverse(matches)              // newest first
		dirs = append(dirs, matches...)
	}
	if home, err := os.UserHomeDir(); err == nil {
		dirs = append(dirs, filepath.Join(home, child.ToolsDir))
	}
	return dirs
}

// findPrograms returns the first of dirs with a server of the wanted major version that
// account is able to run.
func findPrograms(ctx context.Context, dirs []string, want int, account *syscall.Credential) (string, error) {
	var rejected []string
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) || !exists(filepath.Join(dir, "initdb")) || !exists(filepath.Join(dir, "postgres")) {
			continue
		}
		major, err := installedVersion(ctx, dir, account)
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case err != nil:
			rejected = append(rejected, fmt.Sprintf("one in %s that does not run (%v)", dir, err))
		case major == want, want == anyVersion && major >= oldestVersion:
			return dir, nil
		default:
			rejected = append(rejected, fmt.Sprintf("version %d in %s", major, dir))
		}
	}

	found := ""
	if len(rejected) > 0 {
		found = " (found only " + strings.Join(rejected, ", ") + ")"
	}
	if want != anyVersion {
		return "", fmt.Errorf("it was made by PostgreSQL %[1]d, which is not installed%[2]s: "+
			"install that version (apt install postgresql-%[1]d, brew install postgresql@%[1]d); "+
			"hotboard backup and restore can then move it to another; the data is untouched", want, found)
	}
	return "", fmt.Errorf("PostgreSQL %d or newer is not installed%s: install it "+
		"(apt install postgresql, dnf install postgresql-server, brew install postgresql@17), "+
		"or set HOTBOARD_DATABASE_URL to use a server of your own", oldestVersion, found)
}

func installedVersion(ctx context.Context, dir string, account *syscall.Credential) (int, error) {
	cmd := isolatedCommand(ctx, filepath.Join(dir, "postgres"), "--version")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: account}
	out, err := cmd.Output()
	if err != nil {
		return 0, err
	}
	match := versionLine.FindSubmatch(out)
	if match == nil {
		return 0, fmt.Errorf("no version in %q", out)
	}
	return strconv.Atoi(string(match[1]))
}

// majorVersionOf returns the version that made the cluster in dir; no other can read it.
func majorVersionOf(dir string) (int, error) {
	text, err := os.ReadFile(filepath.Join(dir, "PG_VERSION"))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, errors.New("it has no PG_VERSION file, so it is not a PostgreSQL cluster: " +
			"move it away or choose another data folder")
	}
	if err != nil {
		return 0, err
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major < oldestVersion {
		return 0, fmt.Errorf("its PG_VERSION is %q, and hotboard needs %d or newer", text, oldestVersion)
	}
	return major, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
