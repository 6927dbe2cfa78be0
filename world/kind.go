package world

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/world/internal/state"
	"github.com/hinterland/hinterland/worlditem"
)

// Kind declares a sort of item. An item of a kind that was not declared still
// loads, with readable properties and whatever scripts it was saved with kept as they are.
type Kind struct {
	// Name is the class in a map editor, and is saved with each item.
	Name string
	// ActiveRadius is how near a viewer must be for its scripts to tick. The
	// default is a quarter of Config.ChunkSize.
	ActiveRadius float64
	// Look is that of the items that have none of their own.
	Look    Look
	Scripts []ScriptDef
}

// kind is a Kind made ready for one world.
type kind struct {
	name        string
	radius      float64
	look        Look
	reach       float64 // of its look
	declared    bool
	warned      bool // that it is not declared
	table       *state.Table
	hooks       hook // of all its scripts
	scriptHooks []hook
	actions     map[string]handler
}

// handler is an action of one of a kind's scripts.
type handler struct {
	actionDef
	script int
}

// actionType is what an action's name stands for, in every kind that has it.
type actionType struct {
	name   string
	args   reflect.Type
	result reflect.Type // in the first kind that has it
	codec  *codec.Type
}

// catalog is a world's declared kinds and actions. It never changes, so workers may read it.
type catalog struct {
	kinds         map[string]*kind
	actionsByType map[reflect.Type]*actionType
	actionsByName map[string]*actionType
	results       map[reflect.Type]*codec.Type // nil for one that cannot cross the network
	defaultRadius float64
	grid          grid.Grid
	peopled       uint16 // a bit for each level that a declared kind lives on
}

// newCatalog compiles the kinds, and adds levels to g until they all fit.
func newCatalog(kinds []Kind, g grid.Grid) (*catalog, error) {
	c := &catalog{
		kinds: make(map[string]*kind), defaultRadius: g.Size / 4, grid: g, results: make(map[reflect.Type]*codec.Type),
		actionsByType: make(map[reflect.Type]*actionType), actionsByName: make(map[string]*actionType),
	}
	for _, k := range kinds {
		if err := c.declare(k); err != nil {
			return nil, fmt.Errorf("kind %.80q: %w", k.Name, err)
		}
	}
	return c, nil
}

func (c *catalog) declare(from Kind) (err error) {
	if c.kinds[from.Name] != nil {
		return errors.New("it is declared twice")
	}
	if err := errors.Join(checkKindName(from.Name), worlditem.CheckRadius(from.ActiveRadius), from.Look.Check()); err != nil {
		return err
	}
	k := &kind{name: from.Name, radius: cmp.Or(from.ActiveRadius, c.defaultRadius), look: from.Look, reach: reachOf(&from.Look), declared: true}
	for k.radius > c.maxRadius() && c.grid.Levels < grid.MaxLevels {
		c.grid.Levels++
	}
	if err := c.checkRadius(k.radius); err != nil {
		return err
	}
	defs := make([]state.Def, len(from.Scripts))
	for i, s := range from.Scripts {
		defs[i] = s.def
	}
	if k.table, err = state.NewTable(defs); err != nil {
		return err
	}
	for _, s := range from.Scripts {
		if err := c.addScript(k, s); err != nil {
			return fmt.Errorf("script %q: %w", s.def.Name, err)
		}
	}
	c.kinds[k.name] = k
	c.peopled |= 1 << c.grid.Level(k.radius)
	return nil
}

func (c *catalog) addScript(k *kind, s ScriptDef) error {
	hooks, err := hooksOf(s.def.Type)
	if err = cmp.Or(s.err, err); err != nil {
		return err
	}
	for _, a := range s.actions {
		if _, twice := k.actions[a.name]; twice {
			return fmt.Errorf("the kind has two actions named %q", a.name)
		}
		if err := c.addAction(a); err != nil {
			return fmt.Errorf("action %q: %w", a.name, err)
		}
		if k.actions == nil {
			k.actions = make(map[string]handler)
		}
		k.actions[a.name] = handler{a, len(k.scriptHooks)}
	}
	k.hooks, k.scriptHooks = k.hooks|hooks, append(k.scriptHooks, hooks)
	return nil
}

