package bolt

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

const oldGroups, oldItems = 4, 900 // enough for each group to become pages

func oldGroup(g int) wigroup.Key { return wigroup.ChunkKey("", 0, int64(g), 0) }

func oldItem(g, i int, tick int64) codec.Row {
	id := worlditem.IDFromBytes([16]byte{0: 1, 13: byte(g), 14: byte(i >> 8), 15: byte(i)})
	return codec.AppendItem(nil, &worlditem.StackItem{ID: id, Kind: "Rock", Stamp: tick}, 0)
}

func inFormat1(key string, payload []byte) store.Write {
	frame := append([]byte{1, 0}, payload...)
	sum := crc32.Checksum(append([]byte(key), frame...), castagnoli)
	return store.Write{Key: key, Value: append(binary.BigEndian.AppendUint32(nil, sum), frame...)}
}

// loadedAs returns the header and the groups as a game would read them.
func loadedAs(t *testing.T, s store.Store) model {
	profile := journal.NewProfile(s)
	h, _, err := profile.Header(t.Context())
	require.NoError(t, err)
	loaded := model{record.HeaderKey: h.Encode()}
	for g := range oldGroups {
		saved, err := profile.Group(t.Context(), oldGroup(g), nil)
		require.NoError(t, err)
		require.NoError(t, saved.Damage)
		require.Len(t, saved.Items, oldItems)
		loaded[oldGroup(g).String()] = saved.Append(nil)
	}
	return loaded
}

// Each commit raises one more group of a format 1 profile to pages, and the later ones change pages.
func TestPowerLossInAnUpgradeLeavesAWholeCommit(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 0))
	for size, sector := range map[pages.Size]int{pages.OldSize: 512, pages.NewSize: 4096} {
		s, crashed := mustOpen(t, emptyProfile(t, size)), tempPath(t)
		h := record.Header{ChunkSize: 256, Levels: 4, Branches: []record.Branch{{Name: "first"}}}
		writes := []store.Write{inFormat1(record.HeaderKey, h.Encode())}
		for g := range oldGroups {
			var group record.Group
			for i := range oldItems {
				group.Items = append(group.Items, oldItem(g, i, 0))
			}
			writes = append(writes, inFormat1(record.GroupPrefix+oldGroup(g).String(), group.Append(nil)))
		}
		require.NoError(t, s.Commit(t.Context(), writes))
		profile := journal.NewProfile(s)
		for n := range oldGroups + 2 {
			old, before := readFile(t, s.Path()), loadedAs(t, s)
			var batch journal.Batch
			h.Commit, h.Tick = h.Commit+1, h.Tick+1
			row := oldItem(n%oldGroups, n*100, h.Tick)
			batch.Put(oldGroup(n%oldGroups), row.ID(), row)
			_, err := profile.Commit(t.Context(), &batch, h)
			require.NoError(t, err)
			fresh, after := readFile(t, s.Path()), loadedAs(t, s)
			for try := range rounds(2, 200) {
				inMeta := try%2 == 1
				writeFile(t, crashed, powerLoss(rng, old, fresh, size, sector, inMeta))
				survivor, err := OpenReadOnly(crashed)
				require.NoError(t, err)
				got := loadedAs(t, survivor)
				require.True(t, maps.EqualFunc(got, before, bytes.Equal) || inMeta && maps.EqualFunc(got, after, bytes.Equal), "commit %d, try %d", n, try)
				require.NoError(t, survivor.Close())
			}
		}
	}
}
