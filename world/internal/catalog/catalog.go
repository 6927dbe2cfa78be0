// Package catalog holds what a game has declared: its kinds, their scripts and
// their actions. It never changes once it is made, so workers may read it.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/state"
	"github.com/hinterland/hinterland/worlditem"
)

// Catalog is a world's declared kinds and actions.
type Catalog struct {
	// Grid has levels enough for every kind.
	Grid grid.Grid

	kinds           map[string]*Kind
	formerKinds     map[string]*Kind
	actionsByType   map[reflect.Type]*ActionType
	actionsByName   map[string]*ActionType
	tagsByScript    map[reflect.Type]uint64
	results         map[reflect.Type]*codec.Type // nil for one that cannot cross the network
	levelsWithKinds uint16                       // a bit for each
	hasPrivate      bool                         // any kind has a private field
}

// Kind is a sort of item. Its maker fills the fields before Declared.
type Kind struct {
	Name                         string
	Radius                       float64
	Look                         worlditem.Look
	Scripts                      []Script
	FormerNames                  []string
	Carries, Transient, Findable bool

	Declared bool
	// Reach is how far its Look extends from an item's position.
	Reach float64
	// Tag is below 64, and lets a search pass over other kinds. Kinds may share one.
	Tag uint8
	// Hooks are those of all its scripts.
	Hooks Hook
	// Holds is set if its items can have others in their scripts.
	Holds bool
	// Table has the scripts of its live items, at rows that only package live knows.
	Table   *state.Table
	Actions map[string]Handler
	// Fingerprint changes with its name and defaults. Origin is that of its spawned items.
	Fingerprint uint32
	Origin      []byte

	renamesScripts bool

	declaredRadius float64 // 0 for the grid's default
}

// New compiles the kinds, and adds levels to g until they all fit.
func New(kinds []Kind, g grid.Grid) (*Catalog, error) {
	c := &Catalog{
		Grid: g, kinds: make(map[string]*Kind), formerKinds: make(map[string]*Kind), results: make(map[reflect.Type]*codec.Type),
		actionsByType: make(map[reflect.Type]*ActionType), actionsByName: make(map[string]*ActionType),
		tagsByScript: make(map[reflect.Type]uint64),
	}
	for _, k := range kinds {
		if err := c.declare(&k); err != nil {
			return nil, fmt.Errorf("kind %.80q: %w", k.Name, err)
		}
	}
	for _, k := range kinds {
		for _, name := range k.FormerNames {
			if c.Kind(name) != nil {
				return nil, fmt.Errorf("kind %.80q: its former name %.80q is in use", k.Name, name)
			}
			c.formerKinds[name] = c.kinds[k.Name]
		}
	}
	return c, nil
}

func (c *Catalog) declare(k *Kind) (err error) {
	if c.kinds[k.Name] != nil {
		return errors.New("it is declared twice")
	}
	if err := errors.Join(checkKindName(k.Name), worlditem.CheckRadius(k.Radius), k.Look.Check()); err != nil {
		return err
	}
	if k.Carries && k.Transient {
		return errors.New("it cannot both carry and be transient, since its cargo would be saved and it would not")
	}
	k.declaredRadius = k.Radius
	k.Radius, k.Reach, k.Declared = cmp.Or(k.Radius, c.defaultRadius()), ReachOf(&k.Look), true
	for max(k.Radius, k.Reach) > c.MaxRadius() && c.Grid.Levels < grid.MaxLevels {
		c.Grid.Levels++
	}
	if err := c.CheckRadius(k.Radius); err != nil {
		return err
	}
	defs := make([]state.Def, len(k.Scripts))
	k.Tag = uint8(len(c.kinds) % 64)
	for i, s := range k.Scripts {
		defs[i] = s.Def
		c.tagsByScript[s.Type] |= 1 << k.Tag
	}
	if k.Table, err = state.NewTable(defs); err != nil {
		return err
	}
	k.Actions, k.Holds = make(map[string]Handler), k.Table.MayHoldItems()
	for i, s := range k.Scripts {
		if err := c.addScript(k, i); err != nil {
			return fmt.Errorf("script %q: %w", s.Name, err)
		}
	}
	k.describeDefaults()
	c.kinds[k.Name] = k
	c.hasPrivate = c.hasPrivate || k.Table.HasPrivate()
	c.levelsWithKinds |= 1 << c.Grid.Level(max(k.Radius, k.Reach))
	return nil
}

// Kind returns a declared kind by its name or a former one, or nil.
func (c *Catalog) Kind(name string) *Kind {
	if k := c.kinds[name]; k != nil {
		return k
	}
	return c.formerKinds[name]
}

