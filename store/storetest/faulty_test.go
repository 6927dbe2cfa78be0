package storetest

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
)

func TestFaultyKeepsTheStoreContractUntilToldOtherwise(t *testing.T) {
	Run(t, func(*testing.T) store.Store { return NewFaulty(store.NewMemory()) })
}

func TestFaultStrikesOnlyTheChosenOperation(t *testing.T) {
	for _, after := range []bool{false, true} {
		f := NewFaulty(store.NewMemory())
		f.Fail(Fault{Ops: Commit, Skip: 1, After: after})
		commit(t, f, put("a", "1"))
		read(t, f, "a")
		require.ErrorIs(t, f.Commit(t.Context(), []store.Write{put("b", "2")}), ErrInjected)
		commit(t, f, put("c", "3"))
		assert.Equal(t, after, read(t, f, "b")[0].Value != nil, "whether it took effect")
		assert.Equal(t, []int{1, 3, 5}, []int{f.Failed(), f.Calls(Commit), f.Calls(Any)})
	}
}

func TestLastingFaultStandsUntilHealed(t *testing.T) {
	f := NewFaulty(store.NewMemory())
	f.Fail(Fault{Lasting: true, Err: store.ErrFull})
	requireAllFail(t.Context(), t, f, store.ErrFull)
	f.Heal()
	assert.Empty(t, scan(t, f, ""))
}

func TestHeldCommitWaitsUntilReleasedCancelledOrClosed(t *testing.T) {
	for want, end := range map[error]func(*Faulty, context.CancelFunc){
		nil:              func(f *Faulty, _ context.CancelFunc) { f.Release() },
		context.Canceled: func(_ *Faulty, cancel context.CancelFunc) { cancel() },
		store.ErrClosed:  func(f *Faulty, _ context.CancelFunc) { assert.NoError(t, f.Close()) },
	} {
		f, done := NewFaulty(store.NewMemory()), make(chan error)
		ctx, cancel := context.WithCancel(t.Context())
		f.Hold(Commit)
		go func() { done <- f.Commit(ctx, []store.Write{put("a", "1")}) }()
		require.NoError(t, f.WaitHeld(t.Context(), 1))
		assert.Empty(t, scan(t, f, ""))
		end(f, cancel)
		assert.ErrorIs(t, <-done, want)
		assert.Zero(t, f.Held())
		cancel()
	}
}
