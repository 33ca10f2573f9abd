package app

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/hotboard/hotboard/bench/load"
	"github.com/hotboard/hotboard/platform/bus"
)

type deadLettersCommand struct {
	Remote

	List    listDeadLetters    `cmd:"" help:"List dead letters, newest first."`
	Show    showDeadLetter     `cmd:"" help:"Print a dead letter's record."`
	Replay  replayDeadLetters  `cmd:"" help:"Hand dead letters to their consumers again. Each counts once."`
	Discard discardDeadLetters `cmd:"" help:"Delete dead letters."`
}

func (c *deadLettersCommand) call(ctx context.Context, method, path string, in, out any) error {
	return load.Client(c.Remote).Call(ctx, method, "/v1/dead-letters"+path, in, out)
}

type listDeadLetters struct {
	Topic string `env:"-" help:"Only those of this topic."`
	Limit int    `env:"-" default:"100" help:"How many, up to 1000."`
}

func (c listDeadLetters) Run(ctx context.Context, server *deadLettersCommand, to console) error {
	var page struct {
		Items []bus.DeadLetter `json:"items"`
	}
	query := url.Values{"topic": {c.Topic}, "limit": {strconv.Itoa(c.Limit)}}
	if err := server.call(ctx, http.MethodGet, "?"+query.Encode(), nil, &page); err != nil {
		return err
	}
	table := tabwriter.NewWriter(to.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tRECEIVED\tTOPIC\tREASON\tRECORD")
	for _, letter := range page.Items {
		// Quoted, so that a record cannot send commands to the terminal.
		fmt.Fprintf(table, "%d\t%s\t%s\t%.100q\t%#.80q\n", letter.ID, letter.ReceivedAt.Format(time.RFC3339), letter.Topic, letter.Reason, letter.Text)
	}
	return table.Flush()
}

type showDeadLetter struct {
	ID  int64 `arg:""`
	Raw bool  `env:"-" help:"Print the record's exact bytes and nothing else, to save them to a file."`
}

func (c showDeadLetter) Run(ctx context.Context, server *deadLettersCommand, to console) (err error) {
	var letter bus.DeadLetter
	if err := server.call(ctx, http.MethodGet, fmt.Sprintf("/%d", c.ID), nil, &letter); err != nil {
		return err
	}
	if c.Raw {
		_, err = to.out.Write(letter.Payload)
	} else {
		_, err = fmt.Fprintf(to.out, "Topic:    %s\nReceived: %s\nReason:   %q\nRecord:   %#q\n",
			letter.Topic, letter.ReceivedAt.Format(time.RFC3339), letter.Reason, letter.Payload)
	}
	return err
}

type replayDeadLetters struct {
	IDs  []int64 `arg:"" name:"id"`
	Text string  `env:"-" help:"A corrected record to replay in the place of one letter."`
}

func (c replayDeadLetters) Run(ctx context.Context, server *deadLettersCommand, to console) error {
	if c.Text != "" && len(c.IDs) > 1 {
		return fmt.Errorf("--text corrects one letter, not %d", len(c.IDs))
	}
	for _, id := range c.IDs {
		if err := server.call(ctx, http.MethodPost, fmt.Sprintf("/%d/replay", id), map[string]string{"text": c.Text}, nil); err != nil {
			return err
		}
		fmt.Fprintln(to.out, "replayed", id)
	}
	return nil
}

type discardDeadLetters struct {
	IDs []int64 `arg:"" name:"id"`
}

func (c discardDeadLetters) Run(ctx context.Context, server *deadLettersCommand, to console) error {
	for _, id := range c.IDs {
		if err := server.call(ctx, http.MethodDelete, fmt.Sprintf("/%d", id), nil, nil); err != nil {
			return err
		}
		fmt.Fprintln(to.out, "discarded", id)
	}
	return nil
}
