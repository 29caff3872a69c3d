//go:build unix

package held

import (
	"errors"
	"net"
	"os"
	"runtime"
	"strconv"

	"mcpcall/cmd/internal/textfile"
)

// maxSocketPath is the least that the systems allow.
const maxSocketPath = 103

// socketAddress works around the short limit on a socket's path, where the system allows that.
func (f Folder) socketAddress() (address *net.UnixAddr, done func(), err error) {
	address = &net.UnixAddr{Net: "unix", Name: f.socketPath()}
	if len(address.Name) <= maxSocketPath {
		return address, func() {}, nil
	}
	if runtime.GOOS != "linux" {
		return nil, nil, errors.New("the path is too long for a socket")
	}
	folder, err := os.Open(f.path)
	if err != nil {
		return nil, nil, err
	}
	address.Name = "/proc/self/fd/" + strconv.Itoa(int(folder.Fd())) + "/socket"
	return address, func() { _ = folder.Close() }, nil
}

// Listen replaces the socket that a killed holder may have left. It needs the lock.
func (f Folder) Listen() (net.Listener, error) {
	f.RemoveSocket()
	address, done, err := f.socketAddress()
	var listener *net.UnixListener
	if err == nil {
		defer done()
		listener, err = net.ListenUnix("unix", address)
	}
	if err != nil {
		const fix = "set XDG_RUNTIME_DIR to a folder of yours, with a short path"
		return nil, &textfile.Error{File: f.socketPath(), Cause: err.Error(), Fix: fix}
	}
	listener.SetUnlinkOnClose(false) // its address may mean something else by then
	return listener, nil
}

// Dial connects to the holder, if one listens.
func (f Folder) Dial() (net.Conn, error) {
	address, done, err := f.socketAddress()
	if err != nil {
		return nil, err
	}
	defer done()
	return net.Dial("unix", address.Name)
}
