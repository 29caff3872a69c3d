package report

import (
	"fmt"
	"strings"

	"mcpcall/cmd/internal/render"
)

// maxAnnotationLines is how many lines an annotation has.
const maxAnnotationLines = 100

// Annotations returns the workflow commands that make GitHub Actions mark a
// server's line in its config file. GitHub shows only ten of a kind for a step,
// so a server gets one for its outcome and one for its warnings.
func Annotations(server Server) []string {
	lines := server.findings()
	level := "notice"
	if server.Exit != 0 {
		level = "error"
	}
	var commands []string
	if len(lines) > 0 {
		commands = append(commands, annotation(level, server, lines))
	}
	if len(server.Warnings) > 0 {
		commands = append(commands, annotation("warning", server, server.Warnings))
	}
	return commands
}

func annotation(level string, server Server, lines []string) string {
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	place := ""
	if file, isInside := InRepository(server.File); server.File != "" && isInside {
		place = fmt.Sprintf("file=%s,line=%d,", property.Replace(render.Line(file)), max(server.Line, 1))
	}
	var escaped []string
	for _, line := range lines[:min(len(lines), maxAnnotationLines)] {
		escaped = append(escaped, strings.ReplaceAll(render.Line(line), "%", "%25"))
	}
	if len(lines) > maxAnnotationLines {
		escaped = append(escaped, cutNote(len(lines)-maxAnnotationLines, "line"))
	}
	heading := property.Replace(render.Line(title(server) + ": " + server.Name))
	return fmt.Sprintf("::%s %stitle=%s::%s", level, place, heading, strings.Join(escaped, "%0A"))
}
