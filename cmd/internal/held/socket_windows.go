package held

import (
	"crypto/rand"
	"errors"
	"net"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"

	"mcpcall/cmd/internal/textfile"
)

// On Windows a session is reached through a named pipe, which no path is too long for.
// All users share the names of pipes, so the name is random, and kept in the socket's place.
const pipePrefix = `\\.\pipe\mcpcall-`

// Listen replaces the name that a killed holder may have left. It needs the lock.
func (f Folder) Listen() (net.Listener, error) {
	name := rand.Text()
	listener, err := listenPipe(pipePrefix + name)
	if err == nil {
		err = os.WriteFile(f.socketPath(), []byte(name), 0o600)
	}
	if err != nil {
		return nil, textfile.SystemError(f.socketPath(), err)
	}
	return listener, nil
}

// Dial connects to the holder, if one listens and is not busy with letting another in.
func (f Folder) Dial() (net.Conn, error) {
	name, err := os.ReadFile(f.socketPath())
	if err != nil {
		return nil, err
	}
	path := pipePrefix + string(name)
	wide, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	const access = windows.GENERIC_READ | windows.GENERIC_WRITE
	// Anonymous, so that the other end cannot act in our name.
	const flags = windows.FILE_FLAG_OVERLAPPED | windows.SECURITY_SQOS_PRESENT | windows.SECURITY_ANONYMOUS
	handle, err := windows.CreateFile(wide, access, 0, nil, windows.OPEN_EXISTING, flags, 0)
	if err != nil {
		return nil, err
	}
	if err := checkOwner(handle); err != nil {
		return nil, errors.Join(err, windows.CloseHandle(handle))
	}
	return pipeConn{os.NewFile(uintptr(handle), path)}, nil
}

// checkOwner refuses a pipe that another user has made under the name of a killed holder's.
func checkOwner(pipe windows.Handle) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	security, err := windows.GetSecurityInfo(pipe, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	owner, _, err := security.Owner()
	if err != nil || owner == nil || !owner.Equals(user.User.Sid) {
		return errors.New("the session's pipe is another user's")
	}
	return nil
}

type pipeConn struct{ *os.File }

func (c pipeConn) LocalAddr() net.Addr  { return pipeAddress(c.Name()) }
func (c pipeConn) RemoteAddr() net.Addr { return pipeAddress(c.Name()) }

type pipeAddress string

func (pipeAddress) Network() string  { return "pipe" }
func (a pipeAddress) String() string { return string(a) }

// pipeListener always has one instance of its pipe that waits for a caller.
type pipeListener struct {
	path     string
	security *windows.SECURITY_DESCRIPTOR
	closed   windows.Handle // an event

	mu      sync.Mutex     // held by Accept while it waits
	waiting windows.Handle // 0 once closed
}

// listenPipe makes a pipe that only this user can open, and only on this machine.
func listenPipe(path string) (*pipeListener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	l := &pipeListener{path: path}
	id := user.User.Sid.String()
	l.security, err = windows.SecurityDescriptorFromString("O:" + id + "D:P(A;;GA;;;" + id + ")")
	if err == nil {
		l.closed, err = windows.CreateEvent(nil, 1, 0, nil)
	}
	if err == nil {
		l.waiting, err = l.newInstance(windows.FILE_FLAG_FIRST_PIPE_INSTANCE)
	}
	return l, err
}

func (l *pipeListener) newInstance(flags uint32) (windows.Handle, error) {
	const buffer = 64 << 10
	wide, err := windows.UTF16PtrFromString(l.path)
	if err != nil {
		return 0, err
	}
	attributes := windows.SecurityAttributes{SecurityDescriptor: l.security}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	return windows.CreateNamedPipe(wide, flags|windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED,
		windows.PIPE_REJECT_REMOTE_CLIENTS, windows.PIPE_UNLIMITED_INSTANCES, buffer, buffer, 0, &attributes)
}

func (l *pipeListener) Accept() (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting == 0 {
		return nil, net.ErrClosed
	}
	if err := l.awaitCaller(); err != nil {
		return nil, err
	}
	next, err := l.newInstance(0)
	if err != nil {
		return nil, err // the caller stays, for the next Accept
	}
	connected := l.waiting
	l.waiting = next
	return pipeConn{os.NewFile(uintptr(connected), l.path)}, nil
}

func (l *pipeListener) awaitCaller() error {
	event, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(event) //nolint:errcheck // nothing waits on it
	// The system writes to this after the call returns, so it must not be on a stack, which may move.
	overlapped := &windows.Overlapped{HEvent: event}
	var pinner runtime.Pinner
	pinner.Pin(overlapped)
	defer pinner.Unpin()
	err = windows.ConnectNamedPipe(l.waiting, overlapped)
	if errors.Is(err, windows.ERROR_IO_PENDING) {
		which, waitErr := windows.WaitForMultipleObjects([]windows.Handle{event, l.closed}, false, windows.INFINITE)
		if waitErr != nil || which != windows.WAIT_OBJECT_0 {
			_ = windows.CancelIoEx(l.waiting, overlapped) // the result tells
		}
		err = windows.GetOverlappedResult(l.waiting, overlapped, new(uint32), true)
	}
	if errors.Is(err, windows.ERROR_PIPE_CONNECTED) || errors.Is(err, windows.ERROR_NO_DATA) {
		return nil // the caller came first, and may have left again
	}
	return err
}

func (l *pipeListener) Close() error {
	err := windows.SetEvent(l.closed)
	l.mu.Lock()
	defer l.mu.Unlock()
	err = errors.Join(err, windows.CloseHandle(l.waiting), windows.CloseHandle(l.closed))
	l.waiting = 0
	l.closed = 0
	return err
}

func (l *pipeListener) Addr() net.Addr { return pipeAddress(l.path) }
