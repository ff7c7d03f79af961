package cores

import "time"

// Courtesy lets threads that have just woken go ahead of a long job. The system would leave them
// waiting for the rest of the job's time slice, which is some milliseconds at each step of a call.
// The zero value is ready, for one goroutine.
type Courtesy struct {
	next time.Time
}

// Offer gives way now and then. The job keeps at least half of its core, whoever else wants it.
func (c *Courtesy) Offer() {
	const minTurn = 300 * time.Microsecond
	if start := time.Now(); start.After(c.next) {
		yieldCore()
		away := time.Since(start)
		c.next = start.Add(away + max(away, minTurn))
	}
}
