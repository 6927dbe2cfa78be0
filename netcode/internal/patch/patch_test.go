package patch

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAPatchRebuildsItsTarget(f *testing.F) {
	for _, c := range [][2]string{{"", ""}, {"", "new"}, {"old", ""}, {"a wolf sleeps", "a grey wolf sleeps"}, {"1 of many things 2", "3 of many things 45"}} {
		f.Add([]byte(c[0]), []byte(c[1]))
	}
	f.Fuzz(func(t *testing.T, old, next []byte) {
		var p Patch
		require.True(t, p.Make(old, next, 1<<30))
		inserted := bytes.NewBuffer(p.Inserted)
		got, err := Apply(old, p.Edits, len(p.Inserted), func(b []byte) { copy(b, inserted.Next(len(b))) })
		require.NoError(t, err)
		require.Equal(t, string(next), string(got))
		if size := len(p.Edits) + len(p.Inserted); size > 0 {
			require.False(t, p.Make(old, next, size-1))
		}
	})
}

func FuzzApplyKeepsToItsLimit(f *testing.F) {
	f.Add([]byte("old"), []byte{1, 1, 2})
	f.Add([]byte("old"), []byte{2, 2, 0})
	f.Add([]byte("old"), []byte{0, 0, 5, 0, 0, 5})
	f.Add([]byte(""), []byte{0x80})
	f.Fuzz(func(t *testing.T, old, edits []byte) {
		got, _ := Apply(old, edits, 8, func([]byte) {})
		require.LessOrEqual(t, len(got), len(old)+8)
	})
}
