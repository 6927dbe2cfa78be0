package inspect

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math/rand/v2"

	"github.com/hinterland/hinterland/internal/profile/record"
)

// forked returns the header for a changed profile, which starts a branch if it has been played
// in co-op. Otherwise a peer with a copy of the old one would take the two for the same.
func forked(h record.Header) record.Header {
	if h.Shared() {
		h.Fork(record.BranchName(rand.Uint64()))
		h.Commit++
	}
	return h
}

// fingerprint passes each line of an export to visit. For a profile that has
// branches it returns their digest, by which an import can tell if they were edited.
func (p *Profile) fingerprint(ctx context.Context, h *record.Header, visit func(json []byte) error) (string, error) {
	shared, sum := h != nil && h.Shared(), sha256.New()
	var json []byte
	err := p.eachLine(ctx, h, func(l line) error {
		json = l.appendJSON(json[:0])
		if shared {
			sum.Write(json)
		}
		return visit(json)
	})
	if !shared {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}

// forkIfEdited compares an imported profile, whose header is given as the export had it, with that export.
func (p *Profile) forkIfEdited(ctx context.Context, h record.Header, exported string) error {
	if !h.Shared() {
		return nil
	}
	h.SavedAt = h.SavedAt.UTC()
	imported, err := p.fingerprint(ctx, &h, func([]byte) error { return nil })
	if err != nil || imported == exported {
		return err
	}
	w := p.writer(ctx)
	w.header(forked(h))
	return w.flush()
}
