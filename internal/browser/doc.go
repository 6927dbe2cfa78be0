// Package browser is what the engine's js/wasm code shares: waiting for JavaScript,
// its exceptions as errors, and IndexedDB's requests. Elsewhere it is empty.
package browser
