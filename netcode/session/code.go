package session

import (
	"crypto/rand"
	"strings"
	"time"
	"unicode"

	"github.com/hinterland/hinterland/netcode/session/internal/trust"
)

// NewCode returns a random join code of 100 bits, such as "7K3QD-M9XWB-04TZH-R6NCE".
func NewCode() string {
	const digits = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	code := make([]byte, 23)
	rand.Read(code)
	for i, b := range code {
		code[i] = digits[b%32]
		if i%6 == 5 {
			code[i] = '-'
		}
	}
	return string(code)
}

// plainCode forgives what changes when a code is read out or pasted: case,
// spaces, dashes, invisible marks, and letters that look like digits.
func plainCode(code string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Cf):
			return -1
		case r == 'O':
			return '0'
		case r == 'I', r == 'L':
			return '1'
		}
		return r
	}, strings.ToUpper(code))
}

// maxStretchWait is when Update stops polling for the stretched code, and waits for it.
// In real time it is ready long before, but a virtual clock can outrun any computation.
const maxStretchWait = 2 * time.Second

// stretchedCode is the slow hash of the join code, which handshakes prove in its place.
type stretchedCode struct {
	key       []byte
	pending   chan []byte // nil until the work starts
	startedAt time.Duration
}

// codeKey returns what a link's proofs of the join code are made with, or nil while
// that is being worked out. Nobody can listen in on a link within one process, so
// there the code serves as it is, and a simulation's sessions cost nothing to start.
func (s *Session) codeKey(l *link) []byte {
	c := &s.stretched
	if l.inProcess {
		return []byte(s.cfg.Code)
	}
	if c.pending == nil {
		result, code, name := make(chan []byte, 1), s.cfg.Code, s.cfg.Session
		c.pending, c.startedAt = result, s.now
		go func() { result <- trust.Stretch(code, name) }()
	}
	mustReplay := s.cfg.Rand != rand.Reader
	if c.key == nil && (len(c.pending) > 0 || mustReplay || s.now-c.startedAt >= maxStretchWait) {
		c.key = <-c.pending
	}
	return c.key
}