// TagsWith returns a bit for the Tag of each kind that has a script.
func (c *Catalog) TagsWith(script reflect.Type) uint64 { return c.tagsByScript[script] }

// Flaws returns what will not come back of the scripts' defaults.
func (c *Catalog) Flaws() (warnings []error) {
	for _, name := range slices.Sorted(maps.Keys(c.kinds)) {
		for _, s := range c.kinds[name].Scripts {
			if s.Flaw != nil {
				warnings = append(warnings, fmt.Errorf("kind %q: script %q: %w", name, s.Name, s.Flaw))
			}
		}
		for _, fault := range c.kinds[name].Table.Flaws() {
			warnings = append(warnings, fmt.Errorf("kind %q: %w", name, fault))
		}
	}
	return warnings
}

// Undeclared makes a kind with no scripts, for a name that the game does not know.
func (c *Catalog) Undeclared(name string) *Kind {
	table, _ := state.NewTable(nil) // only scripts can be wrong
	return &Kind{Name: name, Radius: c.defaultRadius(), Table: table, Holds: true}
}

// Describe returns a line for each kind, which peers must agree on. It does not depend on the grid.
func (c *Catalog) Describe() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(c.kinds)) {
		k := c.kinds[name]
		parts := append(k.Table.Describe(), slices.Sorted(maps.Keys(k.Actions))...)
		if k.Carries {
			parts = append(parts, "carries")
		}
		if k.Transient {
			parts = append(parts, "transient")
		}
		lines = append(lines, fmt.Sprintf("the kind %q (radius %g; %s)", name, k.declaredRadius, strings.Join(parts, ", ")))
	}
	return lines
}

// Findable returns every name, present or former, of the kinds that may be searched for.
func (c *Catalog) Findable() (names []string) {
	for _, k := range c.kinds {
		if k.Findable {
			names = append(append(names, k.Name), k.FormerNames...)
		}
	}
	slices.Sort(names)
	return names
}

func (c *Catalog) defaultRadius() float64 { return c.Grid.Size / 4 }

// MaxRadius returns the largest active radius that the grid allows.
func (c *Catalog) MaxRadius() float64 { return c.Grid.MaxRadius(c.Grid.Top()) }

// CheckRadius returns an error unless an item may have the radius.
func (c *Catalog) CheckRadius(r float64) error {
	if err := worlditem.CheckRadius(r); err != nil {
		return err
	}
	if r > c.MaxRadius() {
		return fmt.Errorf("radius %g is over %g, the most that %d levels of chunks allow; raise Config.Levels", r, c.MaxRadius(), c.Grid.Levels)
	}
	return nil
}

// LevelOf returns the grid's level for an item with its kind's look, whose radius is 0 if it is its kind's.
func (c *Catalog) LevelOf(kind string, radius float64) uint8 {
	return c.LevelsOf(&Spec{Kind: kind, Radius: radius})[1]
}

// LevelsOf returns the level that suits an item, the one that would if it had
// its kind's look, and the one for its radius alone. None is above the one before.
func (c *Catalog) LevelsOf(spec *Spec) [3]uint8 {
	radius, reach := c.defaultRadius(), 0.0
	if k := c.Kind(spec.Kind); k != nil {
		radius, reach = k.Radius, k.Reach
	}
	radius = cmp.Or(spec.Radius, radius)
	return [...]uint8{c.Grid.Level(max(radius, reach, ReachOf(spec.Look))), c.Grid.Level(max(radius, reach)), c.Grid.Level(radius)}
}

// ChunkFor returns the chunk that suits an item where it stands.
func (c *Catalog) ChunkFor(s *worlditem.StackItem) wigroup.Key {
	return c.Grid.Key(s.Pos, max(c.LevelOf(s.Kind, s.Radius), c.Grid.Level(ReachOf(s.Look))))
}

// Levels returns the level of each declared kind.
func (c *Catalog) Levels() map[string]int {
	levels := make(map[string]int, len(c.kinds))
	for name := range c.kinds {
		levels[name] = int(c.LevelOf(name, 0))
	}
	return levels
}

// HasKindsOn reports whether a declared kind lives on a level.
func (c *Catalog) HasKindsOn(level uint8) bool { return c.levelsWithKinds&(1<<level) != 0 }

// ReachOf returns how far a look extends from its item's position, or 0 for nil.
func ReachOf(look *worlditem.Look) float64 {
	if look == nil {
		return 0
	}
	e := look.Extent()
	x, y := max(-e.Min.X, e.Max.X), max(-e.Min.Y, e.Max.Y)
	return math.Sqrt(x*x + y*y)
}
