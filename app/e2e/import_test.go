package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app"
	"github.com/hotboard/hotboard/app/apptest"
)

// A terminal runs hotboard's commands against a server.
type terminal struct {
	t *testing.T
	apptest.Client
}

// try returns what a command printed as its result, what else, and its exit status.
func (term terminal) try(args ...string) (out, notes string, status int) {
	var stdout, stderr strings.Builder
	status = app.Main(append(args, "--url="+term.URL, "--key="+term.Key), &stdout, &stderr)
	return stdout.String(), stderr.String(), status
}

func (term terminal) run(args ...string) string {
	term.t.Helper()
	out, notes, status := term.try(args...)
	require.Zero(term.t, status, notes)
	return out
}

// fail runs a command that must fail, and returns its message.
func (term terminal) fail(args ...string) string {
	term.t.Helper()
	out, notes, status := term.try(args...)
	require.Equal(term.t, 1, status, out)
	return notes
}

func (term terminal) file(lines ...string) string {
	term.t.Helper()
	path := filepath.Join(term.t.TempDir(), "data")
	require.NoError(term.t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	return path
}

func (term terminal) history(rows ...string) string {
	term.t.Helper()
	return term.file(append([]string{"type,article_id,user_id,at,id"}, rows...)...)
}

func (term terminal) importEvents(rows ...string) string {
	term.t.Helper()
	return term.run("import", "events", term.history(rows...))
}

// past is a row of a history, without an id.
func past(kind, article, reader string, at time.Time) string {
	return fmt.Sprintf("%s,%s,%s,%d,", kind, article, reader, at.Unix())
}

func startTerminal(t *testing.T, flags ...string) (*apptest.Replica, terminal) {
	t.Helper()
	h := apptest.Start(t, apptest.OwnDatabase, flags...)
	return h, terminal{t, h.Client}
}

func rowsIn(t *testing.T, h *apptest.Replica, table string) (n int) {
	t.Helper()
	require.NoError(t, h.DB().QueryRow(t.Context(), `SELECT count(*) FROM behavior.`+table).Scan(&n))
	return n
}

func TestImportedHistoryReachesTheBoards(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape, "--timezone=Asia/Kolkata")
		term := terminal{t, h.As("write")}
		term.run("import", "articles", term.file("id,title,published_at", "old,Old,2044-01-01", "new,New,2046-03-13 08:00:00"))
		out, notes, _ := term.try("import", "events", "--column=article_id=post,user_id=who", "--type=Bookmark=collect", "--type=follow=skip", term.file(
			"Events of March", "",
			"Type;Post;Who;At;Browser",
			"VIEW;old;;2044-03-14 12:00:00;x",
			"view;new;;2046-03-13 23:59:00;x",
			"BOOKMARK;new;ana;2046-03-14 00:01:00;x",
			"FOLLOW;new;ana;never;x",
		))
		assert.Equal(t, "Read 3 events. Counted 2 views, 0 likes, 0 comments, 1 collection and 0 shares.\nLeft out 1 of a type mapped to skip.\n", out)
		assert.Contains(t, notes, `Ignored columns: "Browser"`)
		assert.Contains(t, notes, "read in the zone Asia/Kolkata")
		assert.Equal(t, "new:25", h.Board("hot").String())
		assert.Equal(t, "new:9 old:1", h.Board("top?period=all").String())
		assert.Len(t, h.Board("trending"), 1)
	})
}

