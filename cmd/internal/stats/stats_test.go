package stats

import (
	"encoding/csv"
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"mcpcall/cmd/internal/calllog"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

func failedCall() calllog.Record {
	return calllog.Record{
		Time:    time.Unix(1_800_000_000, 0),
		Server:  "s",
		Method:  "tools/call",
		Tool:    "t",
		Outcome: calllog.Failed,
		Code:    "E",
	}
}

func TestFiguresAgreeWithTheirDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var tally Tally
		var calls []calllog.Record
		span := rapid.Int64Range(0, 1e11).Draw(t, "span")
		for range rapid.IntRange(1, 120).Draw(t, "calls") {
			call := failedCall()
			call.Time = time.Unix(call.Time.Unix()+rapid.Int64Range(0, span).Draw(t, "when"), 0)
			call.Took = time.Duration(rapid.IntRange(0, 1000).Draw(t, "took"))
			call.Tool = rapid.SampledFrom([]string{"a", "b"}).Draw(t, "tool")
			call.Outcome = rapid.SampledFrom([]calllog.Outcome{calllog.OK, calllog.Failed}).Draw(t, "outcome")
			tally.Add(call)
			calls = append(calls, call)
		}
		count := func(holds func(calllog.Record) bool) int {
			return len(calls) - len(slices.DeleteFunc(slices.Clone(calls), holds))
		}
		tools := tally.Report().Tools
		total := tools.Total
		for percent, got := range map[int]time.Duration{50: total.P50, 95: total.P95, 100: total.Max} {
			within := count(func(r calllog.Record) bool { return r.Took <= got })
			below := count(func(r calllog.Record) bool { return r.Took < got })
			if 100*within < percent*len(calls) || 100*below >= percent*len(calls) {
				t.Fatalf("p%d is %v, with %d of %d within and %d below", percent, got, within, len(calls), below)
			}
		}
		line := tools.Timeline
		charted := 0
		for i, period := range line.Periods {
			inside := func(r calllog.Record) bool {
				return !r.Time.Before(line.StartOf(i)) && r.Time.Before(line.StartOf(i+1))
			}
			failedInside := func(r calllog.Record) bool { return inside(r) && r.Outcome == calllog.Failed }
			want := Period{Calls: count(inside), Failures: count(failedInside)}
			charted += period.Calls
			if period != want {
				t.Fatalf("period %d is %v, want %v", i, period, want)
			}
		}
		if charted != len(calls) || len(line.Periods) > maxPeriods {
			t.Fatalf("%d of %d calls are in %d periods", charted, len(calls), len(line.Periods))
		}
	})
}

func TestRuns(t *testing.T) {
	// Each letter is a failure of the same tool, unless it changes that.
	letters := map[rune]func(*calllog.Record){
		'.': func(*calllog.Record) {},
		'r': func(r *calllog.Record) { r.Repeat = calllog.Repeated },
		'v': func(r *calllog.Record) { r.Repeat = calllog.Varied },
		'a': func(r *calllog.Record) { r.Args = strings.Repeat(" ", maxArgsBytes) + "1" },
		'b': func(r *calllog.Record) { r.Args = strings.Repeat(" ", maxArgsBytes) + "2" },
		'k': func(r *calllog.Record) { r.Outcome = calllog.OK },
		'S': func(r *calllog.Record) { r.Server, r.Outcome = "other", calllog.OK },
		'T': func(r *calllog.Record) { r.Tool, r.Outcome = "other", calllog.OK },
		'e': func(r *calllog.Record) { r.Code = "OTHER" },
		'c': func(r *calllog.Record) { r.Outcome, r.Repeat = calllog.Cancelled, calllog.Repeated },
		'i': func(r *calllog.Record) { r.Outcome, r.Repeat = calllog.InputRequired, calllog.Repeated },
		'I': func(r *calllog.Record) { r.Outcome, r.Repeat = calllog.InputRequired, calllog.Varied },
		'h': func(r *calllog.Record) { r.Time = r.Time.Add(time.Hour) },
	}
	for log, want := range map[string][]int{
		"..": nil, "...": {3}, "vrrvrrr": {4, 3}, "vvv": nil, "..k..": nil,
		"aaabb": {3}, "abab": nil, ".S.T.": {3}, "..e": nil, ".cc": {3},
		"i.i.i.": {3}, "I.I.I.": nil, "..hhh": {3}, "hh..": nil,
	} {
		var tally Tally
		for _, letter := range log {
			record := failedCall()
			letters[letter](&record)
			tally.Add(record)
		}
		var got []int
		for _, run := range tally.Report().Runs {
			got = append(got, run.Calls)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has runs of %v, want %v", log, got, want)
		}
	}
}

