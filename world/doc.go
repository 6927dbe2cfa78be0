// Package world streams one continuous world around its viewers, and saves what
// they change. It is the package that a game imports.
//
// A game opens a World on a [Source] and a store, adds a [Viewer], and calls
// [World.Update] once a tick. It keeps its own loop, camera and ECS.
//
//   - Items are made of scripts: plain structs, declared in a [Kind], whose
//     exported fields are saved and whose methods may be [Hooks].
//   - [Get] reads a copy of a script. [Edit], a hook or an [Action] changes it.
//   - [World.Items], [Near] and [World.TileAt] serve drawing and colliding.
//   - [World.Events] tells what happened in the last Update.
//   - [World.Why] tells what keeps a group loaded.
//
// A World and all that it hands out belong to one goroutine.
package world
