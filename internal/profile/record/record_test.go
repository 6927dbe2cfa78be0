package record_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const key = "g/shared"

var family = worlditem.AuthoredID("test")

// frame follows docs/format.md, so that any body can have a right checksum.
func frame(version, compression byte, body []byte) store.Entry {
	rest := append([]byte{version, compression}, body...)
	sum := crc32.Checksum(append([]byte(key), rest...), crc32.MakeTable(crc32.Castagnoli))
	return store.Entry{Key: key, Value: append(binary.BigEndian.AppendUint32(nil, sum), rest...)}
}

func row(n uint64, kind string) codec.Row {
	return codec.AppendItem(nil, &worlditem.StackItem{ID: family.Sub(n), Kind: kind}, 0)
}

func randomGroup(r packtest.Rand) record.Group {
	g := record.Group{Stamp: r.Whole()}
	for n := range r.Uint64N(20) {
		switch r.IntN(4) {
		case 0:
			g.Items = append(g.Items, row(n, r.Text()))
		case 1:
			g.Gone = append(g.Gone, family.Sub(n))
		case 2:
			g.Tiles = append(g.Tiles, record.TileEdit{Layer: r.Text(), Center: worlditem.Vec{X: r.Number(), Y: r.Number()}, Fill: tile.Fill{
				Tile:  worlditem.Tile{Set: r.Text(), Index: int32(r.Whole()), Flip: worlditem.Flip(r.Whole())},
				Value: int32(r.Whole()), Fade: r.Float32(), OffsetX: r.Float32(), OffsetY: -r.Float32(),
			}})
		default:
			args, _ := codec.AppendValue(nil, r.Value(2))
			origin := record.Origin{Peer: r.Text(), Sender: family, Group: randomPlace(r).Group, Script: r.Text(), Seen: r.Number(), Hops: uint8(n)}
			g.Actions = append(g.Actions, record.Action{
				ID: family.Sub(n), Target: family, Name: r.Text(), Args: args, Origin: packtest.Pick(r, record.Origin{}, origin),
			})
			if last := &g.Actions[len(g.Actions)-1]; r.IntN(3) == 0 {
				last.Far, last.Via = true, packtest.Pick(r, nil, []wigroup.Key{wigroup.SharedKey()})
			}
		}
	}
	return g
}

func randomHeader(r packtest.Rand) record.Header {
	h := record.Header{
		World: r.Text(), Title: r.Text(), ChunkSize: r.Number(), Levels: r.IntN(13), Tick: r.Int64(), Commit: r.Int64(),
		PlayTime: time.Duration(r.Int64N(1<<43)) * time.Millisecond, SavedAt: time.UnixMilli(r.Int64N(1 << 44)).UTC(),
	}
	for range r.IntN(3) {
		h.Fork(r.Text())
		other := h
		other.Fork("other" + r.Text())
		h.NoteMerged(other)
		h.Unrecorded = packtest.Pick(r, record.Revision{}, h.Revision())
	}
	return h
}

func randomPlace(r packtest.Rand) record.Place {
	group := packtest.Pick(r, wigroup.ChunkKey(r.Text(), 2, r.Whole(), r.Whole()), wigroup.ChildKey(family, r.Text()), wigroup.SharedKey())
	return packtest.Pick(r, record.Place{Fate: record.Destroyed}, record.Place{Fate: record.Consumed},
		record.Place{Fate: record.Kept, Group: group}, record.Place{Fate: record.Kept, Group: group, Holder: family})
}

func TestRecordsComeBack(t *testing.T) {
	f := record.NewFramer()
	packtest.Seeds(t, 300, func(r packtest.Rand) {
		g, h, p := randomGroup(r), randomHeader(r), randomPlace(r)
		gotGroup, err := f.OpenGroup(store.Entry{Key: key, Value: f.Seal(key, g.Append(nil))})
		require.NoError(t, err)
		require.Equal(t, g, gotGroup)
		gotHeader, err := record.DecodeHeader(h.Encode())
		require.NoError(t, err)
		require.Equal(t, h, gotHeader)
		gotPlace, err := record.DecodePlace(p.Encode())
		require.NoError(t, err)
		require.Equal(t, p, gotPlace)
	})
}

