//go:build interop

package interop

import (
	"bytes"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

var scriptDir = filepath.Join("..", "..", "..", "testdata", "interop")

// serve [NAME=VALUE]... COMMAND... starts an HTTP server until the script ends,
// with a free port in place of {port}, and sets $url to its origin.
func serve(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: serve [NAME=VALUE]... COMMAND...")
	}
	// Not every server says which port it got for 0, so one is found for it.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	address := listener.Addr().(*net.TCPAddr)
	ts.Check(listener.Close())
	preload, err := filepath.Abs(filepath.Join(scriptDir, "loopback.cjs"))
	ts.Check(err)

	server := exec.Command("env") // it finds the command on the script's PATH
	for _, arg := range args {
		server.Args = append(server.Args, strings.ReplaceAll(arg, "{port}", strconv.Itoa(address.Port)))
	}
	server.Dir = ts.MkAbs(".")
	server.Env = []string{
		"PATH=" + ts.Getenv("PATH"),
		"HOME=" + ts.Getenv("HOME"),
		"NODE_OPTIONS=--require " + strconv.Quote(preload),
	}
	var log bytes.Buffer
	server.Stdout, server.Stderr = &log, &log
	ts.Check(server.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = server.Wait() // it only ever ends by failing, or by being killed
	}()
	stop := func() {
		_ = server.Process.Kill() // it may have ended already
		<-ended
	}
	ts.Defer(stop)

	if !awaitListener(address.String(), ended) {
		stop()
		ts.Fatalf("the server did not listen at %s:\n%s", address, &log)
	}
	ts.Setenv("url", "http://"+address.String())
}

func awaitListener(address string, ended <-chan struct{}) bool {
	deadline := time.After(time.Minute)
	for {
		select {
		case <-ended:
			return false
		case <-deadline:
			return false
		case <-time.After(20 * time.Millisecond):
		}
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close() == nil
		}
	}
}
