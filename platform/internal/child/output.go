package child

import (
	"bytes"
	"strings"
	"sync"
)

const tailLines = 20

// output splits what a process prints into lines and keeps the last few for error messages.
type output struct {
	log func(line string)

	mu      sync.Mutex
	partial []byte
	last    []string
}

func (o *output) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()

	o.partial = append(o.partial, b...)
	for {
		line, rest, complete := bytes.Cut(o.partial, []byte("\n"))
		if !complete {
			return len(b), nil
		}
		o.partial = rest
		o.last = append(o.last[max(0, len(o.last)-tailLines+1):], string(line))
		if o.log != nil {
			o.log(string(line))
		}
	}
}

func (o *output) tail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.TrimSpace(strings.Join(o.last, "\n") + "\n" + string(o.partial))
}
