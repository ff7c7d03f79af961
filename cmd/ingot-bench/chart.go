package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// drawChart draws Ingot's advantage over the better peer as bars on a logarithmic axis, so that a loss
// by some factor is as long as a win by it. The sweep has too many lines to draw.
func drawChart(all []*line) []byte {
	const width, plotLeft, plotRight, top, rowHeight = 860, 320.0, 800.0, 64, 20
	lines := slices.DeleteFunc(slices.Clone(all), func(l *line) bool {
		return !l.againstPeer() || strings.HasPrefix(l.Name, "sweep/")
	})
	low, high := -1.0, 1.0
	for _, l := range lines {
		power := math.Log2(l.advantage())
		low, high = min(low, math.Floor(power)), max(high, math.Ceil(power))
	}
	x := func(advantage float64) float64 {
		return plotLeft + (math.Log2(advantage)-low)/(high-low)*(plotRight-plotLeft)
	}
	bottom := top + rowHeight*len(lines)

	var svg bytes.Buffer
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" fill="#24292f">`, width, bottom+16)
	draw(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	draw(`<text x="16" y="26" font-size="15" font-weight="bold">Ingot against the better of Redis and Valkey: times as fast, or as small</text>`)
	for power := low; power <= high; power++ {
		tick, color := math.Exp2(power), "#d8dee4"
		if power == 0 {
			color = "#24292f"
		}
		draw(`<path d="M%.1f %dV%d" stroke="%s"/>`, x(tick), top-4, bottom, color)
		draw(`<text x="%.1f" y="%d" text-anchor="middle">%sx</text>`, x(tick), top-10, figure(tick))
	}
	for i, l := range lines {
		y, color := top+i*rowHeight, "#0969da"
		left, right := x(1), x(l.advantage())
		if l.advantage() < 1 {
			left, right, color = right, left, "#d1570d"
		}
		draw(`<text x="16" y="%d">%s</text>`, y+14, html.EscapeString(l.Name))
		draw(`<rect x="%.1f" y="%d" width="%.1f" height="14" fill="%s"/>`, left, y+3, right-left, color)
		draw(`<text x="%.1f" y="%d">%sx</text>`, right+5, y+14, figure(l.advantage()))
	}
	draw(`</svg>`)
	return svg.Bytes()
}
