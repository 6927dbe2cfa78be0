// Package trust is a session's cryptography.
//
// Each peer has a lasting X25519 key, so any two share a secret that nobody
// else can compute. Proofs are HMAC-SHA-256 under that secret or under the join
// code, and the keys that encrypt messages are derived from it in the same way.
package trust

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"

	"golang.org/x/crypto/argon2"

	"github.com/hinterland/hinterland/netcode/session/internal/wire"
)

const maxSecrets = 4 * wire.MaxMembers

// Failures of Verify.
var (
	ErrCode = errors.New("wrong join code")
	ErrKey  = errors.New("it does not hold the key that it claims")
)

// IDOf returns the ID of the peer with a public key.
func IDOf(key wire.Key) wire.ID {
	sum := sha256.Sum256(append([]byte("hinterland peer\x00"), key[:]...))
	return wire.ID(sum[:])
}

// Keyring holds one peer's secrets.
type Keyring struct {
	Public  wire.Key
	private *ecdh.PrivateKey
	secrets map[wire.Key][]byte
}

// New returns the keyring of a peer.
func New(private *ecdh.PrivateKey) *Keyring {
	return &Keyring{Public: wire.Key(private.PublicKey().Bytes()), private: private, secrets: map[wire.Key][]byte{}}
}

// Stretch makes a join code slow to guess: Argon2id, with 3 passes over 32 MiB.
// The salt is the session's name, which is all that peers share before they meet.
func Stretch(code, session string) []byte {
	return argon2.IDKey([]byte(code), []byte("hinterland code\x00"+session), 3, 32<<10, 1, 32)
}

func (k *Keyring) secret(peer wire.Key) ([]byte, error) {
	if secret, ok := k.secrets[peer]; ok {
		return secret, nil
	}
	public, err := ecdh.X25519().NewPublicKey(peer[:])
	if err != nil {
		return nil, ErrKey
	}
	secret, err := k.private.ECDH(public)
	if err != nil {
		return nil, ErrKey
	}
	if len(k.secrets) == maxSecrets {
		clear(k.secrets)
	}
	k.secrets[peer] = secret
	return secret, nil
}

// mac authenticates text for one purpose, in one direction.
func mac(key []byte, purpose string, from, to wire.Key, text []byte) wire.MAC {
	h := hmac.New(sha256.New, key)
	h.Write(slices.Concat([]byte("hinterland "+purpose+"\x00"), from[:], to[:], text))
	return wire.MAC(h.Sum(nil))
}

func equal(a, b wire.MAC) bool { return hmac.Equal(a[:], b[:]) }

// Transcript is what makes a link's proofs useless on any other link.
func Transcript(dialler, listener wire.Nonce, binding []byte) []byte {
	return slices.Concat(dialler[:], listener[:], binding)
}

// Prove returns our proofs, for a peer, of the join code and of our key.
func (k *Keyring) Prove(code []byte, peer wire.Key, transcript []byte) (ofCode, ofKey wire.MAC, err error) {
	secret, err := k.secret(peer)
	return mac(code, "code", k.Public, peer, transcript), mac(secret, "key", k.Public, peer, transcript), err
}

// Verify checks a peer's proofs. The code comes first, so that a stranger costs
// us no curve arithmetic.
func (k *Keyring) Verify(code []byte, peer wire.Key, transcript []byte, ofCode, ofKey wire.MAC) error {
	// With our own key at both ends, our proof could be sent back to us.
	if peer == k.Public {
		return ErrKey
	}
	if !equal(ofCode, mac(code, "code", peer, k.Public, transcript)) {
		return ErrCode
	}
	if secret, err := k.secret(peer); err != nil || !equal(ofKey, mac(secret, "key", peer, k.Public, transcript)) {
		return ErrKey
	}
	return nil
}

// Sign authenticates our claim to the server that its ticket names.
func (k *Keyring) Sign(c *wire.Claim) (wire.MAC, error) {
	secret, err := k.secret(c.Ticket.Server)
	return mac(secret, "join", k.Public, c.Ticket.Server, c.Bytes()), err
}

// Signed reports whether a Join was made for us by the holder of its key.
func (k *Keyring) Signed(j *wire.Join) bool {
	secret, err := k.secret(j.Claim.Key)
	return err == nil && equal(j.MAC, mac(secret, "join", j.Claim.Key, k.Public, j.Claim.Bytes()))
}

// Cipher encrypts what two members say to each other, until either leaves.
type Cipher struct {
	out, in cipher.AEAD
	nonce   [12]byte
}

// Cipher returns the cipher between us and another member.
func (k *Keyring) Cipher(us, them *wire.Entry) (*Cipher, error) {
	secret, err := k.secret(them.Key)
	if err != nil {
		return nil, err
	}
	out, err := direction(secret, us, them)
	if err != nil {
		return nil, err
	}
	in, err := direction(secret, them, us)
	return &Cipher{out: out, in: in}, err
}

func direction(secret []byte, from, to *wire.Entry) (cipher.AEAD, error) {
	var memberships []byte
	for _, e := range []*wire.Entry{from, to} {
		memberships = binary.BigEndian.AppendUint64(append(memberships, e.Admission[:]...), e.Serial)
	}
	key := mac(secret, "seal", from.Key, to.Key, memberships)
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}

// Encrypt appends text, encrypted, to b. A counter must never be used twice.
func (s *Cipher) Encrypt(b []byte, counter uint64, text []byte) []byte {
	binary.BigEndian.PutUint64(s.nonce[:], counter)
	return s.out.Seal(b, s.nonce[:], text, nil)
}

// Decrypt decrypts a box in place, and reports whether the other member made it.
func (s *Cipher) Decrypt(counter uint64, box []byte) ([]byte, bool) {
	binary.BigEndian.PutUint64(s.nonce[:], counter)
	text, err := s.in.Open(box[:0], s.nonce[:], box, nil)
	return text, err == nil
}
