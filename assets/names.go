package assets

import "github.com/hinterland/hinterland/internal/art/noise"

var (
	cityHeads = []string{
		"Alder", "Amber", "Ash", "Barley", "Bram", "Briar", "Cinder", "Clover", "Copper", "Elder", "Ember", "Fallow",
		"Fern", "Fox", "Hazel", "Heron", "Holly", "Honey", "Lark", "Linden", "Marl", "Mill", "Moss", "Nettle",
		"Otter", "Pepper", "Plum", "Rook", "Rush", "Salt", "Sorrel", "Tansy", "Thistle", "Wick", "Willow", "Wren",
	}
	cityTails = []string{
		"bridge", "brook", "bury", "combe", "cross", "dale", "field", "ford", "gate", "haven",
		"holm", "marsh", "mead", "mere", "stead", "stow", "thorpe", "vale", "well", "worth",
	}
	trades = []string{"Bakers'", "Coopers'", "Dyers'", "Glovers'", "Masons'", "Potters'", "Tanners'", "Weavers'"}
	people = []string{
		"Ada", "Bertram", "Cora", "Dunstan", "Edda", "Finn", "Greta", "Hob", "Isolde", "Jory", "Kit", "Lark",
		"Mabel", "Nils", "Odile", "Pip", "Quill", "Rosa", "Sten", "Tilda", "Ulf", "Vera", "Wim", "Yara",
	}
)

func personName(d *noise.RNG) string { return noise.Pick(d, people...) }

func denName(d *noise.RNG) string {
	return noise.Pick(d, "Grey", "Black", "Long", "Sharp", "Frost", "Moon", "Red", "Old") +
		noise.Pick(d, "fang", "paw", "tail", "pelt", "howl", "claw") + " Den"
}

func stonesName(d *noise.RNG) string {
	return "The " + noise.Pick(d, "Seven", "Silent", "Weeping", "Dancing", "Grey") + " " +
		noise.Pick(d, "Sisters", "Pipers", "Wardens", "Kings")
}
