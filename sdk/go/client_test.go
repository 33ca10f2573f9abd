package hotboard_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"testing"
	"time"

	hotboard "github.com/hotboard/hotboard/sdk/go"
)

func TestIDsAndMetadataStayExact(t *testing.T) {
	t.Parallel()
	client := connect(t, direct)
	metadata := json.RawMessage(`{"n":1302977754114826241}`)
	for _, id := range []string{"1302977754114826241", "a/b?c#d %2F+{id}", "..", "新闻"} {
		_, err := client.PutArticle(t.Context(), id, hotboard.Fields{Title: "t", Metadata: metadata})
		ok(t, err)
		article, err := client.GetArticle(t.Context(), id)
		ok(t, err)
		equal(t, id, article.ID)
		equal(t, metadata, article.Metadata)
	}
}

func TestQueriesCarryListsAndTimes(t *testing.T) {
	t.Parallel()
	client, channel := connect(t, direct), unique()
	publish(t, channel, 3)
	board, err := client.GetBoard(t.Context(), "hot", hotboard.GetBoardParams{Channel: channel, Exclude: []string{channel + "0", channel + "2"}})
	ok(t, err)
	equal(t, 1, len(board.Items))
	equal(t, channel+"1", board.Items[0].Article.ID)

	// Not a 422: the time is understood, and nothing was recorded that early.
	_, err = client.GetPastBoard(t.Context(), "hot", hotboard.GetPastBoardParams{At: time.Date(2001, 2, 3, 4, 5, 6, 0, time.FixedZone("", 2*60*60))})
	equal(t, "Not Found", refused(t, 404, err).Title)
}

func TestRefusalNamesTheField(t *testing.T) {
	t.Parallel()
	_, err := connect(t, direct).PutArticle(t.Context(), unique(), hotboard.Fields{})
	equal(t, "body.title", refused(t, 422, err).Errors[0].Location)
}

func TestRedirectIsAnError(t *testing.T) {
	t.Parallel()
	client := connect(t, func(*http.Request) (*http.Response, error) {
		return proxyPage(http.StatusMovedPermanently, http.Header{"Location": {"/elsewhere"}})
	})
	equal(t, "Moved Permanently", refused(t, 301, client.DeleteArticle(t.Context(), "a")).Detail)
}

func TestFeedWalksEveryPage(t *testing.T) {
	t.Parallel()
	channel := unique()
	want := publish(t, channel, 5)
	feed := connect(t, direct).Feed(t.Context(), hotboard.GetFeedParams{Channel: channel, Limit: 2})
	for range 2 { // an iterator starts afresh
		var got []string
		for item, err := range feed {
			ok(t, err)
			got = append(got, item.Article.ID)
		}
		equal(t, want, got)
	}
}

func TestWatchFollowsChangesAcrossABreak(t *testing.T) {
	t.Parallel()
	var stream io.Closer
	connections := 0
	client := connect(t, func(r *http.Request) (*http.Response, error) {
		if connections++; connections == 2 {
			return proxyPage(http.StatusBadGateway, nil)
		}
		resp, err := direct(r)
		if err == nil {
			stream = resp.Body
		}
		return resp, err
	})
	channel := unique()
	var sizes []int
	for board, err := range client.Watch(t.Context(), "hot", hotboard.StreamBoardParams{Channel: channel}) {
		ok(t, err)
		if sizes = append(sizes, len(board.Items)); len(sizes) == 3 {
			break
		}
		if len(sizes) == 2 {
			ok(t, stream.Close())
		}
		publish(t, channel, len(sizes))
	}
	equal(t, []int{0, 1, 2}, sizes)
	equal(t, 3, connections)
}

func TestWatchEndsIfItNeverConnects(t *testing.T) {
	t.Parallel()
	client := connect(t, func(*http.Request) (*http.Response, error) { return nil, io.ErrClosedPipe })
	var ends []bool
	for _, err := range client.Watch(t.Context(), "hot", hotboard.StreamBoardParams{}) {
		ends = append(ends, errors.Is(err, io.ErrClosedPipe))
	}
	equal(t, []bool{true}, ends)
}

// publish returns the ids of n new articles, in the order of their board.
func publish(t *testing.T, channel string, n int) (ids []string) {
	t.Helper()
	client := connect(t, direct)
	var batch hotboard.ArticleBatch
	for i := range n {
		ids = append(ids, channel+strconv.Itoa(i))
		at := time.Now().Add(-time.Duration(i+1) * time.Minute)
		batch.Articles = append(batch.Articles, hotboard.Draft{ID: ids[i], Title: "t", Channel: channel, PublishedAt: at})
	}
	_, err := client.PutArticles(t.Context(), batch, hotboard.PutArticlesParams{})
	ok(t, err)
	ok(t, client.Sync(t.Context()))
	return ids
}
