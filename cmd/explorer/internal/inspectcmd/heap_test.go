package inspectcmd_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspectcmd"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// TestMain can run one command in place of the tests, to measure it in a heap of its own.
func TestMain(m *testing.M) {
	args := os.Getenv("HINTERLAND_INSPECT_ARGS")
	if args == "" {
		os.Exit(m.Run())
	}
	cmd := inspectcmd.New(game)
	cmd.SetArgs(strings.Split(args, "\n"))
	cmd.SetOut(io.Discard)
	err := cmd.Execute()
	var mem runtime.MemStats
	runtime.ReadMemStats(&mem)
	fmt.Println(mem.HeapSys) // the most that it has ever needed
	os.Exit(inspectcmd.ExitCode(err))
}

// writeMillion saves tracked items, each with two scripts.
func writeMillion(t *testing.T, path string, perGroup int) {
	s := open(t, path)
	profile, ids := journal.NewProfile(s), worlditem.NewMinter(1)
	for groups := range slices.Chunk(make([]struct{}, 1_000_000/perGroup), max(50_000/perGroup, 1)) {
		var batch journal.Batch
		for range groups {
			key := wigroup.PlayerKey(ids.Next().String()[20:])
			for i := range perGroup {
				state, err := codec.AppendValue(nil, worlditem.Props{
					"health": worlditem.Props{"HP": i % 100, "Max": 100}, "brain": worlditem.Props{"Mode": "idle", "Timer": float32(i)},
				})
				require.NoError(t, err)
				item := worlditem.StackItem{
					ID: ids.Next(), Kind: "Goblin", Name: worlditem.Name{Base: "Goblin", Ordinal: uint32(i + 1)},
					Pos: worlditem.Pos{X: float64(i) / 3, Y: float64(i) / 7}, State: state, Tracked: true,
				}
				batch.Put(key, item.ID, codec.AppendItem(nil, &item, 0))
			}
		}
		_, err := profile.Commit(t.Context(), &batch, record.Header{ChunkSize: 256, Levels: 4})
		require.NoError(t, err)
	}
	require.NoError(t, s.Close())
}

func TestAMillionItemsAreExportedAndCheckedInUnder200MB(t *testing.T) {
	if !soaking() {
		t.Skip("set HINTERLAND_SOAK=1 to run it")
	}
	for _, perGroup := range []int{200, 1, 100_000} {
		path := filepath.Join(t.TempDir(), "million.profile")
		writeMillion(t, path, perGroup)
		for _, command := range []string{"export", "check"} {
			child := exec.CommandContext(t.Context(), os.Args[0])
			child.Env = append(os.Environ(), "HINTERLAND_INSPECT_ARGS="+command+"\n--profile\n"+path)
			out, err := child.CombinedOutput()
			require.NoError(t, err, "%s", out)
			var heap int
			_, err = fmt.Sscan(string(out), &heap)
			require.NoError(t, err)
			t.Logf("%s in groups of %d: %d MB of heap, %v of CPU", command, perGroup, heap/1e6, child.ProcessState.UserTime()+child.ProcessState.SystemTime())
			assert.Less(t, heap, 200_000_000)
		}
	}
}
