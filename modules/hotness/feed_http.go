package hotness

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/zeebo/xxh3"

	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
)

const cursorLife = 24 * time.Hour

type feedInput struct {
	Channel ident.Param `query:"channel" doc:"If omitted, the whole site. Send the same with every cursor."`
	Board   string      `query:"board" enum:"hot,trending" default:"hot" doc:"The board that leads the feed."`
	Limit   int         `query:"limit" default:"30" minimum:"1" maximum:"100"`
	Cursor  string      `query:"cursor" doc:"A next_cursor or a newer_cursor."`
}

// feedPage documents what encodeFeed writes.
type feedPage struct {
	Items       []item `json:"items"`
	NextCursor  string `json:"next_cursor,omitempty" doc:"For the next older page. Absent at the end, and on a page of newer articles."`
	NewerCursor string `json:"newer_cursor" doc:"For what became listed after the first page. Follow it until a page is not full."`
}

// A feedCursor holds one of a walk and a catchUp.
type feedCursor struct {
	Board   string   `json:"b"`
	Walk    *walk    `json:"w,omitempty"`
	CatchUp *catchUp `json:"c,omitempty"`
}

func feedScope(channel string) string { return "feed/" + channel }

// An encodedPage is ready to be sent.
type encodedPage struct {
	body        []byte
	fingerprint uint64
}

func (p encodedPage) response() *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(out huma.Context) { httpapi.WriteCacheable(out, p.body, p.fingerprint) }}
}

func (m *Module) getFeed(ctx context.Context, in *feedInput) (*huma.StreamResponse, error) {
	key := boardKey{Board: in.Board, Channel: string(in.Channel), Feed: true}
	read := m.laterPage
	if in.Cursor == "" {
		read = m.firstPage
	}
	page, err := read(ctx, key, in)
	return page.response(), err
}

func (m *Module) firstPage(ctx context.Context, key boardKey, in *feedInput) (encodedPage, error) {
	b, err := m.boards.get(ctx, key)
	if err != nil {
		return encodedPage{}, err
	}
	if page, ok := b.firstPages.Load(in.Limit); ok {
		return page.(encodedPage), nil
	}
	ranks := make([]int, len(b.Entries))
	for i := range b.Standing.Serials {
		ranks[i] = i + 1
	}
	page := m.walkPage(key, b.walk(), b.Entries, ranks, in.Limit)
	b.firstPages.Store(in.Limit, page)
	return page, nil
}

func (m *Module) laterPage(ctx context.Context, key boardKey, in *feedInput) (page encodedPage, err error) {
	var cursor feedCursor
	if err := m.Cursors.Open(feedScope(key.Channel), in.Cursor, &cursor); err != nil {
		return page, err
	}
	key.Board = cursor.Board
	if m.Now().Sub(cursor.issued()) > cursorLife {
		return page, httpapi.Errorf(http.StatusGone, "query.cursor: has expired; start again without it")
	}

	var (
		items []item
		next  catchUp
	)
	err = m.look(ctx, func(v view) (err error) {
		if cursor.Walk != nil {
			items, err = v.next(ctx, key, *cursor.Walk, in.Limit+1)
		} else {
			items, next, err = v.newer(ctx, key, *cursor.CatchUp, in.Limit)
		}
		return err
	})
	if err != nil {
		return page, err
	}
	entries, err := entriesOf(items)
	if err != nil {
		return page, err
	}
	ranks := make([]int, len(items))
	for i, it := range items {
		ranks[i] = it.Rank
	}
	if cursor.Walk != nil {
		return m.walkPage(key, *cursor.Walk, entries, ranks, in.Limit), nil
	}
	return m.encodeFeed(key, entries, ranks, nil, next), nil
}

// issued returns when the walk or the catching up began.
func (c feedCursor) issued() time.Time {
	switch {
	case c.Walk != nil:
		return c.Walk.First.time()
	case c.CatchUp.Until != nil:
		return c.CatchUp.Until.time()
	}
	return c.CatchUp.Since.time()
}

// walkPage returns the first limit entries of what is left of a walk.
func (m *Module) walkPage(key boardKey, w walk, entries []entry, ranks []int, limit int) encodedPage {
	newer := catchUp{Since: w.First}
	if len(entries) <= limit {
		return m.encodeFeed(key, entries, ranks, nil, newer)
	}
	if w.Shown = ranks[limit-1]; w.Shown == 0 {
		w.Shown, w.After = len(w.Lead.Serials), entries[limit-1].position()
	}
	if w.Shown == len(w.Lead.Serials) {
		w.Lead.Scores = nil // no longer needed, and most of the cursor
	}
	return m.encodeFeed(key, entries[:limit], ranks, &w, newer)
}

func (m *Module) encodeFeed(key boardKey, entries []entry, ranks []int, next *walk, newer catchUp) encodedPage {
	body := []byte(`{"items":[`)
	for i, e := range entries {
		body = e.appendTo(body, ranks[i])
	}
	body = append(body, ']')
	seal := func(name string, cursor feedCursor) {
		cursor.Board = key.Board
		body = fmt.Appendf(body, `,%q:%q`, name, m.Cursors.Seal(feedScope(key.Channel), cursor))
	}
	if next != nil {
		seal("next_cursor", feedCursor{Walk: next})
	}
	seal("newer_cursor", feedCursor{CatchUp: &newer})
	body = append(body, "}\n"...)
	return encodedPage{body, xxh3.Hash(body)}
}
