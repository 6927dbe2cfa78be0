package wire

import (
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func samples() []Message {
	advert := Advert{ID{1}, ID{2}, "Zoë", "game", 4, 200, 2, Rank{Established, 9}}
	ticket := Ticket{Key{3}, Nonce{4}, 300}
	return []Message{
		&Hello{Protocol, Key{1}, Nonce{2}},
		&Proof{MAC{1}, MAC{2}, "v1", true, Full, advert, ticket, []string{"a:1", "b:2"}},
		&Join{Claim{Key{1}, Key{2}, ticket, Nonce{5}, Nonce{6}, 7, 16, "a:1", advert}, MAC{8}, 9, "b:2"},
		&Refusal{2, Nonce{1}, "why"},
		&Invite{advert, ticket},
		&Update{true, Nonce{1}, 5, advert.Rank, []uint64{3, 2}, false,
			[]Entry{{2, 1, Key{1}, Nonce{2}, Nonce{3}, Nonce{4}, 16, "ann", "a:1"}}, 4, "why"},
		&Gone{2, Nonce{1}, true},
		&Move{3, 2},
		&Detached{true, false},
		&Rival{"a:1"},
		&Stats{[]Row{{2, 20_000, 1 << 40, 7, true}}},
		&Heartbeat{},
		&Sealed{2, 3, 1000, []byte("box")},
		&advert,
	}
}

func TestTheLayoutOfProtocolTwoStands(t *testing.T) {
	recorded, err := os.ReadFile("testdata/protocol2.txt")
	require.NoError(t, err)
	fields := strings.Fields(string(recorded)) // a label, then the bytes
	require.Len(t, fields, 2*len(samples()))
	for i, m := range samples() {
		b := Append(nil, m)
		assert.Equal(t, fields[2*i+1], hex.EncodeToString(b), "%T", m)
		back, err := Decode(b)
		require.NoError(t, err)
		assert.Equal(t, m, back)
	}
}

func TestAPeerOfProtocolOneIsKnownByItsHelloAndItsAdvert(t *testing.T) {
	recorded, err := os.ReadFile("testdata/protocol1.txt")
	require.NoError(t, err)
	fields := strings.Fields(string(recorded))
	decode := func(text string) Message {
		b, err := hex.DecodeString(text)
		require.NoError(t, err)
		m, err := Decode(b)
		require.NoError(t, err)
		return m
	}
	assert.Equal(t, &Hello{Protocol: 1}, decode(fields[1]))
	assert.Equal(t, samples()[len(samples())-1], decode(fields[len(fields)-1]))
}

func TestAMessageCutShortOrPaddedIsRefused(t *testing.T) {
	for _, m := range samples() {
		if _, endless := m.(*Sealed); endless {
			continue
		}
		b := Append(nil, m)
		for n := range b {
			_, err := Decode(b[:n])
			assert.Error(t, err, "%T at %d bytes", m, n)
		}
		_, err := Decode(append(b, 0))
		assert.ErrorContains(t, err, "left over")
	}
}

func TestANameFromThePeerCannotHoldControlCharacters(t *testing.T) {
	_, err := Decode(Append(nil, &Advert{Name: "\x1b[2J"}))
	assert.EqualError(t, err, `*wire.Advert: "\x1b[2J": it holds the control character U+001B`)
}

func TestTheLargestRosterFitsAMessage(t *testing.T) {
	u := Update{Successors: make([]uint64, MaxMembers)}
	for range MaxMembers {
		u.Put = append(u.Put, Entry{Serial: 1 << 63, Name: strings.Repeat("n", MaxName), Addr: strings.Repeat("a", MaxText)})
	}
	_, err := Decode(Append(nil, &u))
	assert.NoError(t, err)
}

func FuzzDecode(f *testing.F) {
	for _, m := range samples() {
		f.Add(Append(nil, m))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := Decode(data); err == nil {
			again, err := Decode(Append(nil, m))
			require.NoError(t, err)
			assert.Equal(t, m, again)
		}
	})
}