func TestAShuffledFileCountsAsItsEventsDoLiveAndInOrder(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	kinds := []string{"view", "view", "view", "like", "unlike", "collect", "uncollect", "comment", "uncomment", "share"}
	events, rows := make([]Event, 24_000), make([]string, 24_000) // one lane takes three steps
	for i := range events {
		e := Event{
			Type: kinds[random.IntN(len(kinds))], ArticleID: fmt.Sprint("a", random.IntN(7)), UserID: fmt.Sprint("r", random.IntN(20)),
			At: noon.Add(time.Duration(i-len(events)) * 11 * time.Second),
		}
		if strings.HasSuffix(e.Type, "comment") {
			e.CommentID = fmt.Sprint("c", random.IntN(50))
		}
		if random.IntN(3) == 0 {
			e.ID = fmt.Sprint("e", random.IntN(3000))
			// Live counting knows a reader's view by its slot and does not keep its id, so no later event may take that id.
			if e.Type == "view" {
				e.ID = fmt.Sprint("v", i)
			}
		}
		events[i], rows[i] = e, past(e.Type, e.ArticleID, e.UserID, e.At)+e.ID+","+e.CommentID
	}
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })

	live, liveTerm := startTerminal(t)
	for batch := range slices.Chunk(events, 10_000) {
		live.Send(batch...)
	}
	h, term := startTerminal(t, "--lanes=1")
	file := term.file(append([]string{"type,article_id,user_id,at,id,comment_id"}, rows...)...)
	for range 2 {
		term.run("import", "events", file)
		assert.Equal(t, liveTerm.run("export", "days"), term.run("export", "days"))
		for _, path := range []string{"/v1/stats", "/v1/stats/series?interval=hour", "/v1/readers/r0/collection"} {
			assert.Equal(t, apptest.Get[M](live.Client, path), apptest.Get[M](h.Client, path), path)
		}
	}
}

func TestOverlappingFilesCountNothingTwiceAMonthLater(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	share := past("share", "a", "", yesterday)
	first := []string{
		share, share, past("share", "a", "", yesterday) + "id-1",
		past("view", "a", "ana", yesterday), past("like", "a", "ana", yesterday), past("like", "a", "bo", yesterday),
	}
	term.importEvents(first...)
	h.Send(Event{Type: "unlike", ArticleID: "a", UserID: "bo"})
	assert.Equal(t, Counts{Views: 1, Likes: 1, Shares: 3}, h.Stats("a").Total)

	h.Clock.Advance(40 * day)
	assert.Contains(t, term.importEvents(first...), "Left out 4 as repeats")
	assert.Equal(t, Counts{Views: 1, Likes: 1, Shares: 3}, h.Stats("a").Total)

	term.importEvents(
		share, share, share, past("share", "a", "", noon)+"id-1",
		past("view", "a", "ana", yesterday.Add(29*time.Minute)), past("view", "a", "ana", yesterday.Add(30*time.Minute)),
	)
	assert.Equal(t, Counts{Views: 2, Likes: 1, Shares: 4}, h.Stats("a").Total, "a third identical share, and a view in the next slot")
}

func TestAFileCannotBeCountedAgainByReadingItOtherwise(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	const view = "hit,a,01/02/2046 10:00,ana"
	args := []string{"import", "events", "--type=hit=view,send=skip", "--dates=dmy", term.file("type,article_id,at,reader", view, view, view, "send,a,2046-02-01,")}
	with := func(flags ...string) []string { return slices.Concat(args, flags) }

	_, notes, _ := term.try(with("--dry-run", "--zone=Asia/Tokyo")...)
	assert.Contains(t, notes, "Use --column")
	_, notes, _ = term.try(args...)
	assert.Equal(t, "Ignored columns: \"reader\".\nTimes without an offset were read in the zone UTC.\n", notes)
	for flag, want := range map[string]string{
		"--column=user_id=reader": `--column user_id was "" and is now "reader"`,
		"--zone=Asia/Tokyo":       `--zone was "UTC" and is now "Asia/Tokyo"`,
		"--dates=mdy":             `--dates was "dmy" and is now "mdy"`,
		"--type=hit=share":        `--type hit was "view" and is now "share"`,
	} {
		assert.Contains(t, term.fail(with(flag)...), "its rows would count twice: "+want)
		assert.Contains(t, term.fail(with(flag, "--dry-run")...), want)
	}
	assert.Zero(t, rowsIn(t, h, "import_rows")+rowsIn(t, h, "imports"))

	term.run(with("--type=send=share", "--zone=UTC", "--column=at=At", "--add-to-live")...)
	assert.Equal(t, Counts{Views: 3, Shares: 1}, h.Stats("a").Total, "rows that were skipped can follow")
}

