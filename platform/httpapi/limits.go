package httpapi

import "time"

// The limits that every call shares. docs/security.md lists them for users.
const (
	// maxHeaderBytes fits a URL with 100 of the longest ids.
	maxHeaderBytes = 64 << 10
	defaultMaxBody = 1 << 20
	maxPublicBody  = 256 << 10
	maxDepth       = 32
	maxValues      = 250_000

	publicCalls, publicMemory   = 512, 64 << 20
	privateCalls, privateMemory = 1024, 256 << 20

	// spareConnections are accepted past the limit, only to be told of it.
	spareConnections = 1000

	headerTimeout = 10 * time.Second
	// bodyTimeout is how long a client may take to send a request's body.
	bodyTimeout = 30 * time.Second
	// callTimeout ends a call whose database has stopped answering.
	callTimeout = 35 * time.Second
	// answerTimeout frees what a client holds by not reading.
	answerTimeout = 2 * time.Minute
	idleTimeout   = 2 * time.Minute
)
