package clitest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"mcpcall/session/sessiontest"
)

// host serves a script file on loopback. Like a process, it starts afresh for
// each run of a program.
type host struct {
	*httptest.Server
	files string // the prefix of the names of its script and records

	serving sync.RWMutex // read-locked by each request in hand
	mu      sync.Mutex   // guards mock
	mock    *sessiontest.Handler
}

// hosts are those of one script, by the variable that holds each one's URL.
type hosts map[string]*host

type hostsKey struct{}

func hostsOf(ts *testscript.TestScript) hosts { return ts.Value(hostsKey{}).(hosts) }

func newHost(files string) *host {
	h := &host{files: files}
	h.Server = httptest.NewUnstartedServer(h)
	h.Config.ErrorLog = log.New(io.Discard, "", 0) // refused handshakes are expected
	return h
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.serving.RLock()
	defer h.serving.RUnlock()
	h.mu.Lock()
	if h.mock == nil {
		script, err := os.ReadFile(h.files + scriptFile)
		check(err)
		h.mock, err = sessiontest.NewHandler(string(script))
		check(err)
	}
	mock := h.mock
	h.mu.Unlock()
	mock.ServeHTTP(w, r)
}

// reset waits until the requests of a client that has left are dealt with, and
// forgets that client.
func (all hosts) reset() {
	for _, h := range all {
		h.serving.Lock()
		if h.mock != nil {
			h.mock.Close()
		}
		h.mock = nil
		h.serving.Unlock()
	}
}

func (all hosts) close() {
	for _, h := range all {
		h.CloseClientConnections()
		h.Close()
	}
	all.reset()
}

func (s setting) host(ts *testscript.TestScript, args []string) {
	secure := args[0] == "-tls"
	if secure {
		args = args[1:]
	}
	name := args[0]
	h := hostsOf(ts)[name]
	if h == nil {
		h = newHost(workFile(ts, name+"."))
		hostsOf(ts)[name] = h
		if secure {
			h.EnableHTTP2 = true
			h.TLS = &tls.Config{Certificates: []tls.Certificate{certificate(h.files + "pem")}}
			h.StartTLS()
		} else {
			h.Start()
		}
		ts.Setenv(name, h.URL+"/mcp")
		ts.Setenv(name+"_ORIGIN", h.URL)
	}
	ts.Check(s.writeScript(h.files, scriptLines(ts, args[1:])))
}

// certificate makes one for 127.0.0.1 and mcp.test, and writes it to a file.
func certificate(path string) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(err)
	template := &x509.Certificate{
		DNSNames:    []string{"mcp.test"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(err)
	check(os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o666))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}

// proxy takes whatever it is asked for to one host, so no name is ever looked
// up. It wants the password "hunter2" of a client that gives one.
func proxy(ts *testscript.TestScript, args []string) {
	address := hostsOf(ts)[args[0]].Listener.Addr().String()
	record := workFile(ts, "proxied")
	forward := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Host = address },
		Transport: &http.Transport{DisableKeepAlives: true},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		check(os.WriteFile(record, fmt.Appendln(nil, r.Method, r.RequestURI, r.Header), 0o666))
		login := http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}
		_, password, given := login.BasicAuth()
		switch {
		case given && password != "hunter2":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			tunnel(w, address)
		default:
			forward.ServeHTTP(w, r)
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv("PROXY", server.Listener.Addr().String())
}

func tunnel(w http.ResponseWriter, address string) {
	server, err := net.Dial("tcp", address)
	check(err)
	client, _, err := http.NewResponseController(w).Hijack()
	check(err)
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either side may leave
		_ = to.Close()
	}
	go relay(server, client)
	relay(client, server)
}

// deadPort opens a connection and names its local port. While the connection is
// open, nobody can listen there.
func deadPort(ts *testscript.TestScript, _ []string) {
	conn, err := net.Dial("tcp", hostsOf(ts)["URL"].Listener.Addr().String())
	ts.Check(err)
	ts.Defer(func() { _ = conn.Close() })
	ts.Setenv("DEAD", conn.LocalAddr().String())
}

func fill(ts *testscript.TestScript, paths []string) {
	for _, path := range paths {
		text := ts.ReadFile(path)
		for name := range hostsOf(ts) {
			text = strings.ReplaceAll(text, "@"+name+"@", ts.Getenv(name))
		}
		ts.Check(os.WriteFile(ts.MkAbs(path), []byte(text), 0o666))
	}
}

func requests(ts *testscript.TestScript, want []string) {
	var got []string
	for line := range strings.Lines(ts.ReadFile(workFile(ts, requestsFile))) {
		word, _, _ := strings.Cut(line, " ")
		isRequest := word != "hung" // as in "hung up on"
		// A GET that resumes nothing races with the request after it.
		isRacing := word == "GET" && !slices.Contains(want, "GET")
		if isRequest && !isRacing {
			got = append(got, word)
		}
	}
	if !slices.Equal(got, want) {
		ts.Fatalf("the mock saw %q", got)
	}
}

// mdkbHost starts a built mdkb on a free port.
func mdkbHost(ts *testscript.TestScript, _ []string) {
	program := commandWithStdio([]string{workFile(ts, "mdkb"), "--http"})
	program.Env = []string{"MCP_HTTP_PORT=0"}
	program.Stderr = nil
	output, err := program.StderrPipe()
	ts.Check(err)
	ts.Check(program.Start())
	ts.Defer(func() {
		_ = program.Process.Kill() // it may have ended already
		_ = program.Wait()
	})
	var address string
	_, err = fmt.Fscanf(output, "mdkb: listening on %s\n", &address)
	ts.Check(err)
	ts.Setenv("MDKB", address)
}
