package postgres_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store/postgres"
)

func TestDescribeNamesTheWorldAndNoPassword(t *testing.T) {
	t.Setenv("PGHOST", "from-the-environment")
	t.Setenv("PGPORT", "5433")
	t.Setenv("PGUSER", "ada")
	for url, want := range map[string]string{
		"postgres://u:s3cret@db:1/game?world=salt%20marsh":    "postgres://u@db:1/game?world=salt%20marsh",
		"postgresql://[::1]:1,b:2/game?password=s3cret":       "postgres://ada@[::1]:1/game?world=default",
		"postgres:///game?world=w&takeover=10s&sslmode=allow": "postgres://ada@from-the-environment:5433/game?world=w",
	} {
		got, err := postgres.Describe(url)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestABadURLIsRefusedWithItsCause(t *testing.T) {
	for url, cause := range map[string]string{
		"Postgres://u:s3cret@db/game":          "must begin with",
		"postgres:/u:s3cret@db/game":           "must begin with",
		"postgres://u:1/s3cret@db/game":        "%2F",
		"postgres://u:x@s3cret@db/game":        "%40",
		"postgres://db?password=s3cret@x":      "%40",
		"postgres://u:s3cret/game":             "invalid port",
		"postgres://db/game?password=x&s3cret": "failed to parse as URL",
		"postgres://u:s3cret@db?sslmode=maybe": "sslmode is invalid",
		"postgres://u:s3cret@db?world=":        "world",
		"postgres://u:s3cret@db?world=%1b":     "world",
		"postgres://u:s3cret@db?takeover=3":    "takeover",
	} {
		assert.True(t, postgres.IsURL(url))
		_, err := postgres.Describe(url)
		require.ErrorContains(t, err, cause, url)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func FuzzNoPasswordIsShown(f *testing.F) {
	const secret = "s3cret"
	for _, around := range []string{"", "@", "/", "?", "%", ":", " ", ",", "#"} {
		f.Add(around, around)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.Contains(before+after, secret) {
			t.Skip()
		}
		text, err := postgres.Describe("postgres://user:" + before + secret + after + "@db/game")
		assert.NotContains(t, fmt.Sprint(text, err), secret)
	})
}
