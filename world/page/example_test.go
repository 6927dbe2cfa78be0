package page_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/slots"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/page"
)

// save is a slot and the world that plays it.
type save struct {
	profile store.Store
	world   *world.World
}

func open(folder slots.Folder, slot string) (s save, err error) {
	if s.profile, err = folder.Open(context.Background(), slot); err != nil {
		return s, err
	}
	if s.world, err = world.Open(world.Config{Store: s.profile}); err != nil {
		return save{}, errors.Join(err, s.profile.Close())
	}
	return s, nil
}

type game struct {
	save
	opening *page.Task[save]
	tab     *page.Tab
}

func newGame(folder slots.Folder) *game {
	g := &game{opening: page.Go(func() (save, error) { return open(folder, "slot1") })}
	g.tab = page.Watch(page.Options{World: func() (w *world.World, shared bool) { return g.world, false }})
	return g
}

func (g *game) Update() error {
	return g.tab.Update(func() (err error) {
		switch {
		case g.world != nil:
			return g.world.Update()
		case g.opening.Done():
			g.save, err = g.opening.Result()
		}
		return err
	})
}

func download(ctx context.Context, folder slots.Folder, slot string) error {
	var file bytes.Buffer
	if err := folder.Export(ctx, slot, &file); err != nil {
		return err
	}
	return page.Download(slot+".save", file.Bytes())
}

func upload(ctx context.Context, folder slots.Folder, slot string) error {
	_, file, err := page.Upload(ctx)
	if err != nil {
		return err
	}
	return folder.Import(ctx, slot, bytes.NewReader(file))
}

func Example() {
	dir, err := os.MkdirTemp("", "saves")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	folder := slots.Folder{Game: "my-game", Dir: dir}

	g := newGame(folder)
	for ; g.world == nil || g.world.Tick() < 3; time.Sleep(time.Millisecond) {
		if err := g.Update(); err != nil {
			log.Panic(err)
		}
	}
	g.tab.Close()
	fmt.Println("closed:", g.world.Close(), g.profile.Close())
	fmt.Println("download:", download(context.Background(), folder, "slot1"))
	fmt.Println("upload:", upload(context.Background(), folder, "slot2"))
	// Output:
	// closed: <nil> <nil>
	// download: unsupported operation outside a browser
	// upload: unsupported operation outside a browser
}
