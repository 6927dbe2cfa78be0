package session_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
)

func TestAKeyFileKeepsAnIdentity(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "peer.key")
	first, err := session.LoadKey(path)
	require.NoError(t, err)
	if info, err := os.Stat(path); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
	text, err := first.MarshalText()
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v", first, first, first), string(text[:8]))

	for _, saved := range []string{"%s", "\ufeff%s\r\n", "  %s\n\n"} {
		require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, saved, strings.ToUpper(string(text))), 0o600))
		again, err := session.LoadKey(path)
		require.NoError(t, err)
		assert.Equal(t, first.ID(), again.ID())
	}
}

func TestADamagedKeyFileIsNamedAndKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "peer.key")
	for _, damaged := range []string{"", "abc123", strings.Repeat("f", 1<<20)} {
		require.NoError(t, os.WriteFile(path, []byte(damaged), 0o600))
		_, err := session.LoadKey(path)
		assert.EqualError(t, err, fmt.Sprintf("key file %q: a key is 64 hexadecimal digits", path))
		kept, _ := os.ReadFile(path)
		assert.Len(t, kept, len(damaged))
	}
}

func TestAGeneratedCodeIsLongAndSurvivesBeingReadOut(t *testing.T) {
	assert.Regexp(t, `^([0-9A-HJKMNP-TV-Z]{5}-){3}[0-9A-HJKMNP-TV-Z]{5}$`, session.NewCode())
	assert.NotEqual(t, session.NewCode(), session.NewCode())

	r := newRoom(t)
	ann := r.serve("ann", func(c *session.Config) { c.Code = "7K3Q1-M9XW0" })
	bob := r.join("bob", "ann", func(c *session.Config) { c.Code = " 7k3ql\u2013m9 xwo\u200b\r\n" })
	r.run(second)
	r.together(ann, bob)
}

func TestABadConfigIsRefusedByCause(t *testing.T) {
	for cause, spoil := range map[string]option{
		"no Transport":                  func(c *session.Config) { c.Transport = nil },
		"the join code is empty":        func(c *session.Config) { c.Code = " - " },
		"65 bytes, and the limit is 64": func(c *session.Config) { c.Name = strings.Repeat("n", 65) },
		"control character U+001B":      func(c *session.Config) { c.Name = "\x1b[2J" },
		"control character U+202E":      func(c *session.Config) { c.Session = "\u202e" },
		"not UTF-8":                     func(c *session.Config) { c.Name = "\xff" },
		"the version 257":               func(c *session.Config) { c.Version = strings.Repeat("v", 257) },
		"FanOut is -1":                  fanOut(-1),
		"negative":                      func(c *session.Config) { c.Grace = -1 },
		"no Choice":                     onLoss(9),
	} {
		cfg := session.Config{Transport: simnet.New(1).Listen("a"), Code: code}
		spoil(&cfg)
		_, err := session.New(cfg)
		assert.ErrorContains(t, err, cause)
	}
	idle := newRoom(t).add("ann", noDiscovery)
	assert.ErrorContains(t, idle.Pair(), "needs a Discovery")
	assert.ErrorContains(t, idle.Join(""), "address")
	assert.Empty(t, idle.Members())
	assert.Empty(t, idle.Successors())
	assert.Zero(t, idle.RTT(idle.ID()))
}

func FuzzText(f *testing.F) {
	f.Add(strings.Repeat("ab", 16))
	f.Add(strings.Repeat("ab", 32))
	f.Fuzz(func(t *testing.T, text string) {
		var id session.PeerID
		if id.UnmarshalText([]byte(text)) == nil {
			assert.Equal(t, strings.ToLower(text), id.String())
		}
		var key session.Key
		if key.UnmarshalText([]byte(text)) == nil {
			again, _ := key.MarshalText()
			assert.Contains(t, strings.ToLower(text), string(again))
		}
	})
}
