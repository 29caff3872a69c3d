package contract

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpcall/cmd/internal/render"
)

const (
	// contextTokens is about three words and their spaces.
	contextTokens = 6
	maxHunks      = 4
	maxHunkText   = 240
	// maxToken splits long words, so that a change at the end of one is seen.
	maxToken = 24
	// maxCells bounds the table that aligns two texts. Past it, all between
	// the first difference and the last is shown as one change.
	maxCells = 1 << 18
)

// hunk says that before[from:to] became after[start:end].
type hunk struct{ from, to, start, end int }

// WordDiff shows the start of how a text changed, escaped, as in "a [-red-]{+blue+} door".
func WordDiff(before, after string) string { return wordDiff(before, after, false) }

// allChangedWords leaves out no new word.
func allChangedWords(before, after string) string { return wordDiff(before, after, true) }

func wordDiff(beforeText, afterText string, isWhole bool) string {
	before, after := tokens(beforeText), tokens(afterText)
	show := func(part []string) string { return clip(strings.Join(part, ""), maxHunkText) }
	showNew := show
	if isWhole {
		showNew = func(part []string) string { return render.Line(strings.Join(part, "")) }
	}
	var out strings.Builder
	shown := 0 // tokens of after
	all := hunks(before, after)
	for i, h := range all {
		if !isWhole && (i == maxHunks || out.Len() > maxMessage/3) {
			return fmt.Sprintf("%s… (and %s)", out.String(), render.Count(len(all)-i, "more change"))
		}
		if h.start-shown > contextTokens {
			out.WriteString("…")
			shown = h.start - contextTokens
		}
		out.WriteString(show(after[shown:h.start]))
		if h.from < h.to {
			out.WriteString("[-" + show(before[h.from:h.to]) + "-]")
		}
		if h.start < h.end {
			out.WriteString("{+" + showNew(after[h.start:h.end]) + "+}")
		}
		shown = min(h.end+contextTokens, len(after))
		if i+1 < len(all) {
			shown = min(shown, all[i+1].start)
		}
		out.WriteString(show(after[h.end:shown]))
	}
	if shown < len(after) {
		out.WriteString("…")
	}
	return out.String()
}

// tokens splits text into words, and single characters of any other kind.
// Scripts without spaces, which are the wide ones, go by the character too.
func tokens(text string) []string {
	var all []string
	start, inWord := 0, false
	for i, r := range text {
		letter := isWordCharacter(r)
		if i > 0 && (!letter || !inWord || i-start >= maxToken) {
			all = append(all, text[start:i])
			start = i
		}
		inWord = letter
	}
	if text != "" {
		all = append(all, text[start:])
	}
	return all
}

func isWordCharacter(r rune) bool {
	if !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' {
		return false
	}
	return r < utf8.RuneSelf || render.Width(string(r)) == 1
}

// hunks returns where two texts differ. Changes a word or two apart are one.
func hunks(before, after []string) []hunk {
	first, to, end := 0, len(before), len(after)
	for first < min(to, end) && before[first] == after[first] {
		first++
	}
	for first < min(to, end) && before[to-1] == after[end-1] {
		to, end = to-1, end-1
	}
	rows, columns := to-first+1, end-first+1
	if rows > maxCells/columns {
		return []hunk{{from: first, to: to, start: first, end: end}}
	}
	// common(i, j) is the longest common subsequence of before[i:to] and after[j:end].
	table := make([]int32, rows*columns)
	common := func(i, j int) *int32 { return &table[(i-first)*columns+j-first] }
	for i := to - 1; i >= first; i-- {
		for j := end - 1; j >= first; j-- {
			if before[i] == after[j] {
				*common(i, j) = *common(i+1, j+1) + 1
			} else {
				*common(i, j) = max(*common(i+1, j), *common(i, j+1))
			}
		}
	}
	var all []hunk
	for i, j := first, first; i < to || j < end; {
		if i < to && j < end && before[i] == after[j] {
			i, j = i+1, j+1
			continue
		}
		if len(all) == 0 || i-all[len(all)-1].to >= contextTokens {
			all = append(all, hunk{from: i, start: j})
		}
		if j == end || i < to && *common(i+1, j) >= *common(i, j+1) {
			i++
		} else {
			j++
		}
		last := &all[len(all)-1]
		last.to = i
		last.end = j
	}
	return all
}

// hiddenNote points out the invisible characters that after has and before had
// not, which a shortened text could leave out.
func hiddenNote(before, after string) string {
	was, _ := hidden(before)
	is, tags := hidden(after)
	switch {
	case is == "" || is == was:
		return ""
	case tags != "":
		return fmt.Sprintf(" (with hidden text %s)", quoted(tags))
	}
	count := render.Count(utf8.RuneCountInString(is), "hidden character")
	return fmt.Sprintf(" (with %s: %s)", count, clip(is, maxValue/4))
}

// hidden returns the characters of text that cannot be seen, and what the
// Unicode tags among them spell to a model.
func hidden(text string) (characters, tags string) {
	const firstTag, lastTag, tagOffset = 0xe0020, 0xe007e, 0xe0000
	text = strings.ReplaceAll(text, "\r", "")
	if render.Text(text) == text {
		return "", ""
	}
	var all, spelt strings.Builder
	for _, r := range text {
		if one := string(r); render.Text(one) != one {
			all.WriteString(one)
		}
		if r >= firstTag && r <= lastTag {
			spelt.WriteRune(r - tagOffset)
		}
	}
	return all.String(), spelt.String()
}
