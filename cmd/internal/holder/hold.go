package holder

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/held"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session/transport"
)

// holder is the process that holds one session.
type holder struct {
	launch    launch
	args      []string // the starter's
	folder    held.Folder
	secrets   *secret.Masker
	cleanup   *connect.Cleanup
	unwritten secret.Masker // what only the record leaves out

	// life is cancelled, with an *ending, when the session is to end.
	life context.Context
	end  context.CancelCauseFunc
	// opened is closed once the two fields below it are set.
	opened   chan struct{}
	conn     mortalConn
	greeting string

	relaying  sync.WaitGroup // the requests whose answers are awaited
	listening sync.Mutex     // so that two callers open one GET stream

	mu        sync.Mutex // guards the fields below, and those of each caller that say so
	callers   map[*caller]bool
	lastBlock int                // of request ids; the holder's own are in block 0
	claims    map[string]*caller // by a block, a progress token or a task
	questions []*question        // whose caller is not known yet
	opening   []held.Frame       // its trace and warnings
	idle      *time.Timer        // it runs while there is no caller
	header    http.Header        // of the latest request; in the legacy era, every message has the same
	givenUp   time.Time          // when a call that might ask a question last ended without an answer
	isKept    bool
}

// ending is why a session ends.
type ending struct {
	state  held.State
	reason *failure.Error
}

func (e *ending) Error() string { return e.reason.Message }

func endedBy(state held.State, message string) *ending { return &ending{state, held.Because(message)} }

// Hold is the whole life of a holder. Its starter is at the other end of in and out.
func Hold(ctx context.Context, in io.Reader, out io.Writer, secrets *secret.Masker, cleanup *connect.Cleanup) error {
	from := bufio.NewReader(in)
	first, err := held.ReadFrame(from)
	h := &holder{
		args:    first.From(1).Fields,
		secrets: secrets,
		cleanup: cleanup,
		opened:  make(chan struct{}),
		callers: map[*caller]bool{},
		claims:  map[string]*caller{},
	}
	if err != nil || first.Kind != held.Launch || json.Unmarshal([]byte(first.Field(0)), &h.launch) != nil {
		return failure.Usagef("session %s is not for typing", Command).WithHint("use mcpcall session start")
	}
	h.launch.Target.Register(secrets)
	h.life, h.end = context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		h.end(endedBy(held.Stopped, "the process that held it got a signal ("+context.Cause(ctx).Error()+")"))
	})
	starter := h.newCaller(out)
	attach, _ := held.ReadFrame(from) // before the server starts, so that the starter misses nothing
	h.attach(starter, attach)
	go func() {
		h.serve(starter, from)
		h.mu.Lock()
		defer h.mu.Unlock()
		if !h.isKept {
			h.end(endedBy(held.Failed, "its start failed, or was interrupted"))
		}
	}()
	h.sayGoodbye(h.run())
	return nil
}

// run holds the session, and returns what its callers are told at the end.
func (h *holder) run() error {
	listener, err := h.claimName()
	if err != nil {
		return err
	}
	go h.accept(listener)
	client, openErr := h.open()
	if openErr != nil {
		h.end(&ending{held.Failed, failure.Explain(openErr)})
	}
	<-h.life.Done()
	_ = listener.Close()
	if h.ownsFolder() {
		h.folder.RemoveSocket()
	}
	if client != nil {
		client.Close()
	}
	h.cleanup.Finish()

	ended, _ := errors.AsType[*ending](context.Cause(h.life))
	record := h.launch.Record
	record.State = ended.state
	record.Ended = time.Now()
	if child, isProcess := h.conn.(*transport.Process); isProcess && ended.reason.Stderr == nil {
		ended.reason.Stderr = child.Stderr()
	}
	record.Reason = h.masked(ended.reason)
	h.mu.Lock()
	isKept := h.isKept
	h.mu.Unlock()
	if !isKept {
		record.State = held.Failed
	}
	if h.ownsFolder() {
		_ = h.folder.Save(h.forDisk(record)) // failing that, the next command takes the holder for killed
	}
	h.relaying.Wait()
	if !isKept && ended.state != held.Stopped {
		return record.Reason // as a listing would fail
	}
	return h.folder.Gone(record)
}

// ownsFolder is false once the folder has been removed, and may be another session's.
func (h *holder) ownsFolder() bool { return h.folder.Record().Mark == h.launch.Record.Mark }

