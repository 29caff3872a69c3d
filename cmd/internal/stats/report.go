// Package stats sums up the records of call logs.
package stats

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/sorting"
)

// Placeholders for a name that is missing, or that came past a limit.
const (
	NoCode = "(no code)"
	Others = "(others)" // the server, tool or code of all that came past a bound
)

// Report is what some logs add up to.
type Report struct {
	Tools    Table // tools/call, by server and tool
	Requests Table // all else, by server and method
	Runs     []Run // the longest first; RunCount says how many there were
	RunCount int
	From, To time.Time // of the first and the last record; zero if there is none
	Since    time.Time // zero, or when the records that count begin
	Folded   bool      // something is counted under Others

	Records, Unreadable, Newer int // lines; Records leaves out those not in the period

	Before *Report // nil unless compared
}

// Table is the figures of one kind of request.
type Table struct {
	Rows     []Row // by server, then the most called first
	Total    Figures
	Timeline Timeline
}

// Row is one tool or method of one server.
type Row struct {
	Server, Name string
	Figures
	Before Figures // in a comparison
}

// Figures describe some calls.
type Figures struct {
	Calls, Failures int
	Codes           []Count // of the failures, the commonest first
	Rounds          int     // of input_required, which are no calls
	Uninspected     int     // calls whose answer was too large to judge
	Retries         int     // calls in runs, beyond the first of each

	Answered            int // the calls that the times are of
	P50, P95, Max       time.Duration
	MeanBytes, MaxBytes int // of the calls that had a result
}

// Count is how often something occurred.
type Count struct {
	Name string
	N    int
}

// SortedCounts puts the commonest first.
func SortedCounts(counts map[string]int) []Count {
	sorted := make([]Count, 0, len(counts))
	for name, n := range counts {
		sorted = append(sorted, Count{name, n})
	}
	sorting.By(sorted, func(a, b Count) int {
		return cmp.Or(b.N-a.N, strings.Compare(a.Name, b.Name))
	})
	return sorted
}

// Rate is the share of the calls that failed.
func (f Figures) Rate() float64 { return float64(f.Failures) / float64(max(f.Calls, 1)) }

// MostCalled returns false if nothing was called.
func (t Table) MostCalled() (Row, bool) {
	return t.maxBy(func(row Row) int { return row.Calls })
}

// MostFailed goes by the number of failures. It returns false if there is none.
func (t Table) MostFailed() (Row, bool) {
	return t.maxBy(func(row Row) int { return row.Failures })
}

// maxBy returns the row with the highest count. It breaks a tie by the failure
// rate, and then by the order of the rows.
func (t Table) maxBy(count func(Row) int) (best Row, found bool) {
	for _, row := range t.Rows {
		if row.Server == Others || count(row) == 0 {
			continue
		}
		if cmp.Or(count(row)-count(best), cmp.Compare(row.Rate(), best.Rate())) > 0 {
			best = row
			found = true
		}
	}
	return best, found
}

// Servers returns the names of the servers that have a row, in order.
func (t Table) Servers() []string {
	var names []string
	for _, row := range t.Rows {
		names = append(names, row.Server)
	}
	return slices.Compact(names)
}

// Compare puts the figures of before beside r's. What was called only before
// gets a row without calls.
func (r *Report) Compare(before *Report) {
	r.Before = before
	r.Folded = r.Folded || before.Folded
	r.Tools.compare(before.Tools)
	r.Requests.compare(before.Requests)
}

func (t *Table) compare(before Table) {
	indexes := map[key]int{}
	for i, row := range t.Rows {
		indexes[key{row.Server, row.Name}] = i
	}
	// If each log has one server, take it to be the same one: tap --name may have
	// called it v1 and v2.
	servers := t.Servers()
	renamed := len(servers) == 1 && len(before.Servers()) == 1
	for _, old := range before.Rows {
		if renamed {
			old.Server = servers[0]
		}
		if i, found := indexes[key{old.Server, old.Name}]; found {
			t.Rows[i].Before = old.Figures
		} else {
			t.Rows = append(t.Rows, Row{Server: old.Server, Name: old.Name, Before: old.Figures})
		}
	}
	t.sort()
}

func (t *Table) sort() {
	sorting.By(t.Rows, func(a, b Row) int {
		return cmp.Or(strings.Compare(a.Server, b.Server), b.Calls-a.Calls, strings.Compare(a.Name, b.Name))
	})
}
