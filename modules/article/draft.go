package article

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
)

const (
	maxMetadataBytes = 8 << 10
	maxMetadataDepth = 16
	maxBatchBytes    = 24 << 20
)

// Fields are what a client says of an article.
type Fields struct {
	Title       httpapi.Text        `json:"title" minLength:"1" maxLength:"1000" example:"Night trains return to the coast"`
	Channel     ident.ID            `json:"channel,omitempty" example:"\"travel\""`
	PublishedAt *time.Time          `json:"published_at,omitempty" doc:"A future time is an embargo. If omitted: unchanged, and at first now."`
	Status      articleevent.Status `json:"status,omitempty" enum:"published,down" doc:"If omitted: unchanged, and at first published."`
	URL         httpapi.Text        `json:"url,omitempty" maxLength:"2048" doc:"An http or https URL, or a path." example:"https://news.example/night-trains"`
	Author      httpapi.Text        `json:"author,omitempty" maxLength:"512" example:"Travel desk"`
	Tags        []ident.ID          `json:"tags,omitempty" maxItems:"64"`
	Metadata    metadata            `json:"metadata,omitzero" doc:"Any object of up to 8 KiB, returned with the article to every key."`
}

// A draft is an article as a client sent it.
type draft struct {
	ID ident.ID `json:"id" example:"\"1302862387124125698\""`
	Fields
	Keep []string `json:"keep,omitempty" maxItems:"5" enum:"channel,url,author,tags,metadata" doc:"Fields that an article which is registered keeps as they are."`
}

// metadata is a JSON object kept as its text, so that large numbers stay exact.
type metadata struct{ text json.RawMessage }

func (m *metadata) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, text)
	m.text = compact.Bytes()
	return err
}

func (metadata) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
}

// depth returns how deeply the object nests.
func (m metadata) depth() (deepest int) {
	decoder := json.NewDecoder(bytes.NewReader(m.text))
	decoder.UseNumber()
	for depth := 0; ; deepest = max(deepest, depth) {
		switch token, _ := decoder.Token(); token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if depth == 0 {
			return deepest
		}
	}
}

// faults returns what is wrong beyond the schema. path is where the fields are in the request.
func (f Fields) faults(path string) []httpapi.Fault {
	var faults []httpapi.Fault
	refuse := func(field, format string, args ...any) {
		faults = append(faults, httpapi.Fault{Location: path + "." + field, Message: fmt.Sprintf(format, args...)})
	}
	if !httpapi.Plausible(f.PublishedAt) {
		refuse("published_at", httpapi.Implausible)
	}
	// Sites put this in an href, where another scheme could run a script.
	// Browsers take a % that escapes nothing as it is.
	if link, err := url.Parse(strings.ReplaceAll(string(f.URL), "%", "")); err != nil || !slices.Contains([]string{"", "http", "https"}, link.Scheme) {
		refuse("url", "must be an http or https URL, or a path")
	}
	if i := slices.Index(f.Tags, ""); i >= 0 {
		refuse(fmt.Sprintf("tags[%d]", i), "must not be empty")
	}
	if len(f.Metadata.text) > maxMetadataBytes {
		refuse("metadata", "must be at most %d bytes", maxMetadataBytes)
	} else if f.Metadata.depth() > maxMetadataDepth {
		refuse("metadata", "must nest at most %d deep", maxMetadataDepth)
	}
	return faults
}

func batchFaults(drafts []draft) []httpapi.Fault {
	var faults []httpapi.Fault
	first := make(map[ident.ID]int, len(drafts))
	for i, d := range drafts {
		path := fmt.Sprintf("body.articles[%d]", i)
		switch earlier, repeated := first[d.ID]; {
		case d.ID == "":
			faults = append(faults, httpapi.Fault{Location: path + ".id", Message: "must not be empty"})
		case repeated:
			faults = append(faults, httpapi.Fault{Location: path + ".id", Message: fmt.Sprintf("repeats the id of articles[%d]", earlier)})
		default:
			first[d.ID] = i
		}
		faults = append(faults, d.faults(path)...)
	}
	return faults
}
