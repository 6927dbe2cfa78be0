package catalog

import (
	"fmt"
	"maps"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/worlditem"
)

// NeverSeen is the Seen of an item that has not yet been live.
const NeverSeen = -1

// Spec is world.Spec, which converts to it.
type Spec struct {
	ID      worlditem.ID
	Kind    string
	Name    string
	Pos     worlditem.Pos
	Radius  float64
	Look    *worlditem.Look
	Props   worlditem.Props
	Scripts []any
	Tracked bool

	DefaultTile  bool
	ContentLayer string
}

// Build turns a Spec into an item that is not yet live. The warnings are of properties
// that did not suit the fields that they name, and of values that will not come back.
func (c *Catalog) Build(spec *Spec, s *worlditem.StackItem) (warnings []error, err error) {
	*s = worlditem.StackItem{
		ID: spec.ID, Kind: spec.Kind, Name: worlditem.Name{Base: spec.Kind, Ordinal: 1},
		Pos: spec.Pos, Radius: spec.Radius, Look: spec.Look, Tracked: spec.Tracked, Seen: NeverSeen,
	}
	if spec.Name != "" {
		s.Name = worlditem.ParseName(spec.Name)
	}
	if err := CheckStack(s); err != nil {
		return nil, err
	}
	props, err := spec.props()
	if err != nil {
		return nil, err
	}
	if len(props) > 0 {
		if s.Props, err = codec.AppendValue(nil, props); err != nil {
			return nil, fmt.Errorf("properties: %w", err)
		}
	}
	if k := c.Kind(spec.Kind); k != nil {
		rename(s, k)
		s.Origin = k.Origin
		if spec.DefaultTile {
			s.Look = k.withDefaultTile(s.Look)
		}
		s.State, warnings, err = k.Table.Starting(spec.Scripts, s.Props)
	}
	for i, warning := range warnings {
		warnings[i] = fmt.Errorf("kind %q: %w", spec.Kind, warning)
	}
	return warnings, err
}

// props returns the Props, with the ContentLayer among them.
func (spec *Spec) props() (worlditem.Props, error) {
	if spec.ContentLayer == "" {
		return spec.Props, nil
	}
	all, err := condition.All(spec.ContentLayer)
	props := make(worlditem.Props, len(spec.Props)+1)
	maps.Copy(props, spec.Props)
	props[condition.Property] = all
	return props, err
}

// withDefaultTile returns own, or a copy that has the kind's picture if own has none.
func (k *Kind) withDefaultTile(own *worlditem.Look) *worlditem.Look {
	if own == nil || !own.Tile.IsZero() || k.Look.Tile.IsZero() {
		return own
	}
	look := *own
	look.Tile = k.Look.Tile
	if look.Bounds.Empty() {
		look.Bounds = k.Look.Bounds
	}
	return &look
}

// CheckStack returns an error unless s can become live.
func CheckStack(s *worlditem.StackItem) error {
	if err := checkKindName(s.Kind); err != nil {
		return err
	}
	if err := s.Pos.Check(); err != nil {
		return err
	}
	switch err := worlditem.CheckRadius(s.Radius); {
	case err != nil:
		return err
	case len(s.Name.Base) > worlditem.MaxNameSize:
		return fmt.Errorf("its name is %d bytes long; the limit is %d", len(s.Name.Base), worlditem.MaxNameSize)
	case s.Name.Ordinal > worlditem.MaxNameNumber+1:
		return fmt.Errorf("the number in its name is over %d", worlditem.MaxNameNumber)
	case s.Seat != nil && (worlditem.Pos{X: s.Seat.Offset.X / 2, Y: s.Seat.Offset.Y / 2}).Check() != nil:
		return fmt.Errorf("its offset on its carrier, %v, is out of range", s.Seat.Offset)
	case s.Look != nil:
		return s.Look.Check()
	}
	return nil
}

func checkKindName(name string) error {
	if name == "" || len(name) > worlditem.MaxNameSize {
		return fmt.Errorf("a kind's name must have from 1 to %d bytes", worlditem.MaxNameSize)
	}
	return nil
}
