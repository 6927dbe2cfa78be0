package plain_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/plain"
)

func TestTextEscapesOnlyWhatCouldAct(t *testing.T) {
	for text, want := range map[string]string{
		`Edda's "House" \ 世界 🐺` + "\ufffd": `Edda's "House" \ 世界 🐺` + "\ufffd",
		"\x1b]0;title\a":      `\x1b]0;title\a`,
		"a\r\nb\tc\x7f":       `a\r\nb\tc\x7f`,
		"\u009b2J":            `\u009b2J`,
		"gnp.\u202eexe\u2028": `gnp.\u202eexe\u2028`,
		"é\xff\xc3":           `é\xff\xc3`,
	} {
		assert.Equal(t, want, plain.Text(text))
	}
}

func TestLinesKeepsLineBreaks(t *testing.T) {
	assert.Equal(t, "one\\r\n  two\\x1b", plain.Lines("one\r\n\ttwo\x1b"))
}

func FuzzText(f *testing.F) {
	f.Add("a\x1b[0m\n\u202e\xff\xe2\x80")
	f.Fuzz(func(t *testing.T, s string) {
		safe := plain.Text(s)
		require.True(t, utf8.ValidString(safe))
		require.False(t, strings.ContainsFunc(safe, plain.Unsafe))
		require.Equal(t, safe, plain.Text(safe))
		require.Equal(t, strings.Count(s, "\n"), strings.Count(plain.Lines(s), "\n"))
	})
}
