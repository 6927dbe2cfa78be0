package inspectcmd

import (
	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/worlditem"
)

func (t *tool) players() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "players",
		Short: "List the players, with their avatars",
	}, reading(func(j *job, p *inspect.Profile) error {
		players, err := p.Players(j.ctx)
		if err != nil {
			return err
		}
		if j.json {
			return j.encode(players)
		}
		j.row("PLAYER", "AVATAR", "AT", "ITEMS", "SAVED AT TICK")
		for _, player := range players {
			at := ""
			if !player.Avatar.IsZero() {
				at = worlditem.Pos{Space: player.Space, X: player.X, Y: player.Y}.String()
			}
			j.row(player.Player, idOrNothing(player.Avatar), at, player.Items, player.Stamp)
		}
		return nil
	}))
}

func idOrNothing(id worlditem.ID) string {
	if id.IsZero() {
		return ""
	}
	return id.String()
}

// branch is a run of commits, and the point that the profile has of it.
type branch struct {
	Name string `json:"name"`
	// Role is "ancestor", "current" or "merged".
	Role   string `json:"role"`
	Commit int64  `json:"commit"`
	Tick   int64  `json:"tick"`
}

func branchesOf(h record.Header) []branch {
	all := []branch{}
	for i, b := range h.Branches {
		if i < len(h.Branches)-1 {
			all = append(all, branch{b.Name, "ancestor", b.Commit, b.Tick})
		} else {
			all = append(all, branch{b.Name, "current", h.Commit, h.Tick})
		}
	}
	for _, b := range h.Merged {
		all = append(all, branch{b.Name, "merged", b.Commit, b.Tick})
	}
	return all
}

func (t *tool) branches() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "branches",
		Short: "List the branches that a co-op profile comes from, oldest first",
	}, reading(func(j *job, p *inspect.Profile) error {
		h, _, err := p.Header(j.ctx)
		switch {
		case err != nil:
			return err
		case j.json:
			return j.encode(branchesOf(h))
		}
		j.row("BRANCH", "ROLE", "UP TO COMMIT", "TICK")
		for _, b := range branchesOf(h) {
			j.row(b.Name, b.Role, b.Commit, b.Tick)
		}
		return nil
	}))
}

func (t *tool) posts() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "posts",
		Short: "List the items and actions that wait to be delivered",
		Long:  "List the items and actions that wait to be delivered. With --json, each is a line.",
	}, reading(func(j *job, p *inspect.Profile) error {
		if !j.json {
			j.row("TYPE", "ID", "NAME", "GROUP", "TARGET", "FROM", "CARRIES")
		}
		return p.EachPost(j.ctx, func(post inspect.Post) error {
			if j.json {
				return j.encode(post)
			}
			j.row(post.Type, post.ID, post.Name, post.Group, idOrNothing(post.Target), post.From, post.Carries)
			return nil
		})
	}))
}
