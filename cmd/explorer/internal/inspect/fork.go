package inspect

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math/rand/v2"

	"github.com/hinterland/hinterland/internal/profile/record"
)

// fork starts a branch in a changed profile that has been played in co-op.
// Otherwise a peer with a copy of the old one would take the two for the same.
func (p *Profile) fork(ctx context.Context, h record.Header) error {
	if len(h.Branches) == 0 {
		return nil
	}
	h.Fork(record.BranchName(rand.Uint64()))
	h.Commit++
	w := p.writer(ctx)
	w.header(h)
	return w.flush()
}

// fingerprint passes each line of an export to visit. For a profile that has
// branches it returns their digest, by which an import can tell if they were edited.
func (p *Profile) fingerprint(ctx context.Context, visit func(json []byte) error) (string, error) {
	h, _, err := p.Header(ctx)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	var json []byte
	err = p.eachLine(ctx, func(l line) error {
		json = l.appendJSON(json[:0])
		if len(h.Branches) > 0 {
			sum.Write(json)
		}
		return visit(json)
	})
	if len(h.Branches) == 0 {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}

func (p *Profile) forkIfEdited(ctx context.Context, h record.Header, exported string) error {
	if len(h.Branches) == 0 {
		return nil
	}
	imported, err := p.fingerprint(ctx, func([]byte) error { return nil })
	if err != nil || imported == exported {
		return err
	}
	return p.fork(ctx, h)
}
