package main

import (
	"math"
	"testing"
)

func TestShapesHaveTheirStatedSizes(t *testing.T) {
	const samples = 5000
	for _, c := range []struct {
		shape table
		bytes float64
	}{{narrow, 46}, {wide, 102}, {features, 828}} {
		var r row
		total := 0
		for i := range samples {
			c.shape.read(&r, i*(c.shape.rows/samples))
			if len(r.ends) != 1+len(c.shape.fields) {
				t.Fatalf("%s: a row has %d cells for %d fields", c.shape.name, len(r.ends)-1, len(c.shape.fields))
			}
			total += len(c.shape.keyPrefix) + len(r.data)
		}
		mean := float64(total) / samples
		t.Logf("%s: %.1f bytes a row, such as %.120s", c.shape.name, mean, r.data)
		if math.Abs(mean-c.bytes) > c.bytes/100 {
			t.Errorf("%s: %.1f bytes a row, want about %g", c.shape.name, mean, c.bytes)
		}
	}
}
