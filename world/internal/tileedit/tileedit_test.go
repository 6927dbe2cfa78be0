package tileedit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

func sampleJob() job {
	pos := worlditem.Pos{Space: "cave", X: 3, Y: -4.5}
	return job{
		request: worlditem.AuthoredID("request"), allOrNone: true, tell: worlditem.AuthoredID("miner"), tellIn: wigroup.PlayerKey("ada"),
		err: fault.ToRemote(fault.ErrUnexpectedTile),
		cells: []cell{
			{Edit: tile.Edit{Layer: "Walls", Pos: pos, Restore: true, If: &tile.Fill{Value: 2}}, state: refused},
			{Edit: tile.Edit{Layer: "Walls", Pos: pos, Fill: tile.Fill{Fade: 0.5}}, state: undoing, wasEdited: true,
				change: tile.Change{Layer: "Walls", Pos: pos.Add(1, 1), Was: tile.Fill{Value: 1}, Now: tile.Fill{Fade: 0.5}}},
		},
	}
}

func TestAJobComesBackAsItWasSaved(t *testing.T) {
	want := sampleJob()
	got, err := decodeJob(want.encode())
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestOneRefusalUndoesTheRestOnlyIfTheyGoTogether(t *testing.T) {
	for allOrNone, want := range map[bool][]state{false: {done, refused, waiting}, true: {undoing, refused, refused}} {
		j := job{allOrNone: allOrNone, cells: []cell{{state: done}, {}, {}}}
		j.refuse(&j.cells[1], fault.ErrUnexpectedTile)
		assert.Equal(t, want, []state{j.cells[0].state, j.cells[1].state, j.cells[2].state})
		assert.ErrorIs(t, j.err, fault.ErrUnexpectedTile)
	}
}

func FuzzDecodeJob(f *testing.F) {
	sample := sampleJob()
	f.Add(sample.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if j, err := decodeJob(data); err == nil {
			_, err := decodeJob(j.encode())
			require.NoError(t, err)
		}
	})
}
