package graph

import (
	"image"
	"slices"

	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// mostOffscreenLabels bounds how much of the picture labels may hide.
const mostOffscreenLabels = 4

// paintOffscreenTargets names the targets of n that are out of sight, each at the border
// where its wire leaves the canvas.
func (l *Layout) paintOffscreenTargets(c *canvas, n int) {
	taken, labels := []image.Rectangle{l.grid.Boxes[n]}, 0
	for e := range l.edgesFrom(n) {
		edge := &l.Edges[e]
		title := l.grid.Boxes[edge.To].Min.Add(image.Pt(2, 0))
		if l.grid.Boxes[edge.To].Inset(1).Overlaps(c.area) || title.In(c.area) || edge.To == n {
			continue
		}
		labels++
		if labels > mostOffscreenLabels {
			return
		}
		text := " " + join(" ", edge.Mark, arrowTowards(title, c.area), l.Boxes[edge.To].Title) + " "
		label := theme.Text(text, theme.Selected).Clip(c.area.Dx())
		at := lastSeen(append(l.grid.Route(e), title), c.area)
		if r, ok := freeSpot(at, label.Width(), c.area, taken); ok {
			c.text(r.Min.X, r.Min.Y, label)
			taken = append(taken, r)
		}
	}
}

func arrowTowards(p image.Point, area image.Rectangle) string {
	switch {
	case p.Y < area.Min.Y:
		return "↑"
	case p.Y >= area.Max.Y:
		return "↓"
	case p.X < area.Min.X:
		return "←"
	}
	return "→"
}

// lastSeen returns where a route, which ends outside area, last leaves it.
func lastSeen(route []image.Point, area image.Rectangle) image.Point {
	i := len(route) - 1
	for i > 0 && !run(route[i-1], route[i]).Overlaps(area) {
		i--
	}
	if i == 0 {
		i = len(route) - 1
	}
	return image.Pt(min(max(route[i].X, area.Min.X), area.Max.X-1), min(max(route[i].Y, area.Min.Y), area.Max.Y-1))
}

// freeSpot returns a place for a label near a point of the border: on it, or
// else the nearest along that border that covers nothing taken.
func freeSpot(at image.Point, width int, area image.Rectangle, taken []image.Rectangle) (image.Rectangle, bool) {
	x := max(min(at.X-1, area.Max.X-width), area.Min.X)
	spot, step := image.Rect(x, at.Y, x+width, at.Y+1), image.Pt(0, 1)
	if at.Y == area.Min.Y || at.Y == area.Max.Y-1 {
		step = image.Pt(1, 0)
	}
	for distance := range max(area.Dx(), area.Dy()) {
		for _, r := range [...]image.Rectangle{spot.Add(step.Mul(distance)), spot.Sub(step.Mul(distance))} {
			if r.In(area) && !slices.ContainsFunc(taken, r.Overlaps) {
				return r, true
			}
		}
	}
	return spot, false
}
