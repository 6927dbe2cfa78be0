package assets

import (
	"slices"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
	"github.com/hinterland/hinterland/world/scripts"
)

// The names of the kinds.
const (
	// Player is an avatar with a Container. The generator places none.
	Player = "Player"
	// Deed says, in the shared group, whose profile this is. The generator places none.
	Deed = "Deed"

	City     = "City"     // a Location; its group holds Districts
	District = "District" // a Location; its group holds Houses, townsfolk and props
	House    = "House"    // a Structure
	Den      = "Den"      // a Spawner of Wolves
	Village  = "Village"  // a Location that can burn
	Landmark = "Landmark" // a Location in the wilds: a camp or a ring of stones

	Chest    = "Chest"    // a Container with a Hoard
	Merchant = "Merchant" // a Trader

	Caravan = "Caravan" // a Carter, on the roads between cities
	Crop    = "Crop"    // has Growth

	Rabbit   = "Rabbit" // moves on every tick while it is Active
	Wolf     = "Wolf"
	Villager = "Villager"
	Sheep    = "Sheep"
	Hen      = "Hen"
	Cat      = "Cat"

	Boat      = "Boat" // a Rowboat, which carries a Passenger
	Passenger = "Passenger"
	Foam      = "Foam" // is transient

	Tree      = "Tree"
	Bush      = "Bush"
	Rock      = "Rock"
	Plant     = "Plant"
	Prop      = "Prop"
	Furniture = "Furniture"

	// Relic can be carried, like the kinds after it. The generator places none.
	Relic    = "Relic"
	Bread    = "Bread"
	Cheese   = "Cheese"
	Apple    = "Apple"
	Carrot   = "Carrot"
	Mushroom = "Mushroom"
	Shell    = "Shell"
	Crystal  = "Crystal"
	Potion   = "Potion"
	Book     = "Book"
	Coin     = "Coin"
	Spice    = "Spice"
	Silk     = "Silk"
)

// Active radii. The generator makes all scenery in one pass, and all sites in
// another, so the kinds of each pass must share a level of the chunk grid.
const (
	cityRadius     = 640
	districtRadius = 288
	siteRadius     = 256
	creatureRadius = 256
	houseRadius    = 128
	treeRadius     = 64
	smallRadius    = 48
)

// Kinds declares the demo world's kinds, for world.Config.
func Kinds() []world.Kind {
	var (
		location  = scripts.Location{}.Script()
		container = scripts.Container{}.Script()
		portable  = scripts.Portable{}.Script()
		den       = scripts.Spawner{Kind: Wolf, Spread: 40, Limit: 3}.Script()
	)
	kinds := []world.Kind{
		kind(Player, art.Hero, smallRadius, container, porterScript(), masonScript(), atlas.Fog{Radius: 480}.Script()),
		{Name: Deed},

		kind(City, art.Fountain, cityRadius, location),
		kind(District, art.Banner, districtRadius, location),
		kind(House, art.House, houseRadius, scripts.Structure{}.Script()),
		kind(Den, art.Den, siteRadius, location, den),
		villageKind(),
		kind(Landmark, art.Menhir, siteRadius, location),

		kind(Chest, art.Chest, smallRadius, container, hoardScript()),
		kind(Merchant, art.Merchant, smallRadius, traderScript()),

		kind(Rabbit, art.Rabbit, creatureRadius, gait{Speed: .45, RangeX: 96, RangeY: 96}.script()),
		kind(Wolf, art.Wolf, creatureRadius, gait{Speed: .6, RangeX: 64, RangeY: 24, Rest: 120, Scent: 200, Run: 1}.script()),
		kind(Villager, art.Villager, creatureRadius, gait{Speed: .35, RangeX: 22, RangeY: 8, Rest: 200}.script()),
		kind(Sheep, art.Sheep, creatureRadius, gait{Speed: .15, RangeX: 18, RangeY: 12, Rest: 300}.script()),
		kind(Hen, art.Hen, creatureRadius, gait{Speed: .3, RangeX: 20, RangeY: 10, Rest: 80}.script()),
		kind(Cat, art.Cat, creatureRadius, gait{Speed: .5, RangeX: 26, RangeY: 16, Rest: 360}.script()),

		kind(Tree, art.Oak, treeRadius),
		kind(Bush, art.Bush, treeRadius),
		kind(Rock, art.Rock, treeRadius),
		kind(Plant, art.Grass, smallRadius),
		kind(Prop, art.Crate, treeRadius),
		kind(Furniture, art.Stool, smallRadius),
	}
	for _, g := range goods {
		kinds = append(kinds, kind(g.Kind, g.sprite, smallRadius, portable))
	}
	kinds = append(kinds, boatKinds()...)
	kinds = append(kinds, caravanKind(), cropKind())
	for i := range kinds {
		_, kinds[i].Findable = findable[kinds[i].Name]
	}
	return kinds
}

func kind(name string, sprite art.Sprite, radius float64, scripts ...world.ScriptDef) world.Kind {
	return world.Kind{Name: name, ActiveRadius: radius, Look: *sprite.Look(0), Scripts: scripts}
}

// GuestKinds declares only Player, Deed and Relic, which are what the explorer brings to a map file.
func GuestKinds() []world.Kind {
	return slices.DeleteFunc(Kinds(), func(k world.Kind) bool { return k.Name != Player && k.Name != Deed && k.Name != Relic })
}
