// Package layout has the test that keeps packages to their place in docs/architecture.md.
package layout
