package party

import (
	"errors"
	"io/fs"
	"os"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

// Founder is the player of a profile in solo play.
const Founder = "wanderer"

// Identity says which player somebody is. Each is known by the ID of their key, but
// for the Founder. When a profile is first hosted it gets a deed, an item that
// names the Founder's key and travels to every copy, so that the Founder keeps
// their avatar as a guest of a successor, and the successor keeps theirs.
//
// The zero Identity is always the Founder.
type Identity struct {
	Key session.Key
	// New is set if the key has just been made. Such a host has played the
	// profile as the Founder, whoever had it before.
	New bool
}

// LoadIdentity reads the key that is kept beside a profile. If there is none it
// makes one, or without create returns the zero Identity.
func LoadIdentity(profile string, create bool) (id Identity, err error) {
	path := profile + ".key"
	_, err = os.Stat(path)
	id.New = errors.Is(err, fs.ErrNotExist)
	if id.New && !create {
		return Identity{}, nil
	}
	id.Key, err = session.LoadKey(path)
	return id, err
}

// Player returns the ID to play a world with, on one's own profile or as a guest.
func (id Identity) Player(w *world.World, own bool) string {
	self, holder := id.Key.ID(), deed(w).Name()
	if self.IsZero() || holder == deedName(self) || own && (holder == "" || id.New) {
		return Founder
	}
	return self.String()
}

// Claim gives a host the deed of its profile, if it is the Founder and has none.
func (id Identity) Claim(w *world.World) error {
	old, name := deed(w), deedName(id.Key.ID())
	if old.Name() == name || id.Player(w, true) != Founder {
		return nil
	}
	if old.Live() {
		if err := old.Destroy(); err != nil {
			return err
		}
	}
	_, err := w.SpawnIn(wigroup.SharedKey(), world.Spec{Kind: assets.Deed, Name: name, Pos: world.Pos{Space: "deed"}})
	w.Save()
	return err
}

func deedName(holder session.PeerID) string { return "Deed:" + holder.String() }

// deed returns a stale Item if the profile has none.
func deed(w *world.World) world.Item {
	for item := range w.ItemsIn(wigroup.SharedKey()) {
		if item.Kind() == assets.Deed {
			return item
		}
	}
	return world.Item{}
}
