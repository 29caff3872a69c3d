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
	apiKey = parameter{
		name:        "api_key",
		Type:        "string",
		Description: "The server's key. Needed only if it was started with one.",
	}
)

var tools = []tool{{
	Name: "list_markdown_files",
	Description: "List the notes in the knowledge base, with the path and title of each. " +
		"Start here to see what exists.",
	Parameters: parameters{
		optionalLimit("max_results", "The most notes to return.", 100, 1000),
		apiKey,
	},
	Annotations: readOnly,
	run:         listFiles,
}, {
	Name: "search_markdown_by_keyword",
	Description: "Find the lines that contain a word or phrase, in every note. " +
		"Returns snippets with their paths and line numbers.",
	Parameters: parameters{
		requiredText("keyword", "Literal text to find within a line, in any letter case. Not a pattern."),
		optionalLimit("max_results", "The most matching lines to return.", 20, 100),
		apiKey,
	},
	Annotations: readOnly,
	run:         searchNotes,
}, {
	Name: "extract_md_summary",
	Description: "Get a note's title, first paragraph and headings. " +
		"Use it to choose a section without reading the whole note.",
	Parameters: parameters{
		notePath,
		optionalLimit("max_chars", "The most characters of the paragraph to return.", 500, 5000),
		apiKey,
	},
	Annotations: readOnly,
	run:         summariseNote,
}, {
	Name: "get_markdown_section",
	Description: "Read the Markdown under one heading of a note, subsections included. " +
		"Of several equal headings, the first counts.",
	Parameters: parameters{
		notePath,
		requiredText("heading", "The heading's whole text, in any letter case. Leading # marks are optional."),
		optionalLimit("max_chars", "The most characters of the section to return.", 4000, 50000),
		apiKey,
	},
	Annotations: readOnly,
	run:         getSection,
}}

type fileList struct {
	Files     []file `json:"files"`
	Total     int    `json:"total"`
	Truncated bool   `json:"truncated"`
}

type file struct {
	Path  string `json:"path"`
	Title string `json:"title"`
}

func listFiles(notes library, given arguments) (string, *failure) {
	paths := notes.paths()
	list := fileList{Files: []file{}, Total: len(paths)}
	for _, path := range paths[:min(len(paths), given.limits["max_results"])] {
		found, _ := notes.read(path) // an unreadable note is still listed, without a title
		list.Files = append(list.Files, file{Path: path, Title: found.title})
	}
	list.Truncated = len(list.Files) < list.Total
	return encode(list), nil
}

type searchResult struct {
	Matches    []match `json:"matches"`
	Total      int     `json:"total"`
	Truncated  bool    `json:"truncated"`
	Unreadable int     `json:"unreadable_files,omitempty"`
}

type match struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Snippet string `json:"snippet"`
}

func searchNotes(notes library, given arguments) (string, *failure) {
	// A regexp gives offsets into the line itself; lowering its case would move them.
	keyword := regexp.MustCompile("(?i)" + regexp.QuoteMeta(given.text["keyword"]))
	result := searchResult{Matches: []match{}}
	for _, path := range notes.paths() {
		found, err := notes.read(path)
		if err != nil {
			result.Unreadable++
		}
		for i, line := range found.lines {
			at := keyword.FindStringIndex(line)
			if at == nil {
				continue
			}
			result.Total++
			if result.Total <= given.limits["max_results"] {
				hit := match{Path: path, Line: i + 1, Snippet: snippet(line, at[0])}
				result.Matches = append(result.Matches, hit)
			}
		}
	}
	result.Truncated = len(result.Matches) < result.Total
	return encode(result), nil
}

type noteSummary struct {
	Path      string    `json:"path"`
	Title     string    `json:"title"`
	Summary   string    `json:"summary"`
	Headings  []heading `json:"headings"`
	Truncated bool      `json:"truncated"`
}

func summariseNote(notes library, given arguments) (string, *failure) {
	const maxHeadings = 200
	found, failed := notes.find(given.text["path"])
	if failed != nil {
		return "", failed
	}
	summary, truncated := cut(found.summary, given.limits["max_chars"])
	headings := append([]heading{}, found.headings[:min(len(found.headings), maxHeadings)]...)
	return encode(noteSummary{
		Path:      found.path,
		Title:     found.title,
		Summary:   summary,
		Headings:  headings,
		Truncated: truncated || len(headings) < len(found.headings),
	}), nil
}

type noteSection struct {
	Path string `json:"path"`
	heading
	Content   string `json:"content"`
	Truncated bool   `json:"truncated"`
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
	wanted = label(wanted)
	isWanted := func(h heading) bool { return strings.EqualFold(h.Text, wanted) }
	index := slices.IndexFunc(found.headings, isWanted)
	if index < 0 {
		var names []string
		for _, h := range found.headings {
			names = append(names, h.Text)
		}
		const advice = "Call again with one of the note's headings, or use search_markdown_by_keyword."
		return "", &failure{
			Code:     "SECTION_NOT_FOUND",
			Message:  fmt.Sprintf("%s has no heading %q.", found.path, wanted),
			Guidance: advice + " Headings: " + choices(names),
		}
	}
	content, truncated := cut(found.section(index), given.limits["max_chars"])
	return encode(noteSection{
		Path:      found.path,
		heading:   found.headings[index],
		Content:   content,
		Truncated: truncated,
	}), nil
}
