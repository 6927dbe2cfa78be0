// Package storetest checks an implementation of [store.Store] against its contract.
package storetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
)

// Run checks each promise of the contract in a subtest of its own. open must
// return a new, empty store every time; Run closes it.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	for _, promise := range []struct {
		name  string
		check func(*testing.T, store.Store)
	}{
		{"StartsEmpty", startsEmpty},
		{"ReadAnswersInTheOrderAsked", readAnswersInOrder},
		{"EmptyValueIsNotAbsence", emptyValueIsNotAbsence},
		{"LastWriteWins", lastWriteWins},
		{"RepeatingACommitIsHarmless", repeatingIsHarmless},
		{"SharesNoMemoryWithItsCaller", sharesNoMemory},
		{"ScanIsInByteOrderWithinItsPrefix", scanIsInByteOrder},
		{"ScanEndsWithTheVisitorsError", scanEndsWithVisitorsError},
		{"LargeKeysAndValuesFit", largeKeysAndValuesFit},
		{"RefusedCommitChangesNothing", refusedCommitChangesNothing},
		{"CancelledCallsFail", cancelledCallsFail},
		{"ClosedStoreSaysSo", closedStoreSaysSo},
		{"ReadersSeeWholeCommits", readersSeeWholeCommits},
		{"CloseMayRaceWithOtherCalls", closeMayRace},
		{"AgreesWithAMap", agreesWithAMap},
	} {
		t.Run(promise.name, func(t *testing.T) {
			s := open(t)
			defer func() { assert.NoError(t, s.Close()) }()
			promise.check(t, s)
		})
	}
}

func put(key, value string) store.Write   { return store.Write{Key: key, Value: []byte(value)} }
func entry(key, value string) store.Entry { return store.Entry{Key: key, Value: []byte(value)} }

func commit(t *testing.T, s store.Store, writes ...store.Write) {
	t.Helper()
	require.NoError(t, s.Commit(t.Context(), writes))
}

func read(t *testing.T, s store.Store, keys ...string) []store.Entry {
	t.Helper()
	entries, err := s.Read(t.Context(), keys)
	require.NoError(t, err)
	require.Len(t, entries, len(keys))
	return entries
}

func collect(ctx context.Context, s store.Store, prefix string) (entries []store.Entry, err error) {
	err = s.Scan(ctx, prefix, func(e store.Entry) error {
		entries = append(entries, e)
		return nil
	})
	return entries, err
}

func scan(t *testing.T, s store.Store, prefix string) []store.Entry {
	t.Helper()
	entries, err := collect(t.Context(), s, prefix)
	require.NoError(t, err)
	return entries
}

func startsEmpty(t *testing.T, s store.Store) {
	commit(t, s)
	commit(t, s, store.Write{Key: "never written"})
	assert.Empty(t, scan(t, s, ""))
	assert.Empty(t, read(t, s))
	for _, key := range []string{"a", "", "\x00", "\xff", strings.Repeat("k", store.MaxKeySize+1)} {
		assert.Equal(t, []store.Entry{{Key: key}}, read(t, s, key))
	}
}

func readAnswersInOrder(t *testing.T, s store.Store) {
	commit(t, s, put("b", "2"), put("d", "4"))
	assert.Equal(t,
		[]store.Entry{entry("d", "4"), {Key: "c"}, entry("b", "2"), {Key: "e"}, entry("d", "4"), {Key: "a"}},
		read(t, s, "d", "c", "b", "e", "d", "a"))
}

func emptyValueIsNotAbsence(t *testing.T, s store.Store) {
	commit(t, s, store.Write{Key: "a", Value: []byte{}})
	want := []store.Entry{{Key: "a", Value: []byte{}}}
	assert.Equal(t, want, read(t, s, "a"))
	assert.Equal(t, want, scan(t, s, ""))
}

func lastWriteWins(t *testing.T, s store.Store) {
	commit(t, s, put("a", "1"), put("b", "1"), store.Write{Key: "c"}, put("a", "2"), store.Write{Key: "b"}, put("c", "3"))
	assert.Equal(t, []store.Entry{entry("a", "2"), entry("c", "3")}, scan(t, s, ""))
}

func repeatingIsHarmless(t *testing.T, s store.Store) {
	commit(t, s, put("a", "1"), put("b", "1"))
	for range 2 {
		commit(t, s, store.Write{Key: "a"}, put("b", "2"), put("c", "3"))
		assert.Equal(t, []store.Entry{entry("b", "2"), entry("c", "3")}, scan(t, s, ""))
	}
}

