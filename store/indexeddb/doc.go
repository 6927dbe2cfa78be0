// Package indexeddb keeps a profile in a browser's IndexedDB. It exists only for
// js/wasm; package slots uses it there, and bbolt elsewhere. See docs/web.md.
//
// Its calls block, so none may be made from a callback of JavaScript's.
package indexeddb
