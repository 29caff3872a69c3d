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
			args := append(strings.Fields(name), "--help", "--color", "never")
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
