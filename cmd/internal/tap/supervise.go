package tap

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"mcpcall/cmd/internal/calllog"
	"mcpcall/session/transport"
)

// How long a server has to exit by itself. A tap is more patient than a probe,
// since the server may be saving an agent's work.
const (
	eofGrace    = 5 * time.Second  // after the client has hung up
	answerGrace = 30 * time.Second // the same, while requests are unanswered
	// After INT, TERM or QUIT. The official SDKs kill us after two seconds, and
	// by then the process tree must be gone and the log complete.
	signalGrace = 1500 * time.Millisecond
)

// clientLink is the state of the streams to the client.
type clientLink struct {
	hungUp        chan struct{} // closed by hangUp
	hangUp        func()
	pendingWrites atomic.Int32 // that wait for the client to read
}

func newClientLink() *clientLink {
	hungUp := make(chan struct{})
	return &clientLink{hungUp: hungUp, hangUp: sync.OnceFunc(func() { close(hungUp) })}
}

// writer wraps stdout or stderr so that writing never fails, since a server that
// is blocked on its output would not see stdin close.
func (l *clientLink) writer(out io.Writer, onError func()) io.Writer {
	return clientWriter{link: l, out: out, onError: onError}
}

type clientWriter struct {
	link    *clientLink
	out     io.Writer
	onError func()
}

func (w clientWriter) Write(piece []byte) (int, error) {
	w.link.pendingWrites.Add(1)
	defer w.link.pendingWrites.Add(-1)
	if _, err := w.out.Write(piece); err != nil {
		w.onError()
	}
	return len(piece), nil
}

// supervise passes signals and the client's hang-up on until the server has ended.
func supervise(server *transport.Child, recorder *calllog.Recorder, link *clientLink, signals <-chan os.Signal) {
	const tick = 100 * time.Millisecond
	stopped := make(chan struct{})
	stop := sync.OnceFunc(func() {
		go func() {
			server.Stop(time.Second)
			close(stopped)
		}()
	})
	// A channel is nil while its case must not fire.
	exited := server.Exited()
	hungUp := link.hungUp
	var ticks, kill, giveUp <-chan time.Time
	var sinceHangUp time.Duration
	for {
		select {
		case <-stopped:
			return
		case <-exited:
			exited = nil
			stop() // ends its descendants, and waits for the client to read its output
		case <-hungUp:
			_ = server.Stdin.Close()
			hungUp = nil
			ticks = time.Tick(tick)
		case <-ticks:
			if link.pendingWrites.Load() == 0 { // a slow client is not the server's fault
				sinceHangUp += tick
			}
			if sinceHangUp >= answerGrace || sinceHangUp >= eofGrace && recorder.Waiting() == 0 {
				stop()
			}
		case received := <-signals:
			server.Signal(received)
			if kill == nil && asksToExit(received) {
				kill = time.After(signalGrace)
			}
		case <-kill:
			server.Signal(os.Kill)
			giveUp = time.After(signalGrace)
		case <-giveUp: // the client does not read what is left
			return
		}
	}
}

func asksToExit(signal os.Signal) bool {
	return signal == os.Interrupt || signal == syscall.SIGTERM || signal == syscall.SIGQUIT
}
