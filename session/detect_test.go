package session_test

import (
	"io"
	"testing"
	"testing/synctest"
	"time"

	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

const (
	modern = session.CurrentRevision
	legacy = "2025-11-25"
)

// Values of Server.Reason.
const (
	discovered    = "the server answered server/discover"
	unknownMethod = "the server does not know server/discover"
	noNewer       = "the server offers no newer one"
	silent        = "the server did not answer server/discover"
	exited        = "the server exited after server/discover"
)

const noneInCommon = "the server speaks protocol revision 2099-01-01, " +
	"not 2026-07-28, 2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05"

// detection is one case of Open against a fake server.
type detection struct {
	name    string
	options session.Options
	scripts []script

	wantLog      []string
	wantRevision string
	wantReason   string
	wantErr      string
	wantTime     time.Duration // until Open returns
}

func runDetections(t *testing.T, kind transport.Kind, cases []detection) {
	for _, each := range cases {
		t.Run(each.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { each.run(t, kind) })
		})
	}
}

func (d detection) run(t *testing.T, kind transport.Kind) {
	server := newFakeServer(kind, d.scripts...)
	client, err := session.Open(t.Context(), server.dial, d.options)
	server.wantOutcome(t, err, d.wantErr, d.wantTime)
	server.wantLog(t, d.wantLog...)
	if err != nil {
		return
	}
	defer client.Close()
	got := client.Server()
	if got.Revision != d.wantRevision || got.Reason != d.wantReason {
		t.Errorf("chose %s because %q, want %s because %q", got.Revision, got.Reason, d.wantRevision, d.wantReason)
	}
}

func TestDetectFromAnAnswer(t *testing.T) {
	runDetections(t, transport.Stdio, []detection{
		{
			name:         "a modern server",
			scripts:      []script{{discover: []reply{offering(modern)}}},
			wantLog:      []string{"0s server/discover"},
			wantRevision: modern,
			wantReason:   discovered,
		},
		{
			name: "an error leads to initialize on the same pipe",
			scripts: []script{{
				discover:   []reply{refusing(jsonrpc.CodeMethodNotFound)},
				initialize: []reply{agreeing(legacy)},
			}},
			wantLog: []string{
				"0s server/discover",
				"0s disown stderr",
				"0s initialize 2025-11-25",
				"0s notifications/initialized",
			},
			wantRevision: legacy,
			wantReason:   unknownMethod,
		},
		{
			name: "so does an answer with neither result nor error",
			scripts: []script{{
				discover:   []reply{{delay: time.Millisecond}},
				initialize: []reply{agreeing(legacy)},
			}},
			wantLog: []string{
				"0s server/discover",
				"1ms disown stderr",
				"1ms initialize 2025-11-25",
				"1ms notifications/initialized",
			},
			wantRevision: legacy,
			wantReason:   unknownMethod,
			wantTime:     time.Millisecond,
		},
		{
			name: "-32022 names the legacy version to ask for",
			scripts: []script{{
				discover:   []reply{supportingOnly("2025-06-18")},
				initialize: []reply{agreeing("2025-06-18")},
			}},
			wantLog: []string{
				"0s server/discover",
				"0s disown stderr",
				"0s initialize 2025-06-18",
				"0s notifications/initialized",
			},
			wantRevision: "2025-06-18",
			wantReason:   noNewer,
		},
		{
			name:    "-32022 with no version in common",
			scripts: []script{{discover: []reply{supportingOnly("2099-01-01")}}},
			wantLog: []string{"0s server/discover", "0s close"},
			wantErr: noneInCommon,
		},
		{
			name:         "-32022 that lists the refused version is tried once more",
			scripts:      []script{{discover: []reply{supportingOnly(modern), offering(modern)}}},
			wantLog:      []string{"0s server/discover", "0s server/discover"},
			wantRevision: modern,
			wantReason:   discovered,
		},
		{
			name:    "but not twice",
			scripts: []script{{discover: []reply{supportingOnly(modern), supportingOnly(modern)}}},
			wantLog: []string{"0s server/discover", "0s server/discover", "0s close"},
			wantErr: "the server refused server/discover: error -32022: no",
		},
		{
			name: "unknown versions, and initialize is refused",
			scripts: []script{{
				discover:   []reply{offering("2099-01-01")},
				initialize: []reply{refusing(jsonrpc.CodeMethodNotFound)},
			}},
			wantLog: []string{
				"0s server/discover",
				"0s disown stderr",
				"0s initialize 2025-11-25",
				"0s close",
			},
			wantErr: noneInCommon,
		},
		{
			name: "both requests are refused",
			scripts: []script{{
				discover:   []reply{refusing(jsonrpc.CodeMethodNotFound)},
				initialize: []reply{refusing(jsonrpc.CodeMethodNotFound)},
			}},
			wantLog: []string{
				"0s server/discover",
				"0s disown stderr",
				"0s initialize 2025-11-25",
				"0s close",
			},
			wantErr: "the server refused initialize: error -32601: no",
		},
	})
}