func TestPayloadsOfEverySizeComeBack(t *testing.T) {
	f, text := record.NewFramer(), bytes.Repeat([]byte("some text "), 1<<15)
	for n := 1; n <= len(text); n += max(1, n-300) {
		payload, err := f.Open(store.Entry{Key: key, Value: f.Seal(key, text[:n])})
		require.NoError(t, err)
		require.Equal(t, text[:n], payload)
	}
}

func TestAFrameIsAsDocumented(t *testing.T) {
	assert.Equal(t, frame(2, 0, []byte{0xc0}).Value, record.NewFramer().Seal(key, []byte{0xc0}))
}

func TestEveryFlippedBitCutAndWrongKeyIsDamage(t *testing.T) {
	f := record.NewFramer()
	for _, payload := range [][]byte{[]byte("short"), bytes.Repeat([]byte("compressed "), 100)} {
		sealed := f.Seal(key, payload)
		broken := []store.Entry{{Key: "g/other", Value: sealed}}
		for bit := range 8 * len(sealed) {
			flipped := slices.Clone(sealed)
			flipped[bit/8] ^= 1 << (bit % 8)
			broken = append(broken, store.Entry{Key: key, Value: flipped}, store.Entry{Key: key, Value: sealed[:bit/8]})
		}
		for _, e := range broken {
			_, err := f.Open(e)
			require.ErrorIs(t, err, store.ErrDamaged)
		}
	}
}

func TestANewerVersionIsRefusedByName(t *testing.T) {
	_, err := record.NewFramer().Open(frame(record.Version+1, 9, []byte("anything")))
	assert.ErrorIs(t, err, record.ErrNewer)
	assert.NotErrorIs(t, err, store.ErrDamaged)
	assert.ErrorContains(t, err, "version 3")
}

func TestARecordThatInflatesPastTheLimitIsRefusedWithLittleMemory(t *testing.T) {
	head, err := (&zstd.Header{HasFCS: true, FrameContentSize: record.MaxSize + 1, WindowSize: 1 << 17}).AppendTo(nil)
	require.NoError(t, err)
	unsized, err := (&zstd.Header{WindowSize: 1 << 17}).AppendTo(nil)
	require.NoError(t, err)
	zeros := bytes.Repeat([]byte{0x02, 0x00, 0x10, 0x00}, 1<<15) // blocks of 128 KiB each
	for _, body := range [][]byte{slices.Concat(head, zeros), slices.Concat(unsized, zeros)} {
		f := record.NewFramer()
		allocated := packtest.Allocated(func() {
			_, err := f.Open(frame(1, 1, body))
			assert.ErrorIs(t, err, store.ErrDamaged)
		})
		assert.Less(t, allocated, 1<<20)
	}
}

func TestAListThatLiesAboutItsLengthIsRefusedWithLittleMemory(t *testing.T) {
	start := pack.Array(pack.Array(pack.Int(pack.Array(nil, 5), 0), 0), 0)
	for _, tiles := range append(packtest.Liars(), append(pack.Array(nil, 1<<20), make([]byte, 11<<20)...)) {
		payload := slices.Concat(start, tiles)
		allocated := packtest.Allocated(func() {
			_, err := record.DecodeGroup(payload)
			assert.ErrorIs(t, err, store.ErrDamaged)
		})
		assert.Less(t, allocated, 1<<20)
	}
}

func TestItemsMustBeInOrderAndDistinct(t *testing.T) {
	for _, g := range []record.Group{
		{Items: []codec.Row{row(2, "a"), row(1, "a")}},
		{Items: []codec.Row{row(1, "a"), row(1, "b")}},
		{Gone: []worlditem.ID{family.Sub(2), family.Sub(1)}},
	} {
		_, err := record.DecodeGroup(g.Append(nil))
		assert.ErrorIs(t, err, store.ErrDamaged)
	}
}

func TestOnlyAnEmptyStoreMayLackAHeader(t *testing.T) {
	f, s := record.NewFramer(), store.NewMemory()
	_, found, err := f.ReadHeader(t.Context(), s)
	require.NoError(t, err)
	assert.False(t, found)
	require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: key, Value: []byte{1}}}))
	_, _, err = f.ReadHeader(t.Context(), s)
	assert.ErrorIs(t, err, store.ErrDamaged)
}

