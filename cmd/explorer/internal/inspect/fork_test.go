package inspect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
)

func header(t *testing.T, s store.Store) record.Header {
	h, found, err := inspect.New(s).Header(t.Context())
	require.NoError(t, err)
	require.True(t, found)
	return h
}

func TestASharedProfileComesBackEqualIfItsExportIsNotEdited(t *testing.T) {
	s := play(t)
	s.Share(t)
	assert.Equal(t, contents(t, s), contents(t, imported(t, export(t, s))))
}

func TestAChangeToASharedProfileIsNewsToItsOtherCopies(t *testing.T) {
	for name, change := range map[string]func(save) store.Store{
		"edit": func(s save) store.Store { return imported(t, edited(t, export(t, s), s.Chest, `"Gold":7`, `"Gold":8`)) },
		"reset": func(s save) store.Store {
			s.reset(nil, s.Away)
			return s
		},
		"repair": func(s save) store.Store {
			s.spoil(recordKey(s.Away))
			_, err := inspect.New(s).Repair(t.Context())
			require.NoError(t, err)
			return s
		},
	} {
		s := play(t)
		s.Share(t)
		before := header(t, s)
		after := header(t, change(s))
		_, news := before.Lacks(after)
		_, behind := after.Lacks(before)
		assert.True(t, news && !behind, name)
		assert.Equal(t, before.Merged, after.Merged, name)

		assert.Empty(t, header(t, change(play(t))).Branches, "%s of a solo profile", name)
	}
}

func TestAResetOfASharedProfileRecordsWhatItRemoves(t *testing.T) {
	s := play(t)
	s.Share(t)
	s.reset(nil, s.Away)
	after := header(t, s)
	entries, err := s.Read(t.Context(), []string{record.RemovalKey(s.Cart), record.RemovalKey(s.Cargo)})
	require.NoError(t, err)
	for i, fate := range []record.Fate{record.Destroyed, 0} {
		removal, err := record.NewFramer().OpenRemoval(entries[i])
		require.NoError(t, err)
		assert.Equal(t, record.Removal{Fate: fate, Revision: after.Revision()}, removal)
	}
	assert.Equal(t, contents(t, s), contents(t, imported(t, export(t, s))))
}

func TestPlayersAndPostsAreListed(t *testing.T) {
	s := play(t)
	s.Share(t)
	players, err := inspect.New(s).Players(t.Context())
	require.NoError(t, err)
	require.Len(t, players, 1)
	assert.Equal(t, inspect.Player{Player: "hero", Avatar: s.Avatar, X: 200, Y: 100, Summary: players[0].Summary}, players[0])

	var posts []inspect.Post
	require.NoError(t, inspect.New(s).EachPost(t.Context(), func(p inspect.Post) error {
		posts = append(posts, p)
		return nil
	}))
	require.Len(t, posts, 3)
	assert.Equal(t, inspect.Post{Type: "action", ID: s.Request, Group: s.Home, Name: "container.put", Target: s.Chest, Carries: 1}, posts[0])
	assert.Equal(t, s.Posted, posts[1].ID)
	assert.Equal(t, "ada", posts[2].From)
}
