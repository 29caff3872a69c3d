package gather

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/launcher"
)

// expand fills in one text of an entry. A variable that fails stays in the text, and
// the rule that needs it then says so.
func (g *Gatherer) expand(entry config.Entry, text string) config.Expansion {
	if !strings.ContainsAny(text, "${%") { // true of most
		return config.Expansion{Value: text, Shown: text}
	}
	expansion, _ := entry.Expand(text, g.inputs)
	return expansion
}

// shown fills in only what a report may quote. Runs are made of such texts, so no rule
// can print what a variable stands for by accident.
func (g *Gatherer) shown(entry config.Entry, text string) string { return g.expand(entry, text).Shown }

// addValue records what one of a run's texts stands for.
func addValue(run *audit.Run, shown, value string) {
	if value == shown {
		return
	}
	if run.Values == nil {
		run.Values = map[string]string{}
	}
	run.Values[shown] = value
}

// addValues fills in the words of a run that the rules judge.
func (g *Gatherer) addValues(s *audit.Server, run *audit.Run) {
	words := run.Args
	if run.Container != nil {
		words = slices.Concat(words, run.Container.Ports, run.Container.Mounts)
	}
	for _, word := range words {
		addValue(run, word.Text, g.expand(s.Entry, word.Text).Value)
	}
}

// addPins tells whether a version that a variable gives is a fixed one. A package whose
// very name is in a variable stays hidden, since a fix would have to quote that.
func (g *Gatherer) addPins(s *audit.Server) {
	var pins map[string]launcher.Pin
	for _, run := range s.Runs {
		for i, p := range run.Packages {
			if p.Pin != launcher.Hidden || p.Name == "" || launcher.IsHidden(p.Name) {
				continue
			}
			if pins == nil {
				pins = g.actualPins(s.Entry)
			}
			run.Packages[i].Pin = pins[g.expand(s.Entry, p.Text).Value] // Hidden if it is not there
		}
	}
}

// actualPins returns the pins of an entry's packages, by their text with all filled in.
func (g *Gatherer) actualPins(entry config.Entry) map[string]launcher.Pin {
	words := make([]string, len(entry.Command))
	for i, word := range entry.Command {
		words[i] = g.expand(entry, word).Value
	}
	pins := map[string]launcher.Pin{}
	for _, run := range launcher.ParseSure(words) {
		for _, p := range run.Packages {
			pins[p.Text] = p.Pin
		}
	}
	return pins
}

func (g *Gatherer) addSettings(s *audit.Server, run *audit.Run) {
	add := func(name string, expansion config.Expansion, line int) {
		if strings.HasPrefix(expansion.Shown, "$HOME/") && len(run.Env) > 0 { // a shell expands that
			expansion.Value = g.path("", expansion.Shown)
		}
		run.Settings = append(run.Settings, config.Setting{Name: name, Value: expansion.Shown, Line: line})
		addValue(run, expansion.Shown, expansion.Value)
	}
	if s.EnvFile != "" && run.Container == nil {
		assignments, err := s.ReadEnvFile(g.inputs)
		if err != nil {
			run.SettingsUnknown = "its envFile cannot be read"
		}
		for _, assignment := range assignments {
			name, value, _ := strings.Cut(assignment, "=")
			if audit.JudgesSetting(name) { // every entry may name the same long file
				add(name, config.Expansion{Value: value, Shown: "${envFile:" + name + "}"}, s.Line)
			}
		}
	}
	for _, setting := range s.Env {
		// A container gets only the variables that -e names.
		namesSetting := func(w launcher.Word) bool { return w.Text == setting.Name }
		if run.Container == nil || slices.ContainsFunc(run.Env, namesSetting) {
			add(setting.Name, g.expand(s.Entry, setting.Value), setting.Line)
		}
	}
	for _, word := range run.Env {
		if name, value, assigns := strings.Cut(strings.Replace(word.Text, "=~/", "=$HOME/", 1), "="); assigns {
			add(name, g.expand(s.Entry, value), s.LineOf(word.Index))
		}
	}
}
