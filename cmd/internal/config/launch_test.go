package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpcall/cmd/internal/clients"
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
		{".mcp.json", "a${SET}b${SET}", "", "avbv"},
		{".mcp.json", "${EMPTY}|${EMPTY:-d}|${UNSET_:-}|${UNSET_:-${SET}}|${SET:-${UNSET_}}", "", "|d||v|v"},
		{".mcp.json", "${AGAIN}", "", "${SET}"},
		{".mcp.json", "$SET {env:SET} ${a%b} ${ ${} ${file:key.txt} a~", "", "$SET {env:SET} ${a%b} ${ ${} ${file:key.txt} a~"},
		{".mcp.json", "${CLAUDE_PROJECT_DIR}", "", root},
		{".mcp.json", "Authorization:${SET}", `, "env": {"SET": "own"}`, "Authorization:${SET}"},
		{".mcp.json", "${SET}", `, "env": {"SET": "${SET}"}`, "v"},
		{".cursor/mcp.json", "${IN_FILE}", `, "envFile": "${workspaceFolder}/.env"`, "${IN_FILE}"},
		{".cursor/mcp.json", "${env:SET}${/}${workspaceFolderBasename}", "", filepath.Join("v", "project")},
		{".vscode/mcp.json", "${workspaceFolder} ${userHome} ${input:id}", "", root + " " + home + " answer"},
		{".vscode/mcp.json", "~/x", "", home + "/x"},
		{".gemini/settings.json", "$SET/${SET} $1 $", "", "v/v $1 $"},
		{"opencode.json", "{env:SET} {file:key.txt}", "", "v from a file"},
		{"windsurf/mcp_config.json", "${file:../key.txt}", "", "from a file"},
	} {
		same(t, launch(t, c.path, `"command": "x", "args": ["`+c.word+`"]`+c.more).Command[1], c.want)
	}
	same(t, launch(t, ".cursor/mcp.json", `"command": "sh", "args": ["-c", "${SET} ${env:SET}"]`).Command[2], "${SET} v")
	same(t, launch(t, "mcp.json", `"command": "ssh", "args": ["host", "~/server"]`).Command[2], "~/server")
}

func TestLaunchFailures(t *testing.T) {
	inProject(t)
	write(t, "bad.env", "A=1\nnonsense")
	for fields, want := range map[string]string{
		"\"command\": \"x\", \"args\": [\n\"${UNSET_}\"]":       "line 2: server s: the variable UNSET_ is not set",
		"\"url\": \"u\", \"headers\": {\n\"A\": \"${env:U_}\"}": "line 2: server s: the variable U_ is not set",
		`"command": "${input:key}"`:                             "it needs the input key; give it with --var key=VALUE",
		`"command": "${config:python.path}"`:                    "only an editor can fill in ${config:python.path}",
		`"command": "${UNSET_:-}"`:                              "its command is empty once expanded",
		`"command": "x", "cwd": "missing"`:                      "missing, is no folder",
		`"command": "x", "envFile": "bad.env"`:                  "bad.env, line 2: expected NAME=VALUE",
		`"command": "x", "args": ["${file:missing}"]`:           "a file that it names: missing",
	} {
		_, err := readEntry(t, "mcp.json", fields).Launch(nil)
		wantFileError(t, err, want)
	}
}

func TestWorkingDirectory(t *testing.T) {
	root, home := inProject(t)
	other := filepath.Join(root, "other")
	write(t, "other/sub/file", "")
	for _, c := range [][3]string{
		{"other/.mcp.json", "", other},
		{"other/.vscode/mcp.json", "", other},
		{"other/.vscode/mcp.json", `, "cwd": "sub"`, filepath.Join(other, "sub")},
		{"other/servers.json", "", other},
		{filepath.Join(home, ".cursor", "mcp.json"), "", root},
		{filepath.Join(home, ".cursor", "mcp.json"), `, "cwd": "~"`, home},
	} {
		same(t, launch(t, c[0], `"command": "x"`+c[1]).Dir, c[2])
	}
}

