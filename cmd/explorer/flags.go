package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspectcmd"
	"github.com/hinterland/hinterland/cmd/explorer/internal/mapscan"
	"github.com/hinterland/hinterland/cmd/explorer/internal/tour"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/store/postgres"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/compose"
)

const defaultSeed = 1

// worldFlags choose a world and its profile.
type worldFlags struct {
	profile, file string
	place         string
	seed          uint64
}

func (f *worldFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.profile, "profile", "", "the save: a `NAME` in the usual save folder, a path, or a postgres:// URL (default: one for each world)")
	cmd.Flags().Uint64Var(&f.seed, "seed", defaultSeed, "the number `N` that the demo world grows from")
	cmd.Flags().StringVar(&f.file, "world", "", "an LDtk or Tiled `FILE` to stream in place of the demo world")
	cmd.Flags().StringVar(&f.place, "place", "", "an LDtk or Tiled `FILE` to set into the demo world, east of its first city")
	cmd.MarkFlagsMutuallyExclusive("world", "place")
}

// content is a world that has been read, but has no profile yet.
type content struct {
	config world.Config
	info   world.Info
	demo   *assets.Demo // nil for a map file
	file   *mapscan.Map // nil for the demo
}

func (f *worldFlags) openContent(ctx context.Context) (c content, err error) {
	if f.file == "" {
		c.demo = assets.New(assets.Options{Seed: f.seed, Caravans: true})
		c.config = world.Config{Source: c.demo, Kinds: assets.Kinds()}
	} else {
		if c.file, err = mapscan.Open(f.file); err != nil {
			return c, err
		}
		c.config = world.Config{Source: c.file, Kinds: assets.GuestKinds(), TileLayers: assets.GuestLayers()}
	}
	if f.place != "" {
		if c.config.Source, err = placeMap(ctx, c.demo, f.place); err != nil {
			return c, err
		}
	}
	c.config.Kinds = append(c.config.Kinds, tour.Kind())
	c.info, err = c.config.Source.Describe(ctx)
	return c, err
}

// placeMap returns the land with a map in it, where new players start.
func placeMap(ctx context.Context, land world.Source, file string) (world.Source, error) {
	const outOfTown = 1024
	authored, err := mapscan.Open(file)
	if err != nil {
		return nil, err
	}
	info, err := land.Describe(ctx)
	return compose.Over(land, compose.Place{Name: slug(file), Source: authored, At: info.Start.Add(outOfTown, 0), Start: true}), err
}

// openProfile opens or creates the save. It comes after openContent, so that a
// bad world file leaves nothing behind.
func (f *worldFlags) openProfile(ctx context.Context, c content) (store.Store, error) {
	name := f.profile
	switch {
	case postgres.IsURL(name):
		return asStore(postgres.Open(ctx, name))
	case name != "":
	case c.file != nil:
		name = fmt.Sprintf("%s-%08x", slug(f.file), crc32.ChecksumIEEE([]byte(c.info.ID)))
	case f.place != "":
		name = fmt.Sprintf("%s-in-seed-%d", slug(f.place), f.seed)
	case f.seed != defaultSeed:
		name = fmt.Sprint("seed-", f.seed)
	default:
		name = inspectcmd.DefaultProfile
	}
	path, err := inspectcmd.ResolveProfile(game, name)
	if err != nil {
		return nil, err
	}
	return asStore(bolt.Open(path))
}

// slug makes a file's name fit for a save slot on every OS.
func slug(file string) string {
	name := strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return unicode.ToLower(r)
		}
		return '-'
	}, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	return "map-" + name[:min(len(name), 40)]
}

// withProfilePath adds the profile's path to an error that is about the profile.
func withProfilePath(saves store.Store, err error) error {
	if errors.Is(err, world.ErrOtherWorld) {
		return fmt.Errorf("%s: %w; choose another --profile, or the --seed or --world that it was made with", profileName(saves), err)
	}
	if err != nil && !strings.Contains(err.Error(), profileName(saves)) {
		return fmt.Errorf("%s: %w", profileName(saves), err)
	}
	return err
}
