package patch

import (
	"context"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// A tile edit is known by its cell, which another may be about to take. So all
// that change are lifted before any lands.

func (p *pass) liftTileEdits(g *group) {
	lifted := false
	p.eachChangedEdit(g, tileEdits, func(was, _ record.TileEdit, _ wigroup.Key) {
		p.batch.ForgetTileEdit(g.key, was)
		lifted = true
	})
	if lifted {
		p.withTiles = append(p.withTiles, g.key)
	}
}

// eachChangedEdit passes over a damaged group, since an overflow cannot take an edit away.
func (p *pass) eachChangedEdit(g *group, counted func(*tally) *int, visit func(was, now record.TileEdit, to wigroup.Key)) {
	for i := 0; i < len(g.Tiles) && !g.damaged; i++ {
		was := g.Tiles[i]
		if (worlditem.Pos{X: was.Center.X, Y: was.Center.Y}).Check() != nil {
			continue
		}
		p.begin(counted)
		if space, now := p.tileEdit(g.key.Name, was); now != was || space != g.key.Name {
			visit(was, now, p.chunkOf(space, now))
		}
	}
}

func (p *pass) chunkOf(space string, e record.TileEdit) wigroup.Key {
	return p.grid.Key(worlditem.Pos{Space: space, X: e.Center.X, Y: e.Center.Y}, 0)
}

func (p *pass) landTileEdits(ctx context.Context) error {
	return p.eachGroup(ctx, p.withTiles, func(g *group) (err error) {
		chunks := make(map[wigroup.Key]map[worlditem.ID]record.TileEdit)
		p.eachChangedEdit(g, nil, func(was, now record.TileEdit, to wigroup.Key) {
			if chunks[to] == nil && err == nil {
				chunks[to], err = p.draftedEdits(ctx, to)
			}
			if err != nil {
				return
			}
			switch other, taken := chunks[to][now.ID()]; {
			case !taken || other.Restored:
			case now.Restored:
				return
			default:
				p.taken.tileEdits++
				p.batch.EditTile(p.chunkOf(parkedSpace, other), other)
			}
			chunks[to][now.ID()] = now
			p.batch.EditTile(to, now)
			p.batch.KeepRevision(to, now.ID(), g.Revisions[was.ID()])
		})
		return err
	})
}

// draftedEdits returns those that a chunk has so far.
func (p *pass) draftedEdits(ctx context.Context, key wigroup.Key) (map[worlditem.ID]record.TileEdit, error) {
	saved, err := p.to.Group(ctx, key, journal.Pending(key, p.batch))
	edits := make(map[worlditem.ID]record.TileEdit, len(saved.Tiles))
	for _, e := range saved.Tiles {
		edits[e.ID()] = e
	}
	return edits, err
}
