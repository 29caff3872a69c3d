package config

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"mcpcall/cmd/internal/clients"
)

// pinMark stands for the package in a generated file. DECOY is the same text where no edit belongs.
const pinMark = "PACKAGE"

// A generated file is saved with the old package and with the new. The edit must make the one of the other.
func TestAnEditChangesOnlyTheVersion(t *testing.T) {
	for _, format := range append(clients.Formats(), clients.Generic()) {
		name := "any.json"
		if len(format.ProjectPaths) > 0 {
			name = fileAt(format.ProjectPaths[0], &format)
		} else if len(format.PathSuffixes) > 0 {
			name = format.PathSuffixes[0]
		}
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				t.Fatal(err)
			}
			rapid.Check(t, func(t *rapid.T) { checkEdit(t, &format, path) })
		})
	}
}

func checkEdit(t *rapid.T, format *clients.Format, path string) {
	version := fmt.Sprintf("%d.0.%d", rapid.IntRange(0, 3000).Draw(t, "major"), rapid.IntRange(0, 20).Draw(t, "patch"))
	launch := rapid.SampledFrom([][3]string{
		{"npx -y PACKAGE", "pkg", "pkg@V"},
		{"npx -y PACKAGE", "@scope/pkg@1.0.0", "@scope/pkg@V"},
		{"npx --package=PACKAGE DECOY", "pkg@latest", "pkg@V"},
		{"pnpm dlx PACKAGE", "alias@npm:pkg@~1.2", "alias@npm:pkg@V"},
		{"deno run -A PACKAGE", "npm:pkg@1/bin", "npm:pkg@V/bin"},
		{"uvx PACKAGE", "pkg1", "pkg1@V"},
		{"uvx PACKAGE", "pkg1==1", "pkg1==V"},
		{"uvx --from PACKAGE DECOY", "pkg", "pkg==V"},
		{"pipx run PACKAGE", "pkg~=1.2", "pkg==V"},
		{"go run PACKAGE", "h.example/pkg@latest", "h.example/pkg@V"},
	}).Draw(t, "launch")
	if strings.HasPrefix(launch[0], "go ") {
		version = "v" + version
	}
	source := strings.ReplaceAll(drawFile(t, format, drawCommand(t, launch[0]+" DECOY")), "DECOY", launch[1])
	save := drawEncoding(t)
	before := save(strings.Replace(source, pinMark, launch[1], 1))
	want := save(strings.Replace(source, pinMark, strings.Replace(launch[2], "V", version, 1), 1))

	if err := os.WriteFile(path, before, 0o666); err != nil {
		t.Fatal(err)
	}
	draft, err := ReadDraft(path)
	if err != nil || len(draft.Entries) != 3 {
		t.Fatalf("cannot read %s: %v", source, err)
	}
	if err := draft.SetVersion(1, 0, version); err != nil || !bytes.Equal(draft.Edited, want) {
		t.Fatalf("%v\n got %q\nwant %q", err, draft.Edited, want)
	}
}

func drawCommand(t *rapid.T, line string) []string {
	return rapid.SampledFrom([][]string{
		strings.Fields(line),
		strings.Fields("cmd /c " + line),
		strings.Fields("env A=DECOY " + line),
		{"cmd", "/c", line},
		{"sh", "-c", "echo DECOY && exec " + line + " # DECOY"},
		{line},
	}).Draw(t, "command")
}

// drawFile defines three servers, of which the second has command.
func drawFile(t *rapid.T, format *clients.Format, command []string) string {
	gaps := []string{"", " ", "\n\t", "\n\n    ", " // DECOY é\n", "/* 📝 DECOY */"}
	quotes := []string{`"`}
	if format.IsTOML {
		gaps = []string{"", " ", "\n\t", " # DECOY 📝\n"}
		quotes = []string{`"`, `'`, `"""`, `'''`}
	}
	if format.IsYAML {
		gaps = []string{"", " ", "\n      ", " # DECOY 📝\n      "}
		quotes = []string{`"`, `'`}
	}
	list := func(words []string) string {
		var items []string
		for _, word := range words {
			quote := rapid.SampledFrom(quotes).Draw(t, "quote")
			items = append(items, rapid.SampledFrom(gaps).Draw(t, "gap")+quote+word+quote)
		}
		return "[" + strings.Join(items, ",") + rapid.SampledFrom(gaps).Draw(t, "gap") + "]"
	}
	if format.IsTOML {
		const file = "[%[1]s.a]\ncommand = 'npx DECOY'\n[%[1]s.'DECOY']\nargs = %s\ncommand = %q\n" +
			"[%[1]s.z]\ncommand = 'npx DECOY'"
		return fmt.Sprintf(file, format.ServersKey, list(command[1:]), command[0])
	}
	if format.IsYAML {
		args := list(command[1:])
		if len(command) > 1 && rapid.Bool().Draw(t, "block") {
			args = "# DECOY\n    - '" + strings.Join(command[1:], "'\n    - '") + "'"
		}
		file := "extensions:\n  a: {type: stdio, cmd: npx DECOY}\n  'DECOY':\n    args: %s\n    cmd: %s\n" +
			"  z:\n    cmd: npx DECOY"
		if format.ListsServers {
			file = "mcpServers:\n  - {name: a, command: npx DECOY}\n  - name: 'DECOY'\n    args: %s\n    command: %s\n" +
				"  - name: z\n    command: npx DECOY"
		}
		return fmt.Sprintf(file, args, command[0])
	}
	fields := rapid.SampledFrom([]string{
		fmt.Sprintf(`"command":%q,"args":%s`, command[0], list(command[1:])),
		fmt.Sprintf("\"args\":%s,\n\"command\":\n%q,", list(command[1:]), command[0]),
		fmt.Sprintf(`"command":{"path":%q,"args":%s}`, command[0], list(command[1:])),
	}).Draw(t, "fields")
	if len(command) > 1 && format.TakesCommandList {
		fields = `"command":` + list(command)
	}
	const file = `{%q:{"a":{"command":"npx DECOY"},%s"DECOY":{"note":"DECOY \u00e9","env":{"A":"DECOY"},%s},` +
		`"z":{"command":"npx DECOY"}}}`
	return fmt.Sprintf(file, format.ServersKey, rapid.SampledFrom(gaps).Draw(t, "gap"), fields)
}

func drawEncoding(t *rapid.T) func(string) []byte {
	lineEnd := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
	mark := rapid.SampledFrom([]string{"", byteOrderMark}).Draw(t, "mark")
	order := rapid.SampledFrom([]binary.AppendByteOrder{nil, binary.LittleEndian, binary.BigEndian}).Draw(t, "UTF-16")
	return func(source string) []byte {
		source = mark + strings.ReplaceAll(source, "\n", lineEnd)
		if order == nil {
			return []byte(source)
		}
		var data []byte
		for _, unit := range utf16.Encode([]rune(source)) {
			if unit == 'é' {
				unit = 0xd800 // half of a pair, which decoding does not keep
			}
			data = order.AppendUint16(data, unit)
		}
		return data
	}
}
