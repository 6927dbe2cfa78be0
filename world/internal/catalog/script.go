package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/world/internal/state"
	"github.com/hinterland/hinterland/worlditem"
)

// Hook is a set of the methods that world.Hooks lists.
type Hook uint32

// The hooks, in the order of HookNames.
const (
	OnLoad Hook = 1 << iota
	OnReturn
	OnVisible
	OnActive
	OnInactive
	OnInvisible
	Tick
	OnTimer
	OnBounce
	PrepareToUnload
	ReadyToUnload
	OnUnload
	OnDestroy
	OnMirror
	OnElapsed
	OnJourneyEnd
)

// HookNames has the method for each bit of a Hook.
var HookNames = [...]string{
	"OnLoad", "OnReturn", "OnVisible", "OnActive", "OnInactive", "OnInvisible", "Tick",
	"OnTimer", "OnBounce", "PrepareToUnload", "ReadyToUnload", "OnUnload", "OnDestroy", "OnMirror",
	"OnElapsed", "OnJourneyEnd",
}

// Script is a script as a game has declared it. Its functions take a pointer to
// the script and a *world.Ctx, whose types only package world knows.
type Script struct {
	state.Def
	// Err says what is wrong with the declaration.
	Err error
	// Flaw says what is wrong with it, but does not keep it from running.
	Flaw    error
	Actions []Action

	Hooks Hook
	// Plain has the hooks that take only a Ctx, by bit.
	Plain         [len(HookNames)]func(script unsafe.Pointer, ctx any)
	OnReturn      func(script, ctx any, away int64)
	OnElapsed     func(script, ctx any, ticks int64)
	OnTimer       func(script, ctx any, name string)
	OnBounce      func(script, ctx any, item worlditem.StackItem) (kept bool)
	ReadyToUnload func(script, ctx any) error
}

// Action is a method of a script that other items and peers can call.
type Action struct {
	Name         string
	Args, Result reflect.Type
	Run          func(script, ctx any, args unsafe.Pointer) (result any, err error)
}

// Handler is an action of one of a kind's scripts.
type Handler struct {
	Action
	Script int
}

// ActionType is what an action's name stands for, in every kind that has it.
type ActionType struct {
	// Action is that of the first such kind.
	Action
	Codec *codec.Type // of its Args
}

func (c *Catalog) addScript(k *Kind, index int) error {
	s := &k.Scripts[index]
	if s.Err != nil {
		return s.Err
	}
	for _, a := range s.Actions {
		if _, twice := k.Actions[a.Name]; twice {
			return fmt.Errorf("the kind has two actions named %q", a.Name)
		}
		if err := c.addAction(a); err != nil {
			return fmt.Errorf("action %q: %w", a.Name, err)
		}
		k.Actions[a.Name] = Handler{a, index}
	}
	k.Hooks |= s.Hooks
	return nil
}

func (c *Catalog) addAction(a Action) error {
	c.results[a.Result], _ = codec.Compile(a.Result)
	byType, byName := c.actionsByType[a.Args], c.actionsByName[a.Name]
	switch {
	case a.Name == "":
		return errors.New("it has no name")
	case byType != byName:
		other := cmp.Or(byType, byName)
		return fmt.Errorf("it takes a %v, but %q already stands for %v; names and types must pair up", a.Args, other.Name, other.Args)
	case byType != nil:
		return nil
	}
	compiled, err := codec.Compile(a.Args)
	if err != nil {
		return err
	}
	t := &ActionType{a, compiled}
	c.actionsByType[a.Args], c.actionsByName[a.Name] = t, t
	return nil
}

// ActionTaking returns the action with a type of argument, or nil.
func (c *Catalog) ActionTaking(args reflect.Type) *ActionType { return c.actionsByType[args] }

// ActionNamed returns the action with a name, or nil.
func (c *Catalog) ActionNamed(name string) *ActionType { return c.actionsByName[name] }

// DecodeResult returns an action's result from another peer, or nil if it cannot be decoded.
func (c *Catalog) DecodeResult(t reflect.Type, encoded []byte) any {
	compiled := c.results[t]
	if compiled == nil {
		return nil
	}
	value, r := reflect.New(t), pack.NewReader(encoded)
	if _, err := compiled.Decode(&r, value.UnsafePointer()); err != nil {
		return nil
	}
	return value.Elem().Interface()
}
