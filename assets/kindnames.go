package assets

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
	Landmark = "Landmark" // a Location in the wilds: a camp or a ring of stones

	Chest    = "Chest"    // a Container with a Hoard
	Merchant = "Merchant" // a Trader

	Rabbit   = "Rabbit" // moves on every tick while it is Active
	Wolf     = "Wolf"
	Villager = "Villager"
	Sheep    = "Sheep"
	Hen      = "Hen"
	Cat      = "Cat"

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
)
