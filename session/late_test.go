package session_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/session"
	"mcpcall/session/transport"
)

// slowSSEServer is an in-memory HTTP+SSE server. It ignores cancellation, and
// answers each request after the number of seconds in its params.
type slowSSEServer struct {
	stream *io.PipeWriter
}

func (s *slowSSEServer) RoundTrip(request *http.Request) (*http.Response, error) {
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody}
	if request.Method == http.MethodGet {
		response.Body, s.stream = io.Pipe()
		s.writeAfter(0, "event: endpoint\ndata: /messages\n\n")
		return response, nil
	}
	body, err := io.ReadAll(request.Body)
	if id := gjson.GetBytes(body, "id"); id.Exists() {
		delay := time.Duration(gjson.GetBytes(body, "params.seconds").Int()) * time.Second
		const format = `{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":%q,"for":%[1]s}}`
		s.writeAfter(delay, "data: "+fmt.Sprintf(format, id.Raw, legacy)+"\n\n")
	}
	return response, err
}

func (s *slowSSEServer) writeAfter(delay time.Duration, event string) {
	time.AfterFunc(delay, func() { fmt.Fprint(s.stream, event) })
}

// This uses a real transport, since that is what drops the late reply.
func TestReplyAfterCancellationIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		endpoint := transport.Endpoint{URL: "http://a.test", Kind: transport.SSE, RoundTripper: &slowSSEServer{}}
		failOnFault := func(warning transport.Warning) {
			if warning.Fault {
				t.Errorf("warned: %s", warning.Message)
			}
		}
		client, err := session.Open(t.Context(), endpoint.Dial, session.Options{Wait: wait, OnWarning: failOnFault})
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()

		start := time.Now()
		_, err = client.Request(t.Context(), "sleep", `{"seconds":11}`)
		if errorText(err) != "no answer to sleep within 10s" {
			t.Fatalf("got the error %v", err)
		}
		result, err := client.Request(t.Context(), "sleep", `{"seconds":5}`)
		took := time.Since(start)
		if err != nil || result.Get("for").Int() != 3 || took != 15*time.Second {
			t.Errorf("got %s, %v after %s; want the answer to id 3 after 15s", result, err, took)
		}
	})
}
