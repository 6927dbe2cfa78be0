package world

import (
	"context"
	"runtime"

	"github.com/hinterland/hinterland/world/internal/worker"
)

// Yield lets the next frame run, if workers have used up Config.WorkerBudget. A Source whose
// Load can take long calls it now and then with Load's context, while it holds no lock.
// It does nothing where workers have threads of their own, which is everywhere but wasm.
func Yield(ctx context.Context) {
	if oneThread {
		worker.Yield(ctx)
	}
}

const oneThread = runtime.GOARCH == "wasm"

func newWorkers(cfg Config) *worker.Pool {
	workers := worker.NewPool(cfg.Synchronous)
	if oneThread && !cfg.Synchronous && cfg.WorkerBudget > 0 {
		workers.Share(worker.NewMeter())
	}
	return workers
}

// paceWorkers gives metered workers their turn, at the end of a frame.
func (w *World) paceWorkers() {
	meter := w.workers.Meter()
	if meter == nil {
		return
	}
	turn := w.cfg.WorkerBudget
	if w.loader.ChunkAlmostLate() { // better a long frame than a hole in the world
		turn *= 2
	}
	meter.Frame(turn)
}
