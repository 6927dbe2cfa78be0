package storetest

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/hinterland/hinterland/store"
)

// ErrInjected is the error of a [Fault] that names no other.
var ErrInjected = errors.New("injected store failure")

// Op is a set of Store methods.
type Op uint8

// The methods that a [Faulty] can disturb.
const (
	Read Op = 1 << iota
	Commit
	Scan
	Any = Read | Commit | Scan
)

// Fault says which operations fail, and how. The zero Fault fails the next one.
type Fault struct {
	// Ops are the operations that count. Zero means Any.
	Ops Op
	// Skip is how many succeed first: N-1 to fail the Nth.
	Skip int
	// Lasting fails all that follow too, until [Faulty.Heal].
	Lasting bool
	// After lets the operation take effect and then fails it, like a lost reply.
	After bool
	// Err is what it returns. Nil means ErrInjected.
	Err error
}

// Faulty wraps a Store, to fail or stall its operations on demand. It is safe
// for concurrent use, and works inside a testing/synctest bubble.
type Faulty struct {
	inner store.Store

	mu      sync.Mutex
	fault   Fault // disarmed if its Ops is zero
	failed  int
	calls   map[Op]int
	held    Op
	waiting int
	changed sync.Cond // held or waiting has changed
}

var _ store.Store = (*Faulty)(nil)

// NewFaulty returns a wrapper that passes everything on to inner until told otherwise.
func NewFaulty(inner store.Store) *Faulty {
	f := &Faulty{inner: inner, calls: map[Op]int{}}
	f.changed.L = &f.mu
	return f
}

// Fail arms a fault, in place of any earlier one.
func (f *Faulty) Fail(fault Fault) {
	fault.Ops, fault.Err = cmp.Or(fault.Ops, Any), cmp.Or(fault.Err, ErrInjected)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fault = fault
}

// Heal disarms the fault.
func (f *Faulty) Heal() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fault = Fault{}
}

// Failed counts the operations made to fail. A sweep ends when a run leaves it at zero.
func (f *Faulty) Failed() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.failed
}

// Calls counts the calls of ops so far, held and failed ones included.
func (f *Faulty) Calls(ops Op) (n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for op, calls := range f.calls {
		if op&ops != 0 {
			n += calls
		}
	}
	return n
}

// Hold makes ops wait before they take effect, until Release, Close or the end
// of their context. Operations that it no longer names go on.
func (f *Faulty) Hold(ops Op) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.held = ops
	f.changed.Broadcast()
}

// Release lets held operations go on, in no set order.
func (f *Faulty) Release() { f.Hold(0) }

// Held returns how many operations are waiting.
func (f *Faulty) Held() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.waiting
}

// WaitHeld returns once at least n operations are waiting, or ctx has ended.
func (f *Faulty) WaitHeld(ctx context.Context, n int) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.await(ctx, func() bool { return f.waiting >= n })
}

// Read implements [store.Store].
func (f *Faulty) Read(ctx context.Context, keys []string) (entries []store.Entry, err error) {
	err = f.do(ctx, Read, func() (err error) {
		entries, err = f.inner.Read(ctx, keys)
		return err
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}

// Commit implements [store.Store].
func (f *Faulty) Commit(ctx context.Context, writes []store.Write) error {
	return f.do(ctx, Commit, func() error { return f.inner.Commit(ctx, writes) })
}

// Scan implements [store.Store].
func (f *Faulty) Scan(ctx context.Context, prefix string, visit func(store.Entry) error) error {
	return f.do(ctx, Scan, func() error { return f.inner.Scan(ctx, prefix, visit) })
}

// Close closes the wrapped Store, so that held operations fail with store.ErrClosed.
func (f *Faulty) Close() error {
	defer f.Release()
	return f.inner.Close()
}

func (f *Faulty) do(ctx context.Context, op Op, call func() error) error {
	fault := f.admit(ctx, op)
	if fault.Err == nil || fault.After {
		if err := call(); err != nil {
			return err
		}
	}
	return fault.Err
}

// admit waits while op is held, and returns the fault that it is to suffer, if any.
func (f *Faulty) admit(ctx context.Context, op Op) Fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls[op]++
	if f.held&op != 0 {
		f.waiting++
		f.changed.Broadcast()
		err := f.await(ctx, func() bool { return f.held&op == 0 })
		f.waiting--
		if err != nil {
			return Fault{Err: err}
		}
	}
	fault := f.fault
	switch {
	case fault.Ops&op == 0:
		return Fault{}
	case fault.Skip > 0:
		f.fault.Skip--
		return Fault{}
	case !fault.Lasting:
		f.fault = Fault{}
	}
	f.failed++
	return fault
}

// await is called with mu held, and releases it while it waits.
func (f *Faulty) await(ctx context.Context, done func() bool) error {
	stop := context.AfterFunc(ctx, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.changed.Broadcast()
	})
	defer stop()
	for !done() {
		if err := ctx.Err(); err != nil {
			return err
		}
		f.changed.Wait()
	}
	return nil
}
