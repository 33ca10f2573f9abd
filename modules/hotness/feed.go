package hotness

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// feedLead is how many ranked articles lead a feed.
const feedLead = 30

// A mark divides the listed articles into those that were listed at one
// moment, and those that became so later: by a change, or as an embargo ended.
type mark struct {
	Revision int64 `json:"r"`
	At       int64 `json:"t"` // Unix microseconds
}

func (k mark) time() time.Time { return time.UnixMicro(k.At) }

// A position is an article's in the order of a feed: newest first, then by id.
type position struct {
	PublishedAt int64  `json:"t"`
	ID          string `json:"i"`
}

func (e entry) position() *position { return &position{e.PublishedAt.UnixMicro(), e.ID} }

// A walk is how far a client has read down a feed. It travels in the cursor,
// so any replica can go on with it, and no page costs more than another.
type walk struct {
	// First is the moment of the first page, and Lead the board as it stood then.
	First mark     `json:"f"`
	Lead  standing `json:"l"`
	// Shown is how many of the lead are behind; After is the last of the others.
	Shown int       `json:"n"`
	After *position `json:"p,omitempty"`
}

func (b *board) walk() walk { return walk{First: mark{b.Revision, b.At.UnixMicro()}, Lead: b.Standing} }

// joinedAfter holds for the articles that came into the feed after a mark.
// A change of channel is nothing new to the site's feed.
func joinedAfter(revision, at string) string {
	return `(a.appeared > ` + revision + ` OR a.published_at > ` + at + ` OR (@channel::text <> '' AND a.moved > ` + revision + `))`
}

// listedAtMark holds for the articles that are in the feed now, and were at a mark.
var listedAtMark = inScope + ` AND NOT ` + joinedAfter("@revision", "@at")

func (v view) markArgs(key boardKey, k mark) pgx.NamedArgs {
	args := v.scopeArgs(key)
	args["revision"], args["at"] = k.Revision, k.time()
	return args
}

// next returns up to n items of a walk: the rest of its lead, then older articles.
func (v view) next(ctx context.Context, key boardKey, w walk, n int) ([]item, error) {
	var lead []item
	if w.Shown < len(w.Lead.Serials) {
		rules, err := v.rulesFor(ctx, key)
		if err != nil {
			return nil, err
		}
		if lead, err = v.rankedItems(ctx, w.Lead, w.Shown, listedAtMark, v.markArgs(key, w.First)); err != nil {
			return nil, err
		}
		if err := v.annotate(ctx, key, rules, lead); err != nil || len(lead) >= n {
			return lead[:min(n, len(lead))], err
		}
	}
	others, err := v.older(ctx, key, w, n-len(lead))
	return append(lead, others...), err
}

// older returns up to n of the articles that follow a walk's lead.
func (v view) older(ctx context.Context, key boardKey, w walk, n int) ([]item, error) {
	const order = `published_at DESC, id`
	args := v.markArgs(key, w.First)
	args["lead"], args["limit"] = w.Lead.Serials, n
	from := func(start string) string {
		return `(SELECT * FROM hotness.articles a WHERE ` + listedAtMark + ` AND serial <> ALL (@lead::bigint[]) AND ` + start + ` ORDER BY ` + order + ` LIMIT @limit)`
	}
	table := from(`true`)
	if w.After != nil {
		// With an OR, PostgreSQL would step through all that share the date.
		table = from(`published_at = @after AND id > @after_id`) + ` UNION ALL ` + from(`published_at < @after`) + ` ORDER BY ` + order + ` LIMIT @limit`
		args["after"], args["after_id"] = time.UnixMicro(w.After.PublishedAt), w.After.ID
	}
	return v.findItems(ctx, table, order, args)
}

// A catchUp is how far a client has read what is newer than its first page.
type catchUp struct {
	// Since is the moment up to which it has everything.
	Since mark `json:"s"`
	// If more than a page was new, Until is where that batch ends, and Before the newest of it read so far.
	Until  *mark     `json:"u,omitempty"`
	Before *position `json:"p,omitempty"`
}

// newer returns up to n articles that became listed since a mark, newest
// first, and where to go on from. It takes the oldest of them, so that a
// client can put each page above the last.
func (v view) newer(ctx context.Context, key boardKey, c catchUp, n int) ([]item, catchUp, error) {
	const oldestFirst = `published_at, id DESC`
	until := c.Until
	if until == nil {
		// This replica's clock may be behind that of the last one.
		until = &mark{v.revision, max(v.now.UnixMicro(), c.Since.At)}
	}
	args := v.markArgs(key, *until)
	args["since_revision"], args["since"], args["limit"] = c.Since.Revision, c.Since.time(), n+1
	args["now"] = time.UnixMicro(max(v.now.UnixMicro(), until.At))
	condition := listedAtMark + ` AND ` + joinedAfter("@since_revision", "@since")
	if c.Before != nil {
		condition += ` AND (published_at > @before OR (published_at = @before AND id < @before_id))`
		args["before"], args["before_id"] = time.UnixMicro(c.Before.PublishedAt), c.Before.ID
	}
	// OFFSET 0 keeps PostgreSQL from walking the whole catalogue in order to spare a small sort.
	items, err := v.findItems(ctx, `SELECT * FROM (SELECT * FROM hotness.articles a WHERE `+condition+` OFFSET 0) fresh ORDER BY `+oldestFirst+` LIMIT @limit`, oldestFirst, args)
	next := catchUp{Since: *until}
	if len(items) > n {
		items = items[:n]
		next = catchUp{c.Since, until, &position{items[n-1].publishedAt.UnixMicro(), items[n-1].id}}
	}
	slices.Reverse(items)
	return items, next, err
}
