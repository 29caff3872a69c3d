// Package render owns the standard streams: colour, escaping, fitting text to
// a terminal, and the status line. Text from a server or a file goes through
// Text, Line or Prose before it is printed.
package render

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/fatih/color"
	"github.com/tidwall/pretty"
	"golang.org/x/term"
)

// Streams are stdin, stdout and stderr. Out is for one goroutine; what writes
// to stderr may be called from any.
type Streams struct {
	In *os.File
	// Out remembers its first error, which Flush returns.
	Out      *bufio.Writer
	Terminal bool // stdout is one
	Columns  int  // of stdout; 0 unless it is a terminal
	Style    Palette
	ErrStyle Palette
	// BeforeWrite is called before each write to stdout or stderr.
	BeforeWrite func()

	reserved    *bufio.Writer // stdout, while Out leads to stderr
	errTerminal bool
	mu          sync.Mutex // guards err and status
	err         *os.File
	status      status
}

// NewStreams wraps the three files, with colour as for "auto".
func NewStreams(in, out, err *os.File) *Streams {
	s := &Streams{In: in, err: err, Terminal: isTerminal(out), errTerminal: isTerminal(err)}
	s.BeforeWrite = func() {}
	s.Out = bufio.NewWriterSize(answerWriter{s, out}, 32<<10)
	if s.Terminal {
		s.Columns = columnsOf(out)
	}
	s.SetColor("auto")
	return s
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func columnsOf(file *os.File) int {
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
		return columns
	}
	return 80
}

// SetColor takes "auto", "always" or "never".
func (s *Streams) SetColor(when string) {
	auto := when == "auto" && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	s.Style = Palette{when == "always" || auto && s.Terminal}
	s.ErrStyle = Palette{when == "always" || auto && s.errTerminal}
}

// ReserveStdout keeps stdout for one report. Until ReleaseStdout, what is printed goes to stderr.
func (s *Streams) ReserveStdout() {
	s.reserved = s.Out
	s.Out = bufio.NewWriter(answerWriter{s, s.err})
	s.Terminal = s.errTerminal
	s.Style = s.ErrStyle
	s.Columns = 0
	if s.Terminal {
		s.Columns = columnsOf(s.err)
	}
}

// ReleaseStdout lets Print reach stdout again.
func (s *Streams) ReleaseStdout() {
	_ = s.Out.Flush() // there is nowhere left to report a failure of stderr
	s.Out = cmp.Or(s.reserved, s.Out)
}

// Interactive reports whether a person can be asked a question.
func (s *Streams) Interactive() bool {
	return s.errTerminal && isTerminal(s.In) && os.Getenv("CI") == ""
}

// Note writes text, already escaped, to stderr as it is.
func (s *Streams) Note(text string) {
	s.BeforeWrite()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.eraseStatus()
	_, _ = io.WriteString(s.err, text) // there is nowhere left to report a failure
}

// Warn writes one warning line to stderr.
func (s *Streams) Warn(message string) {
	s.Note(s.ErrStyle.Yellow("warning:") + " " + Line(message) + "\n")
}

// Println writes a line, already escaped, to stdout.
func (s *Streams) Println(parts ...string) {
	for _, part := range parts {
		s.Print(part)
	}
	s.Print("\n")
}

// Print writes text to stdout as it is.
func (s *Streams) Print(text string) {
	_, _ = s.Out.WriteString(text) // Flush reports it
}

// Paragraph writes prose to stdout: wrapped on a terminal, to at most maxLines
// lines unless that is 0, and in a pipe whole, on one line.
func (s *Streams) Paragraph(indent, escaped string, maxLines int) {
	lines := []string{escaped}
	if s.Terminal {
		lines = Wrap(strings.ReplaceAll(escaped, "\t", "    "), s.Columns-len(indent), maxLines)
	}
	for _, line := range lines {
		s.Println(strings.TrimRight(indent+line, " "))
	}
}

const maxIndented = 8 << 20 // indenting takes several copies, for more than anyone reads

// PrintJSON writes valid JSON text and a newline to stdout. In a pipe it is
// exact. On a terminal it is indented, with nothing invisible in it.
func (s *Streams) PrintJSON(text string) {
	if s.Terminal {
		text = SafeJSON(text)
		if len(text) <= maxIndented && !isCostlyToIndent(text) {
			text = string(pretty.PrettyOptions([]byte(text), &pretty.Options{Width: s.Columns, Indent: "  "}))
		}
	}
	if s.Style.on && len(text) <= maxIndented {
		text = string(pretty.Color([]byte(text), nil))
	}
	s.Println(strings.TrimSuffix(text, "\n"))
}

// isCostlyToIndent counts each byte once for every level above it, since the
// spaces and the time that indenting takes both grow that way.
func isCostlyToIndent(text string) bool {
	var depth, cost int
	inString := false
	for i := 0; i < len(text) && cost <= 8*maxIndented; i++ {
		c := text[i]
		switch {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
		cost += depth
	}
	return cost > 8*maxIndented
}

// answerWriter takes the status line away before the answer appears.
type answerWriter struct {
	streams *Streams
	out     io.Writer
}

func (w answerWriter) Write(p []byte) (int, error) {
	w.streams.BeforeWrite()
	w.streams.EndStatus()
	return w.out.Write(p)
}

// Palette colours text, or leaves it alone where colour is off.
type Palette struct{ on bool }

func (p Palette) paint(attribute color.Attribute, text string) string {
	if !p.on || text == "" {
		return text
	}
	pen := color.New(attribute)
	pen.EnableColor()
	return pen.Sprint(text)
}

// Bold is for names and headings.
func (p Palette) Bold(text string) string { return p.paint(color.Bold, text) }

// Dim is for what may be skipped.
func (p Palette) Dim(text string) string { return p.paint(color.Faint, text) }

// Red is for failure and danger.
func (p Palette) Red(text string) string { return p.paint(color.FgRed, text) }

// Green is for success and safety.
func (p Palette) Green(text string) string { return p.paint(color.FgGreen, text) }

// Yellow is for what needs a look.
func (p Palette) Yellow(text string) string { return p.paint(color.FgYellow, text) }

// Cyan is for types and hints.
func (p Palette) Cyan(text string) string { return p.paint(color.FgCyan, text) }
