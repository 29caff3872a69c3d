package launcher

import (
	"fmt"
	"slices"
)

// guess is a decision on a flag that no table has: whether the next word is its value.
type guess struct {
	flag       string
	takesValue bool
}

// guesses are those of one reading of a command line.
type guesses struct {
	made []guess
	used int
}

// takesValue repeats the guesses that the reading was given, and says no after them.
// So do nil guesses, which are for flags that cannot change what runs.
func (g *guesses) takesValue(flag string) bool {
	if g == nil {
		return false
	}
	if g.used == len(g.made) {
		g.made = append(g.made, guess{flag: flag})
	}
	g.used++
	return g.made[g.used-1].takesValue
}

// next returns the guesses that start the following reading, or none after the last.
func (g *guesses) next() []guess {
	for i, each := range slices.Backward(g.made) {
		if !each.takesValue {
			return append(slices.Clone(g.made[:i]), guess{flag: each.flag, takesValue: true})
		}
	}
	return nil
}

// reading is what a command line runs, if its guesses are right.
type reading struct {
	guesses []guess
	runs    []Run
}

// maxReadings bounds the work on a command line that is full of unknown flags.
const maxReadings = 32

// readingsOf returns each way to read a command line. isWhole is false if there are too many.
func readingsOf(command []string) (all []reading, isWhole bool) {
	words := make([]Word, len(command))
	for i, text := range command {
		words[i] = Word{text, i}
	}
	var given []guess
	for len(all) < maxReadings {
		g := &guesses{made: given}
		runs := scope{guesses: g}.parse(words)
		if len(runs) == 0 {
			runs = []Run{{Unknown: "its command starts no program that mcpcall can name", isEmpty: true}}
		}
		all = append(all, reading{guesses: g.made, runs: runs})
		given = g.next()
		if given == nil {
			return all, true
		}
	}
	return all, false
}

// Parse returns all that a command line may run: one Run, or for a script several. A flag
// that mcpcall does not know is read both ways, so a verdict needs ParseSure.
func Parse(command []string) []Run {
	all, _ := readingsOf(command)
	var runs []Run
	for _, each := range all {
		runs = append(runs, each.runs...)
	}
	return runs
}

// ParseSure returns what a command line runs however its unknown flags are read. After
// that comes a Run in doubt for each thing that only some readings run.
func ParseSure(command []string) []Run {
	all, isWhole := readingsOf(command)
	if len(all) == 1 {
		return all[0].runs
	}
	if !isWhole {
		return []Run{{Unknown: doubtAbout(all[0].guesses[0].flag)}}
	}
	// A launcher that is left with nothing to run starts no server, so that reading is wrong.
	runsNothing := func(r reading) bool { return slices.ContainsFunc(r.runs, func(run Run) bool { return run.isEmpty }) }
	if rest := slices.DeleteFunc(slices.Clone(all), runsNothing); len(rest) > 0 {
		all = rest
	}
	sure := slices.Clone(all[0].runs)
	flag := ""
	for _, other := range all[1:] {
		if flag == "" && !slices.EqualFunc(all[0].runs, other.runs, Run.isLike) {
			flag = all[0].partsFrom(other)
		}
		sure = slices.DeleteFunc(sure, func(run Run) bool { return !slices.ContainsFunc(other.runs, run.isLike) })
	}
	if flag == "" {
		return sure
	}
	return append(sure, doubtfulRuns(all, sure, flag)...)
}

// doubtfulRuns keeps how each reading sets its program up, so that a danger in any of them is seen.
func doubtfulRuns(all []reading, sure []Run, flag string) []Run {
	isSure := func(run Run) bool { return slices.ContainsFunc(sure, run.isLike) }
	floats := func(run Run) bool { return !isSure(run) && slices.ContainsFunc(run.Packages, Package.Floats) }
	mayBePinned := slices.ContainsFunc(all, func(r reading) bool { return !slices.ContainsFunc(r.runs, floats) })
	var doubtful []Run
	for _, each := range all {
		for _, run := range each.runs {
			if isSure(run) {
				continue
			}
			run.AlwaysFloats = !mayBePinned
			run.Unknown = doubtAbout(flag)
			run.Candidates = run.Packages
			run.Packages = nil
			run.Source = nil
			run.Tool = ""
			doubtful = append(doubtful, run)
		}
	}
	return doubtful
}

func doubtAbout(flag string) string {
	return "mcpcall cannot tell what runs, since the word after " + flag + " may be its value; " +
		"if so write " + flag + "=VALUE, and if not, end the switches with --"
}

// partsFrom returns the first flag that two readings take differently.
func (r reading) partsFrom(other reading) string {
	at := 0
	for r.guesses[at] == other.guesses[at] {
		at++
	}
	return r.guesses[at].flag
}

// isLike reports whether two runs fetch and start the same.
func (r Run) isLike(other Run) bool {
	return r.Index == other.Index && r.Launcher == other.Launcher && r.Dir == other.Dir &&
		r.Unknown == other.Unknown && slices.Equal(r.Packages, other.Packages) &&
		fmt.Sprint(r.Source) == fmt.Sprint(other.Source)
}
