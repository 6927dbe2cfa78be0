package coop

import (
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/chat"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

var update = flag.Bool("update", false, "write this version's golden file; never that of a released one")

// samples returns a message of each type, in order, with every field set.
func samples() []wire.Message {
	id, bag := worlditem.AuthoredID("Chest"), wigroup.PlayerKey("guest")
	ids, row := wire.IDs{id.Sub(1), id.Sub(2)}, forged(id)
	edit := record.TileEdit{Layer: "ground", Center: world.Vec{X: 8, Y: 24}, Fill: tile.Fill{Value: 9}}
	action := seam.Post{Group: chunk, Action: record.Action{
		ID: id.Sub(3), Target: id, Name: "loot", Args: []byte{0x80},
		Origin: record.Origin{Peer: "ada", Sender: id.Sub(4), Group: bag, Script: "purse", Seen: 2.5, Hops: 1},
	}}
	outcome := seam.Result{Peer: "ada", Request: id.Sub(3), Value: []byte{9}, Failure: fault.ToRemote(errors.New("it is empty"))}
	var batch journal.Batch
	batch.Put(bag, id, row)
	batch.Remove(chunk, id, journal.Removal{Native: true, Indexed: true})
	batch.EditTile(chunk, edit)
	batch.Post(chunk, action.Action)
	batch.Destroy(id.Sub(5))
	group := record.Group{Items: []codec.Row{row}, Tiles: []record.TileEdit{edit}}
	return []wire.Message{
		&wire.Hello{Attempt: 1, Content: []string{`the world "story"`}, Header: record.Header{Commit: 2, Tick: 3, Branches: []record.Branch{{Name: "first"}}}.Encode(), Successor: true},
		&wire.Claim{Token: 2, Group: chunk, Authored: ids, Visit: true},
		&wire.Commit{
			Number: 3, Changes: batch.Append(nil), Posts: []seam.Post{action, {Group: chunk, Item: row}},
			Results: []seam.Result{outcome}, Releases: []wigroup.Key{wigroup.ChildKey(id, "bed")}, Lookups: []world.ID{id},
		},
		&wire.Welcome{Attempt: 1, Tick: 600, Grid: grid.Grid{Size: 256, Levels: 3}},
		&wire.Refusal{Reason: "it has other kinds", OtherContent: true},
		&wire.Restart{Attempt: 1},
		&wire.Grant{Token: 2, Group: chunk, Owner: session.PeerID{1, 2, 3}, Record: group.Append(nil), Untouched: ids, Damage: fault.ToRemote(errors.New("a bad checksum"))},
		&wire.Handover{Group: chunk},
		&wire.Receipt{Answers: []wire.Answer{{Place: record.Place{Group: bag, Fate: record.Destroyed}, Item: row, Err: fault.ToRemote(errors.New("a failed read"))}}},
		&wire.Post{Post: action},
		&wire.Result{Result: outcome},
		&wire.Sight{Sight: seam.Sight{Eyes: []world.Pos{{Space: "cellar", X: 1, Y: -2}}, Players: []string{"guest"}, ViewDistance: 4}},
		&wire.Watch{Token: 2, Group: chunk},
		&wire.Unwatch{Group: chunk},
		&wire.State{Token: 2, Group: chunk, Record: group.Append(nil), Untouched: ids},
		&wire.Change{Token: 2, Group: chunk, Tile: edit},
		&wire.MergeRequest{Attempt: 1, Header: record.Header{Commit: 2}.Encode()},
		&wire.MergePart{Attempt: 1, Data: []byte{1}, Progress: wire.Progress{Done: 2, Total: 3}},
		&wire.CopyRequest{Attempt: 1},
		&wire.Digest{Attempt: 1, Sums: make([]byte, 8)},
		&wire.CopyPart{Attempt: 1, Stale: []byte{1}, Writes: []store.Write{{Key: "kept", Value: []byte{1}}, {Key: "deleted"}}, Whole: true, Progress: wire.Progress{Done: 2, Total: 3}},
		&wire.Ack{Attempt: 1, Size: 100, Whole: true, Progress: wire.Progress{Done: 2, Total: 3}},
		&wire.Decline{Attempt: 1},
		&wire.Working{Merged: 4},
		&wire.Peek{Token: 3, Group: chunk, Authored: ids, Items: true},
		&wire.Peeked{Grant: wire.Grant{Token: 3, Group: chunk, Record: group.Append(nil), Untouched: ids}},
		&wire.Outdated{Group: chunk, Tiles: true, All: true},
		&wire.Surrender{Group: chunk},
		&wire.Chat{Message: chat.Message{From: "guest", Name: "Bob", To: "ada", Topic: "chat", Text: "Hello"}},
		&wire.AskSkip{Until: 9000},
		&wire.Skipped{Attempt: 1, Reached: 700, Until: 9000},
		&wire.Survey{Token: 4, Survey: seam.Survey{Space: "moor", Area: worlditem.XYWH(1, 2, 3, 4)}},
		&wire.Surveyed{Token: 4, Travellers: []seam.Traveller{{ID: id, Kind: "Pedlar", Pos: world.Pos{X: 2, Y: 3}, Destination: world.Pos{X: 9}, Arrives: 800}}},
		&wire.Expected{Group: chunk, Travellers: ids},
		&wire.Standbys{Addrs: []string{"game2.example.com:7420"}},
		&wire.Items{
			Puts: []wire.Put{{Group: 2, From: 1, Item: row, Final: true, Moving: true}}, Moved: ids, Places: []uint64{2, 0, 2, 1},
			Gone: []wire.Gone{{ID: id, From: 2, To: bag, Taken: true, Destroyed: true, WithGhost: true}},
		},
		&wire.Resend{Items: ids},
		&wire.Quality{Poor: true},
	}
}

func TestTheWireFormatIsStable(t *testing.T) {
	messages, path := samples(), fmt.Sprintf("testdata/wire%d.txt", wire.Version)
	_, err := wire.Decode([]byte{byte(len(messages))})
	require.ErrorContains(t, err, "no known type", "each type has a sample")
	var got strings.Builder
	for i, m := range messages {
		require.EqualValues(t, i, wire.Encode(m)[0])
		fmt.Fprintf(&got, "%s %x\n", reflect.TypeOf(m).Elem().Name(), wire.Encode(m))
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got.String()), 0o644))
	}
	golden, err := os.ReadFile(path)
	require.NoError(t, err)
	words := strings.Fields(string(golden))
	require.Equal(t, words, strings.Fields(got.String()))
	for i, want := range messages {
		data, err := hex.DecodeString(words[2*i+1])
		require.NoError(t, err)
		m, err := wire.Decode(data)
		require.NoError(t, err)
		require.Equal(t, want, m)
	}
}

func TestPeerOfWireVersion1IsRefusedByName(t *testing.T) {
	p := newPair(t)
	old, err := session.New(session.Config{Transport: p.net.Listen("old"), Code: "a-code-for-tests", Version: "co-op 1 ", NamedSuccessors: true})
	require.NoError(t, err)
	require.NoError(t, old.Join("host"))
	for range 60 {
		p.run(1)
		for _, e := range old.Update(p.net.Now()) {
			err = errors.Join(err, e.Err)
		}
	}
	require.ErrorIs(t, err, session.ErrVersion)
	require.ErrorContains(t, err, "co-op 2")
}
