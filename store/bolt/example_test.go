package bolt_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleStore_CopyTo() {
	ctx := context.Background()
	saves, err := bolt.OpenProfile("saltmarsh", "autosave")
	check(err)
	defer saves.Close()

	path, err := bolt.ProfilePath("saltmarsh", "before the dragon")
	check(err)
	check(saves.CopyTo(ctx, path, nil)) // It blocks, so a game calls it on another goroutine.

	slots, err := bolt.Slots("saltmarsh")
	check(err)
	for _, slot := range slots {
		fmt.Println(slot.Name, slot.Size, slot.Modified)
	}
}

func ExampleOpenSnapshot() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "saves")
	check(err)
	defer os.RemoveAll(folder)
	game, err := bolt.Open(filepath.Join(folder, "slot1.profile"))
	check(err)
	defer game.Close()
	check(game.Commit(ctx, []store.Write{{Key: "gold", Value: []byte("12")}}))

	snapshot, err := bolt.OpenSnapshot(ctx, game.Path(), nil)
	check(err)
	defer snapshot.Close()
	report, err := snapshot.Verify(ctx, nil)
	check(err)
	fmt.Println(report.Entries, "sound,", report.Damaged, "damaged")
	// Output: 1 sound, 0 damaged
}
