package behavior

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/bus"
)

func batchOf(t *testing.T, source string, first int64, ids ...string) batch {
	t.Helper()
	p := newParcel(1)
	for _, id := range ids {
		p.add(0, &event{article: []byte("a"), id: []byte(id)}, 1)
	}
	batches, err := decodeBatch(nil, bus.Record{Value: p.records(source, first)[0].Value})
	require.NoError(t, err)
	return batches[0]
}

// Records wait in queues and topics across an upgrade.
func TestTheRecordFormatNeverChanges(t *testing.T) {
	t.Parallel()
	const record = "\x01\x02s\x0e\x02" + "\x04\x12" + "\x0a\x00\x00\x00\x00\x00\x00\x00" + "\x07\x00\x00\x00\x00\x00\x00\x00" + "\x00\x02a\x02r\x02i\x02c"
	want := event{
		action: turnOn, signal: behaviorevent.Comments, received: 10, at: 7, source: "s", position: 9,
		article: []byte("a"), reader: []byte("r"), id: []byte("i"), comment: []byte("c"),
	}
	assert.Equal(t, record, string(appendEvent(header("s", 7, 1), &want, 2)))
	events, err := decodeRecord(nil, bus.Record{Value: []byte(record)})
	require.NoError(t, err)
	assert.Equal(t, []event{want}, events)
}

func TestEventsThatASourceSendsAgainArePassedOver(t *testing.T) {
	t.Parallel()
	sent := []batch{
		batchOf(t, "relay", 0, "a", "b"), batchOf(t, "other", 0, "x"), batchOf(t, "relay", 2, "b", "c", "d"),
		batchOf(t, "", 0, "y"), batchOf(t, "", 0, "y"), batchOf(t, "relay", 0, "a"),
	}
	var singles []batch
	for _, b := range sent {
		singles = append(singles, b.split()...)
	}
	for _, batches := range [][]batch{sent, singles} {
		marks, ids := positions{"relay": new(int64(1)), "other": new(int64(-1))}, ""
		for chunk := range marks.undelivered(batches, 2) {
			for _, e := range chunk {
				ids += string(e.id)
			}
		}
		assert.Equal(t, "bxcdyy", ids)
		assert.EqualValues(t, 7, *marks["relay"])
	}
}
