package httpapi

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/realclientip/realclientip-go"
)

// strayFor is how long Stray remembers a peer.
const strayFor = time.Hour

// Proxies finds a client's address behind the reverse proxies that we trust.
type Proxies struct {
	header   string
	trusted  []net.IPNet
	strategy realclientip.Strategy
	strayAt  atomic.Pointer[time.Time]
}

// NewProxies believes header only from peers in trusted, which holds addresses and CIDR ranges.
func NewProxies(header string, trusted []string) (*Proxies, error) {
	ranges, err := realclientip.AddressesAndRangesToIPNets(trusted...)
	if err != nil {
		return nil, fmt.Errorf("must list addresses or ranges such as 10.0.0.0/8: %w", err)
	}
	p := &Proxies{header: http.CanonicalHeaderKey(header), trusted: ranges}
	if p.header == "X-Forwarded-For" || p.header == "Forwarded" {
		// Each proxy appends to these, so all left of the first stranger may be forged.
		p.strategy, err = realclientip.NewRightmostTrustedRangeStrategy(header, ranges)
	} else {
		p.strategy, err = realclientip.NewSingleIPHeaderStrategy(header)
	}
	return p, err
}

// clientOf returns the address of a request's client, or of its peer if no trusted proxy names one.
func (p *Proxies) clientOf(r *http.Request) netip.Addr {
	peer := realclientip.RemoteAddrStrategy{}.ClientIP(nil, r.RemoteAddr)
	named := ""
	if ip := net.ParseIP(peer); slices.ContainsFunc(p.trusted, func(n net.IPNet) bool { return n.Contains(ip) }) {
		named = p.strategy.ClientIP(r.Header, r.RemoteAddr)
	} else if r.Header[p.header] != nil {
		p.strayAt.Store(new(time.Now()))
	}
	address, _ := netip.ParseAddr(cmp.Or(named, peer)) // the library has checked both
	return address.WithZone("")
}

// Stray reports whether the header has lately come from a peer that is not
// trusted. Most often that is a proxy which the settings do not name.
func (p *Proxies) Stray() bool {
	at := p.strayAt.Load()
	return at != nil && time.Since(*at) < strayFor
}

// A Visitor is whoever sends something with a public key.
type Visitor struct {
	Address   netip.Addr
	UserAgent string
}

// maxUserAgent is past the length of any browser's.
const maxUserAgent = 512

func (p *Proxies) visitorOf(r *http.Request) *Visitor {
	agent := r.UserAgent()
	return &Visitor{Address: p.clientOf(r), UserAgent: agent[:min(len(agent), maxUserAgent)]}
}