func sharesNoMemory(t *testing.T, s store.Store) {
	writes := []store.Write{put("b", "two"), put("a", "one")}
	commit(t, s, writes...)
	assert.Equal(t, []store.Write{put("b", "two"), put("a", "one")}, writes, "Commit changed its argument")
	clear(writes[0].Value)

	kept := slices.Concat(read(t, s, "a", "b"), scan(t, s, ""))
	for _, e := range slices.Concat(read(t, s, "a", "b"), scan(t, s, "")) {
		clear(e.Value)
	}
	_ = append(kept[0].Value, "!!"...) // Must not run into the next value.
	want := []store.Entry{entry("a", "one"), entry("b", "two")}
	assert.Equal(t, want, scan(t, s, ""))

	commit(t, s, put("a", "111"), put("b", "222"))
	require.NoError(t, s.Close())
	assert.Equal(t, slices.Concat(want, want), kept)
}

func scanIsInByteOrder(t *testing.T, s store.Store) {
	keys := []string{"\x00", "\x00\x00", "A", "a", "a\x00", "a/1", "a/10", "a/2", "a\xff", "a\xff\xff", "b", "é", "\xff", "\xff\xff"}
	for _, key := range slices.Backward(keys) {
		commit(t, s, put(key, "of "+key))
	}
	for _, prefix := range append([]string{"", "a/", "a/3", "c", "\xff\xff\xff"}, keys...) {
		var want []store.Entry
		for _, key := range keys {
			if strings.HasPrefix(key, prefix) {
				want = append(want, entry(key, "of "+key))
			}
		}
		assert.Equal(t, want, scan(t, s, prefix), "prefix %q", prefix)
	}
}

func scanEndsWithVisitorsError(t *testing.T, s store.Store) {
	commit(t, s, put("a", "1"), put("b", "2"))
	enough, visits := errors.New("enough"), 0
	err := s.Scan(t.Context(), "", func(store.Entry) error {
		visits++
		return enough
	})
	assert.ErrorIs(t, err, enough)
	assert.Equal(t, 1, visits)

	assert.PanicsWithValue(t, "mine", func() {
		_ = s.Scan(t.Context(), "", func(store.Entry) error { panic("mine") })
	}, "a visitor's panic is its caller's")
	commit(t, s, put("c", "3"))
}

func largeKeysAndValuesFit(t *testing.T, s store.Store) {
	big := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(big)
	var writes []store.Write
	for i := range 20 {
		writes = append(writes, store.Write{Key: fmt.Sprintf("%0*d", store.MaxKeySize, i), Value: big[:len(big)>>i]})
	}
	commit(t, s, writes...)
	for _, w := range writes {
		got := read(t, s, w.Key)[0]
		require.NoError(t, got.Err)
		assert.True(t, bytes.Equal(w.Value, got.Value), "value of %d bytes", len(w.Value))
	}
}

func refusedCommitChangesNothing(t *testing.T, s store.Store) {
	commit(t, s, put("a", "old"))
	for _, bad := range []struct {
		write store.Write
		want  error
	}{
		{put("", "x"), store.ErrEmptyKey},
		{put(strings.Repeat("k", store.MaxKeySize+1), "x"), store.ErrTooLarge},
		{store.Write{Key: "k", Value: make([]byte, store.MaxValueSize+1)}, store.ErrTooLarge},
	} {
		assert.ErrorIs(t, s.Commit(t.Context(), []store.Write{put("a", "new"), bad.write, put("b", "new")}), bad.want)
		assert.Equal(t, []store.Entry{entry("a", "old")}, scan(t, s, ""))
	}
}

// requireAllFail checks that each kind of call fails with want.
func requireAllFail(ctx context.Context, t *testing.T, s store.Store, want error) {
	t.Helper()
	_, err := s.Read(ctx, []string{"a"})
	require.ErrorIs(t, err, want, "Read")
	_, err = collect(ctx, s, "")
	require.ErrorIs(t, err, want, "Scan")
	require.ErrorIs(t, s.Commit(ctx, []store.Write{put("c", "3")}), want, "Commit")
}

