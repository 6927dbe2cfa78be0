package patch

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAPatchRebuildsItsTarget(f *testing.F) {
	for _, c := range [][2]string{{"", ""}, {"", "new"}, {"old", ""}, {"a wolf sleeps", "a grey wolf sleeps"}, {"1 of many things 2", "3 of many things 45"}} {
		f.Add([]byte(c[0]), []byte(c[1]))
	}
	f.Fuzz(func(t *testing.T, old, next []byte) {
		p, ok := Append(nil, old, next, 1<<30)
		require.True(t, ok)
		got, err := Apply(old, p, len(next))
		require.NoError(t, err)
		require.Equal(t, string(next), string(got))
		if len(p) > 0 {
			_, ok = Append(nil, old, next, len(p)-1)
			require.False(t, ok)
		}
	})
}

func FuzzApplyKeepsToItsLimit(f *testing.F) {
	f.Add([]byte("old"), []byte{1, 1, 2, 'x', 'y'})
	f.Add([]byte("old"), []byte{2, 2, 0})
	f.Add([]byte("too long to keep"), []byte{})
	f.Add([]byte(""), []byte{0x80})
	f.Fuzz(func(t *testing.T, old, p []byte) {
		got, _ := Apply(old, p, 8)
		require.LessOrEqual(t, len(got), 8)
	})
}