func httpStatus(status int) reply { return reply{err: &transport.ReplyError{Status: status}} }

func TestDetectOnHTTP(t *testing.T) {
	runDetections(t, transport.HTTP, []detection{
		{
			name:         "a modern server",
			scripts:      []script{{discover: []reply{offering(modern)}}},
			wantLog:      []string{"0s server/discover [2026-07-28]"},
			wantRevision: modern,
			wantReason:   discovered,
		},
		{
			name:         "a slow answer is not silence",
			scripts:      []script{{discover: []reply{offering(modern).after(30 * time.Second)}}},
			wantLog:      []string{"0s server/discover [2026-07-28]"},
			wantRevision: modern,
			wantReason:   discovered,
			wantTime:     30 * time.Second,
		},
		{
			name: "an answer that lists only a legacy version",
			scripts: []script{{
				discover:   []reply{offering("2025-06-18")},
				initialize: []reply{agreeing("2025-06-18")},
			}},
			wantLog: []string{
				"0s server/discover [2026-07-28]",
				"0s initialize 2025-06-18",
				"0s notifications/initialized [2025-06-18]",
			},
			wantRevision: "2025-06-18",
			wantReason:   noNewer,
		},
		{
			name:    "-32022 with no version in common",
			scripts: []script{{discover: []reply{supportingOnly("2099-01-01")}}},
			wantLog: []string{"0s server/discover [2026-07-28]", "0s close"},
			wantErr: noneInCommon,
		},
		{
			name:    "-32020 is a modern error",
			scripts: []script{{discover: []reply{refusing(-32020)}}},
			wantLog: []string{"0s server/discover [2026-07-28]", "0s close"},
			wantErr: "the server refused server/discover: error -32020: no",
		},
		{
			name: "-32020 for initialize points back to the probe",
			scripts: []script{{
				discover:   []reply{httpStatus(500)},
				initialize: []reply{refusing(-32020)},
			}},
			wantLog: []string{
				"0s server/discover [2026-07-28]",
				"0s initialize 2025-11-25",
				"0s close",
			},
			wantErr: "the server answered HTTP 500 Internal Server Error",
		},
		{
			name: "-32022 for initialize leads to a second probe",
			scripts: []script{{
				discover:   []reply{httpStatus(503), offering(modern)},
				initialize: []reply{supportingOnly(modern)},
			}},
			wantLog: []string{
				"0s server/discover [2026-07-28]",
				"0s initialize 2025-11-25",
				"0s server/discover [2026-07-28]",
			},
			wantRevision: modern,
			wantReason:   discovered,
		},
		{
			name: "401 counts only once initialize gets it too",
			scripts: []script{{
				discover:   []reply{httpStatus(401)},
				initialize: []reply{httpStatus(401)},
			}},
			wantLog: []string{
				"0s server/discover [2026-07-28]",
				"0s initialize 2025-11-25",
				"0s close",
			},
			wantErr: "the server answered HTTP 401 Unauthorized",
		},
		{
			name: "a failure to connect says nothing of the version",
			scripts: []script{{
				discover: []reply{{err: &transport.ConnectError{Host: "a.test", Err: io.EOF}}},
			}},
			wantLog: []string{"0s server/discover [2026-07-28]", "0s close"},
			wantErr: "cannot connect to a.test: EOF",
		},
		{
			name:     "nor does a timeout",
			scripts:  []script{{}},
			wantLog:  []string{"0s server/discover [2026-07-28]", "1m0s close"},
			wantErr:  "no answer to server/discover within 1m0s",
			wantTime: time.Minute,
		},
	})
}

