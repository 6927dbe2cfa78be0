package inspect

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// wrongWake is a row of the schedule that does not agree with the records.
type wrongWake struct {
	key string
	// want is what it should be, and have what it is. Either has no Group if there is none.
	want, have record.Wake
	damage     error
}

// wrongWakes compares the schedule with what the records call for.
func (p *Profile) wrongWakes(ctx context.Context, c *idTable) (wrong []wrongWake, err error) {
	missing := maps.Clone(c.wakes)
	err = p.scan(ctx, record.WakePrefix, func(e store.Entry) error {
		have, err := p.framer.OpenWake(e)
		if errors.Is(err, record.ErrNewer) {
			return err
		}
		if want := c.wakes[have.ID]; err != nil || !have.Equal(want) {
			wrong = append(wrong, wrongWake{e.Key, want, have, err})
		}
		delete(missing, have.ID)
		return nil
	})
	for _, id := range slices.SortedFunc(maps.Keys(missing), worlditem.ID.Compare) {
		wrong = append(wrong, wrongWake{key: record.WakeKey(id), want: missing[id], have: record.Wake{ID: id}})
	}
	return wrong, err
}

func (p *Profile) checkSchedule(ctx context.Context, c *idTable, damaged map[wigroup.Key]bool) error {
	wrong, err := p.wrongWakes(ctx, c)
	for _, w := range wrong {
		switch {
		case w.damage != nil:
			p.Problems.Add(Problem{Damage, w.want.Group, w.have.ID, "schedule: " + w.damage.Error()})
		case damaged[w.have.Group]:
		case w.want.Group.IsZero():
			p.Problems.Add(Problem{Unscheduled, w.have.Group, w.have.ID, "the schedule has a wake for it, but the record does not"})
		default:
			p.Problems.Add(Problem{Unscheduled, w.want.Group, w.want.ID, "the schedule lacks its wake or journey, which may therefore be late"})
		}
	}
	return err
}

// reschedule makes the schedule agree with the records.
func (p *Profile) reschedule(ctx context.Context, c *idTable, w *writer) error {
	wrong, err := p.wrongWakes(ctx, c)
	for _, row := range wrong {
		if row.want.Group.IsZero() {
			w.remove(row.key)
		} else {
			w.put(row.key, row.want.Encode())
		}
	}
	return err
}

// Wake is a timer that fires though its item is not live.
type Wake struct {
	Due    int64        `json:"due"`
	Item   worlditem.ID `json:"item"`
	Name   string       `json:"name"`
	Script string       `json:"script"`
	Timer  string       `json:"timer"`
	Group  wigroup.Key  `json:"group"`
	// Holder is the item or action that holds the item, if any.
	Holder worlditem.ID `json:"holder,omitzero"`
}

// Wakes lists them all, earliest first.
func (p *Profile) Wakes(ctx context.Context) ([]Wake, error) {
	var wakes []Wake
	err := p.EachItem(ctx, func(it *Item) error {
		for _, t := range it.Timers {
			if t.Wake {
				wakes = append(wakes, Wake{t.Due, it.ID, it.Name.String(), t.Script, t.Name, it.Group, it.Holder})
			}
		}
		return nil
	})
	slices.SortStableFunc(wakes, func(a, b Wake) int { return cmp.Or(cmp.Compare(a.Due, b.Due), a.Item.Compare(b.Item)) })
	return wakes, err
}

// Traveller is an item on a journey, as of the profile's tick.
type Traveller struct {
	Item    worlditem.ID `json:"item"`
	Kind    string       `json:"kind"`
	Group   wigroup.Key  `json:"group"`
	Space   string       `json:"space"`
	X       float64      `json:"x"`
	Y       float64      `json:"y"`
	ToX     float64      `json:"toX"`
	ToY     float64      `json:"toY"`
	Speed   float64      `json:"speed"`
	Arrives int64        `json:"arrives"`
}

// EachTraveller visits them, group by group. visit must not call the store.
func (p *Profile) EachTraveller(ctx context.Context, visit func(Traveller) error) error {
	h, _, err := p.Header(ctx)
	if err != nil {
		return err
	}
	return p.EachItem(ctx, func(it *Item) error {
		j := it.Journey
		if j == nil {
			return nil
		}
		at, to := j.At(h.Tick), j.Destination()
		return visit(Traveller{it.ID, it.Kind, it.Group, j.Space, at.X, at.Y, to.X, to.Y, j.Speed, j.End()})
	})
}
