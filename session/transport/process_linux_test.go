package transport

import (
	"context"
	"errors"
	"io"
	"testing"
	"time"
)

// A server can read a message and die before Send, which wrote it, runs again.
func TestExitDuringSendCountsAsRead(t *testing.T) {
	conn, err := Command{Name: "sh", Args: []string{"-c", "read line; exit 1"}}.Dial(t.Context(), Events{})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	p := conn.(*Process)

	p.writing.Lock()
	n, err := io.WriteString(p.child.Stdin, "{}\n")
	if err != nil {
		t.Error(err)
	}
	select {
	case <-p.Life().Done():
	case <-time.After(300 * time.Millisecond):
	}
	p.written.Add(int64(n))
	p.writing.Unlock()

	<-p.Life().Done()
	exit, ok := errors.AsType[*ExitError](context.Cause(p.Life()))
	if !ok || exit.NeverRead {
		t.Errorf("the connection ended with %#v", context.Cause(p.Life()))
	}
}
