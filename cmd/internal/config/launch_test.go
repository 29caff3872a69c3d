package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/variable"
)

func launch(t *testing.T, path, fields string) Launch {
	t.Helper()
	launched, err := readEntry(t, path, fields).Launch(map[string]string{"id": "answer"})
	if err != nil {
		t.Fatal(err)
	}
	return launched
}

func TestVariablesInArguments(t *testing.T) {
	root, home := inProject(t)
	t.Setenv("SET", "v")
	t.Setenv("EMPTY", "")
	t.Setenv("AGAIN", "${SET}")
	write(t, "key.txt", "from a file\n")
	write(t, ".env", "IN_FILE=1")
	for _, c := range []struct{ path, word, more, want string }{
		{path: ".mcp.json", word: "a${SET}b${SET}", want: "avbv"},
		{
			path: ".mcp.json",
			word: "${EMPTY}|${EMPTY:-d}|${UNSET_:-}|${UNSET_:-${SET}}|${SET:-${UNSET_}}",
			want: "|d||v|v",
		},
		{path: ".mcp.json", word: "${AGAIN}", want: "${SET}"},
		{
			path: ".mcp.json",
			word: "$SET {env:SET} ${a%b} ${ ${} ${file:key.txt} a~",
			want: "$SET {env:SET} ${a%b} ${ ${} ${file:key.txt} a~",
		},
		{path: ".mcp.json", word: "${CLAUDE_PROJECT_DIR}", want: root},
		{
			path: ".mcp.json",
			word: "Authorization:${SET}",
			more: `, "env": {"SET": "own"}`,
			want: "Authorization:${SET}",
		},
		{path: ".mcp.json", word: "${SET}", more: `, "env": {"SET": "${SET}"}`, want: "v"},
		{
			path: ".cursor/mcp.json",
			word: "${IN_FILE}",
			more: `, "envFile": "${workspaceFolder}/.env"`,
			want: "${IN_FILE}",
		},
		{
			path: ".cursor/mcp.json",
			word: "${env:SET}${/}${workspaceFolderBasename}",
			want: filepath.Join("v", "project"),
		},
		{
			path: ".vscode/mcp.json",
			word: "${workspaceFolder} ${userHome} ${input:id}",
			want: root + " " + home + " answer",
		},
		{path: ".vscode/mcp.json", word: "~/x", want: home + "/x"},
		{path: ".gemini/settings.json", word: "$SET/${SET} $1 $", want: "v/v $1 $"},
		{path: "opencode.json", word: "{env:SET} {file:key.txt}", want: "v from a file"},
		{path: "windsurf/mcp_config.json", word: "${file:../key.txt}", want: "from a file"},
	} {
		same(t, launch(t, c.path, `"command": "x", "args": ["`+c.word+`"]`+c.more).Command[1], c.want)
	}
	same(t, launch(t, ".cursor/mcp.json", `"command": "sh", "args": ["-c", "${SET} ${env:SET}"]`).Command[2], "${SET} v")
	same(t, launch(t, "mcp.json", `"command": "ssh", "args": ["host", "~/server"]`).Command[2], "~/server")
}

func TestLaunchFailures(t *testing.T) {
	inProject(t)
	write(t, "bad.env", "A=1\nnonsense")
	for _, c := range []struct{ fields, want string }{
		{
			"\"command\": \"x\", \"args\": [\n\"${UNSET_}\"]",
			"line 2: server s: the variable UNSET_ is not set",
		},
		{
			"\"url\": \"u\", \"headers\": {\n\"A\": \"${env:U_}\"}",
			"line 2: server s: the variable U_ is not set",
		},
		{`"command": "${input:key}"`, "it needs the input key; give it with --var key=VALUE"},
		{`"command": "${config:python.path}"`, "only an editor can fill in ${config:python.path}"},
		{`"command": "${UNSET_:-}"`, "its command is empty once expanded"},
		{`"command": "x", "cwd": "missing"`, "missing, is no folder"},
		{`"command": "x", "envFile": "bad.env"`, "bad.env, line 2: expected NAME=VALUE"},
		{`"command": "x", "args": ["${file:missing}"]`, "a file that it names: missing"},
	} {
		_, err := readEntry(t, "mcp.json", c.fields).Launch(nil)
		wantFileError(t, err, c.want)
	}
}

func TestWorkingDirectory(t *testing.T) {
	root, home := inProject(t)
	other := filepath.Join(root, "other")
	write(t, "other/sub/file", "")
	for _, c := range []struct{ path, more, want string }{
		{path: "other/.mcp.json", want: other},
		{path: "other/.vscode/mcp.json", want: other},
		{path: "other/.vscode/mcp.json", more: `, "cwd": "sub"`, want: filepath.Join(other, "sub")},
		{path: "other/servers.json", want: other},
		{path: filepath.Join(home, ".cursor", "mcp.json"), want: root},
		{path: filepath.Join(home, ".cursor", "mcp.json"), more: `, "cwd": "~"`, want: home},
	} {
		same(t, launch(t, c.path, `"command": "x"`+c.more).Dir, c.want)
	}
}

