package session

import (
	"bytes"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/hinterland/hinterland/netcode/session/internal/trust"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
)

// PeerID names a peer for as long as it keeps its [Key]. Zero is nobody.
type PeerID [16]byte

// IsZero reports whether id is nobody.
func (id PeerID) IsZero() bool { return id == PeerID{} }

// Compare orders IDs, as [cmp.Compare] does numbers.
func (id PeerID) Compare(other PeerID) int { return bytes.Compare(id[:], other[:]) }

// String returns 32 hexadecimal digits.
func (id PeerID) String() string { return hex.EncodeToString(id[:]) }

// MarshalText returns what String does.
func (id PeerID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads what String returns.
func (id *PeerID) UnmarshalText(text []byte) error {
	b, err := hex.DecodeString(string(text))
	if err != nil || len(b) != len(id) {
		return fmt.Errorf("peer ID %.40q is not 32 hexadecimal digits", text)
	}
	*id = PeerID(b)
	return nil
}

// Key is a peer's lasting secret. Whoever has it can play as that peer.
type Key struct{ private *ecdh.PrivateKey }

// NewKey returns a random key.
func NewKey() Key {
	var secret [32]byte
	rand.Read(secret[:])
	return KeyFrom(secret)
}

// KeyFrom returns the key with the given secret, which any 32 bytes can be.
func KeyFrom(secret [32]byte) Key {
	private, err := ecdh.X25519().NewPrivateKey(secret[:])
	if err != nil {
		panic(err) // only the length can be wrong
	}
	return Key{private}
}

// ID returns the ID of the peer that holds k, or zero for the zero Key.
func (k Key) ID() PeerID {
	if k.private == nil {
		return PeerID{}
	}
	return trust.IDOf(wire.Key(k.private.PublicKey().Bytes()))
}

// MarshalText returns the secret, as 64 hexadecimal digits.
func (k Key) MarshalText() ([]byte, error) {
	if k.private == nil {
		return nil, errors.New("the zero Key has no secret")
	}
	return hex.AppendEncode(nil, k.private.Bytes()), nil
}

// UnmarshalText reads what MarshalText returns, even if an editor has added
// white space or a byte order mark.
func (k *Key) UnmarshalText(text []byte) error {
	secret, err := hex.DecodeString(strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")))
	if err != nil || len(secret) != 32 {
		return errors.New("a key is 64 hexadecimal digits")
	}
	*k = KeyFrom([32]byte(secret))
	return nil
}
