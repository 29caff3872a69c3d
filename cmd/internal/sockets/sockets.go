// Package sockets reads which addresses TCP servers listen on, from the
// system's own table. It connects to nothing and starts nothing.
package sockets

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net/netip"
	"strconv"
	"strings"
)

// The parsers of every system are built on all of them, so that any can test them.

var errFormat = errors.New("it is in a form that mcpcall does not know")

func listener(address []byte, port uint16) netip.AddrPort {
	parsed, _ := netip.AddrFromSlice(address) // its callers give 4 or 16 bytes
	return netip.AddrPortFrom(parsed.Unmap(), port)
}

// parseLinux reads /proc/net/tcp or tcp6, which print an address as 32-bit
// numbers in the machine's byte order.
func parseLinux(table string, order binary.ByteOrder) ([]netip.AddrPort, error) {
	const listening = "0A"
	heading, rows, _ := strings.Cut(table, "\n")
	if !strings.Contains(heading, "local_address") {
		return nil, errFormat
	}
	var listeners []netip.AddrPort
	for row := range strings.Lines(rows) {
		fields := strings.Fields(row)
		if len(fields) < 4 {
			return nil, errFormat
		}
		if fields[3] != listening {
			continue
		}
		addressText, portText, _ := strings.Cut(fields[1], ":")
		address, addressErr := hex.DecodeString(addressText)
		port, portErr := strconv.ParseUint(portText, 16, 16)
		if addressErr != nil || portErr != nil || len(address) != 4 && len(address) != 16 {
			return nil, errFormat
		}
		for at := 0; at < len(address); at += 4 {
			order.PutUint32(address[at:], binary.BigEndian.Uint32(address[at:]))
		}
		listeners = append(listeners, listener(address, uint16(port)))
	}
	return listeners, nil
}

// parseDarwin reads the sysctl net.inet.tcp.pcblist_n. Between a header and a
// trailer it holds records that start with their length and kind. A socket's
// xinpcb_n has its address, and the xtcpcb_n after it has its state.
func parseDarwin(table []byte) ([]netip.AddrPort, error) {
	const (
		headerSize, alignment     = 24, 8
		kindAddress, kindState    = 0x10, 0x20
		portAt, familyAt, localAt = 18, 44, 64
		stateAt, listening, ipv6  = 36, 1, 0x2
	)
	order := binary.LittleEndian
	if len(table) < headerSize || order.Uint32(table) != headerSize {
		return nil, errFormat
	}
	var listeners []netip.AddrPort
	var last netip.AddrPort
	for rest := table[headerSize:]; len(rest) > headerSize; {
		length, kind := int(order.Uint32(rest)), order.Uint32(rest[4:])
		if length < alignment || length > len(rest) || kind == kindAddress && length < localAt+16 || kind == kindState && length < stateAt+4 {
			return nil, errFormat
		}
		switch {
		case kind == kindAddress:
			address := rest[localAt : localAt+16]
			if rest[familyAt]&ipv6 == 0 {
				address = address[12:]
			}
			last = listener(address, binary.BigEndian.Uint16(rest[portAt:]))
		case kind == kindState && order.Uint32(rest[stateAt:]) == listening && last.IsValid():
			listeners = append(listeners, last)
		}
		rest = rest[min(len(rest), (length+alignment-1)/alignment*alignment):]
	}
	return listeners, nil
}

// windowsRow is where a row of GetExtendedTcpTable has its fields.
type windowsRow struct{ size, addressAt, addressSize, portAt, stateAt int }

var (
	windowsIPv4 = windowsRow{size: 24, addressAt: 4, addressSize: 4, portAt: 8, stateAt: 0}    // MIB_TCPROW_OWNER_PID
	windowsIPv6 = windowsRow{size: 56, addressAt: 0, addressSize: 16, portAt: 20, stateAt: 48} // MIB_TCP6ROW_OWNER_PID
)

// parseWindows reads a count, and then that many rows.
func parseWindows(table []byte, layout windowsRow) ([]netip.AddrPort, error) {
	const countSize, listening = 4, 2
	order := binary.LittleEndian
	if len(table) < countSize || uint64(order.Uint32(table)) > uint64((len(table)-countSize)/layout.size) {
		return nil, errFormat
	}
	var listeners []netip.AddrPort
	for i := range int(order.Uint32(table)) {
		if row := table[countSize+i*layout.size:]; order.Uint32(row[layout.stateAt:]) == listening {
			address := row[layout.addressAt : layout.addressAt+layout.addressSize]
			listeners = append(listeners, listener(address, binary.BigEndian.Uint16(row[layout.portAt:])))
		}
	}
	return listeners, nil
}
