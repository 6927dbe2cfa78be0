package compose_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/compose"
)

func ExampleOver() {
	var generated, authored world.Source = meadow{}, inn()

	source := compose.Over(generated,
		compose.Place{Name: "east inn", Source: authored, At: world.Pos{X: 4096}, Start: true},
		compose.Place{Name: "west inn", Source: authored, At: world.Pos{X: -4096}},
	)

	info, err := source.Describe(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(info.Areas), info.Start)
	// Output: 2 (4104.0, 24.0)
}
