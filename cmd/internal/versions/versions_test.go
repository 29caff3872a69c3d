package versions

import (
	"strings"
	"testing"
)

// Each table holds ranges, with "," written as it is and ";" between them.
func TestReach(t *testing.T) {
	for _, test := range []struct {
		name     string
		classify func(string) Range
		ranges   map[Reach]string
	}{
		{"npm", NPM, map[Reach]string{
			Exact: "1.2.3;v1.2.3;=1.2.3; 2026.8.31 ;1.0.0-beta.1;1.0.0+build.5;1.0.0-x",
			Bounded: "^1.2.3;~1.2;1;1.2;1.x;1.2.*;<2;<=1.9;" +
				">=1.2 <2;>= 1.2 < 2;>=1<2;1.2.3 - 2;1.2.3 || 2.0.0;^1 || ^2;^0.0.1",
			Open:       ";*;x;X;latest;next;beta;>=1;>1.2.3;>= 1.2;^1 || >=2;1.2.3 ||;^*;1.2.3 - *",
			Unreadable: "${VERSION};>=;=>1;1..2;>=one;1.2.3 #",
		}},
		{"Python", Python, map[Reach]string{
			Exact:      "==1.2.3;==1.2;== 1;===1.2.3;==1.2.0rc1;==1.2.post1;==1!2.0;1.2.3;>=1,==1.2",
			Bounded:    "==1.*;~=1.2;<2;<=1.9;>=1.2,<2;>=1.2, <2.0.0a0;^1.2;~1.2;1.*;^1 | ^2",
			Open:       ";*;>=1.2;>1;!=1.5;>=1.2,!=2.*;>=1.2,;^1 || >=2",
			Unreadable: "=>1.2;>=1,2x!;latest;>=≤1",
		}},
		{"Cargo", Cargo, map[Reach]string{
			Exact:   "=1.2.3",
			Bounded: "1.2;1.2.3;0.3;^1;~1.2;=1.2;1.*;<2;>=1.2, <1.5",
			Open:    "*;>=0.3;>1",
		}},
	} {
		for want, ranges := range test.ranges {
			for text := range strings.SplitSeq(ranges, ";") {
				if got := test.classify(text).Reach; got != want {
					t.Errorf("%s %q has reach %d, want %d", test.name, text, got, want)
				}
			}
		}
	}
}

func TestCappedComesFromTheLowerBoundAlone(t *testing.T) {
	for _, test := range []struct {
		classify   func(string) Range
		text, want string
	}{
		{Python, ">=1.2", ">=1.2,<2"},
		{Python, ">1.9.4", ">1.9.4,<2"},
		{Python, ">1", ">1,<2"},
		{Python, ">=0.4", ">=0.4,<1"},
		{Python, ">=1,>=2.3,!=2.5", ">=1,>=2.3,!=2.5,<3"},
		{Python, "", ""},
		{Python, "!=1.5", ""},
		{Python, ">=0", ""},
		{Python, ">=1!2", ""},
		{NPM, ">=1.12.0", ">=1.12.0 <2"},
		{NPM, ">1", ">1 <3"},
		{NPM, ">=0.6", ">=0.6 <0.7"},
		{NPM, "latest", ""},
		{NPM, "^1 || >=2", ""},
		{Cargo, ">=0.3", ">=0.3, <0.4"},
		{Cargo, "*", ""},
	} {
		if got := test.classify(test.text).Capped; got != test.want {
			t.Errorf("%q is capped as %q, want %q", test.text, got, test.want)
		}
	}
}

func TestRequirements(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for text, want := range map[string]struct {
		name string
		Range
	}{
		"mcp":                                     {"mcp", Range{Reach: Open}},
		"MCP [cli, ws] >= 1.2":                    {"mcp", Range{Open, "MCP [cli, ws]>= 1.2,<2"}},
		`mcp>=1.2; python_version < "3.13"`:       {"mcp", Range{Open, `mcp>=1.2,<2; python_version < "3.13"`}},
		"mcp (>=1.2,<2.0)":                        {"mcp", Range{Reach: Bounded}},
		"Mcp_Other.x==1":                          {"mcp-other-x", Range{Reach: Exact}},
		"mcp @ git+https://h.example/r@main":      {"mcp", Range{Reach: Open}},
		"mcp@git+ssh://git@h.example/r@" + commit: {"mcp", Range{Reach: Exact}},
	} {
		required, valid := ParseRequirement(text)
		if !valid || required.Name != want.name || required.Range() != want.Range {
			t.Errorf("%q is %q %+v, want %+v", text, required.Name, required.Range(), want)
		}
	}
	for _, text := range []string{"", ".", "./mcp", "-e .", "mcp[cli", "mcp 1.2", "git+https://h.example/mcp"} {
		if _, valid := ParseRequirement(text); valid {
			t.Errorf("%q was taken for a requirement", text)
		}
	}
}

// A capped range must be bounded, and keep what was there.
func FuzzRanges(f *testing.F) {
	for _, seed := range []string{
		">=1.2", "^1 || >=2", "1.2.3 - 2", "==1.*", ">= 0.3, != 0.4", "mcp[cli]>=1; x", ">1.x", "1!2",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, classify := range []func(string) Range{NPM, Python, Cargo} {
			capped := classify(text).Capped
			if capped == "" {
				continue
			}
			keepsText := strings.HasPrefix(capped, strings.TrimRight(strings.TrimSpace(text), ", "))
			if classify(text).Reach != Open || classify(capped).Reach != Bounded || !keepsText {
				t.Errorf("%q is capped as %q", text, capped)
			}
		}
		required, valid := ParseRequirement(text)
		if !valid || required.Range().Capped == "" {
			return
		}
		again, _ := ParseRequirement(required.Range().Capped)
		keepsRest := again.Name == required.Name && again.Marker == required.Marker
		if !keepsRest || again.Range().Reach != Bounded {
			t.Errorf("%q is capped as %q", text, required.Range().Capped)
		}
	})
}
