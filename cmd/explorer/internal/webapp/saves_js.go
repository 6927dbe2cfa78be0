package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall/js"

	"github.com/hinterland/hinterland/cmd/explorer/internal/online"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/archive"
	"github.com/hinterland/hinterland/store/indexeddb"
	"github.com/hinterland/hinterland/store/slots"
	"github.com/hinterland/hinterland/world/page"
)

func (m *menu) listSlots(ctx context.Context) error {
	list, err := m.visit.folder.List(ctx)
	if err != nil {
		return err
	}
	byID("slots").Call("replaceChildren")
	for _, slot := range list {
		row := byID("slot").Get("content").Get("firstElementChild").Call("cloneNode", true)
		row.Get("dataset").Set("slot", slot.Name)
		row.Call("querySelector", "b").Set("textContent", slot.Name)
		if !slot.Modified.IsZero() {
			row.Call("querySelector", "small").Set("textContent", slot.Modified.Format("2 Jan 15:04"))
		}
		byID("slots").Call("append", row)
	}
	byID("eviction").Set("hidden", indexeddb.Persisted(ctx))
	return nil
}

// onSlot takes a click within the list.
func (m *menu) onSlot(event js.Value) {
	button := event.Get("target").Call("closest", "button")
	if !button.Truthy() {
		return
	}
	slot := button.Call("closest", "li").Get("dataset").Get("slot").String()
	do := map[string]func(context.Context, string) error{"play": m.play, "copy": m.copy, "download": m.download, "delete": m.delete}[button.Get("name").String()]
	m.start(func(ctx context.Context) error { return errors.Join(do(ctx, slot), m.listSlots(ctx)) })
}

func (m *menu) play(_ context.Context, slot string) error {
	to := settings{Invitation: online.Invitation{Seed: m.visit.Seed}, profile: slot}
	m.depart(to)
	return nil
}

func (m *menu) newGame(ctx context.Context) error {
	slot, err := m.unusedName(ctx, "game")
	if err != nil {
		return err
	}
	return m.play(ctx, slot)
}

func (m *menu) copy(ctx context.Context, slot string) error {
	to, err := m.unusedName(ctx, slot)
	if err != nil {
		return err
	}
	return m.visit.folder.Copy(ctx, slot, to)
}

func (m *menu) download(ctx context.Context, slot string) error {
	var file bytes.Buffer
	if err := m.visit.folder.Export(ctx, slot, &file); err != nil {
		return err
	}
	return page.Download(slot+".save", file.Bytes())
}

func (m *menu) delete(ctx context.Context, slot string) error {
	if !js.Global().Call("confirm", fmt.Sprintf("Delete the save %q for good?", slot)).Bool() {
		return nil
	}
	err := m.visit.folder.Delete(ctx, slot)
	if errors.Is(err, store.ErrLocked) {
		return errors.New("this save is in play, here or in another tab; play another first")
	}
	return err
}

// upload makes a new slot, so that it can never cost a save.
func (m *menu) upload(ctx context.Context) error {
	file, data, err := page.Upload(ctx)
	if err != nil {
		return err
	}
	name := strings.TrimSuffix(file, path.Ext(file))
	if _, err := m.visit.folder.Path(name + " 1000"); err != nil {
		name = "uploaded"
	}
	if name, err = m.unusedName(ctx, name); err != nil {
		return err
	}
	switch err := m.visit.folder.Import(ctx, name, bytes.NewReader(data)); {
	case errors.Is(err, archive.ErrNotArchive):
		return fmt.Errorf("the file %q is not a downloaded save; a desktop's must first go through explorer inspect pack", file)
	case err != nil:
		return fmt.Errorf("the file %q was not taken: %w", file, err)
	}
	setText("outcome", fmt.Sprintf("Uploaded as %q.", name))
	return m.listSlots(ctx)
}

// unusedName returns the name, with a number after it if a slot has it.
func (m *menu) unusedName(ctx context.Context, base string) (string, error) {
	list, err := m.visit.folder.List(ctx)
	name := base
	for n := 2; slices.ContainsFunc(list, func(s slots.Slot) bool { return s.Name == name }); n++ {
		name = fmt.Sprint(base, " ", n)
	}
	return name, err
}
