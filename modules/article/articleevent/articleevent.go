// Package articleevent is what the article module tells the others.
package articleevent

import (
	"encoding/json"
	"time"
)

// ChangesTopic carries JSON arrays of Change.
const ChangesTopic = "article.changes"

// ChangesRetention is short because the records hold articles' fields, which
// a deletion must not leave behind for long.
const ChangesRetention = 24 * time.Hour

// A Status says whether the site wants an article shown.
type Status string

// The statuses.
const (
	Published Status = "published"
	Down      Status = "down"
)

// An Article is a registered article, as clients see it.
type Article struct {
	ID          string          `json:"id" example:"1302862387124125698"`
	Title       string          `json:"title" example:"Night trains return to the coast"`
	Channel     string          `json:"channel,omitempty" example:"travel"`
	PublishedAt time.Time       `json:"published_at"`
	Status      Status          `json:"status" enum:"published,down"`
	URL         string          `json:"url,omitempty" example:"https://news.example/night-trains"`
	Author      string          `json:"author,omitempty" example:"Travel desk"`
	Tags        []string        `json:"tags,omitempty" example:"rail"`
	Metadata    json.RawMessage `json:"metadata,omitempty" doc:"The site's own JSON object, as it was sent."`
}

// A Change is the whole state of an article. Of two changes to one article,
// the one with the higher version holds, whichever arrives first.
type Change struct {
	ID      string `json:"id"`
	Version int64  `json:"version"`
	// Article is nil after a deletion.
	Article *Article `json:"article"`
}
