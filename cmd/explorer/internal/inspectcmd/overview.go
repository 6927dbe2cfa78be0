package inspectcmd

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store/bolt"
)

// overview describes a profile as a whole.
type overview struct {
	Name       string    `json:"name,omitempty"`
	Path       string    `json:"path"`
	FileBytes  int64     `json:"fileBytes"`
	World      string    `json:"world"`
	Title      string    `json:"title"`
	Tick       int64     `json:"tick"`
	Commit     int64     `json:"commit"`
	PlayTimeMs int64     `json:"playTimeMs"`
	SavedAt    time.Time `json:"savedAt,omitzero"`
	Branch     string    `json:"branch,omitempty"`
	Error      string    `json:"error,omitempty"`
}

func describe(path string, h record.Header) overview {
	a := overview{
		Path: path, FileBytes: fileSize(path), World: h.World, Title: h.Title, Tick: h.Tick, Commit: h.Commit,
		PlayTimeMs: h.PlayTime.Milliseconds(), SavedAt: h.SavedAt,
	}
	if n := len(h.Branches); n > 0 {
		a.Branch = h.Branches[n-1].Name
	}
	return a
}

func (a overview) playTime() time.Duration {
	return (time.Duration(a.PlayTimeMs) * time.Millisecond).Round(time.Second)
}

func (a overview) size() string {
	if inDatabase(a.Path) {
		return "-"
	}
	return formatBytes(a.FileBytes)
}

func (a overview) lastSave() string {
	if a.SavedAt.IsZero() {
		return "never"
	}
	return a.SavedAt.Local().Format(time.DateTime)
}

func (t *tool) profiles() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "profiles",
		Short: "List the save slots or the worlds of a database, or the one that --profile names",
	}, func(j *job) (err error) {
		slots := []bolt.Slot{{Name: j.profile, Path: j.path}}
		named := j.cmd.Flags().Changed("profile")
		if !named {
			slots, err = bolt.Slots(j.game)
		} else if inDatabase(j.path) {
			slots, err = j.worldsInDatabase()
			named = len(slots) == 1
		}
		if err != nil {
			return err
		}
		all := make([]overview, len(slots))
		for i, slot := range slots {
			h, err := j.headerOf(slot.Path)
			if err != nil && (named || j.ctx.Err() != nil) {
				return err
			}
			all[i] = describe(slot.Path, h)
			all[i].Name = slot.Name
			if err != nil {
				all[i].Error = err.Error()
			}
		}
		return j.printSlots(all)
	})
}

// headerOf reads a copy, because even a shared lock could keep a game from starting.
func (j *job) headerOf(path string) (record.Header, error) {
	if inDatabase(path) {
		return j.headerInDatabase(path)
	}
	s, err := j.snapshot(path)
	if err != nil {
		return record.Header{}, err
	}
	h, _, err := record.NewFramer().ReadHeader(j.ctx, s)
	return h, errors.Join(err, s.Close())
}

func (j *job) printSlots(all []overview) error {
	switch {
	case j.json:
		return j.encode(all)
	case len(all) == 0:
		j.printf("No profiles yet. The default one would be %s", j.path)
		return nil
	}
	j.row("NAME", "PLAY TIME", "LAST SAVE", "SIZE", "WORLD")
	for _, a := range all {
		if a.Error != "" {
			j.row(a.Name, "-", "-", a.size(), "unreadable: "+a.Error)
		} else {
			j.row(a.Name, a.playTime(), a.lastSave(), a.size(), a.Title)
		}
	}
	return nil
}

func (t *tool) stats() *cobra.Command {
	var top uint
	cmd := t.command(&cobra.Command{
		Use:   "stats",
		Short: "Count items and bytes by kind and by group",
	}, reading(func(j *job, p *inspect.Profile) error {
		h, _, errHeader := p.Header(j.ctx)
		s, err := p.Stats(j.ctx)
		switch {
		case err != nil || errHeader != nil:
			return errors.Join(errHeader, err)
		case j.json:
			return j.encode(struct {
				overview
				inspect.Stats
			}{describe(j.path, h), s})
		}
		j.printStats(describe(j.path, h), s, top)
		return nil
	}))
	cmd.Flags().UintVar(&top, "top", 10, "how many of the largest groups to list; JSON has all")
	return cmd
}

func (j *job) printStats(a overview, s inspect.Stats, top uint) {
	j.row("World", fmt.Sprintf("%s (%s)", a.Title, a.World))
	j.row("Saved", fmt.Sprintf("%s, at tick %d in commit %d, after %v of play", a.lastSave(), a.Tick, a.Commit, a.playTime()))
	if a.Branch != "" {
		j.row("Branch", a.Branch)
	}
	j.row("File", a.size())
	j.row("Groups", fmt.Sprintf("%d in %s", len(s.Groups), formatBytes(s.GroupBytes)))
	j.row("Items", fmt.Sprintf("%d, with %d in containers and actions", s.Items, s.Held))
	j.row("Players", s.Players)
	j.row("Posts", s.Posts)
	j.row("Index", fmt.Sprintf("%s in %s, with %s", counted(s.IndexRows, "row"), formatBytes(s.IndexBytes), counted(s.Tombstones, "tombstone")))
	j.printf("")
	j.row("KIND", "ITEMS", "UNCOMPRESSED")
	for _, k := range s.Kinds {
		j.row(k.Kind, k.Items, formatBytes(k.Bytes))
	}
	j.printf("")
	j.printGroups(s.Groups[:min(top, uint(len(s.Groups)))])
}

func (j *job) printGroups(groups []inspect.Summary) {
	j.row("GROUP", "ITEMS", "GONE", "TILES", "ACTIONS", "STORED")
	for _, g := range groups {
		j.row(g.Key, g.Items, g.Gone, g.Tiles, g.Actions, storedSize(g))
	}
}

func storedSize(g inspect.Summary) string {
	if g.Damaged {
		return "damaged"
	}
	return formatBytes(g.Bytes)
}

func (t *tool) tree() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "tree",
		Short: "Show the saved groups, each under the group of its owner",
		Long: `Show the saved groups, each under the group of its owner. A child group whose
owner was never touched stands alone, since only the game's content says where that is.`,
	}, reading(func(j *job, p *inspect.Profile) error {
		nodes, err := p.Tree(j.ctx)
		if err != nil {
			return err
		}
		if j.json {
			return j.encode(nodes)
		}
		const maxIndent = 32
		j.row("GROUP", "ITEMS", "STORED", "OWNER")
		for _, n := range nodes {
			j.row(strings.Repeat("  ", min(n.Depth, maxIndent))+n.Key.String(), n.Items, storedSize(n.Summary), n.Owner)
		}
		return nil
	}))
}
