package main

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
)

type note struct {
	path     string
	title    string // from the front matter, else the first heading, else the file name
	summary  string // the first paragraph
	lines    []string
	headings []heading
}

type heading struct {
	Text  string `json:"heading"`
	Level int    `json:"level"`
	Line  int    `json:"line"` // counted from 1
}

var (
	lineEnds      = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	markedHeading = regexp.MustCompile(`^ {0,3}(#{1,6})((?:[ \t].*?)??)(?:[ \t]+#+)?[ \t]*$`)
	underline     = regexp.MustCompile(`^ {0,3}(?:=+|-+)[ \t]*$`)
	rule          = regexp.MustCompile(`^ {0,3}(?:[-*_][ \t]*){3,}$`)
	fence         = regexp.MustCompile("^( {0,3}| *(?:[-*+]|\\d+[.)]) +)(?:(`{3,})[^`]*|(~{3,}).*)$")
	comment       = regexp.MustCompile(`^ {0,3}<!--`)
	// otherBlock opens a list, a quote, a table, HTML or a row of images.
	otherBlock = regexp.MustCompile(`^ {0,3}(?:(?:[-*+]|\d+[.)])\s|[>|]|</?[a-zA-Z]+[\s/>]|\[?!\[)`)
)

// parseNote reads as much of CommonMark as it takes to tell headings from
// what only looks like them.
func parseNote(path, text string) note {
	text = strings.ToValidUTF8(strings.TrimPrefix(text, "\uFEFF"), "\uFFFD")
	n := note{path: path, lines: strings.Split(lineEnds.Replace(text), "\n")}
	var paragraph []string
	inOtherBlock := false
	endBlock := func() {
		n.summary = cmp.Or(n.summary, strings.Join(paragraph, " "))
		paragraph = nil
		inOtherBlock = false
	}
	title, body := frontMatter(n.lines)
	for i := body; i < len(n.lines); i++ {
		line := n.lines[i]
		trimmed := strings.TrimSpace(line)
		if marked, ok := parseMarkedHeading(line); ok {
			endBlock()
			n.headings = append(n.headings, heading{Text: label(marked.Text), Level: marked.Level, Line: i + 1})
			continue
		}
		length := literalLength(n.lines[i:])
		switch {
		case length > 0:
			endBlock()
			i += length - 1
		case len(paragraph) > 0 && underline.MatchString(line):
			n.headings = append(n.headings, heading{
				Text:  label(strings.Join(paragraph, " ")),
				Level: 1 + strings.IndexByte("=-", trimmed[0]),
				Line:  i + 1 - len(paragraph),
			})
			paragraph = nil
		case trimmed == "" || rule.MatchString(line):
			endBlock()
		case otherBlock.MatchString(line):
			endBlock()
			inOtherBlock = true
		case len(paragraph) == 0 && (strings.HasPrefix(line, "    ") || line[0] == '\t'): // indented code
		case !inOtherBlock:
			paragraph = append(paragraph, trimmed)
		}
	}
	endBlock()
	if title == "" && len(n.headings) > 0 {
		title = n.headings[0].Text
	}
	n.title = label(cmp.Or(title, filepath.Base(path)))
	return n
}

// frontMatter returns the title in a leading YAML block, and the index of the
// first line after the block.
func frontMatter(lines []string) (title string, body int) {
	if len(lines) < 2 || strings.TrimSpace(lines[0]) != "---" || strings.TrimSpace(lines[1]) == "" {
		return "", 0
	}
	for i, line := range lines[1:] {
		if value, ok := strings.CutPrefix(line, "title:"); ok {
			title = strings.Trim(strings.TrimSpace(value), `"'`)
		}
		if end := strings.TrimRight(line, " \t"); end == "---" || end == "..." {
			return title, i + 2
		}
	}
	return "", 0
}

func parseMarkedHeading(line string) (heading, bool) {
	parts := markedHeading.FindStringSubmatch(line)
	if parts == nil {
		return heading{}, false
	}
	return heading{Text: strings.TrimSpace(parts[2]), Level: len(parts[1])}, true
}

// literalLength counts the lines of the code fence or HTML comment that opens
// on lines[0], if one does. Left unclosed, it runs to the end.
func literalLength(lines []string) int {
	opening := fence.FindStringSubmatch(lines[0])
	if opening == nil && !comment.MatchString(lines[0]) {
		return 0
	}
	for i, line := range lines {
		endsComment := opening == nil && strings.Contains(line, "-->")
		endsFence := opening != nil && i > 0 && closesFence(line, len(opening[1]), opening[2]+opening[3])
		if endsComment || endsFence {
			return i + 1
		}
	}
	return len(lines)
}

// closesFence wants the opening marks or more of them, alone on their line.
func closesFence(line string, indent int, marks string) bool {
	rest := strings.TrimLeft(line, " ")
	if len(line)-len(rest) > indent+3 || !strings.HasPrefix(rest, marks) {
		return false
	}
	return strings.TrimSpace(strings.TrimLeft(rest, marks)) == ""
}

// section returns the text from headings[index] up to the next heading that is
// not beneath it.
func (n note) section(index int) string {
	start := n.headings[index]
	end := len(n.lines)
	for _, next := range n.headings[index+1:] {
		if next.Level <= start.Level {
			end = next.Line - 1
			break
		}
	}
	return strings.TrimRight(strings.Join(n.lines[start.Line-1:end], "\n"), " \t\n")
}