func TestAPlaceholderIsNoReaderAndNoID(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	for _, none := range []string{"null", "NULL", "None", "undefined", "-"} {
		row := past("view", none+"-article", none, yesterday) + none
		term.importEvents(row, row)
	}
	assert.EqualValues(t, 10, h.Stats("").Total.Views)
}

func TestTheReportAccountsForEveryRow(t *testing.T) {
	t.Parallel()
	_, term := startTerminal(t)
	assert.Equal(t, `Read 6 events. Counted 1 view, 1 like, 0 comments, 0 collections and 0 shares.
Those counts are after 1 event that took back a like, a collection or a comment.
Left out 2 that changed nothing, such as a second like, or one older than its unlike.
`, term.importEvents(
		past("view", "a", "", yesterday), past("like", "a", "ana", yesterday), past("like", "a", "ana", yesterday),
		past("like", "a", "bo", yesterday), past("unlike", "a", "bo", yesterday), past("unlike", "a", "cy", yesterday),
	))
}

func TestIdenticalRowsAllCountAcrossSteps(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	pair := []string{past("view", "a", "", yesterday), past("share", "a", "", yesterday)}
	term.importEvents(slices.Repeat(pair, 10_001)...)
	term.importEvents(slices.Repeat(pair, 10_003)...)
	assert.Equal(t, Counts{Views: 10_003, Shares: 10_003}, h.Stats("a").Total)
}

func TestHistoryYieldsToLiveTraffic(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	old, recent := noon.Add(-60*day), noon.Add(-2*time.Hour)
	h.Send(
		Event{Type: "view", ArticleID: "a", UserID: "ana", At: recent},
		Event{Type: "like", ArticleID: "a", UserID: "ana", At: recent},
		Event{Type: "share", ArticleID: "a", At: old},
	)
	assert.Contains(t, term.importEvents(
		past("view", "a", "ana", recent), past("view", "a", "ana", recent.Add(20*time.Minute)), past("share", "a", "", old),
		past("like", "a", "ana", recent), past("like", "a", "bo", recent),
		past("view", "a", "ana", recent.Add(-time.Minute)), past("share", "a", "", recent), past("view", "b", "ana", recent),
	), "Left out 3 from times when live traffic was counted")
	assert.Equal(t, Counts{Views: 3, Likes: 2, Shares: 2}, h.Stats("").Total)

	term.importEvents(past("view", "b", "bo", recent))
	assert.EqualValues(t, 2, h.Stats("b").Total.Views, "an earlier import is not live traffic")

	fromApp := term.history(past("view", "a", "cy", recent))
	term.run("import", "events", fromApp)
	assert.EqualValues(t, 2, h.Stats("a").Total.Views)
	term.run("import", "events", fromApp, "--add-to-live")
	assert.EqualValues(t, 3, h.Stats("a").Total.Views)
}

