package main

import (
	"cmp"
	"context"
	_ "embed" // for the menu
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"syscall/js"

	"github.com/hinterland/hinterland/cmd/explorer/internal/online"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window"
	"github.com/hinterland/hinterland/internal/browser"
	"github.com/hinterland/hinterland/netcode/session"
)

//go:embed menu.html
var menuHTML string

// menu is the part of the page that is not the canvas. Whatever varies is set as text, never as HTML.
type menu struct {
	visit   *visit
	endPlay func()
	next    chan settings // where the player has asked to go
}

func byID(id string) js.Value { return js.Global().Get("document").Call("getElementById", id) }

func setText(id, text string) { byID(id).Set("textContent", text) }

func typed(id string) string { return strings.TrimSpace(byID(id).Get("value").String()) }

func newMenu(v *visit, endPlay func()) *menu {
	m := &menu{visit: v, endPlay: endPlay, next: make(chan settings, 1)}
	js.Global().Get("document").Get("body").Call("insertAdjacentHTML", "beforeend", menuHTML)
	byID("via").Set("value", cmp.Or(v.Via, js.Global().Get("location").Get("origin").String()))
	byID("link").Set("value", v.Link(pageURL()))
	byID("meet").Set("hidden", v.role != alone)
	byID("met").Set("hidden", v.role == alone)
	for id, do := range map[string]func(context.Context) error{
		"new": m.newGame, "upload": m.upload, "host": m.host, "join": m.join, "copy": m.copyLink, "leave": m.leave,
	} {
		browser.On(byID(id), "click", func(js.Value) { m.start(do) })
	}
	browser.On(byID("slots"), "click", m.onSlot)
	browser.On(byID("menu"), "toggle", func(js.Value) {
		if byID("menu").Get("open").Bool() {
			m.start(m.listSlots)
		} else if canvas := js.Global().Get("document").Call("querySelector", "canvas"); canvas.Truthy() {
			canvas.Call("focus")
		}
	})
	return m
}

// start does what a button asks, away from JavaScript's callback, and shows how that went.
func (m *menu) start(do func(context.Context) error) {
	go func() {
		setText("outcome", "")
		if err := do(context.Background()); err != nil && !errors.Is(err, context.Canceled) {
			setText("outcome", sentence(advise(err)))
		}
	}()
}

func sentence(err error) string {
	text := err.Error()
	if strings.HasPrefix(text, "the") || strings.HasPrefix(text, "this") || strings.HasPrefix(text, "no") || strings.HasPrefix(text, "you") {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return text + "."
}

// notice covers the game with a message, or with "" uncovers it.
func (*menu) notice(text string) { setText("notice", text) }

// fail shows why play has ended. If that was a last save, the player must see it before leaving.
func (m *menu) fail(err error) {
	select {
	case <-m.next:
	default:
	}
	m.notice(sentence(err))
	byID("code").Set("value", m.visit.Code)
	byID("meet").Set("hidden", false)
	byID("met").Set("hidden", true)
}

// observe says in words what the canvas shows, and as JSON for scripts.
func (*menu) observe(s window.Status) {
	data, _ := json.Marshal(s) // it has nothing that JSON cannot hold
	byID("status").Get("dataset").Set("json", string(data))
	setText("status", fmt.Sprintf("%s, at %.0f, %.0f. %s", cmp.Or(s.Place, "The wilds"), s.Pos.X, s.Pos.Y, s.Prompt))
}

// depart ends play, which saves, and then loads the page with other settings.
func (m *menu) depart(to settings) {
	select {
	case m.next <- to:
		m.endPlay()
	default: // it is on its way already
	}
}

// awaitDeparture never returns, so that the menu works after play has ended.
func (m *menu) awaitDeparture() {
	for to := range m.next {
		to.load()
	}
}

func (m *menu) meeting(r role, code string) settings {
	to := settings{Invitation: online.Invitation{Via: typed("via"), Code: code, Seed: m.visit.Seed}, role: r, name: typed("name")}
	if r == hosting {
		to.profile = m.visit.profile
	}
	return to
}

func (m *menu) host(context.Context) error {
	m.depart(m.meeting(hosting, session.NewCode()))
	return nil
}

func (m *menu) join(context.Context) (err error) {
	to := m.meeting(joining, typed("code"))
	switch {
	case to.Code == "":
		return errors.New("the host has a code and a link: enter either")
	case strings.Contains(to.Code, "://"):
		if to.Invitation, err = online.ParseLink(to.Code); err != nil {
			return err
		}
	}
	m.depart(to)
	return nil
}

func (m *menu) leave(context.Context) error {
	to := settings{Invitation: online.Invitation{Seed: m.visit.Seed}}
	if m.visit.role == hosting {
		to.profile = m.visit.profile
	}
	m.depart(to)
	return nil
}

func (m *menu) copyLink(ctx context.Context) error {
	byID("link").Call("select")
	if _, err := browser.Await(ctx, js.Global().Get("navigator").Get("clipboard"), "writeText", typed("link")); err != nil {
		return errors.New("this page may not use the clipboard; the link is selected for you to copy")
	}
	setText("outcome", "Copied.")
	return nil
}
