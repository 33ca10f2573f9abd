// Package docs_test runs the examples in the README and the guide.
package docs_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func TestReadme(t *testing.T) {
	t.Parallel()
	follow(t, "../README.md", apptest.Start(t, apptest.Embedded))
}

var (
	// A shell block, and the JSON block that directly follows it, which shows the last thing it prints.
	example = regexp.MustCompile("(?s)```sh\n([^`]*)```\n(?:\n```json\n([^`]*)```)?")
	// Other blocks install or start a server, which the test has done.
	usesServer = regexp.MustCompile(`(?m)\bcurl |^api |HOTBOARD_URL|hotboard (import|export)`)
	address    = regexp.MustCompile(`(http://)?(127\.0\.0\.1|localhost):8080`)
)

// prelude makes a refusal fail the script.
const prelude = `set -euo pipefail
curl() { command curl --fail-with-body --silent --show-error "$@"; }
`

// follow runs a page's examples in one shell, and returns the folder in which they ran.
func follow(t *testing.T, page string, server *apptest.Replica) (dir string) {
	t.Helper()
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	script := bytes.NewBufferString(prelude)
	var shown []string
	for _, match := range example.FindAllStringSubmatch(string(text), -1) {
		if usesServer.MatchString(match[1]) {
			fmt.Fprintln(script, address.ReplaceAllString(match[1], server.URL), `printf '\0'`)
			shown = append(shown, match[2])
		}
	}
	require.NotEmpty(t, shown, "examples in %s", page)

	program := apptest.Command(t)
	shell := exec.CommandContext(t.Context(), "bash", "-c", script.String())
	shell.Dir, shell.Stderr = t.TempDir(), t.Output()
	require.NoError(t, os.Symlink(program.Path, filepath.Join(shell.Dir, "hotboard")))
	shell.Env = append(program.Environ(), "HOTBOARD_URL="+server.URL, "HOTBOARD_KEY="+apptest.AdminKey)
	out, err := shell.Output()
	require.NoError(t, err, "%s", out)

	printed := strings.Split(string(out), "\x00")
	for i, want := range shown {
		if want != "" {
			assert.Equal(t, lastValue(t, want), narrow(lastValue(t, printed[i]), lastValue(t, want)))
		}
	}
	return shell.Dir
}

// lastValue decodes the JSON at the end of some output.
func lastValue(t *testing.T, output string) (value any) {
	t.Helper()
	for rest := output; json.Unmarshal([]byte(rest), &value) != nil; {
		var more bool
		_, rest, more = strings.Cut(rest, "\n")
		require.True(t, more, "no JSON ends %q", output)
	}
	return value
}

// narrow leaves out of got the fields that a page does not show, and lets its times differ.
func narrow(got, shown any) any {
	switch got := got.(type) {
	case map[string]any:
		fields, _ := shown.(map[string]any)
		for name := range got {
			if field, ok := fields[name]; ok {
				got[name] = narrow(got[name], field)
			} else {
				delete(got, name)
			}
		}
	case []any:
		items, _ := shown.([]any)
		for i := range min(len(got), len(items)) {
			got[i] = narrow(got[i], items[i])
		}
	case string:
		if _, err := time.Parse(time.RFC3339, got); err == nil {
			return shown
		}
	}
	return got
}
