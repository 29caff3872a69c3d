package transport

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"mcpcall/jsonrpc"
)

// frames are what a server sends, by the time since the request.
type frames map[time.Duration]string

func resultFrame(id, result string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"result":` + result + `}`
}

func nullIDError(code string) string {
	return `{"jsonrpc":"2.0","id":null,"error":{"code":` + code + `,"message":"no"}}`
}

// matching is one case of a request with the id 2, which waits for its answer.
type matching struct {
	name   string
	before func(*inbox) // what happened earlier on the connection
	from   source
	frames frames

	want       string // the result, or the text of the error
	wantTime   time.Duration
	wantTopics []string
}

func (m matching) run(t *testing.T) {
	var mu sync.Mutex
	var topics []string
	in := newInbox(Events{Warning: func(warning Warning) {
		mu.Lock()
		defer mu.Unlock()
		topics = append(topics, warning.Topic)
	}})
	if m.before != nil {
		m.before(in)
	}
	send := func(context.Context, Request) error {
		for delay, frame := range m.frames {
			time.AfterFunc(delay, func() {
				if err := in.deliver(frame, m.from); err != nil {
					in.fail(err)
				}
			})
		}
		return nil
	}
	start := time.Now()
	request := Request{Message: jsonrpc.Message{ID: "2", Method: "tools/call"}}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	response, err := in.roundTrip(ctx, request, send)
	got := response.Result
	if err != nil {
		got = err.Error()
	} else if response.Error != nil {
		got = response.Error.Error()
	}
	if took := time.Since(start); got != m.want || took != m.wantTime {
		t.Errorf("got %s after %s, want %s after %s", got, took, m.want, m.wantTime)
	}

	time.Sleep(time.Minute) // a grace period that is still running must do no harm
	if err == nil && in.life.Err() != nil {
		t.Errorf("the connection failed later: %v", context.Cause(in.life))
	}
	mu.Lock()
	defer mu.Unlock()
	if !slices.Equal(topics, m.wantTopics) {
		t.Errorf("warned of %q, want %q", topics, m.wantTopics)
	}
}

func runMatchings(t *testing.T, cases []matching) {
	for _, each := range cases {
		t.Run(each.name, func(t *testing.T) { synctest.Test(t, each.run) })
	}
}

func sendNotification(in *inbox) { in.setNotified(true) }

func cancelRequestOne(in *inbox) {
	request := jsonrpc.Message{ID: "1", Method: "tools/call"}
	in.expect(request)
	in.forget(request)
}

func TestKnownID(t *testing.T) {
	runMatchings(t, []matching{
		{
			name:   "unchanged",
			frames: frames{0: resultFrame("2", "7")},
			want:   "7",
		},
		{
			name:       "a string for a number",
			frames:     frames{0: resultFrame(`"2"`, "7")},
			want:       "7",
			wantTopics: []string{"id"},
		},
		{
			name:       "a float for an integer",
			frames:     frames{0: resultFrame("2.0", "7")},
			want:       "7",
			wantTopics: []string{"id"},
		},
		{
			name:       "an earlier request is answered again",
			frames:     frames{0: resultFrame("1", "0"), 5 * time.Second: resultFrame("2", "7")},
			want:       "7",
			wantTime:   5 * time.Second,
			wantTopics: []string{"twice"},
		},
		{
			name:     "a cancelled request is answered",
			before:   cancelRequestOne,
			frames:   frames{0: resultFrame("1", "0"), 5 * time.Second: resultFrame("2", "7")},
			want:     "7",
			wantTime: 5 * time.Second,
		},
	})
}

func TestUnknownID(t *testing.T) {
	runMatchings(t, []matching{
		{
			name:       "fails after two seconds",
			frames:     frames{time.Second: resultFrame("99", "7")},
			want:       "the server answered with id 99, but the request had id 2",
			wantTime:   3 * time.Second,
			wantTopics: []string{"stray"},
		},
		{
			name: "the real answer follows in time",
			frames: frames{
				0:                       resultFrame("99", "0"),
				1999 * time.Millisecond: resultFrame("2", "7"),
			},
			want:       "7",
			wantTime:   1999 * time.Millisecond,
			wantTopics: []string{"stray"},
		},
		{
			name:       "another does not extend the grace",
			frames:     frames{0: resultFrame("99", "7"), time.Second: resultFrame("98", "7")},
			want:       "the server answered with id 99, but the request had id 2",
			wantTime:   2 * time.Second,
			wantTopics: []string{"stray", "stray"},
		},
		{
			name:       "is accepted as the whole body of an HTTP response",
			from:       source{owner: "2", whole: true},
			frames:     frames{0: resultFrame("99", "7")},
			want:       "7",
			wantTopics: []string{"id"},
		},
		{
			name:       "but not as one event of its stream",
			from:       source{owner: "2"},
			frames:     frames{0: resultFrame("99", "7")},
			want:       "the server answered with id 99, but the request had id 2",
			wantTime:   2 * time.Second,
			wantTopics: []string{"stray"},
		},
	})
}

func TestNullID(t *testing.T) {
	runMatchings(t, []matching{
		{
			name:   "an error is the answer",
			frames: frames{0: nullIDError("-32700")},
			want:   "error -32700: no",
		},
		{
			name:       "a result is the answer, with a warning",
			frames:     frames{0: resultFrame("null", "7")},
			want:       "7",
			wantTopics: []string{"id"},
		},
		{
			name:       "the oldest request gets it",
			before:     func(in *inbox) { in.expect(jsonrpc.Message{ID: "10", Method: "ping"}) },
			frames:     frames{0: resultFrame("null", "7")},
			want:       "7",
			wantTopics: []string{"id"},
		},
		{
			name:       "after a notification, method not found is skipped",
			before:     sendNotification,
			frames:     frames{0: nullIDError("-32601"), 5 * time.Second: resultFrame("2", "7")},
			want:       "7",
			wantTime:   5 * time.Second,
			wantTopics: []string{"unasked"},
		},
		{
			name:       "after a notification, an empty result is skipped",
			before:     sendNotification,
			frames:     frames{0: resultFrame("null", "{}"), 5 * time.Second: resultFrame("2", "7")},
			want:       "7",
			wantTime:   5 * time.Second,
			wantTopics: []string{"unasked"},
		},
		{
			name:       "after a notification, another error counts after two seconds",
			before:     sendNotification,
			frames:     frames{0: nullIDError("-32600")},
			want:       "error -32600: no",
			wantTime:   2 * time.Second,
			wantTopics: []string{"stray"},
		},
		{
			name:   "unless the real answer follows in time",
			before: sendNotification,
			frames: frames{
				0:                       nullIDError("-32600"),
				1999 * time.Millisecond: resultFrame("2", "7"),
			},
			want:       "7",
			wantTime:   1999 * time.Millisecond,
			wantTopics: []string{"stray"},
		},
	})
}

func TestPrintedAnswer(t *testing.T) {
	runMatchings(t, []matching{
		{
			name: "the real answer follows in time",
			frames: frames{
				0:                       "{ jsonrpc: '2.0', id: 2, result: 0 }",
				1999 * time.Millisecond: resultFrame("2", "7"),
			},
			want:       "7",
			wantTime:   1999 * time.Millisecond,
			wantTopics: []string{"noise"},
		},
		{
			name:       "fails after two seconds",
			frames:     frames{0: "{ jsonrpc: '2.0', id: 2, result: 0 }"},
			want:       "the server's answer is not valid JSON: { jsonrpc: '2.0', id: 2, result: 0 }",
			wantTime:   2 * time.Second,
			wantTopics: []string{"noise"},
		},
	})
}