func (c *catalog) addAction(a actionDef) error {
	c.results[a.result], _ = codec.Compile(a.result, 0)
	byType, byName := c.actionsByType[a.args], c.actionsByName[a.name]
	switch {
	case a.name == "":
		return errors.New("it has no name")
	case byType != byName:
		other := cmp.Or(byType, byName)
		return fmt.Errorf("it takes a %v, but %q already stands for %v; names and types must pair up", a.args, other.name, other.args)
	case byType != nil:
		return nil
	}
	compiled, err := codec.Compile(a.args, 0)
	if err != nil {
		return err
	}
	t := &actionType{a.name, a.args, a.result, compiled}
	c.actionsByType[a.args], c.actionsByName[a.name] = t, t
	return nil
}

func (c *catalog) maxRadius() float64 { return c.grid.MaxRadius(c.grid.Top()) }

func (c *catalog) checkRadius(r float64) error {
	if err := worlditem.CheckRadius(r); err != nil {
		return err
	}
	if r > c.maxRadius() {
		return fmt.Errorf("radius %g is over %g, the most that %d levels of chunks allow; raise Config.Levels", r, c.maxRadius(), c.grid.Levels)
	}
	return nil
}

// levelOf returns the level of an item, whose radius is 0 if it is its kind's.
func (c *catalog) levelOf(kind string, radius float64) uint8 {
	if radius == 0 {
		radius = c.defaultRadius
		if k := c.kinds[kind]; k != nil {
			radius = k.radius
		}
	}
	return c.grid.Level(radius)
}

// stackOf turns a Spec into an item that is not yet live. Unfilled says which of
// its properties did not suit the fields that they name.
func (c *catalog) stackOf(spec *Spec, s *StackItem) (unfilled, err error) {
	*s = StackItem{ID: spec.ID, Kind: spec.Kind, Pos: spec.Pos, Radius: spec.Radius, Look: spec.Look, Tracked: spec.Tracked, Seen: neverSeen}
	if s.Name = (worlditem.Name{Base: spec.Kind, Ordinal: 1}); spec.Name != "" {
		s.Name = worlditem.ParseName(spec.Name)
	}
	if err := checkStack(s); err != nil {
		return nil, err
	}
	if len(spec.Props) > 0 {
		if s.Props, err = codec.AppendValue(nil, spec.Props); err != nil {
			return nil, fmt.Errorf("properties: %w", err)
		}
	}
	if k := c.kinds[spec.Kind]; k != nil {
		s.State, unfilled, err = k.table.Starting(spec.Scripts, s.Props)
	}
	return unfilled, err
}

func checkStack(s *StackItem) error {
	err := cmp.Or(checkKindName(s.Kind), s.Pos.Check(), worlditem.CheckRadius(s.Radius))
	if err == nil && len(s.Name.Base) > worlditem.MaxNameSize {
		err = fmt.Errorf("its name is %d bytes long; the limit is %d", len(s.Name.Base), worlditem.MaxNameSize)
	}
	if err == nil && s.Name.Ordinal > worlditem.MaxNameNumber+1 {
		err = fmt.Errorf("the number in its name is over %d", worlditem.MaxNameNumber)
	}
	if err == nil && s.Look != nil {
		err = s.Look.Check()
	}
	return err
}

func checkKindName(name string) error {
	if name == "" || len(name) > worlditem.MaxNameSize {
		return fmt.Errorf("a kind's name must have from 1 to %d bytes", worlditem.MaxNameSize)
	}
	return nil
}

// kindNamed returns a kind, making a bare one for a name that was not declared.
func (w *World) kindNamed(name string) *kind {
	k := w.catalog.kinds[name]
	if k == nil {
		k = w.undeclared[name]
	}
	if k == nil {
		table, _ := state.NewTable(nil) // only scripts can be wrong
		k = &kind{name: name, radius: w.catalog.defaultRadius, table: table}
		w.undeclared[name] = k
	}
	return k
}
