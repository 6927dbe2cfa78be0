package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/internal/window"
	"github.com/hinterland/hinterland/world"
)

// player is the ID of whoever sits at the window.
const player = "wanderer"

func play(cmd *cobra.Command, flags *worldFlags) error {
	c, err := flags.openContent(cmd.Context())
	if err != nil {
		return err
	}
	if err = window.ErrNoDisplay; !plainlyHeadless() {
		err = playInWindow(cmd, flags, c)
	}
	if !errors.Is(err, window.ErrNoDisplay) {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "No display was found, so here is a short tour on a throwaway profile.")
	dir, err := os.MkdirTemp("", "hinterland-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	t := tourFlags{worldFlags: *flags, stops: 3}
	t.profile = filepath.Join(dir, "tour.db")
	return t.run(cmd)
}

// plainlyHeadless reports whether a window is not even worth trying, in which
// case no profile need be made.
func plainlyHeadless() bool {
	return runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == ""
}

func playInWindow(cmd *cobra.Command, flags *worldFlags, c content) (err error) {
	saves, err := flags.openProfile(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(naming(saves, err), saves.Close()) }()
	if damage := saves.Damage(); damage != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", plain.Text(damage.Error()))
	}
	disk := &slowDisk{Store: saves}
	c.config.Store = disk
	s := &sitting{flags: flags, content: c}
	if err := s.open(cmd.Context()); err != nil {
		return err
	}
	options := window.Options{
		World: s.world, Player: s.me, Demo: c.demo, Title: c.info.Title, Store: saves,
		SlowDisk: disk.slow.Store, Quit: cmd.Context().Done(),
	}
	if c.file != nil {
		ctx, stop := context.WithCancel(cmd.Context())
		defer stop()
		options.Reload = s.watch(ctx)
	}
	err = window.Run(options)
	defer s.world.Abandon()
	if errors.Is(err, window.ErrNoDisplay) {
		return err
	}
	disk.slow.Store(false)
	if errClose := s.world.Close(); !errors.Is(err, errClose) {
		err = errors.Join(err, errClose)
	}
	return err
}

// sitting is the world that the window plays, which a saved map file replaces.
type sitting struct {
	flags   *worldFlags
	content content
	world   *world.World
	me      *world.Viewer
}

func (s *sitting) open(ctx context.Context) error {
	w, err := world.Open(s.content.config)
	if err != nil {
		return err
	}
	me, err := w.AddPlayer(ctx, player, world.Spec{Kind: assets.Player, Pos: w.Info().Start})
	if err != nil {
		w.Abandon()
		return err
	}
	s.world, s.me = w, me
	return nil
}
