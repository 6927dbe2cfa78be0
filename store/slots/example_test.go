//go:build !js

package slots_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/hinterland/hinterland/store/slots"
	"github.com/hinterland/hinterland/world"
)

// playSlot opens a slot, runs the game's loop on it, and saves when that ends.
func playSlot(saves slots.Folder, slot string, cfg world.Config, loop func(*world.World) error) error {
	profile, err := saves.Open(context.Background(), slot)
	if err != nil {
		return err
	}
	defer profile.Close()
	cfg.Store = profile
	w, err := world.Open(cfg)
	if err != nil {
		return err
	}
	return errors.Join(loop(w), w.Close())
}

func saveAs(ctx context.Context, w *world.World, saves slots.Folder, playing, name string) error {
	if err := w.Flush(ctx); err != nil {
		return err
	}
	return saves.Copy(ctx, playing, name)
}

func reportSaves(w *world.World) {
	for _, ev := range w.Events() {
		switch ev.Type {
		case world.Saved:
			fmt.Println("Saved.")
		case world.SaveFailed:
			fmt.Println("Cannot save:", ev.Err)
		}
	}
}

func loadMenu(ctx context.Context, saves slots.Folder) error {
	list, err := saves.List(ctx)
	for _, slot := range list {
		fmt.Println(slot.Name)
	}
	return err
}

// A game saves at a checkpoint, keeps a copy of that save, and lists its slots.
func Example() {
	ctx := context.Background()
	saves := slots.Folder{Game: "my-game"}

	// A real game leaves Dir empty.
	dir, err := os.MkdirTemp("", "slots")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	saves.Dir = dir

	err = playSlot(saves, "Ada", world.Config{}, func(w *world.World) error {
		for saving := w.Save(); !saving.Done(); {
			if err := w.Update(); err != nil {
				return err
			}
			reportSaves(w)
		}
		return saveAs(ctx, w, saves, "Ada", "Ada, at the bridge")
	})
	fmt.Println(errors.Join(err, loadMenu(ctx, saves)))
	// Output:
	// Saved.
	// Ada
	// Ada, at the bridge
	// <nil>
}
