package dashboard_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

// A browser is a Chromium of one test's own. Whatever it writes to its console
// fails the test, unless that is expected. This includes what the policy blocks.
type browser struct {
	t   *testing.T
	ctx context.Context

	mu       sync.Mutex
	console  []string
	expected []string
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	if testing.Short() {
		t.Skip("needs Chromium")
	}
	// chromedp finds Chromium or Chrome, and turns the sandbox off only for root, which cannot have it.
	ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Env("TZ=UTC", "LANGUAGE=en_US"), chromedp.Flag("lang", "en-US"), chromedp.WindowSize(1400, 900), chromedp.StartTimeout(2*time.Minute),
		// The server takes a headless browser's own name for a crawler's.
		chromedp.UserAgent("Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"),
	)...)
	t.Cleanup(stopAllocator)
	ctx, stop := chromedp.NewContext(ctx)
	b := &browser{t: t, ctx: ctx}
	var listening sync.WaitGroup
	t.Cleanup(func() {
		stop()
		listening.Wait()
		assert.Empty(t, slices.DeleteFunc(b.console, func(line string) bool {
			return slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(line, part) })
		}), "the browser's console")
	})
	require.NoError(t, chromedp.Do(ctx), "start Chromium; make tools installs it")

	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err == nil && message.Type != chromedp.ConsoleDebug {
				b.mu.Lock()
				b.console = append(b.console, message.Text+" "+message.URL)
				b.mu.Unlock()
			}
		}
	})
	return b
}

// tolerate allows console messages that have one of some texts.
func (b *browser) tolerate(texts ...string) { b.expected = append(b.expected, texts...) }

// logs waits for a console message that has a text.
func (b *browser) logs(text string) {
	b.t.Helper()
	b.tolerate(text)
	apptest.Eventually(b.t, func(c *assert.CollectT) {
		b.mu.Lock()
		defer b.mu.Unlock()
		assert.Contains(c, strings.Join(b.console, "\n"), text)
	})
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

func (b *browser) open(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

// press types on the keyboard, into whatever has the focus.
func (b *browser) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// until waits for a JavaScript function, called with args, to return what check accepts.
func until[T any](b *browser, check func(*assert.CollectT, T), function string, args ...any) {
	b.t.Helper()
	encoded, err := json.Marshal(append([]any{}, args...))
	require.NoError(b.t, err)
	apptest.Eventually(b.t, func(c *assert.CollectT) {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf("(%s)(...%s)", function, encoded)))
		require.NoError(c, err, "%s", encoded)
		check(c, got)
	})
}

// holds waits until a JavaScript expression is true.
func (b *browser) holds(expression string) {
	b.t.Helper()
	until(b, func(c *assert.CollectT, ok bool) { assert.True(c, ok, expression) }, "() => Boolean("+expression+")")
}

// run runs JavaScript statements.
func (b *browser) run(statements string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("{"+statements+"}; true"))
	require.NoError(b.t, err)
}

const visibleTexts = `(selector) => [...document.querySelectorAll(selector)]
	.filter((e) => e.checkVisibility()).map((e) => e.innerText.replace(/\s+/g, " ").trim())`

// shows waits until the visible elements of a selector have exactly some texts, in order.
func (b *browser) shows(selector string, texts ...string) {
	b.t.Helper()
	until(b, func(c *assert.CollectT, got []string) { assert.Equal(c, append([]string{}, texts...), got, selector) }, visibleTexts, selector)
}

// says waits until the visible elements of a selector have each of some texts among them.
func (b *browser) says(selector string, texts ...string) {
	b.t.Helper()
	until(b, func(c *assert.CollectT, got []string) {
		for _, text := range texts {
			assert.Contains(c, strings.Join(got, "\n"), text, selector)
		}
	}, visibleTexts, selector)
}

// click clicks the link, button or choice of a name, once nothing covers it.
// Finding and clicking are one step, since a live page may be redrawn between two.
func (b *browser) click(name string) {
	b.t.Helper()
	until(b, func(c *assert.CollectT, done bool) { assert.True(c, done, "nothing to click is named %q", name) }, `(name) =>
		[...document.querySelectorAll("a, button, label")].filter((e) => (e.ariaLabel ?? e.textContent) === name).some((e) => {
			e.scrollIntoView({ block: "center" });
			const box = e.getClientRects()[0];
			if (!box || !e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))) return false;
			e.click();
			return true;
		})`, name)
}

// fill sets the field or list of a name, in the dialog if one is open.
func (b *browser) fill(name, value string) {
	b.t.Helper()
	until(b, func(c *assert.CollectT, done bool) { assert.True(c, done, "no field %q takes %q", name, value) }, `(name, value) => {
		const e = (document.querySelector("dialog[open]") ?? document.body).querySelector("[name=" + name + "]");
		if (!e || (e.options && ![...e.options].some((option) => option.value === value))) return false;
		e.value = value;
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, { bubbles: true }));
		return true;
	}`, name, value)
}

// confirm clicks a dialog's button, and waits for the dialog to go.
func (b *browser) confirm(name string) {
	b.t.Helper()
	b.click(name)
	b.shows("dialog")
}

// setHidden makes the page believe that its tab is behind another, or in front again.
func (b *browser) setHidden(hidden bool) {
	b.t.Helper()
	b.run(fmt.Sprintf(`Object.defineProperty(document, "hidden", { value: %t, configurable: true });
		document.dispatchEvent(new Event("visibilitychange"))`, hidden))
}
