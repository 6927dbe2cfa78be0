package bolt

import (
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/disk"
)

// On Windows, a full disk makes the mapping fail to grow. Here bad flags do.
func TestAStoreOutlivesAMappingThatCouldNotGrow(t *testing.T) {
	path := tempPath(t)
	s := mustOpen(t, path)
	require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: "old", Value: []byte("kept")}}))

	// As on Windows, map no more than the file.
	require.NoError(t, s.file.close())
	f, err := disk.OpenLocked(path, os.O_RDWR)
	require.NoError(t, err)
	s.file.os = f
	s.file.readers = sync.Pool{}
	s.file.db, err = bbolt.Open(path, 0, &bbolt.Options{OpenFile: func(string, int, os.FileMode) (*os.File, error) { return f, nil }})
	require.NoError(t, err)
	s.file.db.MmapFlags = syscall.MAP_TYPE

	large := []store.Write{{Key: "new", Value: make([]byte, 1<<20)}}
	require.ErrorContains(t, s.Commit(t.Context(), large), "mmap")
	requireSound(t, s, model{"old": []byte("kept")})
	require.NoError(t, s.Commit(t.Context(), large))
	requireSound(t, s, model{"old": []byte("kept"), "new": large[0].Value})
	assert.Equal(t, []string{filepath.Base(path)}, namesIn(t, filepath.Dir(path)), "nothing was rebuilt")
}
