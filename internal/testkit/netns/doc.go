// Package netns gives tests networks of their own on Linux, which no packet can leave.
package netns
