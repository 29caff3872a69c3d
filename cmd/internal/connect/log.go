package connect

import (
	"cmp"
	"path/filepath"
	"time"

	"mcpcall/cmd/internal/calllog"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session"
)

// LogOptions ask for a call log.
type LogOptions struct {
	Path   string // "" for none
	Args   bool   // also log the arguments
	Errors bool   // and each error's first line
}

// ProgramName is what the log calls a process until it has given its own name.
func ProgramName(command []string) string { return secret.Shown.MaskText(filepath.Base(command[0])) }

// NewRecorder returns a recorder that hands its records to write.
func (o LogOptions) NewRecorder(secrets *secret.Masker, write func(calllog.Record)) *calllog.Recorder {
	return &calllog.Recorder{Write: write, Secrets: secrets, LogsArgs: o.Args, LogsErrors: o.Errors}
}

// FailureRecord stands in the log for a server that could not be started or opened.
func FailureRecord(recorder *calllog.Recorder, started time.Time, err error) calllog.Record {
	record := calllog.Record{
		Time:    started,
		Took:    time.Since(started),
		Server:  cmp.Or(recorder.Name, recorder.Fallback),
		Method:  "connect",
		Outcome: calllog.Cancelled,
	}
	if explained := failure.Explain(err); explained.Exit < failure.ExitSignal {
		record.Outcome = calllog.Failed
		record.Code = string(explained.Kind)
	}
	return record
}

// attachLog makes a session write the records that a tap would. finish takes the
// error of opening, which counts as one failed request.
func (c *Connector) attachLog(target Target, settings *session.Options) (finish func(openErr error)) {
	if c.Options.Log.Path == "" {
		return func(error) {}
	}
	log := c.Cleanup.openLog(c.Options.Log.Path, c.Streams.Warn)
	started := time.Now()
	recorder := c.Options.Log.NewRecorder(c.Secrets, func(record calllog.Record) {
		// Detecting the protocol version makes requests fail, through no fault of the server's.
		isDetection := record.Method == "server/discover" || record.Method == "initialize"
		if record.Outcome == calllog.OK || !isDetection {
			log.Write(record)
		}
	})
	recorder.Serial = true
	switch {
	case target.isNamed(), target.Session != "":
		recorder.Name = target.Entry.Name
	case target.IsRemote():
		recorder.Fallback = target.Label()
	default:
		recorder.Fallback = ProgramName(target.Command)
	}
	trace := settings.OnTrace
	settings.OnTrace = func(outgoing bool, text string) {
		if outgoing {
			recorder.Sent(text)
		} else {
			recorder.Received(text)
		}
		if trace != nil {
			trace(outgoing, text)
		}
	}
	return func(openErr error) {
		recorder.Close()
		if openErr != nil {
			log.Write(FailureRecord(recorder, started, openErr))
		}
	}
}