// fuzzRecord checks that a decoder reports damage or gives what encodes stably.
func fuzzRecord[T any](f *testing.F, random func(packtest.Rand) T, encode func(T) []byte, decode func([]byte) (T, error)) {
	for seed := range uint64(6) {
		f.Add(encode(random(packtest.Rand{Rand: rand.New(rand.NewPCG(seed, 0))})))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		v, err := decode(b)
		if err != nil {
			require.ErrorIs(t, err, store.ErrDamaged)
			return
		}
		again, err := decode(encode(v))
		require.NoError(t, err)
		require.Equal(t, encode(v), encode(again))
	})
}

func FuzzGroup(f *testing.F) {
	fuzzRecord(f, randomGroup, func(g record.Group) []byte { return g.Append(nil) }, record.DecodeGroup)
}

func randomPage(r packtest.Rand) record.Page {
	if r.IntN(4) == 0 {
		return record.Page{Directory: []worlditem.ID{{}, family.Sub(1), family.Sub(2)}}
	}
	p := record.Page{Group: randomGroup(r), Order: make(map[worlditem.ID]int64)}
	for n := range uint64(20) {
		p.SetRevision(family.Sub(n), record.Revision{Branch: packtest.Pick(r, "a", "b"), Commit: r.Int64N(2)})
		p.Order[family.Sub(n)] = r.Whole()
	}
	return p
}

func FuzzPage(f *testing.F) {
	decode := func(b []byte) (record.Page, error) { return record.DecodePage(b, record.Everything) }
	fuzzRecord(f, randomPage, func(p record.Page) []byte { return p.Append(nil) }, decode)
}

func FuzzRemoval(f *testing.F) {
	random := func(r packtest.Rand) record.Removal {
		return record.Removal{Fate: packtest.Pick(r, 0, record.Destroyed), Revision: record.Revision{Branch: r.Text(), Commit: r.Int64()}}
	}
	fuzzRecord(f, random, record.Removal.Encode, record.DecodeRemoval)
}

// FuzzLists gives any payload to the readers of the lineage and of the unsaved items.
func FuzzLists(f *testing.F) {
	var shared record.Header
	shared.Fork("first")
	_, lineage := shared.Payloads()
	f.Add(lineage)
	f.Add(pack.Marshal([]record.Unsaved{{Item: family, Group: wigroup.SharedKey(), Size: 1 << 30}}))
	f.Add(pack.Marshal([]wigroup.Key{wigroup.ChildKey(family, "room")}))
	framer := record.NewFramer()
	f.Fuzz(func(t *testing.T, payload []byte) {
		e, h := store.Entry{Key: key, Value: framer.Seal(key, payload)}, shared
		_, errUnsaved := framer.OpenUnsaved(e)
		_, errDoomed := framer.OpenDoomed(e)
		for _, err := range []error{errUnsaved, errDoomed, framer.OpenLineage(e, &h)} {
			require.True(t, err == nil || errors.Is(err, store.ErrDamaged), err)
		}
		require.Equal(t, shared.Revision(), h.Revision())
	})
}

func FuzzHeader(f *testing.F) { fuzzRecord(f, randomHeader, record.Header.Encode, record.DecodeHeader) }

func FuzzWake(f *testing.F) {
	random := func(r packtest.Rand) record.Wake {
		journey := &worlditem.Journey{Route: []worlditem.Vec{{}, {X: r.Float64()}}, Speed: 2}
		return record.Wake{Group: wigroup.ChildKey(family, "a"), Due: r.Int64(), Kind: r.Text(), Journey: packtest.Pick(r, nil, journey)}
	}
	fuzzRecord(f, random, record.Wake.Encode, func(b []byte) (record.Wake, error) { return record.DecodeWake(family, b) })
}

func FuzzPlace(f *testing.F) { fuzzRecord(f, randomPlace, record.Place.Encode, record.DecodePlace) }

func FuzzFrame(f *testing.F) {
	framer := record.NewFramer()
	sealed := framer.Seal(key, bytes.Repeat([]byte("some text, and more text. "), 20))
	f.Add(sealed[5], sealed[6:])
	f.Fuzz(func(t *testing.T, compression byte, body []byte) {
		payload, err := framer.Open(frame(1, compression, body))
		if err != nil {
			require.ErrorIs(t, err, store.ErrDamaged)
			return
		}
		require.NotEmpty(t, payload)
		require.LessOrEqual(t, len(payload), record.MaxSize)
	})
}
