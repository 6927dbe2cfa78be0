package worker

import (
	"context"
	"sync"
	"time"
)

const (
	// maxSaved is how many frames' time may be saved up. A slow display runs several
	// Updates in a row, with no chance for a job between them.
	maxSaved = 4
	// frameWait is when a job stops waiting for the next frame, which may never come.
	frameWait = 100 * time.Millisecond
	// In a call that blocks there are no frames. Work runs for blockingTurn, and then
	// rests for just long enough that the browser gets the thread.
	blockingTurn, blockingWait = 12 * time.Millisecond, 2 * time.Millisecond
)

// Meter shares one thread between frames and jobs, as in a browser, where a job cannot
// be interrupted. After each frame jobs get a turn, and one that would start or go on
// when that is over waits for the next. A nil Meter holds nothing back.
type Meter struct {
	mu      sync.Mutex
	length  time.Duration // of this turn
	wait    time.Duration // for the next, at most
	started time.Time     // zero until a job takes the turn
	next    chan struct{} // closed as the next turn begins
}

// NewMeter returns a Meter that paces work as for a call that blocks.
func NewMeter() *Meter {
	return &Meter{length: blockingTurn, wait: blockingWait, next: make(chan struct{})}
}

// Frame gives jobs a turn.
func (m *Meter) Frame(length time.Duration) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.started.IsZero() {
		length = min(m.length+length, maxSaved*length)
	}
	m.length, m.wait = length, frameWait
	m.renew()
}

// Block is called between the steps of a call that blocks. It lets jobs run with no
// frames, and makes its caller rest with them.
func (m *Meter) Block(ctx context.Context) {
	if m == nil {
		return
	}
	m.mu.Lock()
	if m.wait != blockingWait {
		m.length, m.wait = blockingTurn, blockingWait
		m.renew()
	}
	m.mu.Unlock()
	m.pass(ctx)
}

// renew needs mu.
func (m *Meter) renew() {
	close(m.next)
	m.started, m.next = time.Time{}, make(chan struct{})
}

// pass returns within a turn, or when ctx ends.
func (m *Meter) pass(ctx context.Context) {
	for m != nil && ctx.Err() == nil {
		m.mu.Lock()
		if m.started.IsZero() {
			m.started = time.Now()
		}
		over, next, wait := time.Since(m.started) >= m.length, m.next, m.wait
		m.mu.Unlock()
		if !over {
			return
		}
		select {
		case <-next:
		case <-ctx.Done():
		case <-time.After(wait):
			m.mu.Lock()
			if m.next == next {
				m.renew()
			}
			m.mu.Unlock()
		}
	}
}

type meterKey struct{}

// Yield waits for the next turn if ctx is that of a metered job, and this turn is over.
func Yield(ctx context.Context) {
	m, _ := ctx.Value(meterKey{}).(*Meter)
	m.pass(ctx)
}
