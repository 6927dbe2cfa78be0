package dedicated

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hinterland/hinterland/netcode/session"
)

func TestABanFileMayComeFromAnyEditor(t *testing.T) {
	ada, bob := session.PeerID{0xab}, session.PeerID{2}
	text := "# griefers\n\n " + strings.ToUpper(ada.String()) + "\t# Ada\n" + bob.String()
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, variant := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), wide} {
		ids, err := parseBans(strings.NewReader(variant))
		require.NoError(t, err)
		assert.Equal(t, idSet{ada: true, bob: true}, ids)
	}
	_, err = parseBans(strings.NewReader(text + "\nAda"))
	assert.ErrorContains(t, err, `line 5: peer ID "Ada"`)
}

func FuzzParseBans(f *testing.F) {
	f.Add(session.PeerID{1}.String() + " # one\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		ids, _ := parseBans(strings.NewReader(text))
		assert.LessOrEqual(t, 32*len(ids), len(text))
	})
}
