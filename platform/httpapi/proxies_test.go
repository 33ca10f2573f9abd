package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheHeaderCountsOnlyFromATrustedProxy(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		header, value, peer, want string
		stray                     bool
	}{
		{"X-Forwarded-For", "203.0.113.7", "10.0.0.1:1", "203.0.113.7", false},
		{"x-forwarded-for", "198.51.100.1, 203.0.113.7, 10.0.0.2", "10.0.0.1:1", "203.0.113.7", false},
		{"X-Forwarded-For", "::ffff:203.0.113.7", "[::1]:1", "203.0.113.7", false},
		{"X-Forwarded-For", "203.0.113.7, unknown", "10.0.0.1:1", "10.0.0.1", false},
		{"X-Forwarded-For", "203.0.113.7", "192.0.2.1:1", "192.0.2.1", true},
		{"X-Forwarded-For", "10.0.0.1", "[fe80::1%eth0]:1", "fe80::1", true},
		{"Forwarded", `for="[2001:db8::1]:4711";proto=https`, "10.0.0.1:1", "2001:db8::1", false},
		{"CF-Connecting-IP", "203.0.113.7", "10.0.0.1:1", "203.0.113.7", false},
	} {
		proxies, err := NewProxies(c.header, []string{"10.0.0.0/8", "::1"})
		require.NoError(t, err)
		request := &http.Request{RemoteAddr: c.peer, Header: http.Header{}}
		request.Header.Set(c.header, c.value)
		assert.Equal(t, c.want, proxies.clientOf(request).String(), c)
		assert.Equal(t, c.stray, proxies.Stray(), c)
	}

	_, err := NewProxies("X-Forwarded-For", []string{"proxy.example"})
	assert.ErrorContains(t, err, "must list addresses or ranges")
}
