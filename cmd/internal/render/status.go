package render

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

const (
	statusDelay = time.Second // what is done sooner never shows a spinner
	statusTick  = 100 * time.Millisecond
	barColumns  = 20
)

// status is the line on a terminal's stderr that says what is being waited for.
type status struct {
	timer    *time.Timer // nil while there is nothing to wait for
	since    time.Time
	label    string
	detail   string
	fraction float64 // negative where unknown
	drawn    bool
}

// ShowsStatus reports whether stderr can have a status line.
func (s *Streams) ShowsStatus() bool { return s.errTerminal && os.Getenv("TERM") != "dumb" }

// BeginStatus says what is being waited for, should it take over a second.
func (s *Streams) BeginStatus(label string) {
	if !s.ShowsStatus() {
		return
	}
	s.EndStatus()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = status{
		since:    time.Now(),
		label:    Line(label),
		fraction: -1,
		timer:    time.AfterFunc(statusDelay, s.tickStatus),
	}
}

// SetStatusDetail shows the latest news beside the spinner.
func (s *Streams) SetStatusDetail(detail string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.detail = detail
}

// SetProgress turns the spinner into a bar, where total is known, and shows it now.
func (s *Streams) SetProgress(done, total float64, detail string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.status.timer == nil {
		return
	}
	if total > 0 {
		s.status.detail = detail
		s.status.fraction = min(max(done/total, 0), 1)
	} else {
		s.status.detail = fmt.Sprintf("%g %s", done, detail)
	}
	if !s.status.drawn {
		s.status.timer.Reset(0)
	}
}

// EndStatus takes the status line away.
func (s *Streams) EndStatus() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.status.timer != nil {
		s.status.timer.Stop()
		s.status.timer = nil
		s.eraseStatus()
	}
}

func (s *Streams) tickStatus() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.status.timer == nil {
		return
	}
	elapsed := time.Since(s.status.since)
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	gauge := string(frames[int(elapsed/statusTick)%len(frames)])
	if s.status.fraction >= 0 {
		full := int(s.status.fraction * barColumns)
		bar := strings.Repeat("█", full) + strings.Repeat("░", barColumns-full)
		gauge = fmt.Sprintf("%s %3.0f%%", bar, s.status.fraction*100)
	}
	line := fmt.Sprintf("%s %s %.1fs  %s", gauge, s.status.label, elapsed.Seconds(), Prose(s.status.detail))
	_, _ = io.WriteString(s.err, "\r"+Truncate(line, columnsOf(s.err)-1)+"\x1b[K")
	s.status.drawn = true
	s.status.timer.Reset(statusTick)
}

// eraseStatus needs s.mu.
func (s *Streams) eraseStatus() {
	if s.status.drawn {
		_, _ = io.WriteString(s.err, "\r\x1b[K")
		s.status.drawn = false
	}
}
