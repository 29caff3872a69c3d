package held

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"time"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/suggest"
	"mcpcall/cmd/internal/textfile"
)

// State says whether a session is running, and else how it ended.
type State string

// The states.
const (
	Running State = "running"
	Stopped State = "stopped"
	Idle    State = "idle"
	Died    State = "died"   // the server did, or it forgot the session
	Killed  State = "killed" // the holder was
	Failed  State = "failed" // to start
)

// MarkVariable has a value of its own in the processes of each session's server.
const MarkVariable = "MCPCALL_SESSION_ID"

// Record is what is known of a session without its holder. It is on disk, so it holds no secret.
type Record struct {
	State   State
	PID     int
	Mark    string // the value of MarkVariable
	Target  string // masked, to be shown
	Started time.Time
	Idle    time.Duration
	// Dir and Args are those of the command that started it. Args is nil if it had a secret.
	Dir  string
	Args []string

	Ended  time.Time
	Reason *failure.Error // masked; its message follows "it ended:"
}

func (f Folder) recordPath() string { return filepath.Join(f.path, "record.json") }

// Record returns the zero Record for a session that has none that can be read.
func (f Folder) Record() Record {
	var record Record
	text, _ := os.ReadFile(f.recordPath()) // a missing file is no JSON either
	if json.Unmarshal(text, &record) != nil {
		return Record{}
	}
	return record
}

// Save needs the lock.
func (f Folder) Save(record Record) error {
	return textfile.Replace(f.recordPath(), jsontext.Marshal(record), 0o600)
}

// Settle returns the record of a session whose lock we have. If its holder was killed,
// Settle ends what is left of its server, and notes that.
func (f Folder) Settle() Record {
	record := f.Record()
	if record.State == Running {
		endMarked(MarkVariable + "=" + record.Mark)
		f.RemoveSocket()
		record.State = Killed
		record.Reason = Because("the process that held it was killed")
		_ = f.Save(record) // the next command would find the same
	}
	return record
}

// Reach connects to the session's holder. Where there is none it returns no connection,
// and the lock is ours until release is called.
func (f Folder) Reach(ctx context.Context) (holder net.Conn, release func(), err error) {
	const pause = 5 * time.Millisecond
	// A holder has the lock and no socket for a moment at its start, and while its server leaves.
	for began := time.Now(); time.Since(began) < holderWait && ctx.Err() == nil; time.Sleep(pause) {
		if holder, err := f.Dial(); err == nil {
			return holder, nil, nil
		}
		if release, busy := f.TryLock(); !busy {
			return nil, release, nil
		}
	}
	if ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	}
	return nil, nil, stuck(f.Name)
}

// Connect is Reach for a command that needs the session to be running.
func (f Folder) Connect(ctx context.Context) (net.Conn, error) {
	holder, release, err := f.Reach(ctx)
	if release == nil {
		return holder, err
	}
	defer release()
	return nil, f.Gone(f.Settle())
}

// Because returns a reason for a session's end that needs no more than words.
func Because(message string) *failure.Error {
	return &failure.Error{Exit: failure.ExitBroken, Kind: failure.Session, Message: message}
}

// Missing explains that no session has the folder's name.
func (f Folder) Missing() *failure.Error {
	return Because("there is no session " + f.Name).WithHint(suggest.DidYouMean(f.Name, f.otherNames()))
}

// Gone explains that a session is missing, or how it ended.
func (f Folder) Gone(record Record) *failure.Error {
	start := "start it with: mcpcall session start " + f.Name + " TARGET"
	if record.Reason == nil {
		return f.Missing().WithHint(start)
	}
	gone := *record.Reason
	when := ""
	if !record.Ended.IsZero() && time.Since(record.Ended) > time.Second {
		when = " " + time.Since(record.Ended).Round(time.Second).String() + " ago"
	}
	gone.Message = "session " + f.Name + " ended" + when + ": " + gone.Message
	if record.Args == nil {
		return gone.WithHint("its state is gone, and its command line was not kept, since that may have a secret", start)
	}
	return gone.WithHint("its state is gone; start it afresh with: mcpcall session restart " + f.Name)
}

func (f Folder) otherNames() []string {
	all, _ := All() // they are only for a hint
	var names []string
	for _, other := range all {
		if other.Name != f.Name && other.Record().State == Running {
			names = append(names, other.Name)
		}
	}
	return names
}

func lost(name string) error {
	return Because("session " + name + " ended: the process that held it is gone").
		WithHint("its state is gone too; start it afresh with: mcpcall session restart " + name)
}

func stuck(name string) error {
	return Because("the process that holds session " + name + " does not respond").
		WithHint("end it with: mcpcall session stop " + name)
}
