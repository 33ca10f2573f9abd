package app

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/hotboard/hotboard/bench/load"
)

type benchCommand struct {
	URL         string        `default:"http://127.0.0.1:8080" help:"The server."`
	Key         string        `required:"" placeholder:"KEY" help:"A write or admin key."`
	Yes         bool          `env:"-" help:"Do not ask before writing."`
	ViewDedupe  time.Duration `default:"30m" help:"The server's setting of this name, to check its counts by."`
	Shape       string        `env:"-" default:"zipf" enum:"zipf,uniform,viral,likes,channels,untimed" help:"The kind of traffic: ${enum}."`
	Articles    int           `env:"-" default:"1000" help:"How many articles to register."`
	Readers     int           `env:"-" default:"100000" help:"How many readers to play."`
	Events      int           `env:"-" default:"500000" help:"How many events to send. Each takes about 150 bytes of memory."`
	Batch       int           `env:"-" default:"500" help:"Events in a request."`
	Connections int           `env:"-" default:"8" help:"Requests in flight."`
}

func (c benchCommand) Run(ctx context.Context, to console) error {
	options := load.Options{
		URL: c.URL, Key: c.Key, ViewDedupe: c.ViewDedupe, Shape: c.Shape,
		Articles: c.Articles, Readers: c.Readers, Events: c.Events, Batch: c.Batch, Connections: c.Connections,
	}
	return load.Run(ctx, to.out, options, func(warning string) error {
		fmt.Fprintln(to.err, warning)
		if c.Yes {
			return nil
		}
		fmt.Fprint(to.err, "Go on? [y/N] ")
		if !answersYes(ctx) {
			return errors.New("nothing was written: answer y, or pass --yes")
		}
		return nil
	})
}

// answersYes reads a line of standard input, unless ctx ends first.
func answersYes(ctx context.Context) bool {
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no input is no answer
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
