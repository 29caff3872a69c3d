package sockets

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"testing"
)

func expect(t *testing.T, want string) func([]netip.AddrPort, error) {
	return func(listeners []netip.AddrPort, err error) {
		t.Helper()
		if got := fmt.Sprint(listeners, err); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

var refused = fmt.Sprint("[] ", errFormat)

func TestThisSystem(t *testing.T) {
	own, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer own.Close() //nolint:errcheck // it served nothing
	if listeners, err := Listeners(); !slices.Contains(listeners, netip.MustParseAddrPort(own.Addr().String())) {
		t.Errorf("%s is not among %v, %v", own.Addr(), listeners, err)
	}
}

func TestLinux(t *testing.T) {
	const heading = "  sl  local_address rem_address   st tx_queue rx_queue\n"
	const rows = `   0: 0100007F:1F40 00000000:0000 0A 00000000:00000000
   1: 00000000:0050 00000000:0000 0A 00000000:00000000
   2: 010200C0:1F40 020200C0:C000 01 00000000:00000000
   3: 00000000000000000000000001000000:0001 00000000000000000000000000000000:0000 0A 0:0
   4: 00000000000000000000000000000000:0002 00000000000000000000000000000000:0000 0A 0:0
   5: 0000000000000000FFFF00000100007F:0003 00000000000000000000000000000000:0000 0A 0:0
`
	const want = "[127.0.0.1:8000 0.0.0.0:80 [::1]:1 [::]:2 127.0.0.1:3] <nil>"
	expect(t, want)(parseLinux(heading+rows, binary.LittleEndian))
	expect(t, "[127.0.0.1:8000] <nil>")(parseLinux(heading+"0: 7F000001:1F40 00000000:0000 0A\n", binary.BigEndian))
	expect(t, refused)(parseLinux("", binary.LittleEndian))
	expect(t, refused)(parseLinux(heading+"0: 7F00:1F40 0:0 0A\n", binary.LittleEndian))
}

// The types below spell out the systems' C structs, field by field, so that
// the parsers' offsets are checked against something other than themselves.

type xinpgen struct {
	Len, Count uint32
	Gen, Sogen uint64
}

type xinpcbN struct {
	Len, Kind       uint32
	Inpp            uint64
	Fport, Lport    [2]byte
	Ppcb, Gencnt    uint64
	Flags, Flow     uint32
	Vflag, TTL, IPP uint8
	_               uint8
	Foreign, Local  [16]byte
	_               [24]byte
}

type xtcpcbN struct {
	Len, Kind uint32
	Segq      uint64
	Dupacks   int32
	Timers    [4]int32
	State     int32
	_         [164]byte
}

func pack(t *testing.T, values ...any) (table []byte) {
	for _, value := range values {
		var err error
		table, err = binary.Append(table, binary.LittleEndian, value)
		if err != nil {
			t.Fatal(err)
		}
	}
	return table
}

func TestDarwin(t *testing.T) {
	socket := func(family uint8, local [16]byte, state int32) []byte {
		other := [8]uint32{32, 0x2} // a buffer's record
		address := xinpcbN{Len: 104, Kind: 0x10, Lport: [2]byte{0x1f, 0x40}, Vflag: family, Local: local}
		var padding [4]byte
		return pack(t, address, other, xtcpcbN{Len: 204, Kind: 0x20, State: state}, padding)
	}
	const listen, established = 1, 4
	ends := pack(t, xinpgen{Len: 24})
	table := slices.Concat(
		ends,
		socket(1, [16]byte{12: 127, 15: 1}, listen),
		socket(1, [16]byte{12: 192, 14: 2, 15: 1}, established),
		socket(1, [16]byte{}, listen),
		socket(2, [16]byte{15: 1}, listen),
		socket(3, [16]byte{}, listen),
		ends,
	)
	expect(t, "[127.0.0.1:8000 0.0.0.0:8000 [::1]:8000 [::]:8000] <nil>")(parseDarwin(table))
	expect(t, "[] <nil>")(parseDarwin(ends))
	expect(t, refused)(parseDarwin(table[:100]))
	expect(t, refused)(parseDarwin(nil))
}

func TestWindows(t *testing.T) {
	type row struct {
		State                                uint32
		Local, LocalPort, Remote, RemotePort [4]byte
		PID                                  uint32
	}
	type row6 struct {
		Local                   [16]byte
		LocalScope, LocalPort   [4]byte
		Remote                  [16]byte
		RemoteScope, RemotePort [4]byte
		State, PID              uint32
	}
	const listen, established = 2, 5
	port := [4]byte{0x1f, 0x40}
	table := pack(t, uint32(3),
		row{State: listen, Local: [4]byte{127, 0, 0, 1}, LocalPort: port},
		row{State: established, LocalPort: port},
		row{State: listen, LocalPort: port},
		[64]byte{}, // unused room in the buffer
	)
	expect(t, "[127.0.0.1:8000 0.0.0.0:8000] <nil>")(parseWindows(table, windowsIPv4))
	expect(t, refused)(parseWindows(table[:60], windowsIPv4))
	table = pack(t, uint32(2),
		row6{State: listen, Local: [16]byte{15: 1}, LocalPort: port},
		row6{State: listen, LocalPort: port},
	)
	expect(t, "[[::1]:8000 [::]:8000] <nil>")(parseWindows(table, windowsIPv6))
}
