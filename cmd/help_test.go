package cmd

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryHelpOpensWithExamplesAndShowsWhatApplies(t *testing.T) {
	// What a command refuses or ignores, of the flags that others share.
	unused := map[string][]string{
		"lock":          {"--linger", "--log"},
		"check":         {"--linger"},
		"audit":         {"--linger", "--log"},
		"login":         {"--linger", "--login", "--env", "--cwd", "--answer", "-- COMMAND"},
		"logout":        {"--linger", "--login", "--env", "--wait", "--header", "-- COMMAND"},
		"session start": {"--linger", "--answer", "--session"},
		"servers":       {"--url", "--server", "--wait"},
		"stats":         {"--url", "--server", "--wait"},
		"tap":           {"--url", "--server", "--wait"},
	}
	flagName := regexp.MustCompile(`--[a-z][a-z-]*`)
	bareHeading := regexp.MustCompile(`(?m)^\S.*:\n(\n\S|\z)`)
	others := []string{"", "help", "completion", "session start", "session list", "session stop", "session restart"}
	for _, name := range slices.AppendSeq(others, maps.Keys(commands())) {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			args := append(strings.Fields(name), "--help-all", "--color", "never")
			if exit := runInProcess(t, &out, args...); exit != 0 {
				t.Fatalf("exit %d", exit)
			}
			examples, rest, _ := strings.Cut(out.String(), "\n\n")
			_, usage, _ := strings.Cut(rest, "\nUsage:\n")
			hasOwnExample := strings.Contains(examples, strings.TrimSpace("mcpcall "+name)+" ")
			if !strings.HasPrefix(examples, "Examples:\n") || !hasOwnExample {
				t.Errorf("it opens with no example of its own:\n%s", examples)
			}
			for line := range strings.Lines(examples) {
				if name == "session" && strings.HasPrefix(line, "  mcpcall --session ") {
					continue // it shows how other commands use one
				}
				own, _, _ := strings.Cut(line, " -- ")
				for _, flag := range flagName.FindAllString(own, -1) {
					if !strings.Contains(usage, " "+flag+" ") {
						t.Errorf("an example uses %s, which is not listed", flag)
					}
				}
			}
			for _, flag := range unused[name] {
				if strings.Contains(usage, " "+flag+" ") {
					t.Errorf("it shows %s", flag)
				}
			}
			if heading := bareHeading.FindString(usage); heading != "" {
				t.Errorf("nothing stands under %q", heading)
			}
		})
	}
}

func TestShortHelpHidesNothing(t *testing.T) {
	help := func(args ...string) string {
		var out strings.Builder
		if exit := runInProcess(t, &out, append(args, "--color", "never")...); exit != 0 {
			t.Fatalf("%v: exit %d", args, exit)
		}
		return out.String()
	}
	flagLine := regexp.MustCompile(`(?m)^  (?:-., |    )(--[a-z-]+)`)
	for _, name := range slices.AppendSeq([]string{""}, maps.Keys(commands())) {
		short := help(append(strings.Fields(name), "--help")...)
		for _, match := range flagLine.FindAllStringSubmatch(help(append(strings.Fields(name), "--help-all")...), -1) {
			if !slices.Contains(strings.Fields(short), match[1]) && match[1] != "--"+helpAll {
				t.Errorf("the help of %q does not name %s", name, match[1])
			}
		}
		if name != "" && !strings.Contains(help("--help"), "\n  "+name+" ") {
			t.Errorf("%s is listed under no job", name)
		}
	}
	if strings.Contains(help("--help"), "--issuer TEXT") || !strings.Contains(help("login", "--help"), "--issuer TEXT") {
		t.Error("--issuer should be described for login alone")
	}
	if strings.Contains(help("session", "--help"), "\n  hold ") {
		t.Error("a hidden command is listed")
	}
	for name := range strings.FieldsSeq(rareFlags) {
		if !strings.Contains(help("--help-all"), " --"+name+" ") {
			t.Errorf("there is no flag --%s", name)
		}
	}
}
