// Package storesuite measures saving and loading, beside plain bbolt and msgpack.
package storesuite

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/hinterland/hinterland/internal/bench/measure"
)

const (
	itemsPerGroup = 200
	kindCount     = 8
	chunkSize     = 256
	rowLength     = 40 // chunks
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
	// items and sum show that both sides read the same things.
	items int
	sum   int64
}

func (r *result) note(h health, b brain) {
	r.items++
	r.sum += int64(h.HP) + int64(h.Max) + int64(len(b.Mode)) + int64(b.Timer)
}

func kindName(n int) string { return fmt.Sprint("Creature", n) }

// chunkCorner returns where the nth group lies.
func chunkCorner(n int) (x, y float64) {
	return float64(n%rowLength) * chunkSize, float64(n/rowLength) * chunkSize
}

func makeItems(count int) [][]plainItem {
	r, groups := rand.New(rand.NewPCG(1, 2)), make([][]plainItem, count)
	for g := range groups {
		x, y := chunkCorner(g)
		for i := range itemsPerGroup {
			kind := kindName(r.IntN(kindCount))
			groups[g] = append(groups[g], plainItem{
				ID: plainID(g*itemsPerGroup + i), Name: fmt.Sprint(kind, "-", i), Kind: kind,
				X: x + r.Float64()*chunkSize, Y: y + r.Float64()*chunkSize,
				Health: health{HP: r.Int32N(101), Max: 100},
				Brain:  brain{Mode: []string{"idle", "wander", "hunt", "flee"}[r.IntN(4)], Timer: r.Float32() * 10},
			})
		}
	}
	return groups
}

// Run measures the suite.
func Run(o measure.Options) ([]measure.Figure, error) {
	dir, err := os.MkdirTemp("", "hinterland-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	groups, samples := makeItems(o.Size(1000)), make(map[string][]float64)
	n := float64(len(groups) * itemsPerGroup)
	for round := range o.Rounds() {
		o.Progress(fmt.Sprint("round ", round+1))
		file := func(name string) string { return filepath.Join(dir, fmt.Sprint(name, round, ".db")) }
		base, err := runBaseline(file("baseline"), groups)
		if err != nil {
			return nil, fmt.Errorf("baseline: %w", err)
		}
		ours, err := runEngine(file("engine"), groups)
		if err != nil {
			return nil, err
		}
		if ours.items != base.items || ours.sum != base.sum {
			return nil, fmt.Errorf("the engine read %d items that sum to %d; the baseline, %d and %d", ours.items, ours.sum, base.items, base.sum)
		}
		blobs, err := runBlobs(file("blobs"), o.Size(400))
		if err != nil {
			return nil, err
		}
		for key, value := range map[string]float64{
			"load_ratio": float64(base.load) / float64(ours.load), "save_ratio": float64(base.save) / float64(ours.save),
			"bytes_ratio":         float64(ours.bytes) / float64(base.bytes),
			"luanti_loaded_per_s": float64(blobs.items) / blobs.load.Seconds(), "luanti_bytes_per_entity": float64(blobs.bytes) / float64(blobs.items),
			"loaded_per_s": n / ours.load.Seconds(), "saved_per_s": n / ours.save.Seconds(), "bytes_per_item": float64(ours.bytes) / n,
			"baseline_loaded_per_s": n / base.load.Seconds(), "baseline_saved_per_s": n / base.save.Seconds(), "baseline_bytes_per_item": float64(base.bytes) / n,
		} {
			samples[key] = append(samples[key], value)
		}
	}
	figures := []measure.Figure{
		{Key: "load_ratio", Target: "≥ 2"}, {Key: "save_ratio", Target: "≥ 2.5"}, {Key: "bytes_ratio", Target: "≤ 0.25"},
		{Key: "luanti_loaded_per_s", Target: "≥ 15× Luanti's"}, {Key: "luanti_bytes_per_entity", Target: "< 70"},
		{Key: "loaded_per_s"}, {Key: "saved_per_s"}, {Key: "bytes_per_item"},
		{Key: "baseline_loaded_per_s"}, {Key: "baseline_saved_per_s"}, {Key: "baseline_bytes_per_item"},
	}
	for i := range figures {
		figures[i].Value = measure.Median(samples[figures[i].Key])
	}
	return figures, nil
}
