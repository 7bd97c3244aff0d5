package blueprint

import (
	"fmt"
	"slices"
	"strings"
)

type node struct {
	text     string
	children []*node
}

func branch(text string, children ...*node) *node {
	return &node{text: text, children: slices.DeleteFunc(children, func(child *node) bool { return child == nil })}
}

func (n *node) draw(lines []string, own, below string) []string {
	lines = append(lines, own+n.text)
	for i, child := range n.children {
		if i == len(n.children)-1 {
			lines = child.draw(lines, below+"└── ", below+"    ")
		} else {
			lines = child.draw(lines, below+"├── ", below+"│   ")
		}
	}
	return lines
}

func (o *Object) node(role string) *node {
	if o == nil {
		return nil
	}
	return branch(fmt.Sprintf("%s%s %s", role, o.Kind, o.Name))
}

func (o *Object) root() string {
	return o.Kind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
}

func (m *Machines) node(role string, details ...string) *node {
	if m == nil {
		return nil
	}
	if m.Replicas != nil {
		details = append(details, fmt.Sprint("replicas ", *m.Replicas))
	}
	if m.Version != "" {
		details = append(details, m.Version)
	}
	text := m.Object.node(role).text
	if len(details) > 0 {
		text += " (" + strings.Join(details, ", ") + ")"
	}
	return branch(text, m.Bootstrap.node("bootstrap: "), m.MachineTemplate.node("machines: "))
}

func (g *WorkerGroup) node() *node {
	if g.Class != "" {
		return g.Machines.node("workers: ", "class "+g.Class)
	}
	return g.Machines.node("workers: ")
}

func (c *Cluster) node() *node {
	text := c.root()
	if c.Class != "" {
		text += " (ClusterClass " + c.Class + ")"
	}
	n := branch(text, c.Infrastructure.node("infrastructure: "), c.ControlPlane.node("control plane: "), c.Etcd.node("etcd: "))
	for i := range c.Machines {
		n.children = append(n.children, c.Machines[i].node("control plane: "))
	}
	for i := range c.WorkerGroups {
		n.children = append(n.children, c.WorkerGroups[i].node())
	}
	return n
}

// Lines draws a tree for each cluster and class. They hold the files' own text.
func (r *Report) Lines() (lines []string) {
	var roots []*node
	for i := range r.Clusters {
		roots = append(roots, r.Clusters[i].node())
	}
	absent := map[string]*node{}
	for i := range r.WorkerGroups {
		group := &r.WorkerGroups[i]
		if group.placed {
			continue
		}
		name := (&Object{Kind: "Cluster", Namespace: group.Namespace, Name: group.Cluster}).root()
		if absent[name] == nil {
			absent[name] = branch(name + " (not in these files)")
			roots = append(roots, absent[name])
		}
		absent[name].children = append(absent[name].children, group.node())
	}
	for _, class := range r.Classes {
		n := branch(class.root(), class.Infrastructure.node("infrastructure: "), class.ControlPlane.node("control plane: "))
		for i := range class.Workers {
			n.children = append(n.children, class.Workers[i].node("worker class: "))
		}
		roots = append(roots, n)
	}
	if len(r.Others) > 0 {
		others := branch("Other objects")
		for i := range r.Others {
			others.children = append(others.children, r.Others[i].node(""))
		}
		roots = append(roots, others)
	}
	for i, root := range roots {
		if i > 0 {
			lines = append(lines, "")
		}
		lines = root.draw(lines, "", "")
	}
	return lines
}
