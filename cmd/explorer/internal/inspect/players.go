package inspect

import (
	"context"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Player describes a player's own group.
type Player struct {
	Player string `json:"player"`
	// Avatar and its place are zero if the group has none.
	Avatar worlditem.ID `json:"avatar,omitzero"`
	Space  string       `json:"space"`
	X      float64      `json:"x"`
	Y      float64      `json:"y"`
	Summary
}

// Players lists everyone who has played in the profile.
func (p *Profile) Players(ctx context.Context) ([]Player, error) {
	avatars := make(map[wigroup.Key]worlditem.Pos)
	groups, err := p.summarize(ctx, func(it *Item) {
		if it.Group.Class == wigroup.Player && it.ID.Authored() && it.ID == avatarOf(it.Group) {
			avatars[it.Group] = it.Pos
		}
	})
	players := []Player{}
	for _, g := range groups {
		if g.Key.Class != wigroup.Player {
			continue
		}
		pos, found := avatars[g.Key]
		player := Player{Player: g.Key.Name, Space: pos.Space, X: pos.X, Y: pos.Y, Summary: g}
		if found {
			player.Avatar = avatarOf(g.Key)
		}
		players = append(players, player)
	}
	return players, err
}

func avatarOf(group wigroup.Key) worlditem.ID { return worlditem.AuthoredID(group.String()) }

// Post is an item or an action that waits in a group to be delivered.
type Post struct {
	// Type is "item", "action", or "return" for an action that only carries items back.
	Type  string       `json:"type"`
	ID    worlditem.ID `json:"id"`
	Group wigroup.Key  `json:"group"`
	// Name is the item's or the action's.
	Name   string       `json:"name,omitempty"`
	Target worlditem.ID `json:"target,omitzero"`
	// From is the peer that sent an action, if that was another.
	From string `json:"from,omitempty"`
	// Carries counts the items inside it.
	Carries int `json:"carries"`
}

// EachPost visits the pending posts, group by group. visit must not call the store.
func (p *Profile) EachPost(ctx context.Context, visit func(Post) error) error {
	return p.eachGroup(ctx, func(g *group) error {
		for _, a := range g.Actions {
			post := Post{Type: "action", ID: a.ID, Group: g.key, Name: a.Name, Target: a.Target, From: a.Origin.Peer, Carries: countItems(a.Args)}
			if a.Name == "" {
				post.Type = "return"
			}
			if err := visit(post); err != nil {
				return err
			}
		}
		return p.itemsOf(g, func(it *Item) error {
			if it.Flags&codec.Posted == 0 {
				return nil
			}
			return visit(Post{Type: "item", ID: it.ID, Group: g.key, Name: it.Name.String(), Carries: countItems(it.Props) + countItems(it.State)})
		})
	})
}

func countItems(values []byte) (n int) {
	codec.FindItems(values, worlditem.ID{}, func(codec.Row, worlditem.ID) { n++ })
	return n
}