func TestABadRowStoresNothing(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	good := slices.Repeat([]string{past("view", "a", "", yesterday)}, 10_001)
	file := term.history(slices.Concat(append(good, "like,a,,2046-01-01,", "view,1.3E+18,,2046-01-01,", "view,a,,01/02/2046,", "view,a,,,"), slices.Repeat([]string{"clap,a,,2046-01-01,"}, 30))...)
	for _, flag := range []string{"--dry-run", "--dry-run=false"} {
		assert.Regexp(t, `nothing was imported:
  line 10003: user_id: is required for type like
  line 10004: article_id: "1.3E\+18" is an id that was turned into a number.*
  line 10005: at: "01/02/2046" may have the day or the month first.*
  line 10006: at: is required
  line 10007, line 10008, line 10009, line 10010, line 10011, and more: type: "clap" is not one of hotboard's types.*
$`, term.fail("import", "events", file, flag))
	}
	assert.Contains(t, term.fail("import", "events", term.history(past("view", "a", "", noon.Add(time.Minute)))), "line 2: at: must be given, and in the past")
	assert.Contains(t, term.run("import", "events", term.history(good...), "--dry-run"), "no faults in 10,001 events. Nothing was stored.\nNot checked: how many would count.")
	assert.Zero(t, h.Stats("").Total)
	assert.Zero(t, rowsIn(t, h, "import_rows")+rowsIn(t, h, "imports"))

	articles := []string{"id,title,published_at,url,views"}
	for i := range 1001 {
		articles = append(articles, fmt.Sprintf("a%d,Title,2046-01-01,,1", i))
	}
	for row, want := range map[string]string{
		"b,Title,2046-01-01,javascript:x,":   "line 1003: url: must be an http or https URL",
		"b,Title,,,":                         "line 1003: published_at: is required",
		"b,Title,2046-01-01,,10000000000000": "line 1003: views: expected number <=",
	} {
		assert.Contains(t, term.fail("import", "articles", term.file(append(articles, row)...), "--counts-as-of=2046-02-01"), want)
	}
	assert.Contains(t, term.fail("import", "articles", term.file(articles...)), "say when they were taken with --counts-as-of")
	assert.Contains(t, term.run("import", "articles", term.file(articles...), "--counts-as-of=2046-02-01", "--dry-run"), "no faults in 1,001 articles")
	assert.Empty(t, term.run("export", "articles", "--format=ndjson"))
	assert.Zero(t, h.Stats("").Total)
}

// cutOff returns a terminal whose nth call with a path's ending reaches the server, but is answered with a status.
func (term terminal) cutOff(ending string, n int32, status int) terminal {
	target, err := url.Parse(term.URL)
	require.NoError(term.t, err)
	var calls atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	proxy.ModifyResponse = func(r *http.Response) error {
		if strings.HasSuffix(r.Request.URL.Path, ending) && calls.Add(1) == n {
			r.StatusCode = status
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	term.t.Cleanup(server.Close)
	term.URL = server.URL
	return term
}

func TestAnInterruptedImportResumes(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t, "--lanes=1")
	file := term.history(slices.Repeat([]string{past("view", "a", "", yesterday)}, 21_000)...)

	assert.Contains(t, term.cutOff("/events", 1, http.StatusInternalServerError).fail("import", "events", file), "Run the same command again")
	assert.Zero(t, h.Stats("a").Total)
	term.cutOff("/steps", 1, http.StatusInternalServerError).fail("import", "events", file)
	assert.EqualValues(t, 10_000, h.Stats("a").Total.Views)

	// This is what a crash of PostgreSQL does to unlogged tables.
	_, err := h.DB().Exec(t.Context(), `TRUNCATE behavior.imports, behavior.import_rows`)
	require.NoError(t, err)
	term.cutOff("/events", 2, http.StatusBadGateway).cutOff("/steps", 2, http.StatusInternalServerError).fail("import", "events", file)

	out := term.run("import", "events", file)
	assert.Contains(t, out, "Resuming: the server has 21,000 events, and has processed 20,000.")
	assert.EqualValues(t, 21_000, h.Stats("a").Total.Views)
	assert.Zero(t, rowsIn(t, h, "import_rows")+rowsIn(t, h, "imports"))
}

func TestAnImportTakesBatchesInTurn(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	batch := M{"events": apptest.Views("a", 2, yesterday)}
	h.Refused(http.StatusNotFound, "POST /v1/imports/x/events", batch)
	h.Must("PUT /v1/imports/x", M{})
	h.Refused(http.StatusUnprocessableEntity, "POST /v1/imports/x/events", M{"events": apptest.Views("a", 1, now)}, "body.events[0].at")
	h.Must("POST /v1/imports/x/events", batch)
	h.Refused(http.StatusConflict, "POST /v1/imports/x/events?offset=3", batch, "has 2 events")
	h.Must("POST /v1/imports/x/steps", nil)
	h.Refused(http.StatusConflict, "POST /v1/imports/x/events?offset=2", batch, "counting has begun")

	assert.Contains(t, terminal{t, h.As("editor")}.fail("import", "events", term.history()), "the key's role is editor")
	assert.Contains(t, terminal{t, h.WithKey("wrong")}.fail("export", "stats"), "HOTBOARD_KEY: the key is unknown")
}

func TestAnErasedReaderLeavesImportsAndDoesNotComeBack(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t)
	rows := []string{past("view", "a", "ana", yesterday), past("like", "a", "ana", yesterday) + "id-1", past("like", "a", "bo", yesterday)}
	term.importEvents(rows...)
	h.Must("PUT /v1/imports/abandoned", M{})
	h.Must("POST /v1/imports/abandoned/events", M{"events": []Event{
		{Type: "view", ArticleID: "b", UserID: "ana", At: yesterday}, {Type: "view", ArticleID: "b", UserID: "bo", At: yesterday},
	}})
	require.Equal(t, 2, rowsIn(t, h, "imported"))

	h.Must("DELETE /v1/readers/ana", nil)
	assert.Zero(t, rowsIn(t, h, "imported"))
	assert.Equal(t, 1, rowsIn(t, h, "import_rows"))
	assert.Contains(t, term.importEvents(rows...), "Left out 2 by erased readers")
	assert.Equal(t, Counts{Views: 1, Likes: 1}, h.Stats("a").Total)
	assert.Zero(t, rowsIn(t, h, "imported"))

	h.Clock.Advance(day + time.Second)
	runJob(t, h.Client, "prune")
	assert.Zero(t, rowsIn(t, h, "import_rows")+rowsIn(t, h, "imports"), "an abandoned import goes after a day")
}

