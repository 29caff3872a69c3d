package clitest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// manual returns the text of each page by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*/README.md"} {
		paths, _ := filepath.Glob(pattern) // the patterns are sound
		if len(paths) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			pages[filepath.ToSlash(path)] = string(text)
		}
	}
	return pages
}

// captures returns the first group of each match.
func captures(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// TestDocsExamples runs each "$ " line of a console block, and wants the output
// that stands below it. There, a line of "..." stands for any lines. mdkb's
// page is left out, since its example serves until it is stopped.
func TestDocsExamples(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the examples are written for a Unix shell")
	}
	t.Parallel()
	// Reading the files tells the test cache that the result depends on them.
	if err := os.CopyFS(t.TempDir(), os.DirFS("examples")); err != nil {
		t.Fatal(err)
	}
	pages := manual(t)
	for _, path := range []string{"README.md", "docs/audit.md", "docs/doctor.md"} {
		blocks := captures("(?s)```console(\n.*?)\n```", pages[path])
		if len(blocks) == 0 {
			t.Errorf("%s has no example", path)
		}
		for _, example := range strings.Split(strings.Join(blocks, ""), "\n$ ")[1:] {
			line, shown, _ := strings.Cut(example, "\n")
			if strings.Contains(line, "://") {
				t.Fatalf("%s: a test must not reach the network, so show this in a text block: %s", path, line)
			}
			shell := exec.Command("sh", "-c", line)
			shell.Env = append(os.Environ(), "KB_ROOT=", "MCP_API_KEY=", "GITHUB_ACTIONS=", "MCPCALL_WAIT=5m")
			var stderr strings.Builder
			shell.Stderr = &stderr
			output, err := shell.Output() // the bad examples fail, as they should
			want := strings.ReplaceAll(regexp.QuoteMeta(shown+"\n"), "\n\\.\\.\\.\n", "\n(.*\n)*")
			if !regexp.MustCompile("^" + want + "$").Match(output) {
				t.Errorf("%s shows another output for %s (%v):\n%s%s", path, line, err, output, &stderr)
			}
		}
	}
}

func TestDocsLinks(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	for path, text := range pages {
		if path != "README.md" && !strings.Contains(pages["README.md"], "]("+path+")") {
			t.Errorf("README.md has no link to %s", path)
		}
		prose := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(text, "")
		for _, link := range captures(`\]\(([^):]+)\)`, prose) {
			file, anchor, hasAnchor := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(path), cmp.Or(file, filepath.Base(path)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", path, link, err)
			} else if hasAnchor && !slices.Contains(anchors(pages[filepath.ToSlash(target)]), anchor) {
				t.Errorf("%s links to %s, which is no heading", path, link)
			}
		}
	}
}

// anchors names a page's headings as GitHub and GitLab do.
func anchors(page string) []string {
	headings := captures(`(?m)^#+ (.*)$`, regexp.MustCompile("(?s)```.*?```").ReplaceAllString(page, ""))
	punctuation := regexp.MustCompile(`[^\w -]`)
	for i, heading := range headings {
		headings[i] = strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	return headings
}

func TestDocsNameDoctorsRulesAndClients(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	for flag, path := range map[string]string{"--ignore": "docs/doctor.md", "--as": "docs/clients.md"} {
		output, err := exec.Command("mcpcall", "__complete", "doctor", flag, "").Output()
		values := captures(`(?m)^([a-z-]+)$`, string(output))
		if err != nil || len(values) == 0 {
			t.Fatalf("%s completes to %s: %v", flag, output, err)
		}
		for _, value := range values {
			if !strings.Contains(pages[path], "`"+value+"`") {
				t.Errorf("%s lacks %s", path, value)
			}
		}
	}
}

// TestDocsNameWhatExists holds the manual and the primer against --help: they
// name every command, the manual names every flag, and neither makes one up.
func TestDocsNameWhatExists(t *testing.T) {
	t.Parallel()
	printed := func(args ...string) string {
		output, err := exec.Command("mcpcall", args...).Output()
		if err != nil {
			t.Fatalf("mcpcall %q: %v", args, err)
		}
		return string(output)
	}
	pages := manual(t)
	help := printed("--help-all")
	pages["the primer"] = printed()
	commands := captures(`(?m)^  ([a-z]+)  +[A-Z]`, help)
	if len(commands) == 0 {
		t.Fatalf("the help lists no commands:\n%s", help)
	}
	help += printed("session", "start", "--help-all")
	for _, command := range commands {
		help += printed(command, "--help-all")
		if !strings.Contains(pages["README.md"], "`mcpcall "+command) {
			t.Errorf("README.md lacks the command %s", command)
		}
		if !regexp.MustCompile(`\b` + command + `\b`).MatchString(pages["the primer"]) {
			t.Errorf("the primer lacks the command %s", command)
		}
	}
	flags := captures(`(?m)^ +(?:-\w, )?(--[a-z-]+)`, help)
	ofOtherPrograms := []string{
		"--auth", "--check", "--credentials", "--from", "--host", "--http", "--ignore-missing", "--sheet-id",
		"--token", "--with", "--stdio", "--no-index", "--pip-args", "--exclude-newer",
	}
	var named []string
	for path, text := range pages {
		for _, flag := range captures(`(?:^|[^\w-])(--[a-z][a-z-]*)`, text) {
			named = append(named, flag)
			exists := slices.Contains(flags, flag) || slices.Contains(ofOtherPrograms, flag)
			// That page gives the command lines of other clients.
			if !exists && path != "docs/performance.md" {
				t.Errorf("%s names %s, which no command has", path, flag)
			}
		}
	}
	for _, flag := range slices.Compact(slices.Sorted(slices.Values(flags))) {
		if !slices.Contains(named, flag) {
			t.Errorf("no page names %s", flag)
		}
	}
}
