package inspect

import (
	"context"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Summary counts what the profile has of one group.
type Summary struct {
	Key wigroup.Key `json:"group"`
	// Items includes those in containers and actions.
	Items   int `json:"items"`
	Gone    int `json:"gone"`
	Tiles   int `json:"tiles"`
	Actions int `json:"actions"`
	// Bytes is its size in the store, compressed.
	Bytes   int   `json:"bytes"`
	Stamp   int64 `json:"stamp"`
	Damaged bool  `json:"damaged,omitempty"`
}

// Groups lists the saved groups, in the order of their keys' text.
func (p *Profile) Groups(ctx context.Context) ([]Summary, error) {
	return p.summarize(ctx, func(*Item) {})
}

func (p *Profile) summarize(ctx context.Context, visit func(*Item)) ([]Summary, error) {
	all := []Summary{}
	err := p.eachGroup(ctx, func(g *group) error {
		s := Summary{
			Key: g.key, Gone: len(g.Gone), Tiles: len(g.Tiles), Actions: len(g.Actions),
			Bytes: g.stored, Stamp: g.Stamp, Damaged: g.damaged,
		}
		err := p.itemsOf(g, func(it *Item) error {
			s.Items++
			visit(it)
			return nil
		})
		all = append(all, s)
		return err
	})
	return all, err
}

// Node is a group in the saved tree.
type Node struct {
	Summary
	// Depth is 0 for a root.
	Depth int `json:"depth"`
	// Parent is the group that holds its owner, and Owner that item's name. They
	// are zero unless it is a child group whose owner is saved too.
	Parent wigroup.Key `json:"parent,omitzero"`
	Owner  string      `json:"owner,omitempty"`
}

// Tree lists the saved groups, each followed by its descendants. A child group
// whose owner was never touched is a root: only the Source knows where that stands.
func (p *Profile) Tree(ctx context.Context) ([]Node, error) {
	groups, err := p.Groups(ctx)
	if err != nil {
		return nil, err
	}
	nodes, owned := make([]Node, len(groups)), make(map[worlditem.ID][]int)
	for i, s := range groups {
		nodes[i].Summary = s
		if s.Key.Class == wigroup.Child {
			owned[s.Key.Owner] = append(owned[s.Key.Owner], i)
		}
	}
	children := make(map[wigroup.Key][]int)
	err = p.EachItem(ctx, func(it *Item) error {
		for _, i := range owned[it.ID] {
			nodes[i].Parent, nodes[i].Owner = it.Group, it.Name.String()
			children[it.Group] = append(children[it.Group], i)
		}
		delete(owned, it.ID)
		return nil
	})
	return depthFirst(nodes, children), err
}

func depthFirst(nodes []Node, children map[wigroup.Key][]int) []Node {
	sorted, placed := make([]Node, 0, len(nodes)), make([]bool, len(nodes))
	descend := func(root int) {
		for stack := []int{root}; len(stack) > 0; {
			i := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			sorted, placed[i] = append(sorted, nodes[i]), true
			below := children[nodes[i].Key]
			for j := len(below) - 1; j >= 0; j-- {
				if child := below[j]; !placed[child] {
					nodes[child].Depth = nodes[i].Depth + 1
					stack = append(stack, child)
				}
			}
		}
	}
	for i := range nodes {
		if nodes[i].Parent.IsZero() {
			descend(i)
		}
	}
	for i := range nodes {
		if !placed[i] { // it lies within itself
			descend(i)
		}
	}
	return sorted
}
