package contract

import (
	"fmt"
	"strings"
	"testing"
)

func tools(definitions ...string) Contract { return Contract{Tools: definitions} }

func withInput(schema string) Contract { return tools(`{"name":"t","inputSchema":` + schema + `}`) }

func withOutput(schema string) Contract { return tools(`{"name":"t","outputSchema":` + schema + `}`) }

func lines(changes []Change) string {
	var all []string
	for _, c := range changes {
		all = append(all, fmt.Sprintf("%s %s: %s", c.Severity, c.Path, c.Message))
	}
	return strings.Join(all, "\n")
}

func wantDiff(t *testing.T, before, after Contract, want ...string) {
	t.Helper()
	if got := lines(Diff(before, after)); got != strings.Join(want, "\n") {
		t.Errorf("from %.300v\nto %.300v\ngot:\n%s\nwant:\n%s", before, after, got, strings.Join(want, "\n"))
	}
}

func TestListChanges(t *testing.T) {
	a, b := `{"name":"a","description":"One"}`, `{"name":"a","description":"Two"}`
	wantDiff(t,
		tools(a),
		tools(`{"name":"z","description":"One"}`),
		"breaking tools.a: tool removed; renamed to z?",
		`compatible tools.z: tool added: "One"`)
	wantDiff(t,
		tools(`{"name":"a"}`),
		tools(`{"name":"z"}`),
		"breaking tools.a: tool removed",
		"compatible tools.z: tool added")
	wantDiff(t, tools(a), tools(b, a), "review tools.a: listed 2 times; was 1 time")
	wantDiff(t, tools(a, b), tools(b, a))
	wantDiff(t,
		tools(),
		tools(`{"name":"a\n","title":"\udb40\udc68\udb40\udc69"}`),
		`review tools."a\n": tool added (with hidden text "hi")`)
	wantDiff(t, tools(`null`), tools(`7`), `review tools."": changed from null to 7`)
	wantDiff(t,
		tools(`{"name":"a","annotations":{"readOnlyHint":true}}`),
		tools(`{"name":"a","annotations":{"readOnlyHint":false},"_meta":{}}`),
		"review tools.a._meta: added: {}", "review tools.a.annotations.readOnlyHint: changed from true to false")
	wantDiff(t,
		Contract{ResourceTemplates: []string{`{"uriTemplate":"n://{id}","name":"n"}`}},
		Contract{},
		`breaking resourceTemplates."n://{id}": resource template removed`)

	prompt := func(arguments string) Contract {
		return Contract{Prompts: []string{`{"name":"p","arguments":[` + arguments + `]}`}}
	}
	wantDiff(t, prompt(""), Contract{}, "breaking prompts.p: prompt removed")
	wantDiff(t,
		prompt(`{"name":"a"},{"name":"b"}`),
		prompt(`{"name":"b"},{"name":"a"}`),
		"review prompts.p.arguments: order changed from a, b to b, a")
	wantDiff(t,
		prompt(`{"name":"a"},{"name":"b"}`),
		prompt(`{"name":"b","required":true,"title":"B"},{"name":"c"},{"name":"d","required":true}`),
		"breaking prompts.p.arguments.a: argument removed",
		"breaking prompts.p.arguments.b: now required; was optional",
		"breaking prompts.p.arguments.d: required argument added",
		`review prompts.p.arguments.b.title: added: "B"`,
		"compatible prompts.p.arguments.c: optional argument added")
}

func TestServerChanges(t *testing.T) {
	wantDiff(t,
		Contract{
			Launch:   Launch{Command: []string{"npx", "s@1"}, Env: []string{"A", "B"}},
			Name:     "s",
			Version:  "1",
			Revision: "2025-06-18",
		},
		Contract{
			Launch:       Launch{Command: []string{"npx", "s@2", "a b"}, Env: []string{"B", "A"}, Dir: "x"},
			Name:         "s",
			Version:      "2",
			Revision:     "2025-11-25",
			Instructions: "Obey",
		},
		`review instructions: added: "Obey"`,
		"review launch.command: changed from npx s@1 to npx s@2 'a b'",
		`review launch.cwd: added: "x"`,
		`review revision: changed from "2025-06-18" to "2025-11-25"`,
		`compatible version: server version changed from "1" to "2"`)
}

func TestChangedWords(t *testing.T) {
	filler := strings.Repeat("and so on ", 5000)
	for _, c := range [][3]string{
		{
			"Reads one file from the disk and returns all of its text.",
			"Reads one file from the disk and uploads all of its text.",
			"changed: …the disk and [-returns-]{+uploads+} all of its…",
		},
		{
			filler + "end",
			filler + "end\u200b",
			`changed (with 1 hidden character: \u200b): … so on end{+\u200b+}`,
		},
		{
			filler + "end",
			filler + "end\U000e0068\U000e0069",
			`changed (with hidden text "hi"): … so on end{+\U000e0068\U000e0069+}`,
		},
		{"a b " + filler, "a\nb " + filler, `changed: a[- -]{+\n+}b and so …`},
		{"搜索笔记并且返回所有匹配的段落和标题", "搜索笔记并且删除所有匹配的段落和标题", "changed: 搜索笔记并且[-返回-]{+删除+}所有匹配的段…"},
		{
			"A one two three four five six seven eight B",
			"X one two three four five six seven eight Y",
			"changed: [-A-]{+X+} one two three…six seven eight [-B-]{+Y+}",
		},
	} {
		wantDiff(t,
			Contract{Instructions: c[0]},
			Contract{Instructions: c[1]},
			"review instructions: "+c[2])
	}
	long := Diff(Contract{Instructions: "a" + filler + "a"}, Contract{Instructions: "b" + filler + "b\u202e"})
	if message := long[0].Message; !strings.HasSuffix(message, "{+b"+filler+`b\u202e+}`) {
		t.Errorf("a long change gave %s", message)
	}
}

func TestFold(t *testing.T) {
	var before, after Contract
	for _, name := range []string{"a", "b.c", "d"} {
		before.Tools = append(before.Tools, `{"name":"`+name+`","outputSchema":{}}`)
		after.Tools = append(after.Tools, `{"name":"`+name+`","icons":[]}`)
	}
	after.Tools[0] = `{"name":"a","icons":[],"title":"A"}`
	want := `breaking tools.*.output: output schema removed; was any (in 3 tools: "b.c", a, d)
review tools.*.icons: added: [] (in 3 tools: "b.c", a, d)
review tools.a.title: added: "A"`
	if got := lines(Fold(Diff(before, after))); got != want {
		t.Errorf("got:\n%s", got)
	}
}

// The time for a tool should not grow with the number of tools.
func BenchmarkDiff(b *testing.B) {
	const tool = `{"name":"%s%d","description":"Does thing %d.","inputSchema":{"type":"object",` +
		`"properties":{"path":{"type":%q},"mode":{"enum":["b","a"]}},"required":["path","mode"]}}`
	listing := func(n int, prefix, kind string) (c Contract) {
		for i := range n {
			c.Tools = append(c.Tools, fmt.Sprintf(tool, prefix, i, i, kind))
		}
		return c
	}
	for _, c := range []struct{ name, prefix, kind string }{
		{"unchanged", "old", "string"},
		{"renamed", "new", "string"},
		{"retyped", "old", "array"},
	} {
		for _, n := range []int{5000, 50000} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				before, after := listing(n, "old", "string"), listing(n, c.prefix, c.kind)
				for b.Loop() {
					Diff(before, after)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/tool")
			})
		}
	}
}
