package report

import (
	"encoding/xml"
	"flag"
	"fmt"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/render"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

// hostile draws a failed server with the same text wherever text can go.
func hostile(t *rapid.T) (Server, string) {
	pieces := []string{
		"a", "é", " ", "\n", "\r", "\x00", "\x1b", "\xff", "\u0085", "\u2028",
		"<", ">", "&", `"`, "'", "]]>", "%", "%0A", "::", ",", "|", "#", "-", "```",
	}
	text := "x" + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
	return Server{
		Name: text, File: text, Line: 3, Status: Failed, Exit: 3,
		Problems: []string{text, "  | ", text}, Warnings: []string{text},
		Changes: []contract.Change{{Severity: contract.Review, Path: text, Message: text}},
	}, render.Line(text)
}

type junitCase struct {
	Name    string `xml:"name,attr"`
	Output  string `xml:"system-out"`
	Failure struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	} `xml:"failure"`
}

func parseJUnit(t rapid.TB, server Server) junitCase {
	var suites struct {
		Cases []junitCase `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(JUnit([]Server{server})), &suites); err != nil || len(suites.Cases) != 1 {
		t.Fatalf("%d cases, error %v", len(suites.Cases), err)
	}
	return suites.Cases[0]
}

func TestJUnitReadsBackAsItsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		server, text := hostile(t)
		got := parseJUnit(t, server)
		hasChange := strings.HasSuffix(got.Failure.Text, "\nreview "+text+": "+text)
		if got.Name != text || got.Failure.Message != text || got.Output != "warning: "+text || !hasChange {
			t.Fatalf("%q became %q", text, got)
		}
	})
	got := parseJUnit(t, Server{Name: "\ufffe\uffff [[ATTACHMENT|a]]"}).Name
	if got != `\ufffe\uffff [\x5bATTACHMENT|a]]` {
		t.Errorf("the name is %q", got)
	}
}

func TestAnnotationsReadBackAsTheirText(t *testing.T) {
	t.Setenv("GITHUB_WORKSPACE", ".")
	command := regexp.MustCompile(`\A::(error|warning) file=([^:,\r\n]*),line=3,title=([^:,\r\n]*)::([^\r\n]*)\z`)
	rapid.Check(t, func(t *rapid.T) {
		server, text := hostile(t)
		file := text
		if runtime.GOOS == "windows" { // no name has a colon there, and x: is a drive
			file = strings.ReplaceAll(text, ":", "") + "x"
			server.File = strings.ReplaceAll(server.File, ":", "") + "x"
		}
		var got []string
		for _, line := range Annotations(server) {
			for _, part := range command.FindStringSubmatch(line) {
				decoded, _ := url.PathUnescape(part)
				got = append(got, decoded)
			}
		}
		title, findings := "mcpcall check: "+text, text+"\n  | \n"+text+"\nreview "+text+": "+text
		wantError := []string{"error", file, title, findings}
		wantWarning := []string{"warning", file, title, text}
		if len(got) != 10 || !slices.Equal(got[1:5], wantError) || !slices.Equal(got[6:], wantWarning) {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

func TestMarkdownKeepsItsShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		server, _ := hostile(t)
		got := strings.ReplaceAll(Markdown([]Server{server}), " "+render.Markdown(server.Name), " T")
		want := "| T | **failed** | - | - | - |\n\n### T\n\n- T\n  - T\n\n" +
			"| Severity | Where | Change |\n|---|---|---|\n| review | T | T |\n\n- Warning: T\n"
		if !strings.HasSuffix(got, want) {
			t.Fatalf("the page is\n%s", got)
		}
	})
}

func TestMarkdownFitsAComment(t *testing.T) {
	flood := make([]contract.Change, 300)
	for i := range flood {
		message := strings.Repeat("<", 100)
		flood[i] = contract.Change{Severity: contract.Review, Path: fmt.Sprint("tools.t", i), Message: message}
	}
	for count, want := range map[int]string{1: "more lines.", 20: "### s19\n\n| Severity", 120: "more servers."} {
		servers := make([]Server, count)
		for i := range servers {
			servers[i] = Server{Name: fmt.Sprint("s", i), Status: Drift, Changes: flood}
		}
		if page := Markdown(servers); len(page) > 65_536 || !strings.Contains(page, want) {
			t.Errorf("%d servers: %d bytes, which should hold %q", count, len(page), want)
		}
	}
}
