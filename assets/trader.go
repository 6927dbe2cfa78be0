package assets

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// Errors of a trade.
var (
	ErrTrading    = errors.New("in the middle of a trade")
	ErrNotTrading = errors.New("no trade has begun")
)

// Trader buys and sells Wares, and refuses to unload while it has a customer. A
// trade is not saved, so one that a crash cuts short blocks nothing afterwards,
// and a merchant who changes owner forgets it.
type Trader struct {
	// Stock counts its Imports.
	Stock map[string]int

	customers []world.ID
}

// The actions that begin and end a trade With a player's avatar. The result of
// each is the number of customers afterwards.
type (
	// BeginTrade does nothing more for a customer who has begun already.
	BeginTrade struct{ With world.ID }
	// EndTrade does nothing for one who has not.
	EndTrade struct{ With world.ID }
)

// The goods travel inside these actions, so a deal that fails gives them back.
type (
	purchase struct {
		By      world.ID
		Kind    string
		Payment []world.StackItem
	}
	sale struct {
		By   world.ID
		Item world.StackItem
	}
)

func traderScript() world.ScriptDef {
	return world.Script("trader", Trader{},
		world.Action("trader.begin", (*Trader).begin),
		world.Action("trader.end", (*Trader).end),
		world.Action("trader.purchase", (*Trader).purchase),
		world.Action("trader.supply", (*Trader).supply),
		world.Action("trader.sale", (*Trader).sale))
}

// Trading reports whether it has a customer.
func (t *Trader) Trading() bool { return len(t.customers) > 0 }

// ReadyToUnload is a hook. A customer who has left the world does not count, nor
// does another peer's, who can keep the merchant loaded there.
func (t *Trader) ReadyToUnload(ctx *world.Ctx) error {
	for _, id := range t.customers {
		if avatar, live := ctx.World().Item(id); live && !avatar.Mirror() {
			return ErrTrading
		}
	}
	return nil
}

func (t *Trader) begin(_ *world.Ctx, a BeginTrade) (int, error) {
	if !slices.Contains(t.customers, a.With) {
		t.customers = append(t.customers, a.With)
	}
	return len(t.customers), nil
}

func (t *Trader) end(_ *world.Ctx, a EndTrade) (int, error) {
	t.customers = slices.DeleteFunc(t.customers, func(id world.ID) bool { return id == a.With })
	return len(t.customers), nil
}

func (t *Trader) purchase(ctx *world.Ctx, a purchase) (int, error) {
	good, err := t.deal(a.By, a.Kind)
	if err != nil {
		return 0, err
	}
	if len(a.Payment) != good.Price || slices.ContainsFunc(a.Payment, func(s world.StackItem) bool { return s.Kind != Coin }) {
		return 0, fmt.Errorf("one %s costs %d coins", a.Kind, good.Price)
	}
	if good.imported() {
		if t.Stock[a.Kind] == 0 {
			return 0, fmt.Errorf("the merchant has no %s until a caravan brings some", a.Kind)
		}
		t.Stock[a.Kind]--
	}
	return good.Price, deliver(ctx, a.By, a.Kind, 1)
}

func (t *Trader) sale(ctx *world.Ctx, a sale) (int, error) {
	good, err := t.deal(a.By, a.Item.Kind)
	if err != nil {
		return 0, err
	}
	if good.imported() {
		t.add(good.Kind, 1)
	}
	return good.Offer(), deliver(ctx, a.By, Coin, good.Offer())
}

func (t *Trader) supply(_ *world.Ctx, s delivery) (int, error) {
	t.add(s.Ware, s.Count)
	return t.Stock[s.Ware], nil
}

func (t *Trader) add(ware string, count int) {
	const shelves = 99
	if t.Stock == nil {
		t.Stock = make(map[string]int)
	}
	t.Stock[ware] = min(t.Stock[ware]+count, shelves)
}

func (t *Trader) deal(customer world.ID, kind string) (Good, error) {
	if !slices.Contains(t.customers, customer) {
		return Good{}, ErrNotTrading
	}
	good, _ := GoodOf(kind)
	if good.Price == 0 {
		return good, fmt.Errorf("the merchant does not deal in %s", kind)
	}
	return good, nil
}

func deliver(ctx *world.Ctx, to world.ID, kind string, count int) error {
	items, err := newStacks(ctx, slices.Repeat([]string{kind}, count)...)
	for _, item := range items {
		ctx.Send(to, scripts.Put{Item: item})
	}
	return err
}

// Buy pays a merchant for one of a kind, out of an avatar's Container. The
// request's result is the number of Coins that changed hands.
func Buy(avatar world.Item, merchant world.ID, kind string) (request world.ID, err error) {
	good, _ := GoodOf(kind)
	return handOver(avatar, merchant, Coin, good.Price, func(coins []world.StackItem) any {
		return purchase{avatar.ID(), kind, coins}
	})
}

// Sell is the reverse of Buy.
func Sell(avatar world.Item, merchant world.ID, kind string) (request world.ID, err error) {
	return handOver(avatar, merchant, kind, 1, func(items []world.StackItem) any { return sale{avatar.ID(), items[0]} })
}

// handOver takes some of a kind out of an avatar's Container, and sends them in an action.
func handOver(avatar world.Item, to world.ID, kind string, count int, action func([]world.StackItem) any) (request world.ID, err error) {
	errEdit := world.Edit(avatar, func(c *scripts.Container, ctx *world.Ctx) {
		var items []world.StackItem
		for item := range c.All() {
			if item.Kind == kind && len(items) < count {
				items = append(items, item)
			}
		}
		if len(items) < count {
			err = fmt.Errorf("that takes %d of %s, and you have %d", count, kind, len(items))
			return
		}
		for _, item := range items {
			c.Remove(item.ID)
		}
		request = ctx.Send(to, action(items))
	})
	return request, errors.Join(err, errEdit)
}
