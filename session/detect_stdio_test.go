package session_test

import (
	"testing"
	"time"

	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

func exiting(status int) reply { return reply{err: &transport.ExitError{Status: status}} }

func TestDetectAfterAnExit(t *testing.T) {
	runDetections(t, transport.Stdio, []detection{
		{
			name: "an exit on the probe leads to a start without it",
			scripts: []script{
				{discover: []reply{exiting(1)}},
				{initialize: []reply{agreeing(legacy)}},
			},
			wantLog: []string{
				"0s server/discover",
				"0s close",
				"0s initialize 2025-11-25",
				"0s notifications/initialized",
			},
			wantRevision: legacy,
			wantReason:   exited,
		},
		{
			name: "an exit on the message after silence",
			scripts: []script{
				{initialize: []reply{exiting(1)}},
				{initialize: []reply{agreeing(legacy)}},
			},
			wantLog: []string{
				"0s server/discover",
				"1.05s initialize 2025-11-25",
				"1.05s close",
				"1.05s initialize 2025-11-25",
				"1.05s notifications/initialized",
			},
			wantRevision: legacy,
			wantReason:   exited,
			wantTime:     1050 * time.Millisecond,
		},
		{
			name: "an exit on the message after an error",
			scripts: []script{
				{
					discover:   []reply{refusing(jsonrpc.CodeMethodNotFound)},
					initialize: []reply{exiting(1)},
				},
				{initialize: []reply{agreeing(legacy)}},
			},
			wantLog: []string{
				"0s server/discover",
				"0s disown stderr",
				"0s initialize 2025-11-25",
				"0s close",
				"0s initialize 2025-11-25",
				"0s notifications/initialized",
			},
			wantRevision: legacy,
			wantReason:   exited,
		},
		{
			name: "a second exit is reported",
			scripts: []script{
				{discover: []reply{exiting(1)}},
				{initialize: []reply{exiting(2)}},
			},
			wantLog: []string{
				"0s server/discover",
				"0s close",
				"0s initialize 2025-11-25",
				"0s close",
			},
			wantErr: "the server exited with status 2 before it answered",
		},
		{
			name: "no restart if the probe was never read",
			scripts: []script{{
				discover: []reply{{err: &transport.ExitError{Status: 1, NeverRead: true}}},
			}},
			wantLog: []string{"0s server/discover", "0s close"},
			wantErr: "the server exited with status 1 before it answered",
		},
		{
			name: "a modern server's exit was not caused by the probe",
			scripts: []script{
				{discover: []reply{exiting(1)}},
				{initialize: []reply{supportingOnly(modern)}},
			},
			wantLog: []string{
				"0s server/discover",
				"0s close",
				"0s initialize 2025-11-25",
				"0s close",
			},
			wantErr: "the server exited with status 1 before it answered",
		},
	})
}

// Silence lasts 1.05 s: 50 ms until the probe is seen to be read, then one second.
// After initialize succeeds, the probe gets 200 ms more.
func TestDetectAfterSilence(t *testing.T) {
	runDetections(t, transport.Stdio, []detection{
		{
			name:         "an answer just in time",
			scripts:      []script{{discover: []reply{offering(modern).after(1049 * time.Millisecond)}}},
			wantLog:      []string{"0s server/discover"},
			wantRevision: modern,
			wantReason:   discovered,
			wantTime:     1049 * time.Millisecond,
		},
		{
			name:    "the probe is ignored",
			scripts: []script{{initialize: []reply{agreeing(legacy)}}},
			wantLog: []string{
				"0s server/discover",
				"1.05s initialize 2025-11-25",
				"1.25s notifications/initialized",
			},
			wantRevision: legacy,
			wantReason:   silent,
			wantTime:     1250 * time.Millisecond,
		},
		{
			name:    "a short wait shortens the silence",
			options: session.Options{Wait: time.Second},
			scripts: []script{{initialize: []reply{agreeing(legacy)}}},
			wantLog: []string{
				"0s server/discover",
				"550ms initialize 2025-11-25",
				"750ms notifications/initialized",
			},
			wantRevision: legacy,
			wantReason:   silent,
			wantTime:     750 * time.Millisecond,
		},
		{
			name:     "everything is ignored",
			scripts:  []script{{}},
			wantLog:  []string{"0s server/discover", "1.05s initialize 2025-11-25", "1m1.05s close"},
			wantErr:  "no answer to initialize within 1m0s",
			wantTime: 61050 * time.Millisecond,
		},
		{
			name:         "a slow start is not silence",
			scripts:      []script{{startTime: 30 * time.Second, discover: []reply{offering(modern)}}},
			wantLog:      []string{"0s server/discover"},
			wantRevision: modern,
			wantReason:   discovered,
			wantTime:     30 * time.Second,
		},
		{
			name: "silence counts from when the probe was read",
			scripts: []script{{
				startTime:  5010 * time.Millisecond,
				initialize: []reply{agreeing(legacy)},
			}},
			wantLog: []string{
				"0s server/discover",
				"6.05s initialize 2025-11-25",
				"6.25s notifications/initialized",
			},
			wantRevision: legacy,
			wantReason:   silent,
			wantTime:     6250 * time.Millisecond,
		},
		{
			name: "or from when it was sent, if the system cannot tell",
			scripts: []script{{
				startTime:    5 * time.Second,
				hidesReading: true,
				initialize:   []reply{agreeing(legacy)},
			}},
			wantLog: []string{
				"0s server/discover",
				"1.05s initialize 2025-11-25",
				"5.2s notifications/initialized",
			},
			wantRevision: legacy,
			wantReason:   silent,
			wantTime:     5200 * time.Millisecond,
		},
		{
			name:     "the probe is never read",
			scripts:  []script{{startTime: time.Hour}},
			wantLog:  []string{"0s server/discover", "1m0s close"},
			wantErr:  "no answer to server/discover within 1m0s",
			wantTime: time.Minute,
		},
	})
}

// A busy server answers the probe only after initialize has been sent too.
func TestDetectOnABusyServer(t *testing.T) {
	runDetections(t, transport.Stdio, []detection{
		{
			name: "a late error for the probe",
			scripts: []script{{
				discover:   []reply{refusing(jsonrpc.CodeMethodNotFound).after(2 * time.Second)},
				initialize: []reply{agreeing(legacy).after(3 * time.Second)},
			}},
			wantLog: []string{
				"0s server/discover",
				"1.05s initialize 2025-11-25",
				"4.05s notifications/initialized",
			},
			wantRevision: legacy,
			wantReason:   silent,
			wantTime:     4050 * time.Millisecond,
		},
		{
			name: "the probe succeeds, then initialize fails",
			scripts: []script{{
				discover:   []reply{offering(modern).after(2 * time.Second)},
				initialize: []reply{refusing(0).after(1 * time.Second)},
			}},
			wantLog:      []string{"0s server/discover", "1.05s initialize 2025-11-25"},
			wantRevision: modern,
			wantReason:   discovered,
			wantTime:     2050 * time.Millisecond,
		},
		{
			name: "initialize fails, then the probe succeeds",
			scripts: []script{{
				discover:   []reply{offering(modern).after(2 * time.Second)},
				initialize: []reply{refusing(0)},
			}},
			wantLog:      []string{"0s server/discover", "1.05s initialize 2025-11-25"},
			wantRevision: modern,
			wantReason:   discovered,
			wantTime:     2 * time.Second,
		},
		{
			name:     "initialize fails, and the probe gets one more second",
			scripts:  []script{{initialize: []reply{refusing(0)}}},
			wantLog:  []string{"0s server/discover", "1.05s initialize 2025-11-25", "2.05s close"},
			wantErr:  "the server refused initialize: error 0: no",
			wantTime: 2050 * time.Millisecond,
		},
		{
			name: "after -32022 for initialize the probe gets the whole wait",
			scripts: []script{{
				discover:   []reply{offering(modern).after(50 * time.Second)},
				initialize: []reply{supportingOnly(modern)},
			}},
			wantLog:      []string{"0s server/discover", "1.05s initialize 2025-11-25"},
			wantRevision: modern,
			wantReason:   discovered,
			wantTime:     50 * time.Second,
		},
		{
			name: "both succeed, the probe first",
			scripts: []script{
				{
					discover:   []reply{offering(modern).after(2 * time.Second)},
					initialize: []reply{agreeing(legacy).after(1 * time.Second)},
				},
				{discover: []reply{offering(modern).after(5 * time.Second)}},
			},
			wantLog: []string{
				"0s server/discover",
				"1.05s initialize 2025-11-25",
				"2.05s close",
				"2.05s server/discover",
			},
			wantRevision: modern,
			wantReason:   discovered,
			wantTime:     7050 * time.Millisecond,
		},
		{
			name: "both succeed, initialize first",
			scripts: []script{
				{
					discover:   []reply{offering(modern).after(1249 * time.Millisecond)},
					initialize: []reply{agreeing(legacy)},
				},
				{discover: []reply{offering(modern)}},
			},
			wantLog: []string{
				"0s server/discover",
				"1.05s initialize 2025-11-25",
				"1.249s close",
				"1.249s server/discover",
			},
			wantRevision: modern,
			wantReason:   discovered,
			wantTime:     1249 * time.Millisecond,
		},
		{
			name: "the probe succeeds, and initialize stays unanswered",
			scripts: []script{
				{discover: []reply{offering(modern).after(2 * time.Second)}},
				{discover: []reply{offering(modern)}},
			},
			wantLog: []string{
				"0s server/discover",
				"1.05s initialize 2025-11-25",
				"3s close",
				"3s server/discover",
			},
			wantRevision: modern,
			wantReason:   discovered,
			wantTime:     3 * time.Second,
		},
	})
}
