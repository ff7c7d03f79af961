package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A line is one comparison: the samples of Ingot and of its rivals, of which the best is the one to beat.
type line struct {
	Name string `json:"name"`
	// A unit that ends in "/s" is better when higher; any other is better when lower.
	Unit   string    `json:"unit"`
	Target target    `json:"target,omitzero"`
	Sides  []*series `json:"sides"`
	Scale  float64   `json:"scale"`
	// Departures are the ways in which the run left the standard method.
	Departures []string `json:"departures,omitempty"`
}

// A series is one side's samples.
type series struct {
	Name string `json:"name"`
	// A Context series is shown, but is no rival.
	Context bool      `json:"context,omitempty"`
	Samples []float64 `json:"samples"`
}

// A target has at most one field set.
type target struct {
	AtLeast float64 `json:"atLeast,omitempty"`
	AtMost  float64 `json:"atMost,omitempty"`
	Below   float64 `json:"below,omitempty"`
}

// noTarget is for a line that is only reported.
var noTarget target

// atLeast asks that Ingot be this many times as good as the best rival.
func atLeast(times float64) target { return target{AtLeast: times} }

// atMost asks that Ingot cost no more than this many times what the best rival does.
func atMost(times float64) target { return target{AtMost: times} }

// below asks that Ingot's own figure not pass a limit.
func below(limit float64) target { return target{Below: limit} }

// line starts a line named after the benchmark, and after the figure if there is more than one.
func (b *bench) line(figure, unit string, t target) *line {
	l := &line{Name: strings.TrimSuffix(b.name+"/"+figure, "/"), Unit: unit, Target: t, Scale: b.scale}
	if len(b.serveFlags) > 0 {
		l.Departures = append(l.Departures, "served with "+strings.Join(b.serveFlags, " "))
	}
	if b.settle != standardSettle && unit == bytesPerRow {
		l.Departures = append(l.Departures, "read after "+b.settle.String())
	}
	b.lines = append(b.lines, l)
	return l
}

// add records a sample of Ingot, or under any other name, of a rival.
func (l *line) add(side string, sample float64) {
	s := l.side(side)
	if s == nil {
		s = &series{Name: side}
		l.Sides = append(l.Sides, s)
	}
	s.Samples = append(s.Samples, sample)
}

// addContext records a sample that is shown beside the comparison but takes no part in it.
func (l *line) addContext(side string, sample float64) {
	l.add(side, sample)
	l.side(side).Context = true
}

func (l *line) side(name string) *series {
	for _, s := range l.Sides {
		if s.Name == name {
			return s
		}
	}
	return nil
}

func (s *series) median() float64 {
	sorted := slices.Sorted(slices.Values(s.Samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (l *line) isRate() bool { return strings.HasSuffix(l.Unit, "/s") }

// rival gives the best side other than Ingot, or nil.
func (l *line) rival() *series {
	var best *series
	for _, s := range l.Sides {
		if s.Name != ingotSide && !s.Context && (best == nil || (s.median() > best.median()) == l.isRate()) {
			best = s
		}
	}
	return best
}

// advantage tells how many times as good as its best rival Ingot is; NaN when there is no such figure.
func (l *line) advantage() float64 {
	ingot, rival := l.side(ingotSide), l.rival()
	switch {
	case ingot == nil || rival == nil || ingot.median() <= 0 || rival.median() <= 0:
		return math.NaN()
	case l.isRate():
		return ingot.median() / rival.median()
	default:
		return rival.median() / ingot.median()
	}
}

// ratio words the advantage in the way that the target is worded.
func (l *line) ratio() string {
	switch advantage := l.advantage(); {
	case math.IsNaN(advantage):
		return ""
	case l.isRate():
		return fmt.Sprintf("%.2fx", advantage)
	case l.Target.AtLeast > 0:
		return fmt.Sprintf("%.2fx as fast", advantage)
	default:
		return fmt.Sprintf("%.2fx the cost", 1/advantage)
	}
}

// verdict gives "met", "missed", or nothing when there is no target or no rival to judge it by.
func (l *line) verdict() string {
	var met bool
	switch t, advantage := l.Target, l.advantage(); {
	case t.Below > 0 && l.side(ingotSide) != nil:
		met = l.side(ingotSide).median() <= t.Below
	case t == noTarget || math.IsNaN(advantage):
		return ""
	case t.AtLeast > 0:
		met = advantage >= t.AtLeast
	default:
		met = 1/advantage <= t.AtMost
	}
	if met {
		return "met"
	}
	return "missed"
}

func (l *line) targetText() string {
	switch t := l.Target; {
	case t.AtLeast > 0:
		return fmt.Sprintf("≥ %gx", t.AtLeast)
	case t.AtMost > 0:
		return fmt.Sprintf("≤ %gx", t.AtMost)
	case t.Below > 0:
		return fmt.Sprintf("≤ %g %s", t.Below, l.Unit)
	}
	return ""
}

// remarks lists the sides other than Ingot and its best rival, then the departures from the method.
func (l *line) remarks() []string {
	var remarks []string
	for _, s := range l.Sides {
		if s.Name != ingotSide && s != l.rival() {
			remarks = append(remarks, s.String())
		}
	}
	return append(remarks, l.Departures...)
}

func (s *series) String() string {
	if s == nil {
		return ""
	}
	return s.Name + " " + figure(s.median())
}

// figure writes a number to about three digits.
func figure(v float64) string {
	switch size := math.Abs(v); {
	case size >= 1e6:
		return figure(v/1e6) + "M"
	case size >= 1e4:
		return figure(v/1e3) + "k"
	case size >= 100:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
