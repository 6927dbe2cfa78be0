package metrics

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/coop/dedicated"
)

func TestChecksAndFiguresFollowTheHost(t *testing.T) {
	s, err := Listen("127.0.0.1:0")
	require.NoError(t, err)
	defer s.Close()
	get := func(path string) string {
		answer, err := http.Get("http://" + s.Addr() + path)
		require.NoError(t, err)
		defer answer.Body.Close()
		body, err := io.ReadAll(answer.Body)
		require.NoError(t, err)
		return fmt.Sprint(answer.StatusCode, " ", string(body))
	}
	checks := func() string { return get("/healthz") + get("/readyz") }
	assert.Equal(t, "503 starting\n503 starting\n", checks())
	s.Status(dedicated.Status{})
	assert.Equal(t, "200 standing by\n503 standing by\n", checks())
	s.Status(dedicated.Status{Hosting: true, Err: errors.New("a private address is down")})
	assert.Equal(t, "503 the store is failing\n503 the store is failing\n", checks())
	s.Status(dedicated.Status{Hosting: true, Players: 3})
	assert.Equal(t, "200 hosting\n200 hosting\n", checks())

	s.Served(coop.Timing{Commit: true, Took: time.Second / 4})
	for _, line := range []string{"hinterland_players 3", "hinterland_healthy 1", `hinterland_request_seconds_sum{request="commit"} 0.25`} {
		assert.Contains(t, get("/metrics"), "\n"+line+"\n")
	}
	s.mu.Lock()
	s.statusAt = s.statusAt.Add(-2 * stuckAfter)
	s.mu.Unlock()
	assert.Equal(t, "503 stuck\n", get("/healthz"))
}
