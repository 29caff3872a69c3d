package transport

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"mcpcall/jsonrpc"
)

// resetStreams speaks just enough HTTP/2 to answer each request with PROTOCOL_ERROR.
func resetStreams(conn io.ReadWriter, requests *atomic.Int64) {
	const (
		preface                  = 24      // its length
		headers, reset, settings = 1, 3, 4 // frame types
		protocolError            = 1
	)
	_, _ = io.CopyN(io.Discard, conn, preface)
	_, _ = conn.Write([]byte{0, 0, 0, settings, 0, 0, 0, 0, 0})
	for head := make([]byte, 9); requests.Load() < 2; {
		if _, err := io.ReadFull(conn, head); err != nil {
			return
		}
		_, _ = io.CopyN(io.Discard, conn, int64(head[0])<<16|int64(head[1])<<8|int64(head[2]))
		if head[3] == headers {
			requests.Add(1)
			_, _ = conn.Write([]byte{0, 0, 4, reset, 0, head[5], head[6], head[7], head[8], 0, 0, 0, protocolError})
		}
	}
}

func TestResetCallIsNotSentAgain(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", server.TLS)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // it only ends the loop below
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				resetStreams(conn, &requests)
				_ = conn.Close()
			}()
		}
	}()
	endpoint := Endpoint{URL: "https://" + listener.Addr().String(), RoundTripper: server.Client().Transport}
	conn, err := endpoint.Dial(t.Context(), Events{})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	call := Request{Message: jsonrpc.Message{ID: "1", Method: "tools/call"}, Header: http.Header{}}
	if _, err := conn.RoundTrip(t.Context(), call); err == nil || requests.Load() != 1 {
		t.Errorf("sent %d times, %v", requests.Load(), err)
	}
}