func TestEndlessNamesAreFoldedButCounted(t *testing.T) {
	const names = 3 * maxCodes
	for what, vary := range map[string]func(*calllog.Record, int){
		"tools": func(r *calllog.Record, i int) { r.Tool = strconv.Itoa(i) },
		"codes": func(r *calllog.Record, i int) { r.Code = strconv.Itoa(i) },
		"both":  func(r *calllog.Record, i int) { r.Tool, r.Code = strconv.Itoa(i%500), strconv.Itoa(i) },
	} {
		var tally Tally
		for i := range minRunCalls * names {
			record := failedCall()
			vary(&record, i/minRunCalls)
			tally.Add(record)
		}
		last := failedCall()
		last.Outcome = calllog.Cancelled
		tally.Add(last)
		report := tally.Report()
		tools := report.Tools
		coded := 0
		for _, code := range tools.Total.Codes {
			coded += code.N
		}
		rows := len(tools.Rows)
		codes := len(tools.Total.Codes)
		bounded := rows <= maxRows+1 && codes <= maxCodes+2 && len(tools.Rows[0].Codes) <= maxCodesInRow+2
		if !report.Folded || !bounded || len(report.Runs) != maxRuns {
			t.Errorf("%s: %d rows, %d codes and %d runs are kept", what, rows, codes, len(report.Runs))
		}
		if coded != minRunCalls*names+1 || !slices.Contains(tools.Total.Codes, Count{"cancelled", 1}) {
			t.Errorf("%s: %d failures have a code, or the cancelled one is lost", what, coded)
		}
		if row, _ := tools.MostCalled(); row.Name == Others {
			t.Errorf("%s: %s is called most", what, row.Name)
		}
	}
}

func TestLongNamesAreFoldedSooner(t *testing.T) {
	var tally Tally
	for i := range maxRows {
		record := failedCall()
		record.Tool = strings.Repeat("x", 250) + strconv.Itoa(i)
		record.Code = record.Tool
		tally.Add(record)
	}
	tools := tally.Report().Tools
	kept := max(len(tools.Rows), len(tools.Total.Codes))
	if kept > maxText/250 || tools.Total.Calls != maxRows {
		t.Errorf("%d calls are in %d rows with %d codes", tools.Total.Calls, len(tools.Rows), len(tools.Total.Codes))
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("=+-@＝;,\" \t\r\na")))
	rapid.Check(t, func(t *rapid.T) {
		record := failedCall()
		record.Server = text.Draw(t, "server")
		record.Tool = text.Draw(t, "tool")
		record.Code = text.Draw(t, "code")
		var tally Tally
		tally.Add(record)
		file := strings.TrimPrefix(tally.Report().CSV(), "\ufeff")
		if rows, err := csv.NewReader(strings.NewReader(file)).ReadAll(); err != nil || len(rows) != 2 {
			t.Fatalf("%v in %q", err, file)
		}
		isSeparator := func(r rune) bool { return strings.ContainsRune(",;\t\r\n", r) }
		for cell := range strings.FieldsFuncSeq(file, isSeparator) {
			if strings.IndexAny(strings.TrimLeft(cell, `" `), "=+-@＝") == 0 {
				t.Fatalf("the cell %q in %q", cell, file)
			}
		}
	})
}

func TestARateIsNeverRoundedToNoneOrAll(t *testing.T) {
	for failures, want := range map[int]string{0: "0%", 1: "<0.1%", 1250: "12.5%", 9999: "99.9%", 10_000: "100%"} {
		if got := (Figures{Calls: 10_000, Failures: failures}).Percent(); got != want {
			t.Errorf("%d failures are %s, want %s", failures, got, want)
		}
	}
}