func TestImportsRunBesideEachOtherAndLiveTraffic(t *testing.T) {
	t.Parallel()
	h, term := startTerminal(t, "--lanes=2")
	var rows []string
	for i := range 15_000 {
		rows = append(rows, past("view", fmt.Sprint("a", i%5), fmt.Sprint("r", i), yesterday), past("like", fmt.Sprint("a", i%5), fmt.Sprint("r", i), yesterday))
	}
	var (
		imports sync.WaitGroup
		done    atomic.Int32
		live    int64
	)
	for _, file := range []string{term.history(rows[:24_000]...), term.history(rows[6_000:]...)} {
		imports.Go(func() {
			_, notes, status := term.try("import", "events", file)
			assert.Zero(t, status, notes)
			done.Add(1)
		})
	}
	defer imports.Wait()
	for ; done.Load() < 2; live++ {
		h.Send(Event{Type: "view", ArticleID: fmt.Sprint("a", live%5)})
		h.Must(fmt.Sprint("DELETE /v1/readers/other-", live), nil)
	}
	assert.Equal(t, apptest.Stats{
		Total: Counts{Views: 15_000 + live, Likes: 15_000}, Today: Counts{Views: live}, Yesterday: Counts{Views: 15_000, Likes: 15_000},
	}, h.Stats(""))
}

// One step then changes more periods of one article than fit in a record of Kafka.
func TestYearsOfOneArticleReachTheBoards(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		h.Publish("a")
		rows := make([]string, 9_999)
		for i := range rows {
			rows[i] = past("like", "a", fmt.Sprint("r", i), noon.Add(time.Duration(-1-i)*13*time.Hour))
		}
		term := terminal{t, h.Client}
		term.run("import", "events", term.history(rows...), "--dates=unix") // some times of the 2030s look like dates
		assert.Equal(t, "a:9999", h.Board("top?period=all&by=likes").String())
		assert.Equal(t, "a:12", h.Board("top?period=week&by=likes").String())
		assert.Zero(t, runJob(t, h.Client, "recompute").Result["repaired_scores"])
	})
}
