package clitest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/rogpeppe/go-internal/testscript"
)

// static serves a folder, as a package index does. A path that ends in a slash is its index.html.
func static(ts *testscript.TestScript, args []string) {
	log, err := os.OpenFile(workFile(ts, args[0]+".requests"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	ts.Check(err)
	files := http.FileServer(http.Dir(ts.MkAbs(args[1])))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		_, _ = fmt.Fprintf(log, "%s %s:%s\n", r.URL.Path, user, password) // the script reads it
		files.ServeHTTP(w, r)
	}))
	ts.Defer(func() {
		server.Close()
		_ = log.Close()
	})
	ts.Setenv(args[0], server.Listener.Addr().String())
}
