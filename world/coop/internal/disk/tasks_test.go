package disk

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/storetest"
	"github.com/hinterland/hinterland/wigroup"
)

func lockOf(n int) Lock { return Lock{Subject: Subject{Group: wigroup.PlayerKey(fmt.Sprint(n))}} }

// appending returns a task that reads one key, or scans for it, and writes it back with one more byte.
func appending(key string, b byte, scan bool, done func(saw []byte)) Task {
	var saw []byte
	return Task{
		Read: func(ctx context.Context, s store.Store) error {
			saw = nil
			if scan {
				return s.Scan(ctx, key, func(e store.Entry) error {
					saw = e.Value
					return nil
				})
			}
			entries, err := s.Read(ctx, []string{key})
			if err == nil {
				saw = entries[0].Value
			}
			return err
		},
		Writes: func() ([]store.Write, bool) {
			return []store.Write{{Key: key, Value: append(slices.Clone(saw), b)}}, true
		},
		Done: func() { done(saw) },
	}
}

// The locks have nothing to do with the keys, so only the checking of reads keeps a write from being lost.
func TestTasksActAsIfTheyRanInTheOrderOfTheirEnds(t *testing.T) {
	for seed := range uint64(100) {
		random, s := rand.New(rand.NewPCG(seed, 0)), storetest.NewFaulty(store.NewMemory())
		q := NewQueue(Config{Store: s, Inline: true, RetryAfter: 2, Failed: func(error) {}, Delay: func() int64 { return random.Int64N(4) }})
		model, lastByLock, finished := map[string][]byte{}, map[int]int{}, 0
		for frame := 0; frame < 100 || q.Busy(); frame++ {
			require.Less(t, frame, 2000, "seed %d", seed)
			if random.IntN(20) == 0 {
				s.Fail(storetest.Fault{Ops: []storetest.Op{storetest.Read, storetest.Commit}[random.IntN(2)], Err: store.ErrFull})
			}
			if frame < 100 {
				key, lock, writes := fmt.Sprint("k", random.IntN(3)), random.IntN(8), random.IntN(3) > 0
				task := appending(key, byte(frame), random.IntN(4) == 0, func(saw []byte) {
					require.Equal(t, model[key], saw, "seed %d", seed)
					require.LessOrEqual(t, lastByLock[lock], frame, "seed %d", seed)
					lastByLock[lock] = frame
					finished++
					if writes {
						model[key] = append(model[key], byte(frame))
					}
				})
				task.Locks, task.Member = []Lock{lockOf(lock)}, session.PeerID{byte(random.IntN(5))}
				if !writes {
					task.Writes = nil
				}
				q.AddTask(task)
			}
			if frame == 50 {
				q.Add(Job{Done: func() { require.Equal(t, 51, finished, "a job waits for all before it, and none after") }})
			}
			for q.Step(int64(frame)) {
			}
		}
		require.Equal(t, 100, finished)
	}
}

type countingStore struct {
	store.Store
	commits int
}

func (s *countingStore) Commit(ctx context.Context, writes []store.Write) error {
	s.commits++
	return s.Store.Commit(ctx, writes)
}

func TestOneSlowMemberHoldsUpNoOtherAndTheRestShareACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, release, done := &countingStore{Store: store.NewMemory()}, make(chan struct{}), 0
		q := NewQueue(Config{Store: s})
		defer q.Stop()
		settle := func() {
			for range 10 {
				q.Step(0)
				synctest.Wait()
			}
		}
		const slow, others = 10 * readers, 50
		for n := range slow + others {
			task := appending(fmt.Sprint(n), 1, false, func([]byte) { done++ })
			task.Locks = []Lock{lockOf(n)}
			if n < slow {
				task.Read = func(context.Context, store.Store) error {
					<-release
					return nil
				}
			} else {
				task.Member = session.PeerID{byte(n)}
			}
			q.AddTask(task)
		}
		q.AddTask(Task{Locks: []Lock{lockOf(0)}, Done: func() { done++ }})
		settle()
		assert.Equal(t, others, done)
		assert.LessOrEqual(t, s.commits, 2)
		close(release)
		settle()
		assert.Equal(t, slow+others+1, done)
	})
}