// locks keeps a lock from being collected. It goes only with the process, so that
// nobody takes the session for ended sooner.
var locks []func()

// claimName takes the session's lock, record and socket.
func (h *holder) claimName() (net.Listener, error) {
	name := h.launch.Name
	var err error
	h.folder, err = held.Find(name)
	if err == nil {
		err = h.folder.Make()
	}
	if err != nil {
		return nil, err
	}
	other, release, err := h.folder.Reach(h.life)
	if other != nil {
		_ = other.Close()
		return nil, failure.Usagef("session %s is running already", name).
			WithHint("use it with --session "+name, "or end it first: mcpcall session stop "+name)
	}
	if err != nil {
		return nil, err
	}
	locks = append(locks, release)
	h.folder.Settle()
	listener, err := h.folder.Listen()
	if err != nil {
		return nil, err
	}
	h.launch.Record.State = held.Running
	h.launch.Record.PID = os.Getpid()
	h.launch.Record.Started = time.Now()
	return listener, h.folder.Save(h.launch.Record)
}

func (h *holder) accept(listener net.Listener) {
	const pause = 50 * time.Millisecond
	for h.life.Err() == nil {
		link, err := listener.Accept()
		if err != nil { // such as too many open files, which may pass
			time.Sleep(pause)
			continue
		}
		go func() {
			h.serve(h.newCaller(link), bufio.NewReader(link))
			_ = link.Close()
		}()
	}
}

// open starts the server, and lets the callers in.
func (h *holder) open() (*connect.Client, error) {
	target := h.launch.Target
	target.Inherited = append(target.Inherited, held.MarkVariable+"="+h.launch.Record.Mark)
	connection := h.launch.Connection
	connection.Verbose = false // callers show what they ask for
	connection.Trace = false
	connection.Input.Roots = h.launch.Roots
	connection.Input.SampleReply = h.launch.SampleReply
	var err error
	if h.launch.KeyFile != "" {
		connection.OAuth.ClientKey, err = connect.ReadPrivateKey(h.launch.KeyFile)
	}
	connector := connect.Connector{Options: connection, Secrets: h.secrets, Cleanup: h.cleanup}
	if err == nil {
		connector.Streams, err = h.streamsToCallers()
	}
	if err != nil {
		return nil, err
	}
	client, err := connector.Open(h.life, target, connect.Watch{
		OnWarning: func(w connect.Warning) {
			h.warn(transport.Warning{Topic: string(w.Topic), Message: w.Message, Fault: w.Fault})
		},
		Relay:    h.relay,
		OnHeader: h.traceHeader,
	})
	if err != nil {
		return nil, err
	}
	h.greeting = jsontext.Marshal(held.Greeting{
		Server:      client.Server(),
		Startup:     client.Startup,
		Roots:       h.launch.Roots,
		SampleReply: h.launch.SampleReply,
		Extensions:  connection.OAuth.Extensions(),
	})
	life := h.conn.Life()
	context.AfterFunc(life, func() { h.end(died(context.Cause(life))) })
	close(h.opened)
	return client, nil
}

// streamsToCallers returns streams whose stderr, which has the notes of a login, is the callers'.
func (h *holder) streamsToCallers() (*render.Streams, error) {
	from, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		for lines := bufio.NewScanner(from); lines.Scan(); {
			h.tellAll(held.NewFrame(held.Note, lines.Text()+"\n"))
		}
		_, _ = io.Copy(io.Discard, from) // after a line that is too long, the writer must still not block
	}()
	return render.NewStreams(from, to, to), nil
}

// died words the loss of the server for any later command, which has asked it nothing.
func died(cause error) *ending {
	reason := failure.Explain(cause)
	reason.Message = strings.TrimSuffix(reason.Message, " before it answered")
	if _, isExit := errors.AsType[*transport.ExitError](cause); !isExit {
		reason.Message = "the connection to the server failed: " + reason.Message
	}
	return &ending{held.Died, reason}
}

// sayGoodbye tells each caller why the session has ended. One that does not read is not waited for long.
func (h *holder) sayGoodbye(why error) {
	const limit = 2 * time.Second
	var written []<-chan struct{}
	h.mu.Lock()
	for c := range h.callers {
		c.tell(held.NewFrame(held.Ended, held.FailureField(why, nil)))
		written = append(written, c.written)
	}
	h.mu.Unlock()
	timeout := time.After(limit)
	for _, done := range written {
		select {
		case <-done:
		case <-timeout:
			return
		}
	}
}
