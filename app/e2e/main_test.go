// Package e2e tests hotboard from the outside, through its API and its topics.
package e2e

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

var (
	noon      = apptest.Noon
	yesterday = noon.Add(-day)
	// now stands for an event's time of receipt.
	now time.Time
)
