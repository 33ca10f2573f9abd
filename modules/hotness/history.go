package hotness

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
	"github.com/hotboard/hotboard/platform/jobs"
	"github.com/hotboard/hotboard/platform/postgres"
)

const channelsPerShard = 20

// A snapshot is a board as it stood.
type snapshot struct {
	at time.Time
	standing
}

// SnapshotShards divides the site, named "", and its channels into shards for Snapshot.
func (m *Module) SnapshotShards(ctx context.Context) ([]string, error) {
	// This hops from channel to channel along the index. One that has emptied needs a last snapshot to say so.
	channels, err := postgres.Select(ctx, m.DB, postgres.Value[string], `
		WITH RECURSIVE channels (channel) AS (
			SELECT '' COLLATE "C"
			UNION ALL
			SELECT (SELECT min(a.channel) FROM hotness.articles a WHERE published AND NOT held AND a.channel > c.channel)
			FROM channels c WHERE c.channel IS NOT NULL
		)
		SELECT channel FROM channels WHERE channel IS NOT NULL
		UNION
		SELECT channel FROM (
			SELECT DISTINCT ON (board, channel) channel, serials FROM hotness.snapshots
			WHERE at > (SELECT max(at) FROM hotness.snapshots) - interval '1 hour' ORDER BY board, channel, at DESC
		) newest WHERE cardinality(serials) > 0
		ORDER BY channel`)
	if err != nil {
		return nil, fmt.Errorf("list channels: %w", err)
	}
	return shardKeys(slices.Collect(slices.Chunk(channels, channelsPerShard)))
}

func shardKeys[T any](shards []T) ([]string, error) {
	keys := make([]string, len(shards))
	for i, shard := range shards {
		key, err := json.Marshal(shard)
		if err != nil {
			return nil, fmt.Errorf("name a shard: %w", err)
		}
		keys[i] = string(key)
	}
	return keys, nil
}

// Snapshot records the hot and trending boards of a shard's channels.
func (m *Module) Snapshot(ctx context.Context, shard jobs.Shard) (jobs.Result, error) {
	var channels []string
	if err := json.Unmarshal([]byte(shard.Key), &channels); err != nil {
		return nil, fmt.Errorf("read the shard's channels: %w", err)
	}
	result := jobs.Result{}
	for _, channel := range channels {
		for _, name := range []string{hot, trending} {
			if err := m.snapshot(ctx, boardKey{Board: name, Channel: channel}); err != nil {
				return nil, err
			}
			result["boards"]++
		}
	}
	return result, nil
}

func (m *Module) snapshot(ctx context.Context, key boardKey) error {
	var s snapshot
	err := m.look(ctx, func(v view) error {
		r, err := v.ranking(ctx, key)
		if err != nil {
			return err
		}
		places, _, err := r.best(ctx, maxLimit, nil)
		s = snapshot{v.now, standingOf(places)}
		return err
	})
	if err != nil {
		return err
	}
	_, err = m.DB.Exec(ctx, `
		WITH stored AS (
			INSERT INTO hotness.snapshots VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (board, channel, at) DO UPDATE SET serials = excluded.serials, scores = excluded.scores
		)
		INSERT INTO hotness.peaks AS old SELECT serial, $1, $2, rank, $3 FROM unnest($4::bigint[]) WITH ORDINALITY AS places (serial, rank)
		ON CONFLICT (serial, board, channel) DO UPDATE SET rank = excluded.rank, at = excluded.at WHERE excluded.rank < old.rank`,
		key.Board, key.Channel, s.at, s.Serials, s.Scores)
	if err != nil {
		return fmt.Errorf("store a snapshot: %w", err)
	}
	return nil
}

