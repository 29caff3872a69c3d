package holder

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/held"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
)

// stopWait is how long a holder may take to end its server, before it is killed.
const stopWait = 10 * time.Second

// Stop ends a session, and returns once nothing of it is left. It returns the record
// as it was, so that one which had ended already can be told.
func Stop(ctx context.Context, name string) (held.Record, error) {
	folder, err := held.Find(name)
	if err != nil {
		return held.Record{}, err
	}
	holder, release, err := folder.Reach(ctx)
	running := folder.Record()
	if holder != nil {
		if !stopsInTime(holder) {
			kill(running.PID)
		}
		holder, release, err = folder.Reach(ctx)
	} else {
		running = held.Record{}
	}
	if release == nil {
		if holder != nil { // it has been started again since
			_ = holder.Close()
		}
		return running, err
	}
	defer release()
	record := folder.Settle()
	if record.Reason == nil {
		return record, folder.Missing().WithHint("mcpcall session list shows those that there are")
	}
	stopped := record
	stopped.State = held.Stopped // which list leaves out
	if running.State == held.Running {
		record = running
	}
	return record, folder.Save(stopped)
}

// stopsInTime waits for the connection's end, which comes with the holder's.
func stopsInTime(holder net.Conn) bool {
	defer holder.Close() //nolint:errcheck // all is said
	sendOne(holder, held.NewFrame(held.Stop))
	_, err := io.Copy(io.Discard, holder)
	return !os.IsTimeout(err)
}

// sendOne leaves a failure to the read that follows, and bounds both.
func sendOne(holder net.Conn, frame held.Frame) {
	_ = holder.SetDeadline(time.Now().Add(stopWait))
	to := bufio.NewWriter(holder)
	frame.Write(to)
	_ = to.Flush()
}

// kill is for a holder that still has a connection open, and so still has its id.
func kill(pid int) {
	if process, err := os.FindProcess(pid); err == nil && pid > 0 {
		_ = process.Kill()
	}
}

// Origin is how a session was started.
type Origin struct {
	Dir  string
	Args []string
	Env  []string // nil once the holder is gone, since it is never written down
}

// Recall returns how to start a session again.
func Recall(ctx context.Context, name string) (Origin, error) {
	folder, err := held.Find(name)
	if err != nil {
		return Origin{}, err
	}
	holder, release, err := folder.Reach(ctx)
	if err != nil {
		return Origin{}, err
	}
	record := folder.Record()
	if holder == nil {
		defer release()
		record = folder.Settle()
	} else {
		defer holder.Close() //nolint:errcheck // all is said
		sendOne(holder, held.NewFrame(held.Recall))
		if reply, err := held.ReadFrame(bufio.NewReader(holder)); err == nil {
			return Origin{Dir: reply.Field(2), Env: strings.Split(reply.Field(3), "\x00"), Args: reply.From(4).Fields}, nil
		}
	}
	switch {
	case record.State == "":
		return Origin{}, folder.Gone(record)
	case record.Args == nil:
		const why = " cannot be restarted, since it has ended and its command line was not kept"
		return Origin{}, held.Because("session "+name+why).
			WithHint("start it with: mcpcall session start "+name+" TARGET",
				"a line is not kept if it has -H, --var, or what may be a secret, as most long values of --env may; "+
					"put those in an --env-file or a config")
	}
	return Origin{Dir: record.Dir, Args: record.Args}, nil
}

type sessionJSON struct {
	Name    string     `json:"name"`
	State   held.State `json:"state"`
	Target  string     `json:"target"`
	PID     int        `json:"pid,omitempty"`
	Started string     `json:"started"`
	IdleMs  int64      `json:"idleMs"`
	Reason  string     `json:"reason,omitempty"`
}

func newSessionJSON(name string, record held.Record) sessionJSON {
	described := sessionJSON{
		Name:    name,
		State:   record.State,
		Target:  record.Target,
		Started: record.Started.UTC().Format(time.RFC3339),
		IdleMs:  record.Idle.Milliseconds(),
	}
	if record.Reason == nil {
		described.PID = record.PID
	} else {
		described.Reason = record.Reason.Message
	}
	return described
}

// List prints the sessions that run, and those that have ended unasked.
func List(ctx context.Context, out *render.Streams, asJSON bool) error {
	folders, err := held.All()
	if err != nil {
		return err
	}
	sessions := []sessionJSON{}
	width := 0
	for _, folder := range folders {
		record, err := inspect(ctx, folder)
		if err != nil {
			return err
		}
		if record.State != "" && record.State != held.Stopped && record.State != held.Failed {
			sessions = append(sessions, newSessionJSON(folder.Name, record))
			width = max(width, len(folder.Name))
		}
	}
	switch {
	case asJSON:
		out.PrintJSON(`{"sessions":` + jsontext.Marshal(sessions) + "}")
		return nil
	case len(sessions) == 0:
		out.Note("No session is running; start one with: mcpcall session start NAME TARGET\n")
	}
	for _, s := range sessions {
		state := out.Style.Green("running") + "  pid " + render.Pad(strconv.Itoa(s.PID), len("4194304"))
		if s.Reason != "" {
			state = out.Style.Yellow(render.Pad("ended", len("running  pid 4194304")))
		}
		out.Println(out.Style.Bold(render.Pad(s.Name, width)), "  ", state, "  ", render.Line(s.Target))
		if s.Reason != "" {
			out.Paragraph("    ", render.Prose(s.Reason), 2)
		}
	}
	return nil
}

// inspect returns a session's record, once that is true. It does not count as using the session.
func inspect(ctx context.Context, folder held.Folder) (held.Record, error) {
	holder, release, err := folder.Reach(ctx)
	switch {
	case release != nil:
		defer release()
		return folder.Settle(), nil
	case holder != nil:
		_ = holder.Close()
	case failure.Explain(err).Kind != failure.Session: // a holder that is stuck still runs
		return held.Record{}, err
	}
	return folder.Record(), nil
}

// plain spells a time as it would be typed: 30m, and not 30m0s.
func plain(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
