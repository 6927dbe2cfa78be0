package tiled_test

import (
	"testing"

	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/tiled"
)

// kit has a file of every kind, each of which the world leads to.
var kit = files{
	"w.world": `{"maps":[{"fileName":"a.tmx","x":3,"y":-5},{"fileName":"b.tmj","x":64,"width":32,"height":32}],
		"patterns":[{"regexp":"c(\\d)_(\\d)","multiplierX":32,"multiplierY":32}],"properties":[{"name":"MaxActiveRadius","type":"int","value":9}]}`,
	"a.tmx": tmx(`orientation="hexagonal" hexsidelength="4" staggeraxis="x" width="2" height="2" tilewidth="16" tileheight="16"`,
		ground+`<tileset firstgid="9" source="s.tsx"/><group offsetx="3" opacity="0.5">`+csv("L", "1,9,0,2147483650")+`</group>
		<layer><data encoding="base64" compression="zlib">`+packed("zlib", 1, 2, 3, 4)+`</data></layer>
		<imagelayer repeatx="1"><image source="ground.png" width="64" height="32"/></imagelayer>`+
			things(`<object id="1" template="t.tx" x="1"/><object id="2" type="Chest"><polygon points="0,0 1,2 3,1"/>
			<properties><property name="l" type="list"><item type="object" value="1"/></property></properties></object>`)),
	"b.tmj": `{"type":"map","orientation":"isometric","infinite":true,"width":2,"height":2,"tilewidth":16,"tileheight":8,
		"tilesets":[{"firstgid":1,"tilewidth":8,"tileheight":8,"image":"ground.png","tiles":{"1":{"type":"T"}},"tileproperties":{"1":{"a":1}}}],
		"layers":[{"type":"tilelayer","chunks":[{"x":-1,"y":0,"width":2,"height":1,"data":[1,2]}]},{"type":"objectgroup","objects":[
		{"id":1,"gid":2,"rotation":9,"properties":[{"name":"c","type":"class","propertytype":"Chest","value":{"gold":2}}]},{"text":{"text":"t"}}]}]}`,
	"c0_1.tmx": room("c", ""),
	"s.tsx": `<tileset tilewidth="8" tileheight="8" margin="1" objectalignment="top"><image source="ground.png" trans="000000"/><tile id="0" type="Chest">
		<animation><frame tileid="1" duration="5"/></animation><objectgroup><object width="1"/></objectgroup></tile></tileset>`,
	"t.tx":            `<template><tileset firstgid="1" source="s.tsx"/><object gid="1" width="4" height="4"/></template>`,
	"p.tiled-project": `{"propertyTypes":[{"name":"Chest","members":[{"name":"gold","type":"int","value":1}]}]}`,
	"ground.png":      groundImage,
}

// fuzz puts the input in the place of one of the kit's files.
func fuzz(f *testing.F, name string) {
	f.Add(kit[name])
	f.Fuzz(func(t *testing.T, text string) {
		all := files{name: text}
		for other, text := range kit {
			if other != name {
				all[other] = text
			}
		}
		if text == kit[name] {
			maptest.Load(t, tiled.Source(all.FS(), "w.world"))
		}
		maptest.Probe(t, tiled.Source(all.FS(), "w.world"))
	})
}

func FuzzXMLMap(f *testing.F)   { fuzz(f, "a.tmx") }
func FuzzJSONMap(f *testing.F)  { fuzz(f, "b.tmj") }
func FuzzWorld(f *testing.F)    { fuzz(f, "w.world") }
func FuzzTileset(f *testing.F)  { fuzz(f, "s.tsx") }
func FuzzTemplate(f *testing.F) { fuzz(f, "t.tx") }
func FuzzProject(f *testing.F)  { fuzz(f, "p.tiled-project") }
