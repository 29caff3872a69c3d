package report

import (
	"cmp"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
)

// Outputs are the reports that were asked for. A path is "" where none was.
type Outputs struct {
	JSON         bool
	JUnitPath    string
	MarkdownPath string
}

// Write writes the reports that follow a Table.
func (o Outputs) Write(out *render.Streams, servers []Server) error {
	if render.UnderGitHub() {
		printAnnotations(out, servers, o.JSON)
	}
	_ = out.Flush() // since a report may go to /dev/stdout
	var junitErr, markdownErr error
	if o.JUnitPath != "" {
		junitErr = textfile.Write(o.JUnitPath, JUnit(servers))
	}
	if o.MarkdownPath != "" {
		markdownErr = textfile.Write(o.MarkdownPath, Markdown(servers))
	}
	return failure.AfterAnswer(cmp.Or(junitErr, markdownErr))
}

// printAnnotations keeps them out of JSON on stdout. GitHub's runner reads both streams.
func printAnnotations(out *render.Streams, servers []Server, toStderr bool) {
	for _, server := range servers {
		for _, command := range Annotations(server) {
			if toStderr {
				out.Note(command + "\n")
			} else {
				out.Println(command)
			}
		}
	}
}
