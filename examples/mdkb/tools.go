package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	readOnly = json.RawMessage(`{"readOnlyHint":true,"openWorldHint":false}`)
	notePath = requiredText("path", "The note's path as list_markdown_files gives it, such as runbooks/backups.md.")
	// apiKey is always declared, so the tool list does not depend on the environment.
	apiKey = parameter{name: "api_key", Type: "string", Description: "The server's key. Needed only if it was started with one."}
)

var tools = []tool{{
	Name:        "list_markdown_files",
	Description: "List the notes in the knowledge base, with the path and title of each. Start here to see what exists.",
	Parameters:  parameters{optionalLimit("max_results", "The most notes to return.", 100, 1000), apiKey},
	Annotations: readOnly,
	run:         listFiles,
}, {
	Name:        "search_markdown_by_keyword",
	Description: "Find the lines that contain a word or phrase, in every note. Returns snippets with their paths and line numbers.",
	Parameters: parameters{requiredText("keyword", "Literal text to find within a line, in any letter case. Not a pattern."),
		optionalLimit("max_results", "The most matching lines to return.", 20, 100), apiKey},
	Annotations: readOnly,
	run:         searchNotes,
}, {
	Name:        "extract_md_summary",
	Description: "Get a note's title, first paragraph and headings. Use it to choose a section without reading the whole note.",
	Parameters:  parameters{notePath, optionalLimit("max_chars", "The most characters of the paragraph to return.", 500, 5000), apiKey},
	Annotations: readOnly,
	run:         summariseNote,
}, {
	Name:        "get_markdown_section",
	Description: "Read the Markdown under one heading of a note, subsections included. Of several equal headings, the first counts.",
	Parameters: parameters{notePath, requiredText("heading", "The heading's whole text, in any letter case. Leading # marks are optional."),
		optionalLimit("max_chars", "The most characters of the section to return.", 4000, 50000), apiKey},
	Annotations: readOnly,
	run:         getSection,
}}

func listFiles(notes library, given arguments) (string, *failure) {
	type file struct {
		Path  string `json:"path"`
		Title string `json:"title"`
	}
	paths, files := notes.paths(), []file{}
	for _, path := range paths[:min(len(paths), given.limits["max_results"])] {
		found, _ := notes.read(path) // an unreadable note is still listed, without a title
		files = append(files, file{path, found.title})
	}
	return encode(struct {
		Files     []file `json:"files"`
		Total     int    `json:"total"`
		Truncated bool   `json:"truncated"`
	}{files, len(paths), len(files) < len(paths)}), nil
}

func searchNotes(notes library, given arguments) (string, *failure) {
	type match struct {
		Path    string `json:"path"`
		Line    int    `json:"line"`
		Snippet string `json:"snippet"`
	}
	// A regexp gives offsets into the line itself; lowering its case would move them.
	keyword := regexp.MustCompile("(?i)" + regexp.QuoteMeta(given.text["keyword"]))
	matches, total, unreadable := []match{}, 0, 0
	for _, path := range notes.paths() {
		found, err := notes.read(path)
		if err != nil {
			unreadable++
		}
		for i, line := range found.lines {
			if at := keyword.FindStringIndex(line); at != nil {
				if total++; total <= given.limits["max_results"] {
					matches = append(matches, match{path, i + 1, snippet(line, at[0])})
				}
			}
		}
	}
	return encode(struct {
		Matches    []match `json:"matches"`
		Total      int     `json:"total"`
		Truncated  bool    `json:"truncated"`
		Unreadable int     `json:"unreadable_files,omitempty"`
	}{matches, total, len(matches) < total, unreadable}), nil
}

func summariseNote(notes library, given arguments) (string, *failure) {
	const maxHeadings = 200
	found, failed := notes.find(given.text["path"])
	if failed != nil {
		return "", failed
	}
	summary, truncated := cut(found.summary, given.limits["max_chars"])
	headings := append([]heading{}, found.headings[:min(len(found.headings), maxHeadings)]...)
	return encode(struct {
		Path      string    `json:"path"`
		Title     string    `json:"title"`
		Summary   string    `json:"summary"`
		Headings  []heading `json:"headings"`
		Truncated bool      `json:"truncated"`
	}{found.path, found.title, summary, headings, truncated || len(headings) < len(found.headings)}), nil
}

func getSection(notes library, given arguments) (string, *failure) {
	found, failed := notes.find(given.text["path"])
	if failed != nil {
		return "", failed
	}
	wanted := strings.TrimSpace(given.text["heading"])
	if marked, ok := parseMarkedHeading(wanted); ok {
		wanted = marked.Text
	}
	index := slices.IndexFunc(found.headings, func(h heading) bool { return strings.EqualFold(h.Text, label(wanted)) })
	if index < 0 {
		var names []string
		for _, h := range found.headings {
			names = append(names, h.Text)
		}
		return "", &failure{"SECTION_NOT_FOUND", fmt.Sprintf("%s has no heading %q.", found.path, label(wanted)),
			"Call again with one of the note's headings, or use search_markdown_by_keyword. Headings: " + choices(names)}
	}
	content, truncated := cut(found.section(index), given.limits["max_chars"])
	return encode(struct {
		Path string `json:"path"`
		heading
		Content   string `json:"content"`
		Truncated bool   `json:"truncated"`
	}{found.path, found.headings[index], content, truncated}), nil
}
