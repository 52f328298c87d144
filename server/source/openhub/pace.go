package openhub

import "time"

const (
	// windowBytes bounds the pieces that are read ahead.
	windowBytes = 64 << 20
	// jitter is a difference in response time that says nothing about SAP's load.
	jitter = 50 * time.Millisecond
)

// sample is what one piece showed.
type sample struct {
	// sap is the time until its first batch, which had so many rows.
	sap  time.Duration
	rows int
	// sink is the time that the destination kept all its batches waiting.
	sink    time.Duration
	batches int
	// bytes is the most that it held in memory.
	bytes int
}

// pace decides how many pieces are read at a time. The number doubles with each round while that
// helps, and falls when SAP answers more slowly or the destination does not keep up.
type pace struct {
	limit, most int
	// usual is SAP's response time when it is not strained, for batches of about usualRows.
	usual     time.Duration
	usualRows int
	// stale counts the pieces that began before the last cut, and so cannot show its effect.
	stale int
}

func newPace(most int) *pace { return &pace{limit: min(2, most), most: most} }

func (p *pace) observe(s sample) {
	if s.batches == 0 {
		return
	}
	if s.rows > 2*p.usualRows {
		p.usual, p.usualRows = s.sap, s.rows
	} else if 2*s.rows > p.usualRows {
		p.usual = min(p.usual, s.sap)
	}
	perBatch := s.sink / time.Duration(s.batches)
	switch {
	case p.stale > 0:
		p.stale--
	case s.sap > 2*p.usual+jitter:
		p.stale, p.limit = p.limit-1, p.limit/2
		// What stays slow with few calls is SAP's new pace, and not our doing.
		p.usual += p.usual / 8
	case time.Duration(p.limit-2)*perBatch > s.sap:
		// Fewer would keep the destination just as busy.
		p.limit--
	case time.Duration(p.limit-1)*perBatch <= s.sap:
		p.limit++
	}
	p.limit = max(min(p.limit, p.most, windowBytes/max(s.bytes, 1)), 1)
}
