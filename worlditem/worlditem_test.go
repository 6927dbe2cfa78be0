package worlditem_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/worlditem"
)

// Profiles hold these, so they can never change.
func TestAuthoredIDsAreFixed(t *testing.T) {
	id := worlditem.AuthoredID("abc")
	assert.Equal(t, "ba7816bf8f01cfea414140de5dae2223", id.String())
	assert.Equal(t, "9cce376e70660c920000000000000005", id.Sub(5).String())
	minter := worlditem.NewMinter(^uint64(0))
	assert.True(t, id.Sub(5).Authored() && !minter.Next().Authored())
}

func FuzzParseID(f *testing.F) {
	f.Add(worlditem.AuthoredID("a").String())
	f.Add("zz")
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := worlditem.ParseID(text); err == nil {
			require.Equal(t, strings.ToLower(text), id.String())
		}
	})
}

func FuzzParseName(f *testing.F) {
	for _, s := range []string{"Bread-0", "Bread-007", "-1", "a--2", "Bread-99999999999", "Bread-+1"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, text string) { require.Equal(t, text, worlditem.ParseName(text).String()) })
}
