package cmd

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/calllog"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session"
)

const groupLog = "Call log"

// logOptions are the flags of the commands that write a call log.
type logOptions struct {
	path     string
	withArgs bool
}

func (o *logOptions) register(flags *pflag.FlagSet) {
	flags.StringVar(&o.path, "log", "", "append a record of each request to `FILE`, for mcpcall stats")
	flags.BoolVar(&o.withArgs, "log-args", false, "also log arguments, with secret-looking ones masked")
}

// registerLog gives a command that connects the flags for a call log.
func (o *connectOptions) registerLog(command *cobra.Command) {
	flagGroup(command, groupLog, o.log.register)
}

func (a *app) newRecorder(t target, options logOptions, write func(calllog.Record)) *calllog.Recorder {
	recorder := &calllog.Recorder{Write: write, Fallback: t.label()}
	if t.name != defaultName {
		recorder.Name = t.name
	} else if t.url == "" {
		recorder.Fallback = secret.MaskURL(filepath.Base(t.command[0]))
	}
	if options.withArgs {
		recorder.Args = &a.secrets
	}
	return recorder
}

// connectRecord stands for a server that could not be started or opened.
func connectRecord(server string, started time.Time, err error) calllog.Record {
	record := calllog.Record{Time: started, Took: time.Since(started), Server: server, Method: "connect", Outcome: calllog.Cancelled}
	if f := explain(err); f.exit < exitSignal {
		record.Outcome, record.Code = calllog.Failed, f.kind
	}
	return record
}

// sharedLog returns the log of this run, which cleanUp closes.
func (a *app) sharedLog(path string) *calllog.Log {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.log == nil {
		a.log = calllog.Open(path, a.Warn)
	}
	return a.log
}

// logSession makes a session write the records that a tap would. finish takes
// the error of opening, which counts as one failed request.
func (a *app) logSession(t target, options logOptions, settings *session.Options) (finish func(openErr error)) {
	if options.path == "" {
		return func(error) {}
	}
	log, started := a.sharedLog(options.path), time.Now()
	recorder := a.newRecorder(t, options, func(record calllog.Record) {
		// Detecting the era fails on purpose, which is no fault of the server's.
		if record.Outcome == calllog.OK || record.Method != "server/discover" && record.Method != "initialize" {
			log.Write(record)
		}
	})
	recorder.Serial = true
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
		if recorder.Close(); openErr != nil {
			log.Write(connectRecord(cmp.Or(recorder.Name, recorder.Fallback), started, openErr))
		}
	}
}
