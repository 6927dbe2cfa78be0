package atlas_test

import (
	"context"
	"fmt"
	"image/png"
	"io"
	"log"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
)

func ExampleAtlas_Render() {
	w, err := world.Open(world.Config{Source: assets.New(assets.Options{Seed: 1}), Kinds: assets.Kinds()})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Abandon()
	ctx, file := context.Background(), io.Discard
	town := world.Rect{}.Grow(512).Add(w.Info().Start.Vec())

	far := atlas.New(w, atlas.Options{})
	defer far.Close()
	picture, err := far.Render(ctx, "", town, 1./4)
	if err == nil {
		err = png.Encode(file, picture)
	}

	fmt.Println(picture.Rect.Size(), err, w.Stats().Items)
	// Output: (256,256) <nil> 0
}
