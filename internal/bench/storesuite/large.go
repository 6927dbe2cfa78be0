package storesuite

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/metrics"
	"strconv"
	"time"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// largeChunks of itemsPerGroup make 3,000,000 items.
const largeChunks = 15_000

// runLarge measures the heap that a merge and an import of a large profile need.
func runLarge(o measure.Options) ([]measure.Figure, error) {
	cfg := world.Config{Kinds: creatures(nil, false).kinds, Budget: -1, Autosave: -1}
	o.Progress("making a large profile")
	if err := makeDiverged(o, cfg); err != nil {
		return nil, err
	}
	o.Progress("merging")
	start := time.Now()
	merge, err := peakHeap(func() error { return meet(o, cfg, "host", "guest") })
	if err != nil {
		return nil, err
	}
	mergeTime := time.Since(start)
	o.Progress("exporting and importing")
	imported, importTime, err := importHeap(o, filepath.Join(o.Dir, "host"))
	return []measure.Figure{
		{Key: "merge_heap_mb", Value: merge / 1e6, Target: "≤ 300"}, {Key: "merge_s", Value: mergeTime.Seconds()},
		{Key: "import_heap_mb", Value: imported / 1e6, Target: "≤ 300"}, {Key: "import_s", Value: importTime.Seconds()},
	}, err
}

// makeDiverged leaves the profiles "host" and "guest", in which one item in ten is tracked. They were
// one, and each has since changed the items of the same 1% of the chunks, and destroyed a tenth of those.
func makeDiverged(o measure.Options, cfg world.Config) error {
	ctx, chunks, r := context.Background(), o.Size(largeChunks), rand.New(rand.NewPCG(5, 6))
	err := o.Play("host", cfg, func(w *world.World, _ *bolt.Store) (err error) {
		for n := 0; n < chunks*itemsPerGroup && err == nil; n++ {
			spec := randomCreature(n/itemsPerGroup, r)
			spec.Tracked = n%10 == 0
			if _, err = w.Spawn(spec); err == nil && n%100_000 == 0 {
				err = errors.Join(w.Update(), w.Flush(ctx))
			}
		}
		return err
	})
	if err := errors.Join(err, meet(o, cfg, "host")); err != nil {
		return err
	}
	l := creatures(nil, false)
	l.chunks = max(chunks/100, 1)
	playAlone := func(w *world.World, _ *bolt.Store) error {
		err := l.loadAll(w)
		for item := range w.All() {
			if r.IntN(10) == 0 {
				err = errors.Join(err, item.Destroy())
			} else {
				err = errors.Join(err, l.change(item))
			}
		}
		return err
	}
	err = o.Play("host", cfg, func(w *world.World, saves *bolt.Store) error {
		return errors.Join(saves.CopyTo(ctx, filepath.Join(o.Dir, "guest"), nil), playAlone(w, saves))
	})
	return errors.Join(err, o.Play("guest", cfg, playAlone))
}

// meet has the first of some profiles hosted on a simulated network, until the others are merged in.
func meet(o measure.Options, cfg world.Config, profiles ...string) error {
	c := cluster.New(1, cfg)
	for i, name := range profiles {
		saves, err := bolt.Open(filepath.Join(o.Dir, name))
		if err != nil {
			return err
		}
		defer saves.Close()
		n := c.Add(name, func(n *cluster.Node) (err error) {
			for err == nil {
				err = n.Next()
			}
			return err
		})
		n.Store, n.Tune = saves, func(_ *world.Config, options *coop.Options) { options.Successors, options.Patience = -1, time.Hour }
		if i == 0 {
			n.Serve()
		} else {
			n.Join(c.Nodes[0])
		}
	}
	defer c.Stop()
	for !c.United() || c.Nodes[0].Totals().Merges < len(profiles)-1 {
		c.Step()
		for _, n := range c.Nodes {
			if !n.Up() || c.Steps > int(time.Hour/cluster.Tick) {
				return errors.Join(fmt.Errorf("%v was not merged", n), n.Err)
			}
		}
	}
	return nil
}

// peakHeap returns the most bytes that the heap held while work ran, garbage included.
func peakHeap(work func() error) (peak float64, err error) {
	runtime.GC()
	done := make(chan error)
	go func() { done <- work() }()
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for {
		metrics.Read(sample)
		peak = max(peak, float64(sample[0].Value.Uint64()))
		select {
		case err := <-done:
			return peak, err
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// importHeap exports a profile and imports it with the explorer, and returns the largest
// heap that the import's collector reported.
func importHeap(o measure.Options, profile string) (peak float64, took time.Duration, err error) {
	explorer := filepath.Join(o.Dir, "explorer.exe")
	if out, err := exec.Command("go", "build", "-o", explorer, "github.com/hinterland/hinterland/cmd/explorer").CombinedOutput(); err != nil {
		return 0, 0, fmt.Errorf("build the explorer: %w: %s", err, out)
	}
	lines, err := os.Create(profile + ".jsonl")
	if err != nil {
		return 0, 0, err
	}
	export := exec.Command(explorer, "inspect", "export", "--profile", profile)
	export.Stdout, export.Stderr = lines, os.Stderr
	if err := errors.Join(export.Run(), lines.Close()); err != nil {
		return 0, 0, fmt.Errorf("export: %w", err)
	}
	importing, start := exec.Command(explorer, "inspect", "import", "--profile", profile+"-imported", lines.Name()), time.Now()
	importing.Env = append(os.Environ(), "GODEBUG=gctrace=1")
	trace, err := importing.CombinedOutput()
	if err != nil {
		return 0, 0, fmt.Errorf("import: %w: %s", err, trace[max(len(trace)-500, 0):])
	}
	for _, match := range regexp.MustCompile(`->(\d+)->\d+ MB`).FindAllSubmatch(trace, -1) {
		mebibytes, _ := strconv.Atoi(string(match[1])) // the pattern has only digits
		peak = max(peak, float64(mebibytes<<20))
	}
	return peak, time.Since(start), nil
}
