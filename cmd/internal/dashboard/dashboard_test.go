package dashboard

import (
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"mcpcall/cmd/internal/calllog"
	"mcpcall/cmd/internal/stats"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

const hostile = `"'><img src=x>&amp;</svg>%d` + "\x1b\u202e"

func anyRecord(t *rapid.T) calllog.Record {
	name := rapid.SampledFrom([]string{hostile, hostile, "", "搜索"})
	outcomes := []calllog.Outcome{calllog.OK, calllog.Failed, calllog.Cancelled, calllog.InputRequired}
	return calllog.Record{
		Time:    time.Unix(rapid.Int64Range(0, 2e11).Draw(t, "time"), 0),
		Server:  name.Draw(t, "server"),
		Tool:    name.Draw(t, "tool"),
		Code:    name.Draw(t, "code"),
		Args:    hostile,
		Method:  rapid.SampledFrom([]string{"tools/call", hostile}).Draw(t, "method"),
		Took:    time.Duration(rapid.Int64Range(0, 1e18).Draw(t, "took")),
		Outcome: rapid.SampledFrom(outcomes).Draw(t, "outcome"),
	}
}

func anyReport(t *rapid.T) *stats.Report {
	var tally stats.Tally
	for _, record := range rapid.SliceOf(rapid.Custom(anyRecord)).Draw(t, "records") {
		for range rapid.IntRange(1, 3).Draw(t, "times") {
			tally.Add(record)
		}
	}
	return tally.Report()
}

// Whatever a log holds, the page has only our own elements, all closed, and
// every mark lies inside its chart.
func TestAnyPageIsSound(t *testing.T) {
	elements := strings.Fields(`body header main footer section h1 h2 p div span dl dt dd b i small code
ol li table thead tbody tr th td svg g title text line rect circle`)
	forbidden := []string{"url(", "@import", "<link", "<script", "<img", "%!", "NaN", "Inf", "\x1b", "\u202e"}
	rapid.Check(t, func(t *rapid.T) {
		report := anyReport(t)
		if rapid.Bool().Draw(t, "compared") {
			report.Compare(anyReport(t))
		}
		head, body, _ := strings.Cut(strings.TrimSuffix(Page(report), "</html>\n"), "</head>")
		for _, bad := range forbidden {
			if strings.Contains(head+body, bad) {
				t.Fatalf("the page has %q", bad)
			}
		}
		decoder := xml.NewDecoder(strings.NewReader(body))
		for {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				t.Fatalf("%v in\n%s", err, body)
			}
			element, opens := token.(xml.StartElement)
			if opens && !slices.Contains(elements, element.Name.Local) {
				t.Fatalf("the page has <%s>", element.Name.Local)
			}
			for _, attribute := range element.Attr {
				if number, isPercent := strings.CutSuffix(attribute.Value, "%"); isPercent {
					percent, err := strconv.ParseFloat(number, 64)
					if err != nil || percent < 0 || percent > 100 {
						t.Fatalf("<%s> has %v", element.Name.Local, attribute)
					}
				}
			}
		}
	})
}

func TestMarksSitAtTheirValues(t *testing.T) {
	var tally stats.Tally
	add := func(took time.Duration, outcome calllog.Outcome) {
		sent := time.Unix(1_800_000_000, 0)
		tally.Add(calllog.Record{Time: sent, Method: "tools/call", Tool: "t", Took: took, Outcome: outcome})
	}
	add(time.Millisecond, calllog.OK)
	add(10*time.Millisecond, calllog.OK)
	add(100*time.Millisecond, calllog.OK)
	add(time.Hour, calllog.Cancelled)
	page := Page(tally.Report())
	for _, want := range []string{
		`y="0.0" height="170.0"`, `y="127.5" height="42.5"`, // four calls, and the one that failed
		`class="dot" cx="0.00%"`, `x="0.00%" width="100.00%" y="3"`, // p50, and on to p95
		`x="0.0%" y="15" text-anchor="start">10 ms<`, `text-anchor="end">100 ms<`,
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}
