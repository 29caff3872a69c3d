package render

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func needUnixProgram(t *testing.T, name string) {
	if _, err := exec.LookPath(name); err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs Unix, and", name)
	}
}

func TestShellReadsShellWordsBack(t *testing.T) {
	needUnixProgram(t, "sh")
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("aé '\"\\$*~#=!{,}\n"))), 1, 5).Draw(t, "words")
		output, err := exec.Command("sh", "-c", `printf '%s|' `+ShellWords(words)).Output()
		if err != nil || string(output) != strings.Join(words, "|")+"|" {
			t.Fatalf("%s gave %q, %v", ShellWords(words), output, err)
		}
	})
}

func TestBashReadsAShellLineBack(t *testing.T) {
	needUnixProgram(t, "bash")
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.RuneFrom([]rune("a7é '\\$=!\n\t\x1b\u202e")))
		words := rapid.SliceOfN(word, 1, 5).Draw(t, "words")
		line := joinFor(posix, words)
		output, err := exec.Command("bash", "-c", `printf '%s|' `+line).Output()
		if err != nil || string(output) != strings.Join(words, "|")+"|" || Line(line) != line {
			t.Fatalf("%s gave %q, %v", line, output, err)
		}
	})
}

func TestQuotingForWindowsShells(t *testing.T) {
	for _, each := range []struct{ word, cmd, five, seven string }{
		{`C:\a\b.json`, `C:\a\b.json`, `C:\a\b.json`, `C:\a\b.json`},
		{``, `""`, `'""'`, `''`},
		{`C:\a b\`, `"C:\a b\\"`, `'C:\a b\\'`, `'C:\a b\'`},
		{`{"a":1}`, `"{\"a\":1}"`, `'{\"a\":1}'`, `'{"a":1}'`},
		{`{"a":"b c"}`, `"{\"a\":\"b c\"}"`, `'{ \"a\":\"b c\"}'`, `'{"a":"b c"}'`},
		{`"&x`, `^"\^"^&x^"`, `'\"&x'`, `'"&x'`},
		{`%OS%`, `^"%^OS%^"`, `'%OS%'`, `'%OS%'`},
		{`a'’;b`, `"a'’;b"`, `'a''’’;b'`, `'a''’’;b'`},
		{"a\nb", `a\nb`, `a\nb`, `a\nb`},
	} {
		spellings := map[shell]string{commandPrompt: each.cmd, powerShell5: each.five, powerShell7: each.seven}
		for reader, want := range spellings {
			if got := joinFor(reader, []string{each.word}); got != want {
				t.Errorf("shell %d: %q is %s, want %s", reader, each.word, got, want)
			}
		}
	}
}

// PowerShell 7 can also pass arguments in the way of 5.1, which it calls Legacy.
func TestPowerShellReadsAShellLineBack(t *testing.T) {
	needUnixProgram(t, "pwsh")
	words := []string{
		"", "--", "-a.b", "--a=b:c", "@a/b", "a,b", "1kb", "0x10", `a\`, "$HOME", "a'‘’‚‛;b", "`a (b) #c", "%OS%",
		`{"a":"\\\"é"}`, `{ "a":"b c"}`,
	}
	for mode, reader := range map[string]shell{"Standard": powerShell7, "Legacy": powerShell5} {
		line := joinFor(reader, append([]string{"printf", "%s|"}, words...))
		pwsh := exec.Command("pwsh", "-NoProfile", "-Command", "$PSNativeCommandArgumentPassing = '"+mode+"'; "+line)
		pwsh.Env = append(os.Environ(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
		output, err := pwsh.Output()
		if err != nil || string(output) != strings.Join(words, "|")+"|" {
			t.Errorf("%s: %s gave %q, %v", mode, line, output, err)
		}
	}
}
