package docs_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestGuide(t *testing.T) {
	t.Parallel()
	server := apptest.Start(t, apptest.Embedded)
	dir := follow(t, "guide.md", server)
	if testing.Short() {
		t.Skip("the page needs Chromium")
	}

	ctx, stopAllocator := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.StartTimeout(2*time.Minute),
		// The server takes a headless browser's own name for a crawler's.
		chromedp.UserAgent("Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"),
	)...)
	defer stopAllocator()
	ctx, stop := chromedp.NewContext(ctx)
	defer stop()
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate("file://"+filepath.Join(dir, "sourdough.html"))))
	apptest.Eventually(t, func(c *assert.CollectT) {
		board, err := chromedp.Run(ctx, chromedp.Evaluate[string](`document.querySelector("hot-board").innerText`))
		require.NoError(c, err)
		assert.Equal(c, "Night trains return to the coast\nA slower sourdough", board)
		assert.EqualValues(c, 2, server.Stats("sourdough").Total.Views)
	})
}
