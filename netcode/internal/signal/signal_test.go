package signal

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	call        = strings.Repeat("c", 32)
	secret      = strings.Repeat("5", 64)
	description = Description{"user", "password+/", "AB" + strings.Repeat(":01", 31)}
	examples    = []Message{
		{Kind: Hello, Version: Version, Room: secret, Token: secret},
		{Kind: Hello, Version: Version + 1},
		{Kind: Welcome, Peers: []string{AddrOf(secret)}},
		{Kind: Refuse, Reason: RoomFull},
		{Kind: Beat},
		{Kind: Dial, Call: call, Peer: AddrOf(secret)},
		{Kind: Introduce, Call: call, Peer: AddrOf(secret), Servers: []Server{{"turn:[::1]:7480", "name", "word"}}},
		{Kind: Describe, Call: call, Description: description},
		{Kind: Candidate, Call: call, Candidate: "candidate:1 1 udp 2130706431 127.0.0.1 5000 typ host"},
		{Kind: End, Call: call, Reason: Absent},
	}
)

func encode(t testing.TB, m Message) []byte {
	data, err := json.Marshal(m)
	require.NoError(t, err)
	return data
}

func TestEachKindOfMessageComesThrough(t *testing.T) {
	for _, want := range examples {
		got, err := Parse(encode(t, want))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestNothingCanAddALineToTheSDP(t *testing.T) {
	const line = "\r\na=fingerprint:sha-1 00"
	for _, m := range []Message{
		{Kind: Describe, Call: call, Description: Description{"user" + line, description.Password, description.Fingerprint}},
		{Kind: Describe, Call: call, Description: Description{"user", description.Password + "\n", description.Fingerprint}},
		{Kind: Describe, Call: call, Description: Description{"user", description.Password, description.Fingerprint + line}},
		{Kind: Candidate, Call: call, Candidate: "candidate:1" + line},
	} {
		_, err := Parse(encode(t, m))
		assert.ErrorIs(t, err, ErrMalformed)
	}
}

func FuzzParse(f *testing.F) {
	for _, m := range examples {
		f.Add(encode(f, m))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			require.ErrorIs(t, err, ErrMalformed)
			return
		}
		shown := m.Call + m.Peer + m.Candidate + string(m.Reason) + m.Description.User + m.Description.Password + m.Description.Fingerprint
		assert.False(t, strings.ContainsFunc(shown, func(r rune) bool { return r < ' ' || r > '~' }))
		if data := encode(t, m); len(data) <= MaxSize {
			again, err := Parse(data)
			require.NoError(t, err)
			assert.Equal(t, m, again)
		}
	})
}
