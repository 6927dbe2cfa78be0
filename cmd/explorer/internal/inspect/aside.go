package inspect

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// eachRemoval visits, in order of ID, the removals that can be read.
func (p *Profile) eachRemoval(ctx context.Context, visit func(worlditem.ID, record.Removal) error) error {
	return p.scan(ctx, record.RemovalPrefix, func(e store.Entry) error {
		if id, removal, ok := p.openRemoval(e); ok {
			return visit(id, removal)
		}
		return nil
	})
}

func (p *Profile) openRemoval(e store.Entry) (worlditem.ID, record.Removal, bool) {
	id, named := record.IDOfKey(record.RemovalPrefix, e.Key)
	removal, err := p.framer.OpenRemoval(e)
	if err == nil && !named {
		err = fmt.Errorf("key %.80q names no item", e.Key)
	}
	if err != nil {
		p.Problems.Add(Problem{Class: Damage, Item: id, Text: "removal: " + err.Error()})
	}
	return id, removal, err == nil
}

// leftovers notes in Problems what commits have set aside, and the removals that cannot
// be read. It returns their keys, which a repair deletes.
func (p *Profile) leftovers(ctx context.Context) (keys []string, err error) {
	errRemovals := p.scan(ctx, record.RemovalPrefix, func(e store.Entry) error {
		if _, _, ok := p.openRemoval(e); !ok {
			keys = append(keys, e.Key)
		}
		return nil
	})
	errAside := p.scan(ctx, record.AsidePrefix, func(e store.Entry) error {
		text := fmt.Sprintf("a commit replaced a damaged value, and set it aside as %.200q", e.Key)
		if e.Err != nil {
			text = e.Err.Error()
		}
		p.Problems.Add(Problem{Class: Damage, Group: asideGroup(e.Key), Text: text})
		keys = append(keys, e.Key)
		return nil
	})
	scanIndex := func(visit func(store.Entry) error) error { return p.scan(ctx, record.IndexPrefix, visit) }
	errIndex := p.framer.ScanIndex(scanIndex, func(record.IndexRow) error { return nil }, func(key string, damage error) error {
		keys = append(keys, key)
		return p.noteIndexDamage(worlditem.ID{}, damage)
	})
	_, sound, errContent := p.content(ctx)
	if !sound {
		keys = append(keys, record.ContentKey)
	}
	_, sound, errDoomed := p.doomed(ctx)
	if !sound {
		keys = append(keys, record.DoomedKey)
	}
	entries, err := p.store.Read(ctx, []string{record.UnsavedKey})
	if err := cmp.Or(errRemovals, errContent, errDoomed, errAside, errIndex, err); err != nil || entries[0].Value == nil && entries[0].Err == nil {
		return keys, err
	}
	unsaved, err := p.framer.OpenUnsaved(entries[0])
	if err != nil {
		p.Problems.Add(Problem{Class: Damage, Text: "the list of unsaved items: " + err.Error()})
	}
	for _, u := range unsaved {
		p.Problems.Add(Problem{Class: Unsaved, Group: u.Group, Item: u.Item, Text: u.Error()})
	}
	return append(keys, record.UnsavedKey), nil
}

// asideGroup returns the group that a value was set aside from, if any.
func asideGroup(key string) wigroup.Key {
	original := strings.TrimPrefix(key[:max(strings.LastIndexByte(key, '@'), 0)], record.AsidePrefix)
	group, _ := record.GroupOf(original)
	return group
}
