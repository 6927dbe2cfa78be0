package codec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
)

// A newer build has added Extra at every level.
type (
	oldPart struct{ N int }
	newPart struct {
		N     int
		Extra any
	}
	scriptOf[Part any] struct {
		Gold  int
		Part  Part
		Spare *Part
		List  []Part
		Map   map[string]Part
	}
	oldScript = scriptOf[oldPart]
	newScript = scriptOf[newPart]
)

// inOldBuild loads a script without its new fields, changes it and saves it.
func inOldBuild(t *testing.T, saved []byte, change func(*oldScript)) []byte {
	var s oldScript
	unknown, err := decodeInto(t, saved, &s)
	require.NoError(t, err)
	require.True(t, unknown)
	change(&s)
	return compile[oldScript](t, 0).Graft(nil, encode(t, s), saved)
}

func TestUnknownFieldsSurviveAnEditAtEveryDepth(t *testing.T) {
	packtest.Seeds(t, 200, func(r packtest.Rand) {
		part := func(n int) newPart { return newPart{n, r.Value(2)} }
		s := newScript{1, part(1), new(part(2)), []newPart{part(3), part(4)}, map[string]newPart{"a": part(5), "b": part(6)}}
		got := inOldBuild(t, encode(t, s), func(s *oldScript) {
			s.Gold, s.Part.N, s.Spare.N, s.List[1].N, s.Map["a"] = 9, 9, 9, 9, oldPart{9}
			delete(s.Map, "b")
		})
		s.Gold, s.Part.N, s.Spare.N, s.List[1].N = 9, 9, 9, 9
		s.Map = map[string]newPart{"a": {9, s.Map["a"].Extra}}
		require.Equal(t, encode(t, s), got)
	})
}

func TestUnknownFieldsFollowTheirElementsAroundAList(t *testing.T) {
	saved := encode(t, newScript{List: []newPart{{1, "one"}, {2, "two"}, {3, "three"}}})
	for _, c := range []struct {
		list []oldPart
		want []newPart
	}{
		{[]oldPart{{3}, {1}, {2}}, []newPart{{3, "three"}, {1, "one"}, {2, "two"}}},
		{[]oldPart{{2}, {3}}, []newPart{{2, "two"}, {3, "three"}}},
		{[]oldPart{{7}, {1}, {2}, {3}}, []newPart{{7, nil}, {1, "one"}, {2, "two"}, {3, "three"}}},
	} {
		got := inOldBuild(t, saved, func(s *oldScript) { s.List = c.list })
		assert.Equal(t, c.want, decode[newScript](t, got).List)
	}
}

func TestUnknownFieldsKeepEvenEncodingsThatThisBuildNeverWrites(t *testing.T) {
	odd := append(pack.String(nil, "Odd"), 0x92, 0xcf, 0, 0, 0, 0, 0, 0, 0, 1, 0xd4, 99, 7) // a long 1, and extension 99
	got := inOldBuild(t, append(pack.Map(nil, 1), odd...), func(s *oldScript) { s.Gold = 5 })
	assert.Equal(t, odd, got[len(got)-len(odd):])
	assert.Equal(t, 5, decode[oldScript](t, got).Gold)
}
