package connect

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestCallStderrWaitsForTrailingLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr CallStderr
		stderr.add("booting")
		stderr.Start()
		go func() {
			for _, line := range []string{"Traceback", "KeyError"} {
				time.Sleep(stderrQuiet * 3 / 4)
				stderr.add(line)
			}
		}()
		if got := stderr.Lines(t.Context()); !slices.Equal(got, []string{"Traceback", "KeyError"}) {
			t.Errorf("got %q", got)
		}
	})
}

func TestCallStderrOfAChattyServerEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr CallStderr
		stderr.Start()
		done := make(chan struct{})
		go func() {
			defer close(done)
			for range 10_000 {
				time.Sleep(stderrQuiet / 1000)
				stderr.add("chatter")
			}
		}()
		started := time.Now()
		got := stderr.Lines(t.Context())
		if waited := time.Since(started); len(got) != maxCallStderrLines || waited != stderrWaits*stderrQuiet {
			t.Errorf("%d lines after %v", len(got), waited)
		}
		<-done
	})
}
