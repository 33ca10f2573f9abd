package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

// benchAgainst returns a small run of the bench command, with a password in its URL.
func benchAgainst(t *testing.T, p *apptest.Process, flags ...string) *exec.Cmd {
	url := strings.Replace(p.URL, "://", "://me:hunter2@", 1)
	return apptest.Command(t, append([]string{
		"bench", "--url", url, "--key", p.As("write").Key, "--articles=20", "--readers=50", "--events=2000",
	}, flags...)...)
}

func TestBenchWritesNothingWithoutConsent(t *testing.T) {
	t.Parallel()
	p := apptest.NewSite(t, apptest.OwnDatabase).Spawn()
	for _, answer := range []string{"", "\n", "no\n"} {
		cmd := benchAgainst(t, p)
		cmd.Stdin = strings.NewReader(answer)
		out, err := cmd.CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(out), "writes 21 articles")
		assert.Contains(t, string(out), "--yes")
		assert.NotContains(t, string(out), "hunter2")
	}
	p.Sync()
	assert.Empty(t, p.Board("hot"))
	assert.Zero(t, p.Stats("").Total)
}

func TestBenchChecksItsCountsAndDeletesOnlyItsArticles(t *testing.T) {
	t.Parallel()
	p := apptest.NewSite(t, apptest.OwnDatabase).Spawn("--view-dedupe=0")
	p.Publish("mine")
	p.Send(apptest.Views("mine", 1, now)...)

	cmd := benchAgainst(t, p, "--view-dedupe=0")
	cmd.Stdin = strings.NewReader("y\n")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	assert.Contains(t, string(out), "Freshness")
	assert.Contains(t, string(out), "counts are right")
	assert.Equal(t, "mine:3", p.Board("hot").String())

	out, err = benchAgainst(t, p, "--yes").CombinedOutput()
	require.Error(t, err, "it expects reloads to be dropped, and this server counts them")
	assert.Contains(t, string(out), "wrong counts")
	assert.Equal(t, "mine:3", p.Board("hot").String())
}

func TestBenchDeletesItsArticlesWhenInterrupted(t *testing.T) {
	t.Parallel()
	p := apptest.NewSite(t, apptest.OwnDatabase).Spawn()
	cmd := benchAgainst(t, p, "--yes", "--events=100000", "--batch=1", "--connections=1")
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	apptest.Eventually(t, func(c *assert.CollectT) { assert.NotEmpty(c, p.Board("hot")) })

	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	assert.Contains(t, out.String(), "interrupted")
	assert.Empty(t, p.Board("hot"))
}
