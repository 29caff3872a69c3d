package launcher

import (
	goflag "flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = goflag.Set("rapid.seed", "1") } // the command line may name another

// launchers has, for each, flags that it is known to have, and how it spells what it runs.
var launchers = []struct{ start, flags, target string }{
	{"npx", "-y,--foreground-scripts,--loglevel warn", "NAME@1.2.3"},
	{"npm exec", "--yes,--cache c", "NAME@1.2.3"},
	{"pnpm dlx", "-s,-w,--reporter silent", "NAME@1.2.3"},
	{"pnpx", "--silent", "NAME@1.2.3"},
	{"yarn dlx", "-q", "NAME@1.2.3"},
	{"bunx", "--bun,--ca c", "NAME@1.2.3"},
	{"bun x", "--silent", "NAME@1.2.3"},
	{"deno run", "-A,--allow-net,--ext ts", "npm:NAME@1.2.3"},
	{"uvx", "-q,--no-cache,--no-binary-package p", "NAME==1.2.3"},
	{"uv tool run", "--isolated,-p 3.12", "NAME==1.2.3"},
	{"python -m pipx run", "-v,--python 3.12", "NAME==1.2.3"},
	{"docker run", "-it,--rm,-e KEY", "NAME@sha256:" + strings.Repeat("ab", 32)},
	{"podman run", "--init,--pod p", "NAME:1"},
	{"go run", "-race,-tags t", "h.example/NAME@v1.2.3"},
	{"uv run", "--frozen,--extra e", "NAME.py"},
	{"python", "-u,-X utf8", "NAME.py"},
	{"node", "--no-warnings,-r hook.js", "NAME.js"},
	{"bun run", "--smol", "NAME.ts"},
}

func targetsOf(runs []Run) []string {
	var targets []string
	for _, run := range runs {
		for _, p := range run.Packages {
			targets = append(targets, p.Text)
		}
		if run.Source != nil {
			targets = append(targets, run.Source.Script)
		}
	}
	return targets
}

// The generator knows what each unknown flag does, and so what runs. Every other plain word
// looks as much like a package.
func TestUnknownFlagsNeverGiveAnotherPackage(t *testing.T) {
	for _, l := range launchers {
		t.Run(l.start, rapid.MakeCheck(func(t *rapid.T) {
			spell := func(name string) string { return strings.Replace(l.target, "NAME", name, 1) }
			wrapper := rapid.SampledFrom([]string{"", "env A=1", "cmd /c", "sudo -E", "ssh -T host"}).Draw(t, "wrapper")
			words := strings.Fields(wrapper + " " + l.start)
			mended := slices.Clone(words)
			for range rapid.IntRange(0, 4).Draw(t, "flags") {
				known := strings.Fields(rapid.SampledFrom(strings.Split(l.flags, ",")).Draw(t, "known"))
				unknown := rapid.StringMatching(`--odd[a-z]{0,3}`).Draw(t, "unknown")
				switch rapid.IntRange(0, 2).Draw(t, "kind") {
				case 0:
					words = append(words, known...)
					mended = append(mended, known...)
				case 1:
					words = append(words, unknown)
					mended = append(mended, unknown)
				default:
					words = append(words, unknown, spell("value"))
					mended = append(mended, unknown+"="+spell("value"))
				}
			}
			own := rapid.SliceOfN(rapid.SampledFrom([]string{spell("argument"), "--port"}), 0, 3).Draw(t, "own")
			want := []string{spell("server")}
			words = slices.Concat(words, want, own)
			mended = slices.Concat(mended, []string{"--"}, want, own)

			runs := ParseSure(words)
			got := targetsOf(runs)
			isDoubted := len(got) == 0 && strings.Contains(runs[0].Unknown, "after --odd")
			if !isDoubted && !slices.Equal(got, want) {
				t.Errorf("%q gives %q, %q", words, got, runs[0].Unknown)
			}
			if possible := targetsOf(Parse(words)); !slices.Contains(possible, want[0]) {
				t.Errorf("%q may run only %q", words, possible)
			}
			if got := targetsOf(ParseSure(mended)); !slices.Equal(got, want) {
				t.Errorf("the way out, %q, gives %q", mended, got)
			}
		}))
	}
}

func TestTooManyReadingsAreNotChecked(t *testing.T) {
	line := "npx -p pkg@1.2.3 " + strings.Repeat("--odd x ", 10_000) + "-p other program"
	if got := digest(parseLine(line)); got != "unknown" {
		t.Errorf("got %.80s", got)
	}
}