func TestEnvironment(t *testing.T) {
	inProject(t)
	t.Setenv("PATH", "ours")
	t.Setenv("PASSED", "1")
	write(t, ".env", "A=file\nGONE=file")
	const fields = `"command": "x", "envFile": ".env", "env": {"A": "entry", "GONE": null, "PATH": "its"}`
	launched := launch(t, ".vscode/mcp.json", fields)
	same(t, strings.Join(launched.Env, " "), "A=file A=entry PATH=ours"+string(os.PathListSeparator)+"its")
	same(t, strings.Join(launched.Unset, " "), "GONE")

	launched = launch(t, ".codex/config.toml", "command = 'x'\nenv_vars = ['PASSED', 'UNSET_']")
	same(t, strings.Join(launched.Inherited, " "), "PASSED=1")

	headers := launch(t, ".codex/config.toml", "url = 'u'\nenv_http_headers = {A = 'UNSET_', B = 'PASSED'}").Headers
	if !slices.Equal(headers, []Setting{{Name: "B", Value: "1", Line: 3}}) {
		t.Errorf("got the headers %v", headers)
	}
}

func TestLaunchNamesItsSecrets(t *testing.T) {
	inProject(t)
	t.Setenv("API_KEY", "Bearer first")
	t.Setenv("DATABASE", "postgres://me:second@db/x")
	t.Setenv("PLAIN", "visible")
	entry := read(t, ".vscode/mcp.json", `{
		"inputs": [{"id": "a", "password": true}, {"id": "b", "default": "shown"}],
		"servers": {"s": {
			"command": "x",
			"args": ["${env:API_KEY}", "${env:DATABASE}", "${env:PLAIN}", "${input:a}", "${input:b}"]
		}}}`).Entries[0]
	launched, err := entry.Launch(map[string]string{"a": "third"})
	if err != nil {
		t.Fatal(err)
	}
	same(t, strings.Join(launched.Secrets, " "), "first second third")
	same(t, launched.Command[5], "shown")
}

func TestMasked(t *testing.T) {
	inProject(t)
	for _, c := range []struct{ fields, want string }{
		{
			`"command": "x", "env": {"A": "1", "B": "${B}", "C": "${C:-d}", "D": "$ecret", "E": ""}`,
			"stdio x A=*** B=${B} C=*** D=*** E=",
		},
		{
			`"command": "x", "args": ["--token", "abc", "--api-key=${KEY}", "--password", "${P}x"]`,
			"stdio x|--token|***|--api-key=${KEY}|--password|${P}***",
		},
		{
			`"command": "x", "args": ["-p", "swordfish", "${API_KEY:-abc}"], "env": {"PASS": "swordfish"}`,
			"stdio x|-p|***|${API_KEY:-***} PASS=***",
		},
		{
			`"command": "sh", "args": ["-c", "x --token def -H 'X: Bearer ghi' API_KEY=abc"]`,
			"stdio sh|-c|x --token *** -H 'X: Bearer ***' API_KEY=***",
		},
		{
			`"command": "x", "args": ["--header", "Authorization: Bearer ${T}"]`,
			"stdio x|--header|Authorization: Bearer ${T}",
		},
		{
			`"url": "https://me:pw@h/mcp?key=abc", "headers": {"A": "Bearer abc", "B": "Bearer ${T}"}`,
			"http? https://me:***@h/mcp?key=*** A:*** B:Bearer ${T}",
		},
	} {
		entry := readEntry(t, "mcp.json", c.fields)
		before := summary(entry)
		same(t, summary(entry.Masked(secret.Shown)), "s "+c.want)
		same(t, summary(entry), before)
	}
}

func FuzzExpand(f *testing.F) {
	for _, seed := range []string{
		"", "~/a", "${A}${env:A}", "${B:-${A}}", "$A%A%",
		"{env:A}", "${${${", "${input:}", "${A:-}}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		const answer = "${input:outer}$A{env:A}"
		entry := Entry{format: &clients.Format{ClientName: "all", Expands: ^clients.Syntax(0)}}
		x := expander{entry: &entry, answers: map[string]string{"outer": answer}, skipsFiles: true}
		expanded := x.value(written, 1, inValue)
		if !strings.ContainsAny(written, "${%") && (expanded != written || x.err != nil) {
			t.Errorf("plain text became %q, %v", expanded, x.err)
		}
		// What a variable stands for is not expanded again, and does not change what follows.
		if got := x.value("${input:outer}"+written, 1, inValue); got != answer+expanded {
			t.Errorf("after a variable it gives %q, alone %q", got, expanded)
		}
		end := 0
		for found := range variable.References(written) {
			if found.Start < end || found.End <= found.Start || found.End > len(written) {
				t.Fatalf("%+v overlaps what ends at %d", found, end)
			}
			end = found.End
		}
	})
}
