package hotboard

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"time"
)

// silenceLimit is three of the server's heartbeats.
const silenceLimit = 45 * time.Second

// Feed yields the items of a feed, and fetches each page when it is reached. An error ends it.
func (c *Client) Feed(ctx context.Context, params GetFeedParams) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for params := params; ; {
			page, err := c.GetFeed(ctx, params)
			if err != nil {
				yield(Item{}, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if params.Cursor = page.NextCursor; params.Cursor == "" {
				return
			}
		}
	}
}

// Watch yields a board as it stands, and again whenever it changes.
//
// Once it has yielded a board, it reconnects for as long as it takes. It ends
// with an error if the first connection fails, the server refuses, or ctx ends.
func (c *Client) Watch(ctx context.Context, board StreamBoardParamsBoard, params StreamBoardParams) iter.Seq2[*BoardPage, error] {
	return func(yield func(*BoardPage, error) bool) {
		connected := false
		for failures := 0; ; failures++ {
			err := c.follow(ctx, board, params, func(page *BoardPage) bool {
				connected, failures = true, 0
				return yield(page, nil)
			})
			switch {
			case err == nil:
				return
			case !connected || !temporary(err):
				yield(nil, err)
				return
			case !sleep(ctx, backoff(failures, err)):
				yield(nil, ctx.Err())
				return
			}
		}
	}
}

// follow reads one connection. It returns nil only when visit has had enough.
func (c *Client) follow(ctx context.Context, board StreamBoardParamsBoard, params StreamBoardParams, visit func(*BoardPage) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(silenceLimit, cancel)
	defer silence.Stop()

	body, err := c.StreamBoard(ctx, board, params)
	if err != nil {
		return err
	}
	defer body.Close()
	for lines := bufio.NewReader(body); ; silence.Reset(silenceLimit) {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return fmt.Errorf("hotboard: read the stream: %w", err)
		}
		// The server writes each board as one line.
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			page := new(BoardPage)
			if err := json.Unmarshal(data, page); err != nil {
				return fmt.Errorf("hotboard: decode a board: %w", err)
			}
			if !visit(page) {
				return nil
			}
		}
	}
}
