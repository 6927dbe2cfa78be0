package assets

import (
	"slices"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
)

// Good is a kind that can be carried.
type Good struct {
	Kind   string
	sprite art.Sprite
	// Price is what a merchant asks, in Coins. At 0, merchants do not deal in it.
	Price int
}

// Picture returns its tile.
func (g Good) Picture() world.Tile { return g.sprite.Tile(0) }

// imported reports whether merchants have only what caravans have brought, or players have sold.
func (g Good) imported() bool { return g.Kind == Spice || g.Kind == Silk }

// Offer returns the Coins that a merchant pays for it.
func (g Good) Offer() int { return g.Price / 2 }

var goods = [...]Good{
	{Apple, art.Apple, 2},
	{Carrot, art.Carrot, 2},
	{Bread, art.Bread, 4},
	{Mushroom, art.Mushroom, 4},
	{Cheese, art.Cheese, 6},
	{Shell, art.Shell, 6},
	{Book, art.Book, 12},
	{Potion, art.Potion, 16},
	{Crystal, art.Crystal, 30},
	{Spice, art.Spice, 8},
	{Silk, art.Silk, 10},
	{Relic, art.Relic, 0},
	{Coin, art.Coin, 0},
}

// GoodOf returns the Good of a kind, if it can be carried.
func GoodOf(kind string) (Good, bool) {
	for _, g := range goods {
		if g.Kind == kind {
			return g, true
		}
	}
	return Good{}, false
}

// Wares returns what merchants always buy and sell, cheapest first.
func Wares() []Good {
	return slices.DeleteFunc(slices.Clone(goods[:]), func(g Good) bool { return g.Price == 0 || g.imported() })
}

// Imports returns the goods that only caravans bring.
func Imports() []Good {
	return slices.DeleteFunc(slices.Clone(goods[:]), func(g Good) bool { return !g.imported() })
}