// initialize must not carry the probe's version header either.
func TestAnyOtherHTTPReplyLeadsToInitialize(t *testing.T) {
	for name, probe := range map[string]reply{
		"empty 200":          httpStatus(200),
		"400":                httpStatus(400),
		"401":                httpStatus(401),
		"403":                httpStatus(403),
		"500":                httpStatus(500),
		"JSON-RPC error":     refusing(jsonrpc.CodeMethodNotFound),
		"empty result":       {result: "{}"},
		"dropped connection": {err: io.ErrUnexpectedEOF},
	} {
		runDetections(t, transport.HTTP, []detection{{
			name:    name,
			scripts: []script{{discover: []reply{probe}, initialize: []reply{agreeing(legacy)}}},
			wantLog: []string{
				"0s server/discover [2026-07-28]",
				"0s initialize 2025-11-25",
				"0s notifications/initialized [2025-11-25]",
			},
			wantRevision: legacy,
			wantReason:   unknownMethod,
		}})
	}
}

func TestSSEIsNotProbed(t *testing.T) {
	runDetections(t, transport.SSE, []detection{
		{
			name:    "a legacy server",
			scripts: []script{{initialize: []reply{agreeing(legacy)}}},
			wantLog: []string{
				"0s initialize 2025-11-25",
				"0s notifications/initialized [2025-11-25]",
			},
			wantRevision: legacy,
			wantReason:   "HTTP+SSE needs the handshake",
		},
	})
}

func TestPinnedVersionSkipsDetection(t *testing.T) {
	runDetections(t, transport.Stdio, []detection{
		{
			name:         "modern",
			options:      session.Options{Protocol: modern},
			scripts:      []script{{discover: []reply{offering(modern).after(5 * time.Second)}}},
			wantLog:      []string{"0s server/discover"},
			wantRevision: modern,
			wantReason:   "it was asked for",
			wantTime:     5 * time.Second,
		},
		{
			name:    "modern, with no fallback",
			options: session.Options{Protocol: modern},
			scripts: []script{{
				discover:   []reply{refusing(jsonrpc.CodeMethodNotFound)},
				initialize: []reply{agreeing(legacy)},
			}},
			wantLog: []string{"0s server/discover", "0s close"},
			wantErr: "the server does not speak protocol revision 2026-07-28",
		},
		{
			name:         "any legacy version",
			options:      session.Options{Protocol: session.Legacy},
			scripts:      []script{{initialize: []reply{agreeing("2024-11-05")}}},
			wantLog:      []string{"0s initialize 2025-11-25", "0s notifications/initialized"},
			wantRevision: "2024-11-05",
			wantReason:   "the handshake was asked for",
		},
		{
			name:    "one legacy version",
			options: session.Options{Protocol: "2025-06-18"},
			scripts: []script{{initialize: []reply{agreeing(legacy)}}},
			wantLog: []string{"0s initialize 2025-06-18", "0s close"},
			wantErr: "the server speaks protocol revision 2025-11-25, not 2025-06-18",
		},
	})
}