// snapshotAt returns the last snapshot up to a time, or nil.
func (v view) snapshotAt(ctx context.Context, key boardKey, at time.Time) (*snapshot, error) {
	found, err := postgres.Select(ctx, v.tx, func(s *snapshot) []any { return []any{&s.at, &s.Serials, &s.Scores} },
		`SELECT at, serials, scores FROM hotness.snapshots WHERE board = $1 AND channel = $2 AND at <= $3 ORDER BY at DESC LIMIT 1`,
		key.Board, key.Channel, at)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// anHourAgo returns the snapshot from which movement is measured, or nil.
func (v view) anHourAgo(ctx context.Context, key boardKey) (*snapshot, error) {
	if key.Board == top || key.Tag != "" {
		return nil, nil //nolint:nilnil // such boards have no history
	}
	s, err := v.snapshotAt(ctx, key, v.now.Add(-time.Hour))
	if s == nil || v.now.Sub(s.at) > 2*time.Hour {
		return nil, err
	}
	return s, nil
}

type historyInput struct {
	Board   string      `path:"board" enum:"hot,trending" example:"hot"`
	Channel ident.Param `query:"channel" doc:"If omitted, the whole site."`
	At      time.Time   `query:"at" required:"true" doc:"The answer is the last snapshot up to this time."`
	Limit   int         `query:"limit" default:"30" minimum:"1" maximum:"100"`
}

type pastBoard struct {
	AsOf  time.Time  `json:"as_of" doc:"When the snapshot was taken."`
	Items []pastItem `json:"items"`
}

type pastItem struct {
	Rank     int                   `json:"rank"`
	Score    *float64              `json:"score,omitempty"`
	Article  *articleevent.Article `json:"article,omitempty" doc:"With the fields that it has now."`
	Unlisted bool                  `json:"unlisted,omitempty" doc:"The article is no longer listed, and this only holds its place."`
}

func (m *Module) getPastBoard(ctx context.Context, in *historyInput) (*huma.StreamResponse, error) {
	if !httpapi.Plausible(&in.At) {
		return nil, httpapi.Invalid("query.at", httpapi.Implausible)
	}
	past := pastBoard{Items: []pastItem{}}
	err := m.look(ctx, func(v view) error {
		s, err := v.snapshotAt(ctx, boardKey{Board: in.Board, Channel: string(in.Channel)}, in.At)
		if err != nil {
			return fmt.Errorf("read a snapshot: %w", err)
		} else if s == nil {
			return httpapi.Errorf(http.StatusNotFound, "there is no snapshot of that board up to that time")
		}
		past.AsOf, s.Serials = s.at, s.Serials[:min(in.Limit, len(s.Serials))]
		for i := range s.Serials {
			past.Items = append(past.Items, pastItem{Rank: i + 1, Unlisted: true})
		}
		items, err := v.rankedItems(ctx, s.standing, 0, listed, pgx.NamedArgs{"now": v.now})
		for _, it := range items {
			shown := pastItem{Rank: it.Rank, Score: it.Score}
			if err := json.Unmarshal(it.Article, &shown.Article); err != nil {
				return fmt.Errorf("decode an article: %w", err)
			}
			past.Items[it.Rank-1] = shown
		}
		return err
	})
	return httpapi.Cacheable(past, err)
}

type peak struct {
	Board   string    `json:"board" enum:"hot,trending"`
	Channel string    `json:"channel,omitempty" doc:"Absent for the site's board."`
	Rank    int       `json:"rank" example:"2"`
	At      time.Time `json:"at" doc:"When it first had that rank."`
}

type peakList struct {
	Items []peak `json:"items" doc:"One for each board on whose snapshots it has been."`
}

type peaksInput struct {
	ID ident.Param `path:"id"`
}

func (m *Module) getPeaks(ctx context.Context, in *peaksInput) (*httpapi.Reply[peakList], error) {
	peaks, err := postgres.Select(ctx, m.DB, func(p *peak) []any { return []any{&p.Board, &p.Channel, &p.Rank, &p.At} }, `
		SELECT p.board, p.channel, p.rank, p.at FROM hotness.peaks p JOIN hotness.articles a USING (serial)
		WHERE a.id = $1 ORDER BY p.board, p.channel`, in.ID)
	return httpapi.Answer(peakList{peaks}, err)
}
