package idmap_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world/internal/idmap"
	"github.com/hinterland/hinterland/worlditem"
)

func TestMapAgreesWithAPlainOne(t *testing.T) {
	r, family := rand.New(rand.NewPCG(1, 1)), worlditem.AuthoredID("")
	idOf := func(slot uint32) worlditem.ID { return family.Sub(uint64(slot)) }
	m, plain := idmap.New(idOf), make(map[uint32]bool)
	for range 200_000 {
		slot := r.Uint32N(20_000)
		if got, ok := m.Get(idOf(slot)); ok != plain[slot] || ok && got != slot {
			t.Fatalf("slot %d: got %d, %v", slot, got, ok)
		}
		if plain[slot] {
			m.Remove(idOf(slot), slot)
			delete(plain, slot)
		} else {
			m.Add(idOf(slot), slot)
			plain[slot] = true
		}
	}
	require.Equal(t, len(plain), m.Len())
}
