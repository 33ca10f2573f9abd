// Package chaos breaks hotboard and the servers under it, and checks the
// promises and procedures of docs/operations.md.
package chaos

import (
	"testing"
	"time"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type (
	M      = apptest.M
	Event  = apptest.Event
	Counts = apptest.Counts
	Shape  = apptest.Shape
)

const day = 24 * time.Hour

// now stands for an event's time of receipt.
var now time.Time
