package session

import (
	"crypto/sha256"

	"github.com/hinterland/hinterland/netcode/session/internal/trust"
)

// Room returns where peers with the same Config.Code and Config.Session meet at a rendezvous.
// It is as slow to guess the code from as a handshake is, and cannot be used to join.
// It takes about a tenth of a second, and several times that in a browser.
func Room(code, session string) [32]byte {
	return sha256.Sum256(append([]byte("hinterland room\x00"), trust.Stretch(plainCode(code), session)...))
}
