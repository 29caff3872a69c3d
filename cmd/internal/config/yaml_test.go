package config

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

func TestYAMLAsPeopleWriteIt(t *testing.T) {
	inProject(t)
	file := read(t, "a.yaml", `---
shared: &shared
  command: x
  env: {A: 1.10, B: 2026-01-02, C: "y", D: 0o17, E: ~}
mcpServers:
  a:
    <<: *shared
    args: [007, True]
  b:
    command: own
    <<: [*shared, {args: [first], command: other}]
  c: *shared
---
`)
	const env = " A=1.10 B=2026-01-02 C=y D=0o17"
	same(t, summaries(file.Entries), "a stdio x|007|true"+env+"\nb stdio own|first"+env+"\nc stdio x"+env)
	same(t, fmt.Sprint(file.Entries[0].Line, file.Entries[0].CommandLines, file.Entries[2].Line), "6 [3 8 8] 12")
}

func TestYAMLErrors(t *testing.T) {
	inProject(t)
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x]\n"
	for i := range 8 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 20))
	}
	for source, want := range map[string]string{
		"a:\n  args:\n  - @scope/pkg":                    "cannot start any token; put a value that starts with @",
		"a:\n\tb: 1":                                     "line 2: not valid YAML: a line is indented with a tab",
		"a: \"C:\\Users\"":                               "line 1: not valid YAML: a single backslash",
		"a: 1\nb:\u00a02\nc: 3":                          "line 2: not valid YAML: an invisible character",
		"a:\n  b:\n    c: 1\n    d: 2\n   e: 3\nf: 4":    "line 5: not valid YAML",
		"a: [1,\n  2]\nb: [--k, ${{ secrets.K }}]\nc: 1": "line 3: not valid YAML",
		"a: |\n  ```\n  x\nb: @c":                        "line 4: not valid YAML: found character",
		"a: *hush":                                       "a value starts with *, and is no alias; put it in quotes",
		"a: 1\nb: c: d":                                  "line 2: not valid YAML: mapping values are not allowed",
		"a: 1\n---\nb: 2":                                "line 3: a second YAML document",
		"```yaml\na: 1\n```":                             "line 1: not valid YAML: a Markdown code fence",
		"- a":                                            "expected an object that holds servers",
		laughs:                                           "limit of 1000000 values, with its aliases followed",
		"a: &a {b: 1, <<: [" + strings.Repeat("*a, ", 20) + "]}":                            "limit of 1000000 values",
		"a: &a " + strings.Repeat("x", 1<<19) + "\nb: [" + strings.Repeat("*a, ", 20) + "]": "limit of 4 MiB of text",
		strings.Repeat("#", maxYAMLBytes+1):                                                 "limit of 1 MiB for YAML",
	} {
		write(t, "a.yaml", source)
		_, err := Read("a.yaml")
		wantFileError(t, err, want)
	}
}

// Whatever the library writes for a server is read back as that server.
func TestYAMLRoundTrip(t *testing.T) {
	type server struct {
		Cmd  string
		Args []string
	}
	word := rapid.StringMatching(`[-a-z0-9:#&*!|>'"%@ ,\[\]{}~.é]{0,12}|true|null|1e3`)
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOfN(word, 1, 6).Draw(t, "args")
		source, err := yaml.Marshal(map[string]server{"s": {Cmd: "x", Args: args}})
		if err != nil {
			t.Fatal(err)
		}
		top, err := parseYAML("a.yaml", string(source))
		if got := top.get("s").get("args").texts(); err != nil || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", args) {
			t.Fatalf("%s gives %q, %v", source, got, err)
		}
	})
}

func FuzzYAML(f *testing.F) {
	f.Add("extensions:\n  a: &a {type: stdio, cmd: sh, args: [-c, $X]}\n  b: {<<: *a, uri: u, envs: {A: 1}}")
	f.Add("name: n\nmcpServers:\n- name: a\n  url: ${{ secrets.A }}\n  apiKey: k\n- uses: a/b\n- 1\n---\n")
	f.Fuzz(func(t *testing.T, content string) { checkRead(t, "a.yaml", listingFormat(), content) })
}
