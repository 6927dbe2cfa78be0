package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSlotsCanBePlayedCopiedCheckedAndCompacted(t *testing.T) {
	u := newUser(t)
	const slot, spare = "Zoë's save", "spare"
	u.succeed("tour", "--stops", "2", "--profile", slot)
	u.succeed("inspect", "backup", spare, "--profile", slot)
	listed := u.succeed("inspect", "profiles")
	assert.Contains(t, listed, slot)
	assert.Contains(t, listed, spare)

	before := u.succeed("inspect", "export", "--profile", slot)
	u.succeed("inspect", "compact", "--profile", slot)
	u.succeed("inspect", "check", "--profile", slot)
	require.True(t, before == u.succeed("inspect", "export", "--profile", slot), "compacting has changed the export")

	u.succeed("tour", "--stops", "1", "--profile", spare)
	assert.Equal(t, 500, u.relics(spare))
	refused := u.run("tour", "--stops", "1", "--profile", "NUL")
	assert.True(t, refused.code != 0 && strings.Contains(refused.err, "NUL"), refused.err)
}
