package hotboard_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	hotboard "github.com/hotboard/hotboard/sdk/go"
)

// A recorder is a sender that notes why it gave up on each event.
type recorder struct {
	*hotboard.Sender
	mu     sync.Mutex
	causes []error
}

func record(client *hotboard.Client, capacity int) *recorder {
	r := new(recorder)
	r.Sender = client.NewSender(hotboard.SenderOptions{Capacity: capacity, OnError: func(events []hotboard.Event, err error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.causes = append(r.causes, slices.Repeat([]error{err}, len(events))...)
	}})
	return r
}

func share(article string) hotboard.Event { return hotboard.Event{Type: "share", ArticleID: article} }

func TestResendsCountOnce(t *testing.T) {
	t.Parallel()
	var bodies []string
	sender := record(connect(t, func(r *http.Request) (*http.Response, error) {
		body, _ := r.GetBody()
		text, _ := io.ReadAll(body)
		switch bodies = append(bodies, string(text)); len(bodies) {
		case 1: // stored, but the answer is lost
			if resp, err := direct(r); err == nil {
				resp.Body.Close()
			}
			return nil, io.ErrUnexpectedEOF
		case 2:
			return proxyPage(http.StatusServiceUnavailable, nil)
		}
		return direct(r)
	}), 0)
	article := unique()
	var senders sync.WaitGroup
	for range 5 {
		senders.Add(1)
		go func() {
			defer senders.Done()
			for range 500 {
				sender.Send(share(article))
			}
		}()
	}
	senders.Wait()
	ok(t, sender.Close(t.Context()))
	equal(t, hotboard.Counts{Shares: 2500}, counts(t, article))
	equal(t, true, bodies[0] == bodies[2] && strings.Contains(bodies[0], `"at":`))
}

func TestEventsGoWithoutAFlushAndInOrder(t *testing.T) {
	t.Parallel()
	stored := make(chan struct{}, 3)
	sender := record(connect(t, func(r *http.Request) (*http.Response, error) {
		defer func() { stored <- struct{}{} }()
		return direct(r)
	}), 0)
	article, at := unique(), time.Now().Add(-time.Minute)
	sender.Send(hotboard.Event{Type: "like", ArticleID: article, UserID: "r", At: at})
	<-stored
	sender.Send(hotboard.Event{Type: "collect", ArticleID: article, UserID: "r", At: at})
	sender.Send(hotboard.Event{Type: "uncollect", ArticleID: article, UserID: "r", At: at})
	ok(t, sender.Flush(t.Context()))
	equal(t, hotboard.Counts{Likes: 1}, counts(t, article))
	ok(t, sender.Close(t.Context()))
}

func TestBadEventsAreLostAlone(t *testing.T) {
	t.Parallel()
	sender, article := record(connect(t, direct), 0), unique()
	equal(t, false, sender.Send(share("\xff")))
	for range 45 { // more than one refusal names
		sender.Send(share(article))
		sender.Send(hotboard.Event{Type: "like", ArticleID: article})
	}
	sender.Send(hotboard.Event{Type: "share", ArticleID: article, At: time.Unix(time.Now().UnixMilli(), 0)})
	equal(t, "hotboard: gave up on 47 events", sender.Close(t.Context()).Error())
	equal(t, hotboard.Counts{Shares: 45}, counts(t, article))
	equal(t, hotboard.ErrBadID, sender.causes[0])
	for _, cause := range sender.causes[1:46] {
		equal(t, true, strings.HasSuffix(refused(t, 422, cause).Errors[0].Location, ".user_id"))
	}
}

func TestBatchTooLargeForAProxyIsSplit(t *testing.T) {
	t.Parallel()
	sender := record(connect(t, func(r *http.Request) (*http.Response, error) {
		if r.ContentLength > 2000 {
			return proxyPage(http.StatusRequestEntityTooLarge, nil)
		}
		return direct(r)
	}), 0)
	article := unique()
	for range 50 {
		sender.Send(share(article))
	}
	ok(t, sender.Close(t.Context()))
	equal(t, hotboard.Counts{Shares: 50}, counts(t, article))
}

func TestNoRetryThatCannotHelp(t *testing.T) {
	t.Parallel()
	wrongKey := connect(t, direct)
	wrongKey.Key = "wrong"
	// In an hour the server may have forgotten the ids.
	busy := connect(t, func(*http.Request) (*http.Response, error) {
		return proxyPage(http.StatusTooManyRequests, http.Header{"Retry-After": {"3600"}})
	})
	for status, client := range map[int64]*hotboard.Client{401: wrongKey, 429: busy} {
		sender := record(client, 0)
		sender.Send(share(unique()))
		equal(t, "hotboard: gave up on 1 events", sender.Close(t.Context()).Error())
		equal(t, status == 429, refused(t, status, sender.causes[0]).RetryAfter == time.Hour)
	}
}

// It is not parallel, since it takes over the program's log.
func TestLastingOutageIsLogged(t *testing.T) {
	var logged strings.Builder
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	tries := 0
	sender := record(connect(t, func(r *http.Request) (*http.Response, error) {
		if tries++; tries <= 4 {
			return proxyPage(http.StatusBadGateway, nil)
		}
		return direct(r)
	}), 0)
	sender.Send(share(unique()))
	ok(t, sender.Close(t.Context()))
	equal(t, 1, strings.Count(logged.String(), "keeps trying"))
}

func TestOutageFillsTheSenderAndCloseReportsTheRest(t *testing.T) {
	t.Parallel()
	sender := record(connect(t, func(*http.Request) (*http.Response, error) { return nil, io.ErrClosedPipe }), 2)
	equal(t, []bool{true, true, false}, []bool{sender.Send(share("a")), sender.Send(share("b")), sender.Send(share("c"))})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	equal(t, "hotboard: gave up on 3 events", sender.Close(ended).Error())
	equal(t, false, sender.Send(share("d")))
	for i, want := range []error{hotboard.ErrFull, hotboard.ErrClosed, hotboard.ErrClosed, hotboard.ErrClosed} {
		equal(t, true, errors.Is(sender.causes[i], want))
	}
}
