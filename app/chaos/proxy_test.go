package chaos

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
)

func init() { toxics.Register("valve", new(valve)) }

// A proxy is the network between hotboard and one server.
type proxy struct {
	*toxiproxy.Proxy
	requests, answers *valve
}

// newProxy returns a proxy from the address listen to a server.
func newProxy(t *testing.T, listen, server string) *proxy {
	t.Helper()
	inner := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), "chaos", listen, server)
	addValve := func(stream string) *valve {
		toxic, err := inner.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type": "valve", "stream": %q}`, stream)))
		require.NoError(t, err)
		return toxic.Toxic.(*valve)
	}
	p := &proxy{inner, addValve("upstream"), addValve("downstream")}
	require.NoError(t, p.Start())
	t.Cleanup(p.Stop)
	return p
}

// interpose returns a proxy to the server of a URL, and changes the URL to lead through it.
func interpose(t *testing.T, address *string) *proxy {
	t.Helper()
	u, err := url.Parse(*address)
	require.NoError(t, err)
	p := newProxy(t, "127.0.0.1:0", u.Host)
	u.Host = p.Listen
	*address = u.String()
	return p
}

// A valve is a toxic that stays on every connection and obeys the rule of the
// moment. The stock toxics cannot aim at a commit, and adding one to live
// connections is a data race.
type valve struct{ rule atomic.Pointer[rule] }

type rule struct {
	effect effect
	aim    func(data []byte) bool
	hit    func()
	lifted chan struct{}
}

// An effect is what happens to the data that a rule aims at.
type effect int

const (
	// stall holds it back until the rule is lifted, even if its sender has given up by then.
	stall effect = iota
	// cutBefore ends the connection in its place.
	cutBefore
	// cutAfter delivers it, and ends the connection before the answer.
	cutAfter
)

func anything([]byte) bool { return true }

func isCommit(data []byte) bool { return bytes.HasSuffix(data, []byte("commit\x00")) }

// isProduce knows a Kafka request by the API key after its length.
func isProduce(data []byte) bool {
	return len(data) > 6 && data[4] == 0 && data[5] == 0 && bytes.Contains(data, []byte("hotboard"))
}

// set puts a rule in force until lift is called. hit is closed when it first applies.
func (v *valve) set(effect effect, aim func([]byte) bool) (hit <-chan struct{}, lift func()) {
	first := make(chan struct{})
	r := &rule{effect, aim, sync.OnceFunc(func() { close(first) }), make(chan struct{})}
	v.rule.Store(r)
	return first, sync.OnceFunc(func() {
		v.rule.Store(nil)
		close(r.lifted)
	})
}

// Pipe implements toxics.Toxic.
func (v *valve) Pipe(stub *toxics.ToxicStub) {
	defer stub.Close()
	for chunk := range stub.Input {
		r := v.rule.Load()
		if r == nil || !r.aim(chunk.Data) {
			stub.Output <- chunk
			continue
		}
		r.hit()
		if r.effect == stall {
			<-r.lifted
		}
		if r.effect != cutBefore {
			stub.Output <- chunk
		}
		if r.effect != stall {
			return
		}
	}
}
