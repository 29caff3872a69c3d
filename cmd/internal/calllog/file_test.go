package calllog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A tap closes stdout as soon as its server does, which may be before the log is open.
func TestLogNeverGoesToAStdoutThatWasClosedMeanwhile(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	path := filepath.Join(t.TempDir(), "out")
	stdout, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	original := os.Stdout
	os.Stdout = stdout
	var warning string
	log := Open(path, func(message string) { warning = message })
	_ = stdout.Close()
	log.Write(Record{Method: "ping"})
	log.Close()
	os.Stdout = original

	written, err := os.ReadFile(path)
	if err != nil || len(written) > 0 || !strings.Contains(warning, "it carries the calls") {
		t.Errorf("stdout has %q (%v), and the warning is %q", written, err, warning)
	}
}
