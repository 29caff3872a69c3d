package clitest

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"
)

// gateway puts the mock behind a gateway at $GATEWAY, which passes it on in one of these ways:
//
//	sticky           only with the cookie that it has set
//	socket           on a Unix socket, as the host localhost
//	tls1.2, tls1.3   only to client.pem with client.key; its own certificate is gateway.pem
//	any other        as respell does
func gateway(ts *testscript.TestScript, args []string) {
	mock := hostsOf(ts)["URL"]
	server := httptest.NewUnstartedServer(mock)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // refused handshakes are expected
	ts.Defer(server.Close)
	switch mode := args[0]; mode {
	case "socket":
		folder, err := os.MkdirTemp("", "mcp") // the script's own has too long a path
		ts.Check(err)
		ts.Defer(func() { _ = os.RemoveAll(folder) })
		path := filepath.Join(folder, "a b.sock")
		ts.Check(server.Listener.Close())
		server.Listener, err = net.Listen("unix", path)
		ts.Check(err)
		server.Start()
		ts.Setenv("GATEWAY", "unix://"+filepath.Join(folder, "a%20b.sock"))
		return
	case "tls1.2", "tls1.3":
		server.EnableHTTP2 = true
		server.TLS = mutualTLS(ts, mode)
		server.StartTLS()
	case "sticky":
		server.Config.Handler = sticky(mock)
		server.Start()
	default:
		server.Config.Handler = respelling(mode, mock)
		server.Start()
	}
	ts.Setenv("GATEWAY", server.URL+"/mcp")
}

func mutualTLS(ts *testscript.TestScript, version string) *tls.Config {
	client := certificate(workFile(ts, "client.pem"))
	key, err := x509.MarshalPKCS8PrivateKey(client.PrivateKey)
	ts.Check(err)
	keyText := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	ts.Check(os.WriteFile(workFile(ts, "client.key"), keyText, 0o600))
	config := &tls.Config{
		Certificates: []tls.Certificate{certificate(workFile(ts, "gateway.pem"))},
		ClientAuth:   tls.RequireAndVerifyClientCert,
		ClientCAs:    x509.NewCertPool(),
	}
	config.ClientCAs.AppendCertsFromPEM([]byte(ts.ReadFile("client.pem")))
	if version == "tls1.2" {
		config.MaxVersion = tls.VersionTLS12
	}
	return config
}

// sticky is a load balancer whose other node knows no session.
func sticky(mock http.Handler) http.Handler {
	const node = "hush-node-0123456789"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie("route")
		if r.Header.Get("Mcp-Session-Id") != "" && (err != nil || cookie.Value != node) {
			http.Error(w, "no such session", http.StatusNotFound)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "route", Value: node, Path: "/", Domain: "inner.test"})
		mock.ServeHTTP(w, r)
	})
}

// respelling writes each reply by hand, since net/http would not let it lie, and then keeps the
// connection open as a gateway does. It leaves alone the reply to a client that wants no compression.
func respelling(mode string, mock http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept-Encoding") == "identity" || r.Method != http.MethodPost {
			mock.ServeHTTP(w, r)
			return
		}
		reply := httptest.NewRecorder()
		mock.ServeHTTP(reply, r)
		header := maps.Clone(reply.Header())
		body := reply.Body.Bytes()
		if len(body) > 0 {
			body = respell(mode, header, body)
		}
		if mode == "gzip-stream" && header.Get("Content-Type") == "text/event-stream" {
			const trailer = 8
			header.Set("Content-Encoding", "gzip")
			body = compress(body)
			body = body[:len(body)-trailer]
		} else if header.Get("Content-Length") == "" && header.Get("Transfer-Encoding") == "" {
			header.Set("Content-Length", strconv.Itoa(len(body)))
		}
		header.Set("Connection", "close")
		conn, _, err := http.NewResponseController(w).Hijack()
		check(err)
		defer conn.Close() //nolint:errcheck // the client may have left
		fmt.Fprintf(conn, "HTTP/1.1 %d Reply\r\n", reply.Code)
		_ = header.Write(conn) // the client may have left
		fmt.Fprintf(conn, "\r\n%s", body)
		if !strings.HasSuffix(mode, "cut") && mode != "gzip-stream" {
			_, _ = io.Copy(io.Discard, conn) // until the client leaves
		}
	})
}

func respell(mode string, header http.Header, body []byte) []byte {
	half := len(body) / 2
	switch mode {
	case "gzip":
		header.Set("Content-Encoding", "gzip")
		return append(compress(body[:half]), compress(body[half:])...)
	case "gzip-length":
		header.Set("Content-Encoding", "gzip")
		header.Set("Content-Length", strconv.Itoa(len(body)))
		return compress(body)
	case "gzip-unsaid":
		return compress(body)
	case "gzip-untrue":
		header.Set("Content-Encoding", "gzip")
	case "gzip-newline":
		header.Set("Content-Encoding", "gzip")
		return append(compress(body), '\n')
	case "gzip-stream": // respelling does it, since it has no length
	case "br":
		header.Set("Content-Encoding", mode)
		return append([]byte("\x0b\x0d\x80"), body...)
	case "br-untrue", "utf-8":
		header.Set("Content-Encoding", strings.TrimSuffix(mode, "-untrue"))
	case "chunks-cut":
		header.Set("Transfer-Encoding", "chunked")
		return bytes.TrimSpace(body)
	case "cut":
		header.Set("Content-Length", strconv.Itoa(len(body)))
		return body[:half]
	case "characters":
		header.Set("Content-Length", strconv.Itoa(utf8.RuneCount(body)))
	case "chunks-unsaid":
		return fmt.Appendf(nil, "%x\r\n%s\r\n0\r\n\r\n", len(body), body)
	case "chunks-untrue":
		header.Set("Transfer-Encoding", "chunked")
		return append(body, "\r\n"...)
	case "utf-16":
		return append([]byte("\xff\xfe"), bytes.Join(append(bytes.Split(body, nil), nil), []byte{0})...)
	default:
		panic("no gateway is called " + mode)
	}
	return body
}

func compress(text []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(text) // a buffer takes everything
	check(writer.Close())
	return packed.Bytes()
}
