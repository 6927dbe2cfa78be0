package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPathReportsAWayOrWhyThereIsNone(t *testing.T) {
	u := newUser(t)
	u.write("map.tmx", `<map orientation="orthogonal" width="4" height="1" tilewidth="16" tileheight="16">
		<objectgroup name="Rocks"><object id="1" x="32" y="0" width="8" height="16"/></objectgroup></map>`)
	args := []string{"path", "map.tmx", "--from", "0,8", "--to", "60,8"}
	report := u.report(append(args, "--json", "--png", "way.png")...)
	assert.JSONEq(t, "true", string(report["found"]))
	assert.JSONEq(t, "60", string(report["length"]))
	assert.JSONEq(t, "[[0, 8], [60, 8]]", string(report["points"]))
	assert.Contains(t, u.files(), "way.png")

	assert.Contains(t, u.succeed(append(args, "--solid", "Rocks")...), "There is no way")
	u.refused(append(args, "--solid", "Stones"), 2, "Stones", "Rocks")
	u.refused([]string{"path", "map.tmx", "--from", "8", "--to", "1,1"}, 2, "--from", "two numbers")
}