func TestEnvironment(t *testing.T) {
	inProject(t)
	t.Setenv("PATH", "ours")
	t.Setenv("PASSED", "1")
	write(t, ".env", "A=file\nGONE=file")
	launched := launch(t, ".vscode/mcp.json", `"command": "x", "envFile": ".env", "env": {"A": "entry", "GONE": null, "PATH": "its"}`)
	same(t, strings.Join(launched.Env, " "), "A=file A=entry PATH=ours"+string(os.PathListSeparator)+"its")
	same(t, strings.Join(launched.Unset, " "), "GONE")
	same(t, strings.Join(launch(t, ".codex/config.toml", "command = 'x'\nenv_vars = ['PASSED', 'UNSET_']").Inherited, " "), "PASSED=1")

	headers := launch(t, ".codex/config.toml", "url = 'u'\nenv_http_headers = {A = 'UNSET_', B = 'PASSED'}").Headers
	if !slices.Equal(headers, []Setting{{"B", "1", 3}}) {
		t.Errorf("got the headers %v", headers)
	}
}

func TestLaunchNamesItsSecrets(t *testing.T) {
	inProject(t)
	t.Setenv("API_KEY", "Bearer first")
	t.Setenv("DATABASE", "postgres://me:second@db/x")
	t.Setenv("PLAIN", "visible")
	entry := read(t, ".vscode/mcp.json", `{"inputs": [{"id": "a", "password": true}, {"id": "b", "default": "shown"}],
		"servers": {"s": {"command": "x", "args": ["${env:API_KEY}", "${env:DATABASE}", "${env:PLAIN}", "${input:a}", "${input:b}"]}}}`).Entries[0]
	launched, err := entry.Launch(map[string]string{"a": "third"})
	if err != nil {
		t.Fatal(err)
	}
	same(t, strings.Join(launched.Secrets, " "), "first second third")
	same(t, launched.Command[5], "shown")
}

func TestMasked(t *testing.T) {
	inProject(t)
	for fields, want := range map[string]string{
		`"command": "x", "env": {"A": "1", "B": "${B}", "C": "${C:-d}", "D": "$ecret", "E": ""}`:       "stdio x A=*** B=${B} C=*** D=*** E=",
		`"command": "x", "args": ["--token", "abc", "--api-key=${KEY}", "--password", "${P}x"]`:        "stdio x|--token|***|--api-key=${KEY}|--password|***",
		`"command": "x", "args": ["-p", "swordfish", "${API_KEY:-abc}"], "env": {"PASS": "swordfish"}`: "stdio x|-p|***|${API_KEY:-***} PASS=***",
		`"command": "sh", "args": ["-c", "x --token def -H 'X: Bearer ghi' API_KEY=abc"]`:              "stdio sh|-c|x --token *** -H 'X: Bearer *** API_KEY=***",
		`"command": "x", "args": ["--header", "Authorization: Bearer ${T}"]`:                           "stdio x|--header|Authorization: Bearer ${T}",
		`"url": "https://me:pw@h/mcp?key=abc", "headers": {"A": "Bearer abc", "B": "Bearer ${T}"}`:     "http? https://me:***@h/mcp?key=*** A:*** B:Bearer ${T}",
	} {
		entry := readEntry(t, "mcp.json", fields)
		before := summary(entry)
		same(t, summary(entry.Masked()), "s "+want)
		same(t, summary(entry), before)
	}
}

func FuzzExpand(f *testing.F) {
	for _, seed := range []string{"", "~/a", "${A}${env:A}", "${B:-${A}}", "$A%A%", "{env:A}", "${${${", "${input:}", "${A:-}}"} {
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
		for found := range references(written) {
			if found.start < end || found.end <= found.start || found.end > len(written) {
				t.Fatalf("%+v overlaps what ends at %d", found, end)
			}
			end = found.end
		}
	})
}
