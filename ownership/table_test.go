package ownership_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/ownership"
	"github.com/hinterland/hinterland/wigroup"
)

var (
	den  = wigroup.ChunkKey("", 0, 1, 1)
	just = []wigroup.Key{den}
)

type epochs = []ownership.Epoch

func claim(t *ownership.Table, e ownership.Epoch) ownership.Epoch {
	owner, _ := t.Claim(e, den)
	return owner
}

func TestFirstToClaimOwnsAndTheHostInheritsFirst(t *testing.T) {
	var table ownership.Table
	host, first, second := table.Begin(true), table.Begin(false), table.Begin(false)
	assert.Equal(t, epochs{first, first, first, first}, epochs{claim(&table, first), claim(&table, second), claim(&table, host), claim(&table, first)})

	assert.Equal(t, []ownership.Handover{{Group: den, To: host, Tell: epochs{second, host}}}, table.End(first))
	handovers, err := table.Commit(host, 1, just, just)
	require.NoError(t, err)
	assert.Equal(t, []ownership.Handover{{Group: den, To: second, Tell: epochs{second}}}, handovers)
	assert.Empty(t, table.End(second))
	assert.Zero(t, table.Remembered())
}

func TestOnlyTheOwnerWritesInOrderAndOnce(t *testing.T) {
	var table ownership.Table
	old, next := table.Begin(false), table.Begin(false)
	claim(&table, old)
	claim(&table, next)
	commit := func(e ownership.Epoch, number uint64, releases []wigroup.Key) error {
		_, err := table.Commit(e, number, just, releases)
		return err
	}
	assert.ErrorIs(t, commit(next, 1, nil), ownership.ErrNotOwner)
	assert.ErrorIs(t, commit(old, 2, just), ownership.ErrOutOfOrder)
	assert.NoError(t, commit(old, 1, just))
	assert.ErrorIs(t, commit(old, 1, nil), ownership.ErrOutOfOrder)
	assert.ErrorIs(t, commit(old, 2, nil), ownership.ErrNotOwner)
	assert.NoError(t, commit(next, 1, nil))
	table.End(next)
	assert.ErrorIs(t, commit(next, 2, nil), ownership.ErrEnded)
	assert.Zero(t, claim(&table, next))
}

func TestMereVisitorNeverInheritsAndHearsOfANewOwner(t *testing.T) {
	var table ownership.Table
	onlooker, player := table.Begin(true), table.Begin(false)
	assert.Zero(t, table.Visit(onlooker, den))
	_, handovers := table.Claim(player, den)
	assert.Equal(t, []ownership.Handover{{Group: den, To: player, Tell: epochs{onlooker}}}, handovers)
	assert.Equal(t, []ownership.Handover{{Group: den, Tell: epochs{onlooker}}}, table.End(player))
}
