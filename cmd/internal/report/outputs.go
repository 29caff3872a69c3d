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
	var junitErr, markdownErr error
	if o.JUnitPath != "" {
		junitErr = WriteFile(out, o.JUnitPath, JUnit(servers))
	}
	if o.MarkdownPath != "" {
		markdownErr = WriteFile(out, o.MarkdownPath, Markdown(servers))
	}
	return failure.AfterAnswer(cmp.Or(junitErr, markdownErr))
}

// Stdout is the path that stands for it.
const Stdout = "-"

// WriteFile writes one report, after all that has been printed.
func WriteFile(out *render.Streams, path, text string) error {
	_ = out.Flush() // since the path may be /dev/stdout
	if path != Stdout {
		return textfile.Write(path, text)
	}
	out.ReleaseStdout()
	out.Print(text)
	return nil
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
