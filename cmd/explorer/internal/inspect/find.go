package inspect

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/worlditem"
)

// Query selects the items that meet all of its parts. The zero Query selects all.
type Query struct {
	// Kind and Name are patterns as for path.Match, or the text itself.
	Kind, Name string
	// ID is any run of digits from either end of the ID.
	ID string
	// Area is tested against Item.At.
	Area  *Area
	Where []Condition
}

// Find visits the items that a query selects, as EachItem does.
func (p *Profile) Find(ctx context.Context, q Query, visit func(*Item) error) error {
	q.ID = strings.ToLower(q.ID)
	if strings.Trim(q.ID, "0123456789abcdef") != "" || len(q.ID) > 2*worlditem.IDSize {
		return fmt.Errorf("%.40q is not up to %d hexadecimal digits of an ID", q.ID, 2*worlditem.IDSize)
	}
	return p.EachItem(ctx, func(it *Item) error {
		if !q.selects(it) {
			return nil
		}
		return visit(it)
	})
}

func (q *Query) selects(it *Item) bool {
	if q.ID != "" {
		if id := it.ID.String(); !strings.HasPrefix(id, q.ID) && !strings.HasSuffix(id, q.ID) {
			return false
		}
	}
	return matches(q.Kind, it.Kind) && (q.Name == "" || matches(q.Name, it.Name.String()) || q.Name == it.Name.Base) &&
		(q.Area == nil || q.Area.Has(it.At)) &&
		!slices.ContainsFunc(q.Where, func(c Condition) bool { return !c.holds(it) })
}

func matches(pattern, s string) bool {
	if pattern == "" || pattern == s {
		return true
	}
	const slash = "\x00" // so that a star matches across slashes too
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", slash), strings.ReplaceAll(s, "/", slash))
	return matched
}

// Fate returns "destroyed" or "consumed" if the index has a tombstone for an item.
func (p *Profile) Fate(ctx context.Context, id worlditem.ID) (string, error) {
	rows, err := p.framer.ReadIndex(ctx, p.store, id)
	if err != nil {
		return "", err
	}
	return tombstone(rows[0].Fate), rows[0].Err
}
