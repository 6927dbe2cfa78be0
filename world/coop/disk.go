package coop

import (
	"context"
	"fmt"

	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/internal/worker"
)

// disk does a peer's work on its own store, strictly in order. That order is what
// lets no grant outrun a save, and no post be both in a grant and after it.
type disk struct {
	link    *link
	crew    *worker.Pool
	queue   *worker.Queue
	waiting []chore
	running bool

	err     error // of the chore that is to be tried again
	retryAt int64
}

// chore is one piece of that work. If run fails it is tried again, and those behind it wait.
type chore struct {
	run  func(context.Context) error // on the worker
	done func()
	// keeper is set if the chore is void once that has resigned.
	keeper *keeper
}

func newDisk(l *link) *disk {
	crew := worker.NewPool(l.setup.Synchronous)
	return &disk{link: l, crew: crew, queue: crew.Queue(1, 1)}
}

func (d *disk) add(c chore) { d.waiting = append(d.waiting, c) }

func (d *disk) busy() bool { return d.running || len(d.waiting) > 0 }

// step reports whether it has finished any chore.
func (d *disk) step() bool {
	d.crew.Collect()
	if d.running || len(d.waiting) == 0 || d.link.frame < d.retryAt {
		return false
	}
	var chores []chore
	for _, c := range take(&d.waiting) {
		if !c.void() {
			chores = append(chores, c)
		}
	}
	d.running = true
	d.queue.Start(func(ctx context.Context) func() {
		for i, c := range chores {
			if c.run == nil {
				continue
			}
			if err := c.run(ctx); err != nil {
				return func() { d.finish(chores[:i], chores[i:], err) }
			}
		}
		return func() { d.finish(chores, nil, nil) }
	})
	d.crew.Collect()
	return !d.running
}

func (c *chore) void() bool { return c.keeper != nil && c.keeper.resigned }

func (d *disk) finish(done, left []chore, err error) {
	d.running, d.err, d.waiting = false, nil, append(left, d.waiting...)
	for _, c := range done {
		if c.done != nil && !c.void() {
			c.done()
		}
	}
	if err != nil {
		d.err, d.retryAt = fmt.Errorf("save: %w", err), d.link.frame+int64(d.link.setup.TickRate/2)
		d.link.world.Tell(seam.News{Kind: seam.StoreFailed, Err: d.err})
	}
}

// takeError returns the last failure once, to end one blocking call.
func (d *disk) takeError() error {
	err := d.err
	d.err, d.retryAt = nil, 0
	return err
}
