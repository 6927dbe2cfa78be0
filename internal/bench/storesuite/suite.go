// Package storesuite measures saving and loading, beside plain bbolt and msgpack.
package storesuite

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/world"
)

const (
	itemsPerGroup = 200
	kindCount     = 8
	chunkSize     = 256
	rowLength     = 40 // chunks
	damage        = 1  // to every item, between the two saves
)

type health struct{ HP, Max int32 }

type brain struct {
	Mode  string
	Timer float32
}

// result is one side of one round.
type result struct {
	save, load time.Duration
	bytes      int64
	checksum
}

// checksum shows that both sides read the same things.
type checksum struct{ items, sum int64 }

func (c *checksum) add(h health, b brain) {
	c.items++
	c.sum += int64(h.HP) + int64(h.Max) + int64(len(b.Mode)) + int64(b.Timer)
}

func timed(work func() error) (time.Duration, error) {
	runtime.GC()
	start := time.Now()
	err := work()
	return time.Since(start), err
}

func kindName(n int) string { return fmt.Sprint("Creature", n) }

func posInChunk(n int, r *rand.Rand) world.Pos {
	return world.Pos{X: (float64(n%rowLength) + r.Float64()) * chunkSize, Y: (float64(n/rowLength) + r.Float64()) * chunkSize}
}

func makeItems(count int) [][]plainItem {
	r, groups := rand.New(rand.NewPCG(1, 2)), make([][]plainItem, count)
	for g := range groups {
		for i := range itemsPerGroup {
			kind, pos := kindName(r.IntN(kindCount)), posInChunk(g, r)
			var id [16]byte
			binary.BigEndian.PutUint64(id[8:], uint64(g*itemsPerGroup+i))
			groups[g] = append(groups[g], plainItem{
				ID: id, Name: fmt.Sprint(kind, "-", i), Kind: kind, X: pos.X, Y: pos.Y,
				Health: health{HP: r.Int32N(101), Max: 100},
				Brain:  brain{Mode: []string{"idle", "wander", "hunt", "flee"}[r.IntN(4)], Timer: r.Float32() * 10},
			})
		}
	}
	return groups
}

// Run measures the suite.
func Run(o measure.Options) (figures []measure.Figure, err error) {
	groups := makeItems(o.Size(1000))
	samples := make(map[string][]float64)
	for round := range o.Rounds() {
		o.Progress(fmt.Sprint("round ", round+1))
		figures, err = runRound(o, fmt.Sprint(round), groups)
		if err != nil {
			return nil, err
		}
		for i, f := range figures {
			samples[f.Key] = append(samples[f.Key], f.Value)
			figures[i].Value = measure.Median(samples[f.Key])
		}
	}
	hot, err := hotCommitBytes(o)
	figures = append(figures, measure.Figure{Key: "hot_commit_bytes", Value: float64(hot), Target: "≤ 32,000"})
	if err != nil || !o.Large {
		return figures, err
	}
	large, err := runLarge(o)
	return append(figures, large...), err
}

func runRound(o measure.Options, name string, groups [][]plainItem) ([]measure.Figure, error) {
	base, err1 := runBaseline(filepath.Join(o.Dir, name+"-baseline"), groups)
	ours, err2 := creatures(groups, true).run(o, name+"-tracked")
	untracked, err3 := creatures(groups, false).run(o, name+"-untracked")
	luanti, err4 := blobs(o.Size(400)).run(o, name+"-blobs")
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	if ours.checksum != base.checksum || untracked.checksum != base.checksum {
		return nil, fmt.Errorf("the engine read %+v and %+v; the baseline, %+v", ours.checksum, untracked.checksum, base.checksum)
	}
	return slices.Concat(ours.ratios("", base), untracked.ratios("untracked_", base), []measure.Figure{
		{Key: "luanti_loaded_per_s", Value: float64(luanti.items) / luanti.load.Seconds(), Target: "≥ 20× Luanti's"},
		{Key: "luanti_bytes_per_entity", Value: float64(luanti.bytes) / float64(luanti.items), Target: "< 70"},
	}, ours.rates(""), untracked.rates("untracked_"), base.rates("baseline_")), nil
}

func (r result) ratios(prefix string, base result) []measure.Figure {
	return []measure.Figure{
		{Key: prefix + "load_ratio", Value: float64(base.load) / float64(r.load), Target: "≥ 2"},
		{Key: prefix + "save_ratio", Value: float64(base.save) / float64(r.save), Target: "≥ 2"},
		{Key: prefix + "bytes_ratio", Value: float64(r.bytes) / float64(base.bytes), Target: "≤ 0.25"},
	}
}

func (r result) rates(prefix string) []measure.Figure {
	return []measure.Figure{
		{Key: prefix + "loaded_per_s", Value: float64(r.items) / r.load.Seconds()},
		{Key: prefix + "saved_per_s", Value: float64(r.items) / r.save.Seconds()},
		{Key: prefix + "bytes_per_item", Value: float64(r.bytes) / float64(r.items)},
	}
}
