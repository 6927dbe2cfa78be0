package indexeddb_test

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"syscall/js"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/browser"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/indexeddb"
	"github.com/hinterland/hinterland/store/storetest"
)

func open(t *testing.T, name string) *indexeddb.Store {
	s, err := indexeddb.Open(t.Context(), name)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

// This comes first, since Chromium remembers for a while that there was room.
func TestAFullQuotaIsErrFullAndChangesNothing(t *testing.T) {
	setQuota := func(bytes int) { // the browser's driver gives the page this function
		_, err := browser.Await(t.Context(), js.Global(), "setQuota", bytes)
		require.NoError(t, err)
	}
	setQuota(1 << 20)
	defer setQuota(0)
	s, big := open(t, t.Name()), make([]byte, 4<<20)
	rand.Read(big)
	writes := []store.Write{{Key: "a", Value: []byte("1")}, {Key: "b", Value: big}}
	require.ErrorIs(t, s.Commit(t.Context(), writes), store.ErrFull)
	entries, err := s.Read(t.Context(), []string{"a"})
	require.NoError(t, err)
	assert.Nil(t, entries[0].Value)

	from := store.NewMemory()
	require.NoError(t, from.Commit(t.Context(), writes))
	require.ErrorIs(t, indexeddb.Replace(t.Context(), "copy", from), store.ErrFull)
	_, err = indexeddb.OpenSnapshot(t.Context(), "copy")
	assert.ErrorIs(t, err, fs.ErrNotExist, "a copy that failed leaves no profile")

	setQuota(0)
	assert.NoError(t, s.Commit(t.Context(), writes), "once there is room")
}

func TestStoreKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, t.Name()) })
}

// spy records the arguments of each call of a method of a JavaScript class.
func spy(t *testing.T, class, method string) (calls js.Value) {
	prototype := js.Global().Get(class).Get("prototype")
	original := prototype.Get(method)
	calls = js.Global().Get("Array").New()
	wrap := js.Global().Get("Function").New("f", "calls", "return function(...args) { calls.push(args); return f.apply(this, args) }")
	prototype.Set(method, wrap.Invoke(original, calls))
	t.Cleanup(func() { prototype.Set(method, original) })
	return calls
}

func TestACommitIsOneStrictTransactionAndPersistenceIsRequested(t *testing.T) {
	requests := spy(t, "StorageManager", "persist")
	s := open(t, t.Name())
	transactions := spy(t, "IDBDatabase", "transaction")
	require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: "a", Value: []byte("1")}, {Key: "b"}, {Key: "c", Value: []byte("3")}}))
	require.Equal(t, 1, transactions.Length())
	assert.Equal(t, "strict", transactions.Index(0).Index(2).Get("durability").String())
	assert.Equal(t, 1, requests.Length())
}

func TestWhatWasCommittedIsReadAfterReopening(t *testing.T) {
	s := open(t, t.Name())
	require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: "\xff\x00", Value: []byte("1")}, {Key: "empty", Value: []byte{}}}))
	_, err := indexeddb.Open(t.Context(), t.Name())
	require.ErrorIs(t, err, store.ErrLocked)
	require.NoError(t, s.Close())

	entries, err := open(t, t.Name()).Read(t.Context(), []string{"\xff\x00", "empty", "absent"})
	require.NoError(t, err)
	assert.Equal(t, []store.Entry{{Key: "\xff\x00", Value: []byte("1")}, {Key: "empty", Value: []byte{}}, {Key: "absent"}}, entries)
}

func TestLookingForAProfileDoesNotMakeIt(t *testing.T) {
	_, err := indexeddb.OpenSnapshot(t.Context(), t.Name())
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorIs(t, indexeddb.DeleteProfile(t.Context(), t.Name()), fs.ErrNotExist)
	list, err := indexeddb.Profiles(t.Context(), t.Name())
	require.NoError(t, err)
	assert.Empty(t, list)
}

func TestTheFirstSecretIsKept(t *testing.T) {
	for i := range 20 {
		kept, err := browser.Secret(t.Name(), fmt.Sprint("secret ", i))
		require.NoError(t, err)
		require.Equal(t, "secret 0", kept)
	}
}