func cancelledCallsFail(t *testing.T, s store.Store) {
	commit(t, s, put("a", "1"), put("b", "2"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := s.Scan(ctx, "", func(store.Entry) error {
		cancel()
		return nil
	})
	assert.ErrorIs(t, err, context.Canceled, "cancelled in mid-scan")
	requireAllFail(ctx, t, s, context.Canceled)
	assert.Equal(t, []store.Entry{entry("a", "1"), entry("b", "2")}, scan(t, s, ""))
}

func closedStoreSaysSo(t *testing.T, s store.Store) {
	require.NoError(t, s.Close())
	requireAllFail(t.Context(), t, s, store.ErrClosed)
}

// stamped returns writes that give each of 40 keys the same value.
func stamped(stamp int) (keys []string, writes []store.Write) {
	for i := range 40 {
		keys = append(keys, fmt.Sprintf("k%02d", i))
		writes = append(writes, put(keys[i], strings.Repeat(fmt.Sprint(stamp, " "), 10*stamp+1)))
	}
	return keys, writes
}

func readersSeeWholeCommits(t *testing.T, s store.Store) {
	keys, writes := stamped(0)
	commit(t, s, writes...)
	var writers, readers sync.WaitGroup
	writing, written := context.WithCancel(t.Context())
	for w := range 2 {
		writers.Go(func() {
			for i := range 15 {
				_, writes := stamped(2*i + w)
				assert.NoError(t, s.Commit(t.Context(), writes))
			}
		})
	}
	for _, look := range []func() ([]store.Entry, error){
		func() ([]store.Entry, error) { return s.Read(t.Context(), keys) },
		func() ([]store.Entry, error) { return collect(t.Context(), s, "k") },
	} {
		readers.Go(func() {
			for more := true; more; more = writing.Err() == nil && !t.Failed() {
				entries, err := look()
				assert.NoError(t, err)
				assert.Len(t, entries, len(keys))
				assert.False(t, slices.ContainsFunc(entries, func(e store.Entry) bool {
					return e.Err != nil || !bytes.Equal(e.Value, entries[0].Value)
				}), "entries of several commits")
				runtime.Gosched()
			}
		})
	}
	writers.Wait()
	written()
	readers.Wait()
}

func closeMayRace(t *testing.T, s store.Store) {
	keys, writes := stamped(1)
	var started, callers sync.WaitGroup
	for _, call := range []func() error{
		func() error { return s.Commit(t.Context(), writes) },
		func() error { _, err := s.Read(t.Context(), keys); return err },
		func() error { _, err := collect(t.Context(), s, ""); return err },
	} {
		started.Add(1)
		callers.Go(func() {
			err := call()
			started.Done()
			for err == nil {
				runtime.Gosched()
				err = call()
			}
			assert.ErrorIs(t, err, store.ErrClosed)
		})
	}
	started.Wait()
	assert.NoError(t, s.Close())
	callers.Wait()
}

// agreesWithAMap fills the store, churns it, and drains it again.
func agreesWithAMap(t *testing.T, s store.Store) {
	rng := rand.New(rand.NewPCG(1, 2))
	keys := make([]string, 1500)
	for i := range keys {
		keys[i] = fmt.Sprintf("%c/%d", 'a'+i%3, i)
	}
	slices.Sort(keys)
	model := map[string][]byte{}
	const rounds = 30
	for round := range rounds {
		var writes []store.Write
		for range 20 {
			at, deleting := rng.IntN(len(keys)), rng.IntN(rounds) < round
			for _, key := range keys[at:min(at+1+rng.IntN(60), len(keys))] {
				w := store.Write{Key: key}
				delete(model, key)
				if !deleting {
					w.Value = bytes.Repeat([]byte{byte(round)}, rng.IntN(1<<rng.IntN(14)))
					model[key] = w.Value
				}
				writes = append(writes, w)
			}
		}
		commit(t, s, writes...)
		for i, e := range read(t, s, keys...) {
			requireEntry(t, keys[i], model[keys[i]], e)
		}
		present, scanned := slices.Sorted(maps.Keys(model)), scan(t, s, "")
		require.Len(t, scanned, len(present))
		for i, key := range present {
			requireEntry(t, key, model[key], scanned[i])
		}
	}
}

func requireEntry(t *testing.T, key string, value []byte, got store.Entry) {
	if got.Err != nil || got.Key != key || !bytes.Equal(got.Value, value) || (got.Value == nil) != (value == nil) {
		require.Equal(t, store.Entry{Key: key, Value: value}, got)
	}
}
