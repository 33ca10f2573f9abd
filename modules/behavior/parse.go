package behavior

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-faster/jx"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
)

// clockSlack is how far ahead a client's clock may be.
const clockSlack = 5 * time.Minute

// eventJSON documents what a parser reads.
type eventJSON struct {
	Type      string    `json:"type" enum:"view,like,unlike,collect,uncollect,comment,uncomment,share" example:"like"`
	ArticleID ident.ID  `json:"article_id" example:"\"1302862387124125698\""`
	UserID    ident.ID  `json:"user_id,omitempty" doc:"The reader. Likes and collections need it." example:"\"reader-7\""`
	ID        ident.ID  `json:"id,omitempty" doc:"Makes a resend safe: an id counts once for its article." example:"\"0b9d6f3e\""`
	At        time.Time `json:"at,omitzero" doc:"When it happened; by default, when it is received."`
	CommentID ident.ID  `json:"comment_id,omitempty" doc:"Lets a comment be taken back. An uncomment needs it."`
}

// A parser reads and checks events in JSON, for HTTP and Kafka alike. It reads
// each byte once and allocates nothing for a good event.
type parser struct {
	json     jx.Decoder
	received time.Time
	// ignoreTimes gives each event the time of receipt, whatever it says.
	ignoreTimes bool
	// damaged says that the text has half of a surrogate pair, which the decoder reads as U+FFFD.
	damaged bool
	// faults are located by field name, relative to their event.
	faults []httpapi.Fault
}

func (p *parser) reset(text []byte) {
	p.json.ResetBytes(text)
	p.damaged = bytes.IndexByte(text, '\\') >= 0 && !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true))
}

// broken words an error of the decoder.
func broken(err error) error {
	return fmt.Errorf("not valid JSON: %.200s", strings.NewReplacer("callback: ", "", "skip: ", "").Replace(err.Error()))
}

func (p *parser) refuse(field string, cause error) {
	if len(p.faults) < httpapi.MaxFaults {
		p.faults = append(p.faults, httpapi.Fault{Location: field, Message: cause.Error()})
	}
}

var (
	errUnknownField = errors.New("unknown field")
	errRequired     = errors.New("is required")
	errRepeated     = errors.New("must be given once")
	errSurrogate    = errors.New("must not have half of a surrogate pair")
	errNotObject    = errors.New("must be an object")
	errType         = errors.New("must be view, like, unlike, collect, uncollect, comment, uncomment or share")
	errTime         = errors.New("must be an RFC 3339 time, such as 2026-10-25T08:30:00Z")
	errEarly        = errors.New("must not be before 1970")
	errAhead        = fmt.Errorf("must not be more than %.0f minutes ahead", clockSlack.Minutes())
)

// event reads the next value into e. What is wrong with it goes to p.faults;
// an error means that the JSON itself is broken.
func (p *parser) event(e *event) error {
	*e = event{received: p.received.UnixMicro(), at: p.received.UnixMicro()}
	if p.json.Next() != jx.Object {
		p.refuse("", errNotObject)
		return p.json.Skip()
	}
	var (
		typeName []byte
		given    uint8 // a bit for each field
	)
	before := len(p.faults)
	err := p.json.ObjBytes(func(_ *jx.Decoder, field []byte) (err error) {
		var bit uint8
		switch string(field) {
		case "type":
			bit = 1 << 0
			typeName, err = p.text("type", errType)
		case "article_id":
			bit = 1 << 1
			e.article, err = p.id("article_id")
		case "user_id":
			bit = 1 << 2
			e.reader, err = p.id("user_id")
		case "id":
			bit = 1 << 3
			e.id, err = p.id("id")
		case "comment_id":
			bit = 1 << 4
			e.comment, err = p.id("comment_id")
		case "at":
			bit = 1 << 5
			err = p.time(e)
		default:
			p.refuse(string(field), errUnknownField)
			err = p.json.Skip()
		}
		if given&bit != 0 {
			p.refuse(string(field), errRepeated)
		}
		given |= bit
		return err
	})
	if err == nil && len(p.faults) == before {
		p.classify(e, typeName)
	}
	return err
}

// classify sets what the event does, and checks that it has the fields for it.
func (p *parser) classify(e *event, typeName []byte) {
	switch string(typeName) {
	case "view":
		e.action, e.signal = occur, behaviorevent.Views
	case "share":
		e.action, e.signal = occur, behaviorevent.Shares
	case "like":
		e.action, e.signal = turnOn, behaviorevent.Likes
	case "unlike":
		e.action, e.signal = turnOff, behaviorevent.Likes
	case "collect":
		e.action, e.signal = turnOn, behaviorevent.Collections
	case "uncollect":
		e.action, e.signal = turnOff, behaviorevent.Collections
	case "comment":
		e.action, e.signal = turnOn, behaviorevent.Comments
		if e.comment == nil {
			e.action = occur
		}
	case "uncomment":
		e.action, e.signal = turnOff, behaviorevent.Comments
	default:
		p.refuse("type", errType)
		return
	}
	isComment := e.signal == behaviorevent.Comments
	switch {
	case e.article == nil:
		p.refuse("article_id", errRequired)
	case !isComment && e.comment != nil:
		p.refuse("comment_id", fmt.Errorf("does not belong in an event of type %s", typeName))
	case e.action != occur && isComment && e.comment == nil:
		p.refuse("comment_id", fmt.Errorf("is required for type %s", typeName))
	case e.action != occur && !isComment && e.reader == nil:
		p.refuse("user_id", fmt.Errorf("is required for type %s", typeName))
	}
}

// text returns a string's bytes, or nil for null and for any other value, which it refuses.
func (p *parser) text(field string, otherwise error) ([]byte, error) {
	switch p.json.Next() {
	case jx.String:
		return p.json.StrBytes()
	case jx.Null:
	default:
		p.refuse(field, otherwise)
	}
	return nil, p.json.Skip()
}

func (p *parser) id(field string) (id []byte, err error) {
	if p.json.Next() == jx.Number {
		id, err = p.json.Num()
		if !ident.IsInteger(id) {
			p.refuse(field, ident.ErrType)
			return nil, err
		}
	} else if id, err = p.text(field, ident.ErrType); id == nil {
		return nil, err
	}
	if fault := ident.Check(id); fault != nil {
		p.refuse(field, fault)
	} else if p.damaged && bytes.Contains(id, []byte("\uFFFD")) {
		p.refuse(field, errSurrogate) // two such ids would become one
	}
	return id, err
}

func (p *parser) time(e *event) error {
	text, err := p.text("at", errTime)
	if text == nil || p.ignoreTimes {
		return err
	}
	var at time.Time
	if at.UnmarshalText(text) != nil {
		p.refuse("at", errTime)
	} else if at, fault := happened(at, p.received); fault != nil {
		p.refuse("at", fault)
	} else {
		e.at = at.UnixMicro()
	}
	return err
}

// happened returns the time at which something counts, given the time that a client gave it.
func happened(at, received time.Time) (time.Time, error) {
	switch {
	case at.Unix() < 0:
		return at, errEarly
	case at.After(received.Add(clockSlack)):
		return at, errAhead
	case at.After(received):
		return received, nil
	}
	return at, nil
}

// end checks that nothing but white space follows.
func (p *parser) end() error {
	if err := p.json.Skip(); !errors.Is(err, io.EOF) {
		return errors.New("unexpected data after the value")
	}
	return nil
}
